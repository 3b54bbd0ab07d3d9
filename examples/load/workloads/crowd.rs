//! One match with thousands of spectators, on tileduel and on the Node relay.

use tileduel_shared::MatchId;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use crate::endpoint::Endpoint;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::rounds::{Round, Rounds};
use crate::schedule::Schedule;
use crate::script::Client;
use crate::server::Kind;
use crate::{Result, node_player};

const SPECTATORS: usize = 5_000;
/// Two players make few moves, so their p99 needs rounds this many times as long.
const ROUND_MULTIPLE: u64 = 3;

pub fn round_seconds(options: &Options) -> u64 {
    ROUND_MULTIPLE * options.seconds
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let spectators = harness.options.scaled(SPECTATORS);
    let ours = &watch(harness, Kind::Tileduel, spectators).await?;
    let theirs = &watch(harness, Kind::Relay, spectators).await?;
    let both = Comparison { ours, name: Kind::Relay.name(), theirs };
    let each = |all: &Rounds, of: fn(&Round) -> f64| all.median(|round| of(round) / round.seconds / spectators as f64);
    let mut figures = vec![
        both.figure("CPU a spectator-second", "µs", |all| each(all, |round| round.server_micros)).target(0.6, 0.4),
        Figure::new("Players' p99", ours.pooled_latency_ms(99), "ms").target(10.0, 5.0),
        both.figure("Players' p99", "ms", |all| all.pooled_latency_ms(99)),
        both.figure("Players' median", "ms", |all| all.pooled_latency_ms(50)),
        both.figure("Moves timed", "", |all| all.0.iter().map(Round::answered).sum()),
        both.figure("Messages a spectator-second", "", |all| each(all, |round| round.others.messages as f64)),
    ];
    figures.extend(both.cores());
    Ok(figures)
}

async fn watch(harness: &Harness, kind: Kind, spectators: usize) -> Result<Rounds> {
    let server = harness.start(kind, &format!("{spectators} spectators")).await?;
    let address = server.address();
    // Moves on a strict schedule could always miss, or always meet, the schedule on which spectators are served.
    let schedule = Schedule { jitter: FIVE_A_SECOND / 2, ..Schedule::every(FIVE_A_SECOND) };
    // A rematch keeps its spectators.
    let players = harness.seat(&server, 1, schedule, &ClientMessage::Rematch).await?;
    // In the background, reading the crowd's updates never holds up a player's.
    let crowd = if kind == Kind::Relay {
        let join = |_| async move { Ok(Client::reading(node_player::enter_relay(address, 0).await?)) };
        Group::connect(&harness.background, spectators, &harness.bar, join).await?
    } else {
        let endpoint = server.endpoint()?;
        let id = live_match(endpoint).await?;
        Group::connect(&harness.background, spectators, &harness.bar, |_| spectator(endpoint, id)).await?
    };
    harness.measure(server, round_seconds(&harness.options), players, crowd).await
}

async fn spectator(endpoint: Endpoint, id: MatchId) -> Result<Client> {
    let mut connection = endpoint.log_in_as_guest().await?;
    connection.ask(&ClientMessage::Watch { id }).await?;
    Ok(Client::reading(connection))
}

async fn live_match(endpoint: Endpoint) -> Result<MatchId> {
    let mut connection = endpoint.log_in_as_guest().await?;
    for _ in 0..100 {
        if let ServerMessage::Matches(lobby) = connection.ask(&ClientMessage::List).await?
            && let Some(live) = lobby.live.first()
        {
            return Ok(live.id);
        }
    }
    Err("the two players were not paired".into())
}
