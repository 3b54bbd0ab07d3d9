//! The real client in pseudo-terminals, played by keystrokes against the real server.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use rustix::process::Signal;

use crate::evening::code_of;
use crate::rig::{Home, Host, Tty};

/// The left and the right board of a 2048 match.
pub fn boards(screen: &vt100::Screen) -> [[u32; 16]; 2] {
    [1, 42].map(|left| Tty::tiles(screen, left, 3))
}

/// Presses these keys, which must cover every direction, over and over until the player's own tiles add up to `sum`.
pub fn play_up_to(tty: &mut Tty, keys: &str, sum: u32) {
    let reached = |screen: &vt100::Screen| (boards(screen)[0].iter().sum::<u32>() >= sum).then_some(());
    let found = (0..600).any(|_| tty.press(keys).within(Duration::from_millis(100), reached).is_some());
    assert!(found, "the keys did nothing:\n{}", tty.text());
}

/// Two terminals of one user, with no name given, in a match.
pub fn two_players(host: &Host, address: &str) -> [Tty; 2] {
    let play = ["play", address, "--game", "2048", "--mode", "race", "--no-animation"];
    let mut first = host.home.tty(&play);
    first.see("Waiting for an opponent");
    let mut second = host.home.tty(&play);
    second.see("ana-2 (you)");
    [first, second]
}

#[test]
fn two_players_and_a_spectator_see_the_same_boards_and_result() {
    let host = Host::new(&[]);
    let [mut first, mut second] = two_players(&host, &host.address);
    play_up_to(&mut first, "\x1b[D\x1b[B\x1b[C\x1b[A", 30);
    let mut watcher = host.home.tty(&["watch", &host.address, "--player", "ana", "--no-animation"]);
    first.see("1 watching");
    play_up_to(&mut second, "hWыl", 50);
    second.press("\x1b").see("Resign this match?").press("y").see("You lose").see("Rating 1338 (-162)");
    first.see("You win!").see("Rating 1");
    watcher.see("ana wins");
    first.see("ana-2 resigned at");
    second.see("You resigned at");
    for tty in [&mut first, &mut second] {
        tty.see("last boards").press("b").see("score");
    }
    let [own, theirs] = first.until("boards", |screen| Some(boards(screen)));
    assert!(own != theirs && theirs.iter().sum::<u32>() >= 50);
    second.until("the same boards", |screen| (boards(screen) == [theirs, own]).then_some(()));
    watcher.see("ana-2 resigned.").until("the same boards", |screen| (boards(screen) == [own, theirs]).then_some(()));

    first.press("x").see("Saved here as");
    let file = std::fs::read_dir(host.home.path())
        .unwrap()
        .flatten()
        .map(|entry| entry.file_name().into_string().unwrap())
        .find(|name| name.ends_with(".tdr"));
    assert!(host.home.run(&["replay", &file.unwrap(), "--verify"], "").1.contains("ana won"));
    watcher.press("v").see("Replay").press("q");
    second.press("r");
    first.press("r").see("Starting in");
    assert_eq!(watcher.finish(), 0);
}

#[test]
fn clients_return_to_their_match_after_a_restart_of_either_end() {
    let mut host = Host::new(&[]);
    let [mut first, mut second] = two_players(&host, &host.address);
    play_up_to(&mut first, "asdw", 12);
    play_up_to(&mut second, "asdw", 12);
    second.signal(Signal::KILL);
    first.see("Disconnected: loses in");
    let mut second = host.home.tty(&["play", &host.address]);
    play_up_to(second.see("ana-2 (you)"), "asdw", 24);

    host.stop(Signal::TERM);
    first.see("The server is restarting");
    host.start();
    first.see("Starting in");
    play_up_to(&mut first, "asdw", 40);
    first.press("q").see("Resign this match and quit?").press("y");
    assert_eq!(first.finish(), 0);
    second.see("You win!");
}

