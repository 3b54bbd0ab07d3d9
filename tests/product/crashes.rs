//! Restarts and `kill -9` under load, with the real client's session on the other end.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::json;
use tileduel_client::internals::{Credentials, Keyring, Links, Request, Session, SessionEvent, Target};
use tileduel_client::{Error, Network, Store};
use tileduel_shared::protocol::{End, ServerMessage};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, Mode, Move, Name, Rng, Side, Sides};
use tokio::time::{sleep, timeout};

use crate::rig::{Host, Peer, Seated, awaited, databases, eventually};

const PLAYERS: u64 = 16;
const KILLS: usize = 20;

/// What the players saw.
#[derive(Default)]
struct Witness {
    welcomed: u64,
    ends: Vec<End>,
    /// When each resignation was sent that led to a saved result.
    saved_resignations: Vec<Instant>,
    kills: Vec<Instant>,
    resumed: u32,
    faults: Vec<String>,
}

/// How long before a saved result a move must have been made to be in the journal. The server writes in order, so this
/// holds however slow the machine is.
const JOURNALED_WITHIN: Duration = Duration::from_secs(1);

impl Witness {
    /// Of the scores that a player heard since their last `start`, the latest that the kill which followed must spare.
    fn safe_scores(&self, heard: &[(Instant, Sides<u32>)]) -> Option<Sides<u32>> {
        let kill = self.kills.iter().find(|&&kill| heard.first().is_some_and(|&(first, _)| first < kill))?;
        let written_to = self.saved_resignations.iter().filter(|&at| at < kill).max()?;
        heard.iter().rfind(|(at, _)| *at + JOURNALED_WITHIN < *written_to).map(|&(_, scores)| scores)
    }
}

async fn player(number: u64, address: String, witness: Arc<Mutex<Witness>>) {
    let target = Target::Remote(address.parse().expect("an address"));
    let mut session = Session::new(target, Credentials::new(Name::fitting(&format!("p{number}"))));
    let mut links = Links::new(Network::new(|| async { Err(Error::new("there is no server in this process")) }));
    let mut keyring = Keyring::default();
    let mut store = Store::in_memory();
    let mut rng = Rng::new(number);
    let started = Instant::now();
    session.set_lobby_in_view(false);
    let seek = Request::Seek { game: Game::ALL[number as usize % 2], mode: Mode::Race };
    session.request(seek.clone());
    let mut heard = Vec::new();
    let mut resigned_at = None;
    loop {
        for command in session.take_commands() {
            links.run(command);
        }
        let event = timeout(Duration::from_millis(50), links.next()).await;
        let now = started.elapsed().as_millis() as u64;
        let mut witness = witness.lock().expect("no player panics");
        match event {
            Ok(event) => session.on_link(event, now),
            Err(_) => session.tick(now),
        }
        while let Some(event) = session.next_event() {
            keyring.serve(&event, &mut session, &mut store);
            match (event, session.duel()) {
                (SessionEvent::Refused(_), None) => session.request(seek.clone()),
                (SessionEvent::Welcomed, _) => witness.welcomed += 1,
                (SessionEvent::Started { is_new }, Some(duel)) => {
                    let safe = witness.safe_scores(&std::mem::take(&mut heard)).filter(|_| !is_new).unwrap_or_default();
                    let lost = Side::BOTH.into_iter().any(|side| safe[side] > duel.start.sides[side].score);
                    if lost {
                        witness.faults.push(format!("{} lost play that was due in the journal", duel.start.id));
                    }
                    witness.resumed += u32::from(!is_new);
                    resigned_at = None;
                }
                (SessionEvent::Failed(cause), _) => witness.faults.push(cause.to_string()),
                _ => {}
            }
        }
        if let Some(duel) = session.duel().filter(|duel| duel.is_over()) {
            if duel.missed && witness.safe_scores(&heard).is_some() {
                witness.faults.push(format!("{} was not resumed", duel.start.id));
            }
            if let Some(end) = duel.end.clone().filter(|end| !end.unsaved) {
                let gave_up = end.reason == Reason::Resigned && end.winner == duel.start.you.map(Side::other);
                if gave_up && let Some(at) = resigned_at {
                    witness.saved_resignations.push(at);
                }
                witness.ends.push(end);
            }
            session.leave();
            session.request(seek.clone());
        } else if let Some(duel) = session.duel().filter(|_| session.is_up()) {
            heard.push((Instant::now(), duel.confirmed.map(|view| view.score)));
            if duel.confirmed.iter().all(|view| view.score > 0) && rng.chance(1 + number as u32 % 4) {
                resigned_at.get_or_insert_with(Instant::now);
                session.resign();
            }
            session.play(Move::Slide(Direction::ALL[rng.below(4) as usize]), now);
        }
    }
}

