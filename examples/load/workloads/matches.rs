//! Many matches at once, on tileduel and on both peers.

use std::time::Duration;

use super::{Comparison, FIVE_A_SECOND};
use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::{Harness, Kind};
use crate::player::SEEK;
use crate::rounds::Rounds;
use crate::script::Schedule;

const MATCHES: usize = 1_000;
const KINDS: [Kind; 3] = [Kind::Tileduel, Kind::Relay, Kind::Colyseus];
/// The servers take turns this many times, so that a slow minute of the machine's falls on no one of them alone.
pub const TURNS: u64 = 3;

/// Measures a fresh server on which each player moves once a `period`.
pub async fn play(harness: &Harness, kind: Kind, matches: usize, period: Duration) -> Result<Rounds> {
    let server = harness.start(kind, &format!("{matches} matches")).await?;
    let players = harness.seat(&server, matches, Schedule::every(period), &SEEK).await?;
    harness.measure(server, harness.options.seconds, players, Group::default()).await
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let matches = harness.options.scaled(MATCHES);
    let mut all = KINDS.map(|_| Rounds(Vec::new()));
    for _ in 0..TURNS {
        for (kind, rounds) in KINDS.into_iter().zip(&mut all) {
            rounds.0.extend(play(harness, kind, matches, FIVE_A_SECOND).await?.0);
        }
    }
    let [ours, relay, colyseus] = &all;
    let relay = Comparison { ours, name: Kind::Relay.name(), theirs: relay };
    let colyseus = Comparison { ours, name: Kind::Colyseus.name(), theirs: colyseus };

    let memory = |rounds: &Rounds| rounds.median(|round| round.grown_kib) / (2 * matches) as f64;
    let mean_update = ours.median(|round| round.timed.update_bytes as f64 / round.timed.updates as f64);
    let largest_update = ours.0.iter().map(|round| round.timed.largest_update).max().unwrap_or(0);
    let mut figures = vec![
        colyseus.cpu_a_move().target(0.55, 0.40),
        relay.cpu_a_move().target(0.70, 0.50),
        Figure::new("Memory a player", memory(ours), "KiB").target(12.0, 6.0),
        relay.median_latency().target(0.5, 0.2),
        relay.figure("The same, to the player's socket", "ms", Rounds::arrival_ms).target(0.5, 0.2),
        colyseus.median_latency(),
        Figure::new("Bytes of an update, mean", mean_update, "B").target(40.0, 24.0),
        Figure::new("Bytes of an update, largest", largest_update as f64, "B"),
    ];
    for peer in [relay, colyseus] {
        figures.extend([peer.figure("Memory a player", "KiB", memory), peer.p99_latency()]);
        figures.extend(peer.moves().into_iter().chain(peer.cores()));
    }
    Ok(figures)
}
