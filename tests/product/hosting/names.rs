//! Renaming, exporting and erasing a player who has left a trace in everything.

use rustix::process::Signal;
use serde_json::{Value, json};
use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::{MatchId, Name};

use super::{behind_a_proxy, execute, holds, is_banned, notice, tables_with};
use crate::daily::{enter, rows, today, try_at};
use crate::records::profile;
use crate::rig::{Host, Peer, Seated, awaited};

const NAME: &str = "Xanthippe";
const ADDRESS: &str = "192.0.2.77";

struct Traces {
    tournament: String,
    /// A rated duel in the tournament, a Royale and a party's duel.
    matches: [MatchId; 3],
    /// She and ana, in the party's second duel.
    players: [Seated; 2],
}

async fn leave_traces(host: &Host, database: &Option<String>) -> Traces {
    let [mut her, ana] = [host.join_from(ADDRESS, NAME).await, host.join_from("192.0.2.1", "ana").await];
    host.order(&["moderator", "add", NAME]);
    her.send(json!({"moderate": {"name": "ana", "action": "mute", "spare_address": true}}));
    her.send(json!({"star": {"name": "ana"}}));
    ana.send(json!({"star": {"name": NAME}}));
    enter(&her, &try_at(today(), 3));
    rows(&mut her).await;

    let plan = json!({"name": "Cup", "game": "2048", "mode": "race", "minutes": 30, "starts_in_s": 0, "rated": true});
    her.send(json!({ "open_tournament": plan }));
    let tournament = her.json("tournament").await["id"].as_str().expect("an id").to_owned();
    for peer in [&her, &ana] {
        peer.send(json!({"enter_tournament": {"id": tournament}}));
    }
    let mut players = [her.seated().await, ana.seated().await];
    for player in &players {
        player.peer.send(json!({"pause_tournament": {"id": tournament}}));
    }
    let duel = Seated::first_wins(&mut players).await.id;
    let [mut her, ana] = players.map(|player| player.peer);

    her.send(json!({"challenge_bots": {"game": "2048", "mode": "race", "level": 1, "players": 3}}));
    let royale = serde_json::from_value(her.json("royale").await["id"].clone()).expect("an id");
    her.send(json!("leave"));
    her.send(json!({"open_party": {"game": "2048", "mode": "race"}}));
    ana.send(json!({"join": {"code": her.json("party").await["code"]}}));
    awaited!(her, ServerMessage::Party(party) if party.members.len() == 2 => ());
    let start = async |peers: [Peer; 2]| {
        peers.iter().for_each(|peer| peer.send(json!("ready")));
        let [first, second] = peers;
        [first.seated().await, second.seated().await]
    };
    let mut players = start([her, ana]).await;
    let in_party = Seated::first_wins(&mut players).await.id;
    let players = start(players.map(|player| player.peer)).await;

    // As an SSH guest's own copy of a match is kept.
    let key = if database.is_some() { "sha256('key')" } else { "zeroblob(32)" };
    execute(host, database, &format!("INSERT INTO guest_files SELECT {key}, 'replays/' || id, replay FROM matches"))
        .await;
    host.order(&["mute", NAME, "--for", "1d"]);
    host.until_next_journal_row(database).await;
    let expected = "addresses contacts entrants guest_files journal matches parties players results sanctions \
                    tournament_results tournaments";
    assert_eq!(tables_with(host, database, NAME.as_bytes()).await.join(" "), expected);
    Traces { tournament, matches: [duel, royale, in_party], players }
}

async fn assert_she_is_now(name: &str, host: &Host, database: &Option<String>, traces: &Traces) {
    assert_eq!(tables_with(host, database, NAME.as_bytes()).await, [""; 0]);
    let mut reader = host.join_newest(&format!("reader-{}", host.pid().as_raw_nonzero())).await;
    for id in traces.matches {
        reader.send(json!({"replay": {"id": id}}));
        let file = awaited!(reader, ServerMessage::Replay { file, .. } => file);
        assert!(holds(&file, name.as_bytes()) && Replay::from_bytes(&file).is_ok_and(|replay| replay.play().is_ok()));
    }
    let history = profile(&mut reader, "ana").await.history;
    assert!(history.len() >= 2 && history.iter().all(|past| past.opponent == Name::fitting(name)));
    for path in [format!("/api/tournaments/{}", traces.tournament), "/p/ana".into()] {
        let page = host.get(&path, "").await;
        assert!(page.contains(name) && !page.contains(NAME), "{page}");
    }
    assert!(host.get(&format!("/api/players/{NAME}"), "").await.starts_with("HTTP/1.1 404"));
}

