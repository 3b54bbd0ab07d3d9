//! What a rating takes, who is ranked, and voiding a name's matches.

use std::time::{Duration, SystemTime};

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::json;
use sqlx::Connection;
use tileduel_shared::protocol::{End, ServerMessage};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Direction, Game, MatchId, Mode, Move, Name, Rng, Side, Sides};

use super::{behind_a_proxy, execute, notice};
use crate::records::{leaderboard, profile};
use crate::rig::{Home, Host, Peer, Seated, eventually};

const OFFICE: &str = "192.0.2.55";

async fn rating(peer: &mut Peer, name: &str) -> Option<i32> {
    Some(profile(peer, name).await.ratings.first()?.rating)
}

/// Both slide their own way round until the Race is decided.
async fn play_out(players: &mut [Seated; 2]) -> End {
    let play = async |player: &mut Seated| {
        let mut rng = Rng::new(player.you as u64);
        for seq in player.view.seq + 1.. {
            let played = Move::Slide(Direction::ALL[rng.below(4) as usize]);
            player.peer.send(json!({"play": {"seq": seq, "move": played}}));
            tokio::time::sleep(Duration::from_millis(70)).await;
            for message in player.peer.drain().await {
                if let ServerMessage::End(end) = message {
                    return end;
                }
            }
        }
        unreachable!("a Race has a time limit")
    };
    join_all(players.iter_mut().map(play)).await.swap_remove(0)
}

#[tokio::test]
async fn eight_new_names_that_resign_after_three_moves_lose_points_and_give_none_and_no_rank() {
    behind_a_proxy("farm", async |host, _| {
        let mut winner = host.join_from(OFFICE, "winner").await;
        for number in 0..8 {
            let feeder = host.join_from(OFFICE, &format!("feeder{number}")).await;
            let mut players = Seated::pair([winner, feeder], "2048", "race").await;
            for _ in 0..2 {
                players[1].make_a_move().await;
            }
            let changes = Seated::first_wins(&mut players).await.ratings.unwrap();
            assert_eq!(changes.0.map(|change| change.after), [1500, 1338]);
            [Seated { peer: winner, .. }, _] = players;
        }
        notice(&mut winner, "That win earns no points").await;
        assert_eq!(rating(&mut winner, "winner").await, Some(1500));
        assert!(leaderboard(&mut winner, false).await.iter().all(|&(_, is_provisional)| is_provisional));
    })
    .await;
}

#[tokio::test]
async fn a_match_that_is_played_out_at_one_address_counts_in_full_until_the_host_voids_it() {
    behind_a_proxy("void", async |host, _| {
        let pair = [host.join_from(OFFICE, "ana").await, host.join_from(OFFICE, "bo").await];
        let mut players = Seated::pair(pair, "2048", "race").await;
        let end = play_out(&mut players).await;
        let Some(winner) = end.winner else { return assert_eq!(end.scores[Side::First], end.scores[Side::Second]) };
        assert_eq!([winner, winner.other()].map(|side| end.ratings.unwrap()[side].after), [1662, 1338]);

        let [cheat, victim] = [winner, winner.other()].map(|side| players[0].start.sides[side].name.to_string());
        assert_eq!(host.order(&["void", &cheat]), format!("voided 1 rated match of {cheat}\n{victim}\t2048\t+162\n"));
        notice(&mut players[winner.other() as usize].peer, "has voided your matches with").await;
        let players = Seated::rematch(players).await;
        assert_eq!(players[0].start.sides.map(|seat| seat.rating).0, [None, None]);
        assert_eq!(host.order(&["void", &cheat]), format!("{cheat} has no rated match\n"));
    })
    .await;
}

