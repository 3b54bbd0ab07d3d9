//! One player, on the real client's sessions, who plays one match after another and tells the witness what they see.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tileduel_client::internals::{Credentials, Duel, LinkCommand, Links, Request, Session, SessionEvent, Target};
use tileduel_client::{Error, Network};
use tileduel_shared::{Board, Direction, Game, MatchId, Mode, Move, Name, Rng, Secret};
use tokio::time::{sleep, timeout, timeout_at};

use super::witness::Witness;
use crate::{Result, http};

const MOVE_EVERY_MS: u64 = 500;
const HEALTH_WITHIN: Duration = Duration::from_secs(1);
/// A player resigns at a random time of the match in this range, so that every fault meets results.
const RESIGN_MS: Range<u32> = 20_000..100_000;
const SEEK: Request = Request::Seek { game: Game::Classic, mode: Mode::Race };

/// The server's latest word on the player's own side of a match.
#[derive(Clone, Copy)]
struct Confirmed {
    id: MatchId,
    seq: u32,
    at: u32,
    board: Board,
}

pub async fn play(number: usize, servers: Vec<SocketAddr>, witness: Arc<Witness>) -> Result {
    let mut rng = Rng::new(number as u64);
    sleep(Duration::from_millis(rng.below(20_000).into())).await;
    let name = Name::fitting(&format!("player-{number}"));
    let credentials = Credentials { token: Some(Secret::new(format!("{number:032}"))), ..Credentials::new(name) };
    // A new link for each match, so that a server which has returned fills up again.
    while !witness.lock().is_closing {
        play_once(&servers, credentials.clone(), &mut rng, &witness).await?;
        sleep(Duration::from_millis(MOVE_EVERY_MS)).await;
    }
    Ok(())
}

/// Ends early if the first server that it tries is down.
async fn play_once(servers: &[SocketAddr], credentials: Credentials, rng: &mut Rng, witness: &Witness) -> Result {
    let resign_at = RESIGN_MS.start + rng.below(RESIGN_MS.len() as u32);
    let mut session = Session::new(target(servers[0])?, credentials);
    let mut links = Links::new(Network::new(|| async { Err(Error::new("there is no server in this process")) }));
    session.set_lobby_in_view(false);
    session.request(SEEK);
    let (started, mut act_at, mut confirmed) = (Instant::now(), 0, None);
    loop {
        for command in session.take_commands() {
            links.run(match command {
                LinkCommand::Connect(_) => LinkCommand::Connect(target(balance(servers, rng).await)?),
                command => command,
            });
        }
        let wake_at = session.wake_at(started.elapsed().as_millis() as u64).map_or(act_at, |at| at.min(act_at));
        let event = timeout_at((started + Duration::from_millis(wake_at + 1)).into(), links.next()).await;
        let now = started.elapsed().as_millis() as u64;
        match event {
            Ok(event) => session.on_link(event, now),
            Err(_) => session.tick(now),
        }
        if session.name().is_none() {
            if std::iter::from_fn(|| session.next_event()).any(|event| matches!(event, SessionEvent::Failed(_))) {
                return Ok(());
            }
            act_at = now + MOVE_EVERY_MS;
            continue;
        }
        observe(&mut session, &mut confirmed, witness)?;
        if session.duel().is_some_and(Duel::is_over) {
            links.finish().await;
            return Ok(());
        }
        if now >= act_at {
            act_at = now + MOVE_EVERY_MS;
            act(&mut session, witness.lock().is_closing, resign_at, rng, now);
        }
    }
}

fn target(server: SocketAddr) -> Result<Target> {
    Ok(Target::Remote(server.to_string().parse()?))
}

/// As a load balancer would, it picks any server that says it is healthy.
async fn balance(servers: &[SocketAddr], rng: &mut Rng) -> SocketAddr {
    let first = rng.below(servers.len() as u32) as usize;
    for &server in servers[first..].iter().chain(&servers[..first]) {
        if let Ok(Ok(_)) = timeout(HEALTH_WITHIN, http::request(server, "GET /healthz", "")).await {
            return server;
        }
    }
    servers[first]
}

fn observe(session: &mut Session, confirmed: &mut Option<Confirmed>, witness: &Witness) -> Result {
    let own = session.duel().and_then(|duel| {
        let view = &duel.confirmed[duel.start.you?];
        Some(Confirmed { id: duel.start.id, seq: view.seq, at: view.at, board: view.board })
    });
    while let Some(event) = session.next_event() {
        match (event, session.duel(), own) {
            (SessionEvent::Failed(cause), ..) => return Err(format!("a player was put out: {cause}").into()),
            (SessionEvent::Started { is_new }, Some(duel), Some(own)) => {
                let mut seen = witness.lock();

                // A move that was ignored, as in a countdown, uses up a number and is in no journal.
                let has_lost = |before: &Confirmed| before.seq > own.seq && before.board != own.board;
                if let Some(before) = confirmed.filter(|before| before.id == own.id).filter(has_lost) {
                    seen.note_loss(before.seq - own.seq, before.at.saturating_sub(own.at));
                }
                if !is_new && duel.start.starts_in_ms > 0 && duel.start.clock_ms > 0 {
                    seen.note_resumption();
                }
            }
            (SessionEvent::Ended, Some(duel), _) => witness.lock().told.extend(duel.end.clone()),
            _ => {}
        }
    }
    if let Some(own) = own {
        witness.lock().begun.insert(own.id, own.at);
    }
    *confirmed = own;
    Ok(())
}

fn act(session: &mut Session, is_closing: bool, resign_at: u32, rng: &mut Rng, now: u64) {
    match session.duel() {
        Some(duel) if (is_closing || duel.timeline.time() > resign_at) && duel.timeline.has_moved() => {
            session.resign();
        }
        Some(_) => {
            let first = rng.below(4) as usize;
            let _ = (0..4).any(|turn| session.play(Move::Slide(Direction::ALL[(first + turn) % 4]), now));
        }
        None if is_closing => session.leave(),
        None if session.awaits_answer() || session.activity().waiting().is_some() => {}
        None => session.request(SEEK),
    }
}