#[tokio::test]
async fn a_new_name_takes_the_old_ones_place_everywhere_even_in_the_middle_of_a_match() {
    behind_a_proxy("rename", async |mut host, database| {
        let mut traces = leave_traces(&host, database).await;
        host.assert_refuses(&["rename", NAME, "ANA"], "the name ana is taken");
        host.assert_refuses(&["rename", NAME, "guest-1234"], "the server's");
        host.assert_refuses(&["rename", "nobody", "zoe"], "nobody has the name");
        assert_eq!(host.order(&["rename", "xanthippe", "Zoe"]), "renamed Xanthippe to Zoe\n");
        let [her, ana] = &mut traces.players;
        assert_eq!(her.peer.json("renamed").await["name"], "Zoe");
        assert_eq!(ana.peer.json("contacts").await["starred"], json!(["Zoe"]));
        assert_eq!(&*ana.peer.start().await.sides[her.you].name, "Zoe");
        assert_she_is_now("Zoe", &host, database, &traces).await;
        Seated::first_wins(&mut traces.players).await;
        host.stop(Signal::KILL);
        host.start();
        assert_she_is_now("Zoe", &host, database, &traces).await;
        let mut her = host.return_as(&traces.players[0].peer).await;
        assert_eq!(her.json("contacts").await["starred"], json!(["ana"]));
        let whois = host.order(&["whois", "zoe"]);
        assert!(
            whois.contains("role\tmoderator") && whois.contains("muted\tZoe") && whois.contains("address\t192.0.2.77")
        );
        host.join(NAME).await;
    })
    .await;
}

#[tokio::test]
async fn a_player_is_exported_whole_and_erased_everywhere_while_their_matches_still_play() {
    behind_a_proxy("erase", async |mut host, database| {
        let mut traces = leave_traces(&host, database).await;
        let export: Value = serde_json::from_str(&host.order(&["export", NAME])).unwrap();
        let counts = Vec::from_iter(
            export.as_object().unwrap().iter().map(|(key, list)| format!("{key} {}", list.as_array().unwrap().len())),
        );
        assert_eq!(
            counts.join(", "),
            "addresses 1, contacts 1, daily 1, head_to_head 1, matches 2, parties 1, player 1, podiums 0, ratings 1, \
             royales 1, sanctions 1, ssh_files 0, ssh_key 0, tournaments_entered 1, tournaments_opened 1"
        );
        assert_eq!((&export["player"][0]["name"], &export["addresses"][0]["address"]), (&json!(NAME), &json!(ADDRESS)));
        assert!(
            export["matches"][0]["replay"].as_str().unwrap().starts_with("VERSU")
                && export["ratings"][0]["rating"].is_f64()
        );
        host.assert_refuses(&["export", "nobody"], "nobody has the name");

        host.assert_refuses(&["erase", NAME], "add --yes");
        host.order(&["unmute", NAME]);
        assert_eq!(host.order(&["erase", NAME, "--yes"]), "erased Xanthippe\n");
        let [her, ana] = &mut traces.players;
        assert_eq!(her.peer.error().await.0, ErrorCode::Kicked);
        ana.peer.end().await;
        let token = her.peer.token.clone();
        let token_hash = <sha2::Sha256 as sha2::Digest>::digest(&token);
        for restarts in [false, true] {
            if restarts {
                host.stop(Signal::TERM);
                host.start();
            }
            assert_she_is_now("(erased)", &host, database, &traces).await;
            for trace in [ADDRESS.as_bytes(), &token_hash] {
                assert_eq!(tables_with(&host, database, trace).await, [""; 0]);
            }
            for file in std::fs::read_dir(host.data()).unwrap() {
                let path = file.unwrap().path();
                assert!(!holds(&std::fs::read(&path).unwrap_or_default(), NAME.as_bytes()), "{path:?}");
            }
        }
        let mut again = host.dial_from(ADDRESS).await.with_hello(json!({"name": NAME, "token": token})).await;
        assert_eq!(profile(&mut again, NAME).await.history, []);
    })
    .await;
}

#[tokio::test]
async fn erasure_lifts_no_ban_of_an_address_and_one_that_a_crash_cut_short_is_finished_at_the_start() {
    behind_a_proxy("erase_more", async |mut host, database| {
        let mut players = Seated::pair([host.join_from(ADDRESS, NAME).await, host.join("ana").await], "2048", "race").await;
        Seated::first_wins(&mut players).await;
        let _eve = host.join_from("192.0.2.9", "eve").await;
        host.order(&["ban", "eve"]);
        assert_eq!(host.order(&["erase", "eve", "--yes"]), "erased eve\nthe address 192.0.2.9 stays banned\n");
        assert!(is_banned(&host, "192.0.2.9", json!({"name": "fresh"})).await);
        host.stop(Signal::TERM);
        let begun = format!(
            "INSERT INTO name_changes SELECT id, name, token_hash FROM players WHERE name = '{NAME}';
             UPDATE players SET name = '(erased)', look_small = '', look_capital = '', token_hash = NULL WHERE name = '{NAME}'"
        );
        execute(&host, database, &begun).await;
        host.start();
        assert_eq!(tables_with(&host, database, NAME.as_bytes()).await, [""; 0]);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_renamed_player_gets_in_by_either_name_from_their_own_machine() {
    let host = Host::new(&[]);
    let mut watcher = host.join_newest("bo").await;
    let mut tty = host.home.tty(&["play", &host.address]);
    tty.see("Lobby · ana");
    host.order(&["rename", "ana", "anna"]);
    tty.see("Lobby · anna");
    drop(tty);
    host.home.tty(&["play", &host.address, "--name", "anna"]).see("Lobby · anna");
    host.home.tty(&["play", &host.address, "--name", "ana"]).see("You play as anna: the host has changed");
    host.order(&["rename", "bo", "Bo"]);
    notice(&mut watcher, "changed your name to Bo").await;
}
