//! How many rated results a cluster can store in a second: 1,000 matches on two servers end at the same moment.
//!
//! PostgreSQL is on this machine and shares its cores, so a result waits for no network.

use std::time::Duration;

use futures::future::try_join_all;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::{Direction, Game, Mode, Move, Side};
use tokio::time::{Instant, sleep, timeout_at};

use crate::connection::{Connection, decode, encode, unless_refused};
use crate::endpoint::Endpoint;
use crate::figure::Figure;
use crate::harness::Harness;
use crate::services::TwoServers;
use crate::{Result, player};

const MATCHES: usize = 1_000;
const ARRIVALS: Duration = Duration::from_secs(8);
/// From the first arrival to the end of all matches.
pub const SECONDS: u64 = 16;

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    harness.bar.set_prefix("two servers");
    let cluster = TwoServers::start(&harness.options).await?;
    let endpoints = [cluster.servers[0].endpoint()?, cluster.servers[1].endpoint()?];
    let matches = harness.options.scaled(MATCHES);
    let resign_at = Instant::now() + Duration::from_secs(SECONDS);
    let players = (0..2 * matches).map(|number| async move {
        sleep(ARRIVALS.mul_f64(number as f64 / (2 * matches) as f64)).await;
        play(endpoints[number / 2 % 2], number, resign_at).await
    });
    let (played, ()) = tokio::join!(try_join_all(players), harness.wait(SECONDS, "filling up"));
    played?;
    Ok(vec![Figure::new("Results stored a second", matches as f64 / resign_at.elapsed().as_secs_f64(), "")])
}

/// Returns once the player has been told a rated result.
async fn play(endpoint: Endpoint, number: usize, resign_at: Instant) -> Result<Connection> {
    let (mut connection, _) = endpoint.log_in(player::hello("player", number)).await?;
    connection.send(encode(&ClientMessage::Seek { game: Game::Classic, mode: Mode::Race })).await?;
    let start = loop {
        if let ServerMessage::Start(start) = next(&mut connection).await? {
            break start;
        }
    };
    sleep(Duration::from_millis(start.starts_in_ms.into())).await;
    // A match in which nobody has moved would only be aborted.
    for (seq, direction) in (1..).zip(Direction::ALL) {
        connection.send(encode(&ClientMessage::Play { seq, played: Move::Slide(direction), at: None })).await?;
    }
    while let Ok(message) = timeout_at(resign_at, next(&mut connection)).await {
        message?;
    }
    if start.you == Some(Side::First) {
        connection.send(encode(&ClientMessage::Resign)).await?;
    }
    loop {
        match next(&mut connection).await? {
            ServerMessage::End(end) if end.ratings.is_some() => return Ok(connection),
            ServerMessage::End(end) => return Err(format!("a result came unrated or unsaved: {end:?}").into()),
            _ => {}
        }
    }
}

async fn next(connection: &mut Connection) -> Result<ServerMessage> {
    unless_refused(decode(&connection.receive().await?.0)?)
}
