//! The commands that need no terminal.

use serde_json::{Value, json};

use crate::rig::{Home, Host, Peer, Seated};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1");

#[test]
fn step_answers_each_line_and_reads_on_after_a_bad_one() {
    let board = |row: [i64; 4]| json!([row, [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]);
    let slide = |game: &str, row| json!({"game": game, "board": board(row), "move": {"slide": "left"}}).to_string();
    let mut gems: Vec<Vec<i64>> = (0..8).map(|row| (0..8).map(|column| 1 + (column + 2 * row) % 5).collect()).collect();
    gems[7][..5].copy_from_slice(&[5, 5, 1, 5, 3]);
    gems[6][0] = -1;
    let lines = [
        format!("\u{feff}{}\r", slide("chain", [2, 2, 2, 2])),
        "nonsense".into(),
        slide("2048", [3, 0, 0, 0]),
        slide("2048", [2, -1, -1, 2]),
        json!({"game": "2048", "board": board([2, 4, 8, 16]), "hint": true}).to_string(),
        json!({"game": "2048", "board": board([0; 4]), "hint": true}).to_string(),
        json!({"game": "match3", "board": gems, "move": {"swap": [[7, 2], [7, 3]]}}).to_string(),
    ];
    let (status, output) = Home::new().run(&["step"], lines.join("\n"));
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (status, &answers[0]),
        (0, &json!({"after": board([8, 0, 0, 0]), "points": 16, "moved": true, "can_move": true}))
    );
    assert!(answers[1]["error"].is_string() && answers[2]["error"].as_str().unwrap().contains("3 is no tile"));
    assert_eq!(
        [&answers[3]["moved"], &answers[4]["best"], &answers[5]["best"]],
        [&json!(false), &json!({"slide": "down"}), &Value::Null]
    );
    assert_eq!((&answers[6]["groups"], answers[6]["after"].to_string().contains("-1")), (&json!([3]), false));
}

#[test]
fn plain_mode_reads_moves_however_they_are_typed_and_has_no_escape_codes() {
    let home = Home::new();
    let plain = |flags: &[&str], input: &str| home.run(&[&["solo", "--plain", "--seed", "1"], flags].concat(), input);
    assert_eq!(plain(&[], "\u{feff} LEFT \r\n\nS\n"), plain(&[], "a\ndown"));
    let (status, output) = plain(&["--winning-tile", "16"], &format!("dance\x1b[2J\n{}", "a\ns\nd\nw\n".repeat(500)));
    assert!(
        status == 0
            && ["is no move", "You win", "Game over"].iter().all(|part| output.contains(part))
            && !output.contains('\x1b')
    );
    let hint = plain(&["--game", "match3"], "hint").1.split("Hint: ").nth(1).unwrap()[..5].to_uppercase();
    let output = plain(&["--game", "match3"], &format!("a1 c3\n{hint}")).1;
    assert!(
        ["share an edge", "Step 1: cleared", "Swaps left: 29"].iter().all(|part| output.contains(part)),
        "{output}"
    );
    assert!(plain(&["--settle"], "").1.contains("Step 1: cleared"));
}

#[test]
fn the_first_releases_replays_verify_and_its_client_files_open() {
    let home = Home::new();
    for game in ["2048", "chain", "match3"] {
        for mode in ["battle", "race", "solo"] {
            let (status, output) = home.run(&["replay", &format!("{FIXTURES}/{game}-{mode}.tdr"), "--verify"], "");
            assert!(status == 0 && output.starts_with("Verified"), "{game} {mode}: {output}");
        }
    }
    let identity = std::fs::read_dir(format!("{FIXTURES}/identities")).unwrap().next().unwrap().unwrap().file_name();
    for (from, to) in [
        ("2048-solo.tdr", "saves/2048.tdr"),
        ("state.toml", "state.toml"),
        (&format!("identities/{}", identity.display()), ""),
    ] {
        home.write(
            &format!(".local/share/tileduel/{}", if to.is_empty() { from } else { to }),
            std::fs::read(format!("{FIXTURES}/{from}")).unwrap(),
        );
    }
    assert_eq!(home.run(&["identity", "export", "example.org"], "").1, format!("{} bo\n", "b".repeat(32)));
    home.tty(&["solo"]).see("Moves              200").see("Best             20480");
}

#[test]
fn a_truncated_altered_oversized_or_newer_replay_is_refused() {
    let home = Home::new();
    let good = std::fs::read(format!("{FIXTURES}/2048-battle.tdr")).unwrap();
    let changed = |place: usize| [&good[..place], &[good[place] + 1], &good[place + 1..]].concat();
    for (bytes, cause) in [
        (good[..100].to_vec(), "cut short"),
        (changed(12), "altered"),
        ([good.as_slice(), &vec![0; 1 << 20]].concat(), "over 1 MiB"),
        ([&good[..4], &[3], &good[5..]].concat(), "format version 3"),
        (changed(6), "rules version 2"),
        (Vec::new(), "not a tileduel replay"),
    ] {
        home.write("bad.tdr", bytes);
        let (status, output) = home.run(&["replay", "bad.tdr", "--verify"], "");
        assert!(status == 1 && output.contains(cause), "{output}");
    }
}

#[tokio::test]
async fn the_bot_command_plays_a_match_as_a_labelled_bot() {
    let host = Host::new(&[]);
    let command = &mut host.home.command(&["bot", &host.address, "--matches", "1", "--game", "chain"]);
    let bot = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let ana: Peer = host.join("ana").await;
    ana.send(json!({"seek": {"game": "chain", "mode": "battle"}}));
    let mut ana: Seated = ana.seated().await;
    assert!(ana.start.sides[ana.you.other()].bot);
    ana.make_a_move().await;
    let other = ana.you.other();
    crate::rig::awaited!(ana.peer, tileduel_shared::protocol::ServerMessage::Update(update) if update.side == other && update.played.is_some() => ());
    ana.peer.send(json!("resign"));
    ana.peer.end().await;
    let output = bot.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(": won"), "{output:?}");
}

#[test]
fn the_schema_in_the_docs_is_the_generated_one() {
    assert_eq!(
        Home::new().run(&["schema"], "").1,
        include_str!("../../docs/protocol.schema.json"),
        "run: tileduel schema"
    );
}

#[test]
fn completions_and_the_man_page_cover_the_flags() {
    let home = Home::new();
    for args in [&["completions", "bash"][..], &["completions", "zsh"], &["completions", "fish"], &["man"]] {
        assert!(home.run(args, "").1.replace("\\-", "-").contains("trusted-proxies"), "{args:?}");
    }
    assert_eq!([home.run(&["play", "--bot", "9"], "").0, home.run(&["solo", "--fours", "101"], "").0], [2, 2]);
}
