//! The second release's files in `tests/fixtures/v2`, opened by today's binary.
//!
//! `mid-match.db` is a backup, and `mid-match.json` what its server showed then, less all that changes with the date.
//! After the backup the database took no more writes, cy moved and ana resigned, so the stop left `unsaved/`.
//! Each token is its name 16 times, and zoe came by SSH with `guest_key`. No key here is used anywhere else.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tileduel_shared::protocol::{ErrorCode, ServerMessage, VERSION};

use crate::rig::{Api, Home, Host, Peer, Tty, awaited, eventually};
use crate::ssh::SshHost;

const CLIENT_DATA: &str = ".local/share/tileduel";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v2").join(name)
}

/// Copies a file, or a folder with all in it.
fn copy(from: &Path, home: &Home, to: &str) {
    let Ok(entries) = fs::read_dir(from) else { return home.write(to, fs::read(from).expect("it is a fixture")) };
    for entry in entries.flatten() {
        copy(&entry.path(), home, &format!("{to}/{}", entry.file_name().display()));
    }
}

fn shown() -> Value {
    serde_json::from_str(include_str!("../fixtures/v2/mid-match.json")).expect("it is JSON")
}

/// A later release may show more fields, but all that was shown must be the same.
#[track_caller]
fn assert_still_shows(now: &Value, then: &Value) {
    fn only_fields_of(then: &Value, now: &Value) -> Value {
        match (then, now) {
            (Value::Object(then), _) => {
                then.iter().map(|(key, then)| (key.clone(), only_fields_of(then, &now[key]))).collect()
            }
            (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
                then.iter().zip(now).map(|(then, now)| only_fields_of(then, now)).collect()
            }
            _ => now.clone(),
        }
    }
    assert!(then.is_object(), "the fixture lacks that");
    assert_eq!(only_fields_of(then, now), *then);
}

fn restored_home() -> Home {
    let home = Home::new();
    copy(&fixture("mid-match.db"), &home, "backup.db");
    let (status, output) = home.run(&["admin", "--data", "data", "restore", "backup.db"], "");
    assert!(status == 0 && output.contains("and the SSH host key"), "{output}");
    home
}

/// It keeps addresses for a century, so they stay as the fixture ages.
fn serve(home: Home) -> Host {
    Host::in_home(home, &["--trusted-proxies", "127.0.0.1", "--address-days", "36500"])
}

fn hello(name: &str) -> Value {
    json!({"name": name, "token": name.repeat(16), "protocol": VERSION})
}

async fn log_in(host: &Host, name: &str) -> Peer {
    host.dial_from("203.0.113.1").await.with_hello(hello(name)).await
}

