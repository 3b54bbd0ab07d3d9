//! One match with thousands of spectators, on tileduel and on the Node relay.

use std::net::SocketAddr;

use tileduel_shared::MatchId;
use tileduel_shared::protocol::{ClientMessage, ServerMessage};

use super::{Comparison, FIVE_A_SECOND};
use crate::figure::Figure;
use crate::rig::{Kind, Rig};
use crate::rounds::{Round, Rounds};
use crate::script::{Beat, Client};
use crate::troupe::Troupe;
use crate::wire::Wire;
use crate::{Outcome, peers};

const SPECTATORS: usize = 5_000;
/// Two players make few moves, so their p99 needs rounds this many times as long.
pub const STRETCH: u64 = 3;

pub async fn run(rig: &Rig) -> Outcome<Vec<Figure>> {
    let spectators = rig.options.scaled(SPECTATORS);
    let ours = &watch(rig, Kind::Tileduel, spectators).await?;
    let theirs = &watch(rig, Kind::Relay, spectators).await?;
    let both = Comparison { ours, name: Kind::Relay.name(), theirs };
    let each = |all: &Rounds, of: fn(&Round) -> f64| all.median(|round| of(round) / round.seconds / spectators as f64);
    let headline = [
        both.figure("CPU a spectator-second", "µs", |all| each(all, |round| round.server_micros)).target(0.6, 0.4),
        Figure::new("Players' p99", ours.pooled_latency_ms(99), "ms").target(10.0, 5.0),
        both.figure("Players' p99", "ms", |all| all.pooled_latency_ms(99)),
        both.figure("Players' median", "ms", |all| all.pooled_latency_ms(50)),
        both.figure("Moves timed", "", |all| all.0.iter().map(Round::answered).sum()),
        both.figure("Messages a spectator-second", "", |all| each(all, |round| round.others.messages as f64)),
    ];
    Ok(headline.into_iter().chain(both.cores()).collect())
}

async fn watch(rig: &Rig, kind: Kind, spectators: usize) -> Outcome<Rounds> {
    let server = rig.start(kind, &format!("{spectators} spectators")).await?;
    let address = server.address();
    // Moves on a strict beat could always miss, or always meet, the beat on which spectators are served.
    let beat = Beat { jitter: FIVE_A_SECOND / 2, ..Beat::every(FIVE_A_SECOND) };
    // A rematch keeps its spectators.
    let players = rig.seat(&server, 1, beat, &ClientMessage::Rematch).await?;
    let id = if kind == Kind::Tileduel { Some(live_match(address).await?) } else { None };
    let join = |_| async move {
        let Some(id) = id else { return Ok(Client::reading(peers::enter_relay(address, 0).await?)) };
        let mut wire = Wire::guest(address).await?;
        wire.ask(&ClientMessage::Watch { id }).await?;
        Ok(Client::reading(wire))
    };
    // In the background, reading the crowd's updates never holds up a player's.
    let crowd = Troupe::gather(&rig.background, spectators, &rig.bar, join).await?;
    rig.measure(server, STRETCH * rig.options.seconds, players, crowd).await
}

async fn live_match(address: SocketAddr) -> Outcome<MatchId> {
    let mut wire = Wire::guest(address).await?;
    for _ in 0..100 {
        if let ServerMessage::Matches(lobby) = wire.ask(&ClientMessage::List).await?
            && let Some(live) = lobby.live.first()
        {
            return Ok(live.id);
        }
    }
    Err("the two players were not paired".into())
}
