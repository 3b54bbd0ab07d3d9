//! An evening with friends, in pseudo-terminals: one code, a Royale, a series, and challenges.

use std::time::Duration;

use rustix::process::Signal;

use crate::rig::{Home, Host, Tty};
use crate::ssh::SshHost;

/// Slides until the player's own score, which stands over the left board, has risen.
fn score_some_points(tty: &mut Tty) {
    let score = |screen: &vt100::Screen| {
        screen.contents_between(1, 0, 1, 39).split("score ").nth(1)?.trim().parse::<u32>().ok()
    };
    let before = tty.see("(you)").until("a score", score);
    let has_risen = |screen: &vt100::Screen| score(screen).filter(|&score| score > before);
    let found = (0..600).any(|_| tty.press("asdw").within(Duration::from_millis(100), has_risen).is_some());
    assert!(found, "the keys did nothing:\n{}", tty.text());
}

fn resign(tty: &mut Tty) {
    tty.press("\x1b").see("Resign this match?").press("y");
}

/// Keys that come right after a match are taken for leftover moves, so this tries until one counts.
fn back_to_the_party(tty: &mut Tty) {
    tty.see("esc party");
    let is_back = |screen: &vt100::Screen| screen.contents().contains("Tonight").then_some(());
    let found = (0..30).any(|_| tty.press("\x1b").within(Duration::from_secs(2), is_back).is_some());
    assert!(found, "it never went back:\n{}", tty.text());
    // If one was only slow, a second has asked about leaving.
    tty.press("n");
}

/// Waits for a row of the screen that has these words, in this order and with nothing between them.
fn see_row(tty: &Tty, words: &str) {
    let squeezed = |row: String| Vec::from_iter(row.split_whitespace()).join(" ");
    tty.until(words, |screen| screen.rows(0, 80).map(squeezed).find(|row| row.contains(words)));
}

pub fn code_of(tty: &Tty) -> String {
    tty.until("a party's code", |screen| {
        let contents = screen.contents();
        let code = contents.split("--join ").nth(1)?.split_whitespace().next()?;
        contents.contains("copy invite").then(|| code.to_string())
    })
}

#[test]
fn five_friends_join_by_one_code_and_play_a_royale_and_then_a_series_with_a_restart_in_it() {
    let Some(mut server) = SshHost::new() else { return };
    server.make_key("ed25519");
    let (home, address) = (Home::new(), server.host.address.clone());
    let mut ana = home.tty(&["play", &address, "--invite", "--no-animation"]);
    let code = code_of(&ana);
    let [mut bo, mut cy, mut di] =
        ["bo", "cy", "di"].map(|name| home.tty(&["play", &address, "--name", name, "--join", &code, "--no-animation"]));
    let join_over_ssh =
        |server: &SshHost| server.ssh(&["-t", "-i", "ed25519", "zoe@127.0.0.1", "join", &code], "xterm-256color");
    let mut zoe = join_over_ssh(&server);
    for tty in [&mut ana, &mut bo, &mut cy, &mut di, &mut zoe] {
        tty.see("A Royale of 5.");
    }
    zoe.press("tgood luck\r").see("zoe: good luck");
    for tty in [&mut ana, &mut bo, &mut cy, &mut di, &mut zoe] {
        tty.see("zoe: good luck").press("r");
    }

    // The Royale.
    for tty in [&mut ana, &mut bo, &mut cy, &mut di, &mut zoe] {
        score_some_points(tty.see("2048 Battle Royale").see("You attack"));
    }
    for (tty, place) in [(&mut ana, "5th of 5"), (&mut bo, "4th of 5"), (&mut cy, "3rd of 5"), (&mut di, "2nd of 5")] {
        resign(tty);
        tty.see(place);
    }
    zoe.see("You had the last board standing.");
    for tty in [&mut ana, &mut bo, &mut cy, &mut di, &mut zoe] {
        tty.see("1. zoe").see("5. ana");
        back_to_the_party(tty);
        see_row(tty, "zoe 1/1 4");
    }

    // Another game, for two, while three watch.
    ana.press("ssd");
    for tty in [&mut cy, &mut di, &mut zoe] {
        tty.see("Chain Battle").press("ssd").see("◂ watch ▸");
    }
    for tty in [&mut ana, &mut bo] {
        tty.see("A duel, first to 2 wins.").press("r");
    }
    for tty in [&mut ana, &mut bo] {
        score_some_points(tty.see("3 watching"));
    }
    resign(&mut bo);
    for tty in [&mut cy, &mut di, &mut zoe, &mut ana, &mut bo] {
        tty.see("ana leads 1-0, first to 2.");
    }
    for tty in [&mut ana, &mut bo] {
        tty.press("r");
    }
    for tty in [&mut ana, &mut bo] {
        score_some_points(tty.see("slide"));
    }

    server.host.stop(Signal::TERM);
    ana.see("The server is restarting");
    zoe.see("The server is restarting; connect again").finish();
    server.host.start();
    let mut zoe = join_over_ssh(&server);
    zoe.see("Chain Battle · watching");
    for tty in [&mut ana, &mut bo] {
        score_some_points(tty.see("3 watching"));
    }
    resign(&mut bo);
    for tty in [&mut cy, &mut di, &mut zoe, &mut ana, &mut bo] {
        back_to_the_party(tty.see("ana wins the series 2-0!"));
        tty.see(&code).see("Tonight (5 here)");
        see_row(tty, "zoe watches 1/1 4");
        see_row(tty, "ana (host) 2/3 2");
    }

    assert_eq!(ana.press("q").finish(), 0);
    di.see("Tonight (4 here)").see("(host)");
}

#[test]
fn a_name_in_the_lobby_is_challenged_to_a_rated_match_which_a_follower_sees() {
    let host = Host::new(&[]);
    let mut bo = host.home.tty(&["play", &host.address, "--name", "bo", "--no-animation"]);
    bo.see("Online (1)");
    let mut fan = host.home.tty(&["watch", &host.address, "--player", "bo"]);
    fan.see("bo's next public match");
    let mut ana = host.home.tty(&["play", &host.address, "--no-animation"]);
    ana.see("Online (").press("e").see("Who may challenge me").press("/BO\r").see("▸ bo").press("\x0c");
    let is_open = |screen: &vt100::Screen| screen.contents().contains("Follow").then_some(());
    assert!((0..30).any(|_| ana.press("\r").within(Duration::from_secs(2), is_open).is_some()));
    ana.press("\r").see("Waiting for an answer");
    bo.see("ana challenges you to 2048 Battle").press("g").see("Accept: 2048 Battle");
    assert!(bo.raw().contains('\x07'));
    bo.press("\r").see("2048 Battle · rated");
    ana.see("2048 Battle · rated");
    fan.see("2048 Battle · following");
}

#[test]
fn a_royale_against_bots_needs_no_server_and_can_be_paused() {
    let home = Home::new();
    let mut tty = home.tty(&["play", "--bot", "2", "--players", "8", "--no-animation"]);
    score_some_points(tty.see("8 left").see("Halite"));
    tty.press("p").see("boards hidden").press("p").see("from where the match stood");
    score_some_points(&mut tty);
    resign(&mut tty);
    tty.see("8th of 8").see("play again").press("r").see("Starting in").see("8 left");
}
