//! Blast through the commands, and beside a client of version 1, which must never hear of it.

use serde_json::{Value, json};
use tileduel_shared::Game;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use crate::rig::{FirstRelease, Home, Host, Peer, Seated, awaited};
use crate::ssh::SshHost;

async fn newest(host: &Host, name: &str) -> Peer {
    Peer::dial(&host.address, &[]).await.expect("it listens").with_hello(json!({"name": name, "protocol": 2})).await
}

async fn is_told_to_update(old: &mut Peer, request: Value) {
    old.send(request.clone());
    let (code, message) = old.error().await;
    assert!(code == ErrorCode::NotFound && message.contains("update tileduel"), "{request}: {message}");
    assert!(!message.to_lowercase().contains("blast"), "{message}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rated_match_is_played_and_kept_while_version_1_hears_nothing_of_it() {
    let host = Host::new(&[]);
    let mut old = host.join("old").await;
    let mut players = Seated::pair([newest(&host, "ana").await, newest(&host, "bo").await], "blast", "battle").await;
    let id = players[0].start.id;
    let mut inviter = newest(&host, "cy").await;
    inviter.send(json!({"invite": {"game": "blast", "mode": "race"}}));
    let code = awaited!(inviter, ServerMessage::Invited { code, .. } => code);
    let mut seeker = newest(&host, "di").await;
    seeker.send(json!({"seek": {"game": "blast", "mode": "race"}}));
    awaited!(seeker, ServerMessage::Seeking { .. } => ());

    for request in [
        json!({"watch": {"id": id}}),
        json!({"follow": {"name": "ana"}}),
        json!({"join": {"code": code}}),
        json!({"seek": {"game": "blast", "mode": "race"}}),
        json!({"leaderboard": {"game": "blast"}}),
    ] {
        is_told_to_update(&mut old, request).await;
    }
    old.send(json!("list"));
    let lobby = awaited!(old, ServerMessage::Matches(lobby) => lobby);
    assert_eq!((lobby.live, lobby.waiting), (vec![], vec![]));
    old.send(json!({"tv": {}}));
    assert_ne!(old.start().await.game, Game::Blast);
    seeker.send(json!({"tv": {}}));
    assert_eq!(seeker.start().await.id, id);

    let mut same_name = Peer::dial(&host.address, &[]).await.unwrap();
    same_name.hello(json!({"name": "ana", "token": players[0].peer.token}));
    let answer = same_name.next().await;
    assert!(matches!(answer, Some(ServerMessage::Error { code: ErrorCode::Version, .. })), "{answer:?}");

    assert!(Seated::first_wins(&mut players).await.ratings.is_some());
    is_told_to_update(&mut old, json!({"replay": {"id": id}})).await;
    // Once the players have left, it comes from the database.
    for player in &mut players {
        player.peer.send(json!("leave"));
        player.peer.drain().await;
    }
    is_told_to_update(&mut old, json!({"replay": {"id": id}})).await;
    for (reader, count) in [(&mut old, 0), (&mut inviter, 1)] {
        reader.send(json!({"profile": {"name": "ana"}}));
        let profile = awaited!(reader, ServerMessage::Profile(profile) => profile);
        assert_eq!([profile.ratings.len(), profile.history.len()], [count; 2]);
    }
    inviter.send(json!({"leaderboard": {"game": "blast"}}));
    assert_eq!(&*awaited!(inviter, ServerMessage::Leaderboard(table) => table).standings[0].name, "ana");

    inviter.send(json!({"replay": {"id": id}}));
    host.home.write("blast.tdr", awaited!(inviter, ServerMessage::Replay { file, .. } => file));
    let file = host.home.path().join("blast.tdr");
    let (status, output) = host.home.run(&["replay", &file.to_string_lossy(), "--verify"], "");
    assert!(status == 0 && output.contains("Blast"), "{output}");
    if let Some(release) = FirstRelease::find() {
        let refusal =
            std::process::Command::new(release.binary()).arg("replay").arg(file).arg("--verify").output().unwrap();
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("install a newer tileduel"), "{refusal:?}");
    }
}

#[test]
fn step_makes_the_move_every_blast_and_the_fall() {
    let mut board: Vec<Vec<i64>> =
        (0..8).map(|row| (0..8).map(|column| 2 + (2 * row + column) % 5).collect()).collect();
    board[7][..5].copy_from_slice(&[11, 1, 2, 1, -1]);
    board[7][7] = 36;
    let question = |game| json!({"game": game, "board": board, "move": {"swap": [[7, 2], [7, 3]]}});
    let (_, output) = Home::new().run(&["step"], format!("{}\n{}", question("blast"), question("match3")));
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers[0]["after"][0], json!([0, 0, 0, 0, 0, 0, 0, 0]));
    assert_eq!(answers[0]["after"][1], json!([2, 3, 4, 5, 6, 2, 0, 0]));
    assert_eq!([&answers[0]["points"], &answers[0]["groups"]], [&json!(10 + 3 * 6), &json!([3])]);
    assert_eq!([0, 1].map(|number| &answers[0]["events"][number]["blast"]["kind"]), ["row", "bomb"]);
    assert!(answers[1]["error"].as_str().unwrap().contains("6 is no gem"));
}

#[test]
fn plain_mode_tells_of_special_gems_blasts_and_stars() {
    // Each swap in turn, of which the game takes those that are legal.
    let swaps =
        (1..=8).flat_map(|row| ('a'..='g').zip('b'..).map(move |(from, to)| format!("{from}{row} {to}{row}\n")));
    let downward =
        (1..=7).flat_map(|row| ('a'..='h').map(move |column| format!("{column}{row} {column}{}\n", row + 1)));
    let input = swaps.chain(downward).collect::<String>().repeat(30);
    let (status, output) = Home::new().run(&["solo", "--plain", "--seed", "1", "--game", "Blast"], input);
    assert_eq!(status, 0);
    for part in ["P is a prism", "Made a ", " blast at ", "of 3 stars. Final score"] {
        assert!(output.contains(part), "{part}");
    }
}

#[test]
fn an_ssh_guest_plays_it() {
    let Some(server) = SshHost::new() else { return };
    let mut guest = server.ssh(&["zoe@127.0.0.1"], "xterm-256color");
    guest.see("Play a bot").press("\r").see("1 beginner").press("sa").see("Blast").press("w\r");
    guest.see("Blast Battle").see("charges");
}