async fn survive_kills(database: &Option<String>) {
    let mut host = Host::on(database);
    let witness = Arc::new(Mutex::new(Witness::default()));
    let players: tokio::task::JoinSet<_> =
        (0..PLAYERS).map(|number| player(number, host.address.clone(), witness.clone())).collect();
    let seen = || witness.lock().expect("no player panics");
    eventually("all are in", async || (seen().welcomed == PLAYERS).then_some(())).await;
    let mut rng = Rng::new(9);
    for kill in 0..KILLS {
        // Every other kill waits for results to flow. The rest fall in start-up, the returns or the countdown.
        let before = seen().ends.len();
        eventually("a match ended", async || (kill % 2 == 1 || seen().ends.len() > before + 2).then_some(())).await;
        sleep(Duration::from_millis(rng.below(1_200).into())).await;
        seen().kills.push(Instant::now());
        tokio::task::block_in_place(|| {
            host.stop(Signal::KILL);
            host.start();
        });
    }
    drop(players);
    host.stop(Signal::KILL);

    let mut db = host.connect_to_database(database).await;
    let stored: Vec<(String, Option<i64>)> =
        sqlx::query_as("SELECT id, winner FROM matches").fetch_all(&mut db).await.expect("a table");
    let history = sqlx::query_as(
        "SELECT player, game, match_id, rating_before, rating_after FROM results ORDER BY player, number",
    );
    type Row = (i64, String, String, Option<i64>, Option<i64>);
    let history: Vec<Row> = history.fetch_all(&mut db).await.expect("a table");
    let ratings: Vec<(i64, String, f64, i64)> =
        sqlx::query_as("SELECT player, game, rating, matches FROM ratings").fetch_all(&mut db).await.expect("a table");
    let witness = seen();
    assert_eq!(witness.faults, [""; 0]);
    assert!(witness.resumed >= KILLS as u32, "only {} resumed", witness.resumed);
    for end in &witness.ends {
        assert!(
            stored.contains(&(end.id.to_string(), end.winner.map(|side| side as i64))),
            "{end:?} was announced and lost"
        );
    }
    assert!(stored.iter().all(|(id, _)| history.iter().filter(|row| row.2 == *id).count() == 2));
    let mut by_history = BTreeMap::new();
    for (player, game, _, before, after) in history {
        if let Some((before, after)) = before.zip(after) {
            let (rating, matches) = by_history.entry((player, game)).or_insert((1500, 0));
            assert_eq!(before, *rating);
            *rating = after;
            *matches += 1;
        }
    }
    let ratings = BTreeMap::from_iter(
        ratings.into_iter().map(|(player, game, rating, matches)| ((player, game), (rating.round() as i64, matches))),
    );
    assert!(!ratings.is_empty() && ratings == by_history);
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_kills_lose_no_result_and_the_matches_resume() {
    join_all(databases("kills").await.iter().map(survive_kills)).await;
}

#[tokio::test]
async fn on_sigterm_everyone_is_told_and_the_match_resumes_exactly_where_it_stood() {
    for database in databases("sigterm").await {
        let mut host = Host::on(&database);
        let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "match3", "race").await;
        for player in &mut players {
            player.make_a_move().await;
        }
        assert!(host.stop(Signal::TERM).success());
        host.start();
        let mut returned = Vec::new();
        for player in &mut players {
            awaited!(player.peer, ServerMessage::Restarting => ());
            returned.push(
                Peer::dial(&host.address, &[])
                    .await
                    .unwrap()
                    .with_hello(json!({"name": "x", "token": player.peer.token}))
                    .await,
            );
        }
        assert!(returned[0].start().await.paused_ms.is_some());
        for (before, peer) in players.iter_mut().zip(returned) {
            let after = peer.seated().await;
            assert_eq!((after.start.id, after.start.starts_in_ms), (before.start.id, 3_000));
            assert_eq!((after.view.board, after.view.score), (before.view.board, before.view.score));
            *before = after;
        }
        assert!(Seated::first_wins(&mut players).await.ratings.is_some());
    }
}