#[test]
fn two_keys_start_an_offline_match_and_a_resize_does_it_no_harm() {
    let home = Home::new();
    let mut tty = home.tty(&["--no-animation"]);
    play_up_to(tty.see("Play a bot").press("\r\r").see("Pebble (bot 1)"), "asdw", 10);
    tty.resize(40, 10)
        .see("needs 80x24")
        .resize(0, 0)
        .see("Pebble (bot 1)")
        .resize(200, 60)
        .see("Pebble (bot 1)")
        .resize(80, 24);
    play_up_to(&mut tty, "asdw", 20);
    assert!(!home.path().join(".local/share/tileduel/server").exists());
}

#[test]
fn an_offline_match_pauses_and_goes_on_from_where_it_stood() {
    let home = Home::new();
    let mut tty = home.tty(&["play", "--bot", "1", "--mode", "race", "--no-animation"]);
    play_up_to(tty.see("Pebble (bot 1)"), "asdw", 10);
    tty.press("p").see("boards hidden").press("p").see("from where the match stood");
    play_up_to(&mut tty, "asdw", 30);
    tty.press("\x1b").see("boards hidden").see("Resign this match?").press("y").see("You resigned at");
}

#[test]
fn an_invite_code_brings_a_friend_and_a_password_is_asked_for() {
    let host = Host::new(&["--password", "sesame"]);
    let mut inviter = host.home.tty(&["play", &host.address, "--invite", "--game", "match3"]);
    inviter.see("Password:").press("wrong\r").see("not this server's password").press("sesame\r").see("--join");
    let code = code_of(&inviter).to_uppercase();
    let join =
        |code: &str| host.home.tty(&["play", &host.address, "--name", "bo", "--password", "sesame", "--join", code]);
    assert_eq!(join("otter-otter-1").see("no invite has the code").finish(), 1);
    join(&code).see("A duel, first to 2 wins.").press("\r").see("ready");
    assert!(inviter.see("bo").see("away").raw().contains('\x07'));
}

#[test]
fn an_identity_is_private_and_moves_to_another_machine() {
    let host = Host::new(&[]);
    let laptop = Home::new();
    assert_eq!(host.home.tty(&["play", &host.address]).see("Lobby · ana on").press("q").finish(), 0);
    for entry in std::fs::read_dir(host.home.path().join(".local/share/tileduel/identities")).unwrap() {
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    assert_eq!(laptop.tty(&["play", &host.address, "--name", "ANA"]).see("is taken").finish(), 1);
    let (_, line) = host.home.run(&["identity", "export", &host.address], "");
    assert_eq!(laptop.run(&["identity", "import", &host.address], line.replace('\n', "\r\n")).0, 0);
    laptop.tty(&["play", &host.address, "--name", "ana"]).see("Lobby · ana on").press("q").finish();
    laptop.tty(&[]).see("Play online").press("s\r").see(&host.address);
}

#[test]
fn an_unreachable_or_mistyped_server_gets_one_line_that_says_what_to_do() {
    let home = Home::new();
    let address = format!("127.0.0.1:{}", Host::port());
    assert_eq!(home.tty(&["play", &address]).see(&format!("nothing answers at {address}; start a server")).finish(), 1);
    let (status, output) = home.run(&["watch", "host:port"], "");
    assert!(status == 2 && output.contains("a port is 1 to 65535") && output.lines().count() == 1, "{output}");
}

#[test]
fn a_solo_game_survives_being_killed() {
    let home = Home::new();
    let board = |screen: &vt100::Screen| Tty::tiles(screen, 9, 2);
    let mut tty = home.tty(&["solo", "--seed", "3", "--fours", "0", "--no-animation"]);
    tty.see("Score").press("asdwasdw").press("iy").see("Hint:");
    let before = tty.until("the board", |screen| Some(board(screen)));
    assert!(before.iter().sum::<u32>() > 10);
    drop(tty);
    home.tty(&["solo"])
        .see("With undo or help")
        .until("the same board", |screen| (board(screen) == before).then_some(()));
}