#[tokio::test]
async fn the_releases_ratings_are_provisional_by_their_deviation_and_its_banned_names_are_off_the_table() {
    let home = Home::new();
    home.write("data/tileduel.db", include_bytes!("../../fixtures/v1/mid-match.db"));
    let url = format!("sqlite:{}", home.path().join("data/tileduel.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    let rows = "UPDATE ratings SET game = '2048', played_at = unixepoch(), provisional = 0;
                INSERT INTO ratings SELECT id, '2048', 1900, 60, 0.06, 50, unixepoch(), 0, 1 FROM players WHERE name = 'reader';
                INSERT INTO bans VALUES ('BO', NULL), ('192.0.2.55', NULL)";
    sqlx::raw_sql(rows).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    let host = Host::in_home(home, &[]);
    let mut newcomer = host.join("cy").await;
    assert_eq!(leaderboard(&mut newcomer, false).await, [("reader".into(), false), ("ana".into(), true)]);
    assert_eq!(rating(&mut newcomer, "ana").await, Some(1662));
    assert!(host.order(&["whois", "ana"]).contains("first seen\t2026-12-25"));
    host.order(&["unban", "192.0.2.55"]);
}

/// A whole Race of random moves.
fn honest_match(names: [&str; 2], played_at: u64, rng: &mut Rng) -> VersusReplay {
    let mut game = Match::new(Setup { game: Game::Classic, mode: Mode::Race, seed: rng.next_u64() });
    for at in (0..).step_by(400) {
        if let Some(outcome) = game.outcome() {
            return VersusReplay::new(MatchId::random(rng), played_at, Sides(names.map(Name::fitting)), &game, outcome);
        }
        for side in Side::BOTH {
            game.apply(side, at, Input::Move(Move::Slide(Direction::ALL[rng.below(4) as usize])), &mut Vec::new());
        }
    }
    unreachable!("a Race has a time limit")
}

/// Eight colleagues play each other three times. The matches reach the server as results that wait for the database.
async fn play_a_day_in_the_office(host: &mut Host, names: [&str; 8]) {
    for name in names {
        host.join_from(OFFICE, name).await;
    }
    host.stop(Signal::TERM);
    let mut rng = Rng::new(7);
    let pairs = (0..3).flat_map(|_| (0..8).flat_map(|first| (0..first).map(move |second| [first, second])));
    let now = SystemTime::UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs();
    for (played_at, pair) in (now - 100..).zip(pairs) {
        let replay = honest_match(pair.map(|player| names[player]), played_at, &mut rng);
        let file = format!("data/unsaved/{}.result", replay.id);
        let (accounts, replay) = (pair.map(|player| player + 1), Replay::Versus(replay).to_bytes());
        let result = json!({"format": 1, "accounts": accounts, "rated": true, "private": false, "replay": replay});
        host.home.write(&file, result.to_string());
    }
    host.start();
    // This waits for all that the database has yet to take.
    host.order(&["whois", names[0]]);
}

#[tokio::test]
async fn an_office_gets_a_ranked_table_which_the_idle_leave_and_a_void_gives_back_exactly_what_was_taken() {
    behind_a_proxy("office", async |mut host, database| {
        let names = ["ana", "bo", "cy", "di", "ed", "eve", "flo", "gus"];
        play_a_day_in_the_office(&mut host, names).await;
        let mut reader = host.join("reader").await;
        let table = leaderboard(&mut reader, false).await;
        assert!(table.len() == 8 && table.iter().all(|&(_, is_provisional)| !is_provisional), "{table:?}");

        let before = profile(&mut reader, "ana").await;
        let against_eve = before.history.iter().filter(|past| &*past.opponent == "eve").filter_map(|past| past.rating);
        let taken: i32 = against_eve.map(|change| change.before - change.after).sum();
        assert!(taken != 0 && host.order(&["void", "eve"]).contains(&format!("\nana\t2048\t{taken:+}\n")));
        let after = profile(&mut reader, "ana").await;
        assert_eq!((after.ratings[0].rating, after.ratings[0].matches), (before.ratings[0].rating + taken, 18));
        assert_eq!((after.history.len(), rating(&mut reader, "eve").await), (21, None));

        for (player, deviation, days_idle) in
            [(1, 110.0, 0), (2, 109.9, 0), (3, 109.9, 7), (4, 60.0, 89), (5, 60.0, 91)]
        {
            let change = format!("deviation = {deviation}, played_at = played_at - {days_idle} * 86400");
            execute(&host, database, &format!("UPDATE ratings SET {change} WHERE player = {player}")).await;
        }
        // A reload is followed by what is otherwise done every hour.
        host.order(&["reload"]);
        let expected = [("ana", true), ("bo", false), ("cy", true), ("di", false), ("flo", false), ("gus", false)];
        eventually("the table follows the deviations", async || {
            let mut table = leaderboard(&mut reader, false).await;
            table.sort();
            (table == expected.map(|(name, is_provisional)| (name.into(), is_provisional))).then_some(())
        })
        .await;
        assert!(rating(&mut reader, "ed").await.is_some());
    })
    .await;
}