async fn until_sheets(host: &Host, tournament: &Value, sheets: [&str; 2]) {
    let api = Api::of(host).await;
    let path = format!("/tournaments/{}", tournament["id"].as_str().expect("an id"));
    eventually("the result counts in the tournament", async || {
        let standings = api.get(&path).await["standings"].take();
        (standings[0]["results"] == sheets[0] && standings[1]["results"] == sheets[1]).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_backups_players_contacts_tournaments_and_daily_table_are_whole() {
    let (host, shown) = (serve(restored_home()), shown());
    for (name, export) in shown["exports"].as_object().unwrap() {
        assert_still_shows(&serde_json::from_str(&host.order(&["export", name])).unwrap(), export);
    }
    let mut ana = log_in(&host, "ana").await;
    assert_still_shows(&ana.json("contacts").await, &shown["contacts"]);
    let mut reader = log_in(&host, "reader").await;
    for tournament in shown["tournaments"].as_array().unwrap() {
        reader.send(json!({"show_tournament": {"id": tournament["id"]}}));
        let now = awaited!(reader, ServerMessage::Tournament(now) if json!(now.id) == tournament["id"] => now);
        assert_still_shows(&json!(now), tournament);
    }
    reader.send(json!({"daily": {"game": "2048", "date": shown["daily"]["date"]}}));
    assert_still_shows(&reader.json("daily").await, &shown["daily"]);
}

/// The ban of mallory lasts 99 years, and the others have no end.
#[tokio::test]
async fn a_backups_bans_and_mute_hold_and_its_moderator_can_lift_that() {
    let host = serve(restored_home());
    for (address, name) in [("203.0.113.1", "mallory"), ("192.0.2.16", "stranger"), ("198.51.100.7", "stranger")] {
        let mut peer = host.dial_from(address).await;
        peer.hello(hello(name));
        assert_eq!(peer.error().await.0, ErrorCode::Banned, "{name} from {address}");
    }
    let mut eve = log_in(&host, "eve").await;
    eve.send(json!({"chat": {"text": "hello"}}));
    let (code, cause) = eve.error().await;
    assert!(code == ErrorCode::Muted && cause.contains("Keep it friendly"), "{cause}");
    let mut ana = log_in(&host, "ana").await;
    ana.send(json!({"moderate": {"name": "eve", "action": "unmute"}}));
    awaited!(ana, ServerMessage::Notice { text } if text.contains("eve") => ());
    eve.send(json!({"chat": {"text": "thanks"}}));
    assert_eq!(eve.json("chat").await["text"], "thanks");
}

#[tokio::test]
async fn a_backups_duel_and_royale_resume_and_count_in_their_tournament_and_party() {
    let (host, shown) = (serve(restored_home()), shown());
    let (mut ana, mut cy) = (log_in(&host, "ana").await, log_in(&host, "cy").await);
    assert_still_shows(&ana.json("start").await, &shown["duel"]);
    assert_still_shows(&cy.json("royale").await, &shown["royale"]);
    let mut di = log_in(&host, "di").await;
    assert_still_shows(&di.json("party").await, &shown["party"]);

    let (bo, ed) = (log_in(&host, "bo").await, log_in(&host, "ed").await);
    for loser in [&bo, &di, &ed] {
        loser.send(json!("resign"));
    }
    until_sheets(&host, &shown["tournaments"][1], ["WW", "LL"]).await;
    let best = awaited!(cy, ServerMessage::Party(party) if party.live.is_none() => party.table[0].clone());
    assert_eq!(json!(best), json!({"name": "cy", "played": 2, "wins": 2, "points": 4}));
}

#[tokio::test]
async fn a_spools_result_is_stored_and_its_royale_resumes() {
    let (home, shown) = (restored_home(), shown());
    copy(&fixture("unsaved"), &home, "data/unsaved");
    let host = serve(home);
    assert_still_shows(&log_in(&host, "cy").await.json("royale").await, &shown["unsaved"]["royale"]);
    until_sheets(&host, &shown["tournaments"][1], ["WL", "LW"]).await;
    let stored = eventually("the result is stored", async || {
        let export: Value = serde_json::from_str(&host.order(&["export", "ana"])).unwrap();
        export["matches"].get(2).cloned()
    });
    let lost = json!({"id": shown["duel"]["id"], "verdict": "lost", "reason": "resigned", "rating_before": 1500});
    assert_still_shows(&stored.await, &lost);
}

#[test]
fn a_backups_ssh_guest_has_her_name_and_her_game() {
    let Some(server) = SshHost::in_home(restored_home(), &[]) else { return };
    let home = &server.host.home;
    copy(&fixture("guest_key"), home, "guest_key");
    fs::set_permissions(home.path().join("guest_key"), fs::Permissions::from_mode(0o600)).unwrap();
    let mut zoe = server.ssh(&["-i", "guest_key", "other@127.0.0.1"], "xterm-256color");
    zoe.see("Play online").press("s\r").see("Lobby · zoe").press("\x1b").see("Daily puzzle").press("s\r\r");
    zoe.see("Score               24").see("Moves                8").see("Seed         535568176");
}

#[test]
fn replays_and_saves_play_through_to_their_results() {
    let home = Home::new();
    for (file, verdict) in [
        ("blast-battle", "70 moves: Blast Battle, bot-3 1752 to bot-4 1576. bot-3 won."),
        ("2048-royale", "511 moves: 2048 Battle Royale: 1. Flint (bot 2) 1604, 2. Beryl (bot 2) 1360, 3. Agate"),
        ("client/saves/blast", "5 moves: Blast solo, seed 7, score 135."),
        ("client/saves/best-sprint-chain", "229 moves: Chain solo, seed 1306279968, score 4004."),
        ("client/saves/counted-daily-2048", "138 moves: 2048 solo, seed 20261230, score 1332."),
    ] {
        copy(&fixture(&format!("{file}.tdr")), &home, "copy.tdr");
        let (status, output) = home.run(&["replay", "copy.tdr", "--verify"], "");
        assert!(status == 0 && output.starts_with(&format!("Verified {verdict}")), "{file}: {output}");
    }
}

/// Waits for a line of the screen that has these words in a row, however they are spaced.
fn see_row(terminal: &Tty, words: &str) {
    let has_them = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ").contains(words);
    terminal.until(words, |screen| screen.contents().lines().any(has_them).then_some(()));
}

#[test]
fn a_clients_settings_records_and_games_are_back() {
    let home = Home::new();
    copy(&fixture("client"), &home, CLIENT_DATA);
    let mut terminal = home.tty(&[]);
    assert!(!terminal.see("Learn to play").see("quit").text().contains("New here?"));
    terminal.press("ssssss\r");
    for row in ["Theme ◂ light ▸", "Animation ◂ off ▸", "Mouse ◂ off ▸", "Host a game for this machine only"]
    {
        see_row(&terminal, row);
    }
    terminal.press("\x1b").see("Daily puzzle").press("s\r");
    for row in ["Race - 1 Pebble - -", "Best sprint - 0:01.3 - -", "Best daily score 1332 - - -", "Longest: 1."] {
        see_row(&terminal, row);
    }

    home.tty(&["solo", "--game", "blast"]).see("Score              135").see("Swaps left          25").see("z hint");
    see_row(&home.tty(&["solo", "--game", "chain", "--daily"]), "Moves left 243");
    let mut sprint = home.tty(&["solo", "--game", "chain", "--sprint"]);
    sprint.see("The clock starts").press("asdw").see("score 4004");
}

#[test]
fn a_clients_config_file_takes_effect() {
    let home = Home::new();
    copy(&fixture("config.toml"), &home, ".config/tileduel/config.toml");
    let mut terminal = home.tty(&[]);
    terminal.see("New here?").press("n222222\r");
    for row in ["Name bo", "Theme ◂ colour-blind ▸", "Mouse ◂ off ▸"] {
        see_row(&terminal, row);
    }
    see_row(terminal.press("222222\r"), "pause 0");
}

#[tokio::test]
async fn a_servers_config_file_takes_effect() {
    let home = Home::new();
    copy(&fixture("server.toml"), &home, "server.toml");
    copy(&fixture("nats-ca.pem"), &home, "nats-ca.pem");
    let (status, output) = home.run(&["serve", "--config", "server.toml", "--check"], "");
    assert_eq!(status, 0, "{output}");

    let host = Host::in_home(home, &["--config", "server.toml", "--database", "", "--nats", ""]);
    eventually("it has opened", async || host.order(&["tournament", "list"]).find("Evening cup")).await;
    let mut ana = log_in(&host, "ana").await;
    ana.send(json!({"chat": {"text": "good evening"}}));
    host.until_logged(&["ana", "good evening"]).await;
    ana.send(json!({"open_tournament": {"name": "Mine", "game": "2048", "mode": "race", "minutes": 5}}));
    assert!(ana.error().await.1.contains("host"));
    let mut guest = host.dial_from("203.0.113.1").await.with_hello(json!({"name": "x", "guest": true})).await;
    guest.send(json!({"chat": {"text": "hello"}}));
    assert_eq!(guest.error().await.0, ErrorCode::Muted);
    let mut spammer = host.dial_from("203.0.113.1").await;
    spammer.hello(hello("spammer"));
    assert_eq!(spammer.error().await.0, ErrorCode::BadName);
}
