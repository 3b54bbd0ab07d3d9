//! Many matches at once, on tileduel and on either the Node servers or another build.

use std::time::Duration;

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::player::SEEK;
use crate::rounds::Rounds;
use crate::schedule::Schedule;
use crate::server::Kind;

const MATCHES: usize = 1_000;
const WITH_NODE: [Kind; 3] = [Kind::Tileduel, Kind::Relay, Kind::Colyseus];
const WITH_OTHER_BUILD: [Kind; 2] = [Kind::Tileduel, Kind::OtherBuild];
/// The servers take turns this many times, so that a slow minute of the machine's falls on no one of them alone.
const TURNS: u64 = 3;
/// A move's CPU and a player's memory may be this many times the other build's.
const MOST_GROWTH: f64 = 1.1;

pub fn seconds(options: &Options) -> u64 {
    let servers = if options.against.is_some() { WITH_OTHER_BUILD.len() } else { WITH_NODE.len() };
    TURNS * servers as u64 * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let matches = harness.options.scaled(MATCHES);
    if harness.options.against.is_some() {
        against_other_build(harness, matches).await
    } else {
        against_node(harness, matches).await
    }
}

/// Measures a fresh server on which each player moves once a `period`.
pub async fn play(harness: &Harness, kind: Kind, matches: usize, period: Duration) -> Result<Rounds> {
    let server = harness.start(kind, &format!("{matches} matches")).await?;
    let players = harness.seat(&server, matches, Schedule::every(period), &SEEK).await?;
    harness.measure(server, harness.options.seconds, players, Group::default()).await
}

async fn take_turns<const N: usize>(harness: &Harness, kinds: [Kind; N], matches: usize) -> Result<[Rounds; N]> {
    let mut by_kind = kinds.map(|_| Rounds(Vec::new()));
    for _ in 0..TURNS {
        for (kind, rounds) in kinds.into_iter().zip(&mut by_kind) {
            let turn = play(harness, kind, matches, FIVE_A_SECOND).await?;
            rounds.0.extend(turn.0);
        }
    }
    Ok(by_kind)
}

fn kib_a_player(rounds: &Rounds, matches: usize) -> f64 {
    rounds.median(|round| round.grown_kib) / (2 * matches) as f64
}

async fn against_other_build(harness: &Harness, matches: usize) -> Result<Vec<Figure>> {
    let [ours, theirs] = &take_turns(harness, WITH_OTHER_BUILD, matches).await?;
    let both = Comparison { ours, name: Kind::OtherBuild.name(), theirs };
    let mut figures = vec![
        both.cpu_a_move().target(MOST_GROWTH, 1.0),
        both.figure("Memory a player", "KiB", |rounds| kib_a_player(rounds, matches)).target(MOST_GROWTH, 1.0),
        both.median_latency(),
        both.arrival(50),
        both.p99_latency(),
        both.figure("Bytes of an update, mean", "B", Rounds::mean_update_bytes),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    Ok(figures)
}

async fn against_node(harness: &Harness, matches: usize) -> Result<Vec<Figure>> {
    let [ours, relay, colyseus] = &take_turns(harness, WITH_NODE, matches).await?;
    let relay = Comparison { ours, name: Kind::Relay.name(), theirs: relay };
    let colyseus = Comparison { ours, name: Kind::Colyseus.name(), theirs: colyseus };

    let largest_update = ours.0.iter().map(|round| round.timed.largest_update).max().unwrap_or(0);
    let mut figures = vec![
        colyseus.cpu_a_move().target(0.45, 0.33),
        relay.p99_latency().target(1.0, 0.3),
        Figure::new("Memory a player", kib_a_player(ours, matches), "KiB").target(6.0, 3.0),
        relay.cpu_a_move().target(0.70, 0.50),
        relay.median_latency().target(0.5, 0.2),
        relay.arrival(50).target(0.5, 0.2),
        colyseus.median_latency(),
        colyseus.p99_latency(),
        Figure::new("Bytes of an update, mean", ours.mean_update_bytes(), "B").target(40.0, 24.0),
        Figure::new("Bytes of an update, largest", largest_update as f64, "B"),
    ];
    for both in [relay, colyseus] {
        figures.push(both.figure("Memory a player", "KiB", |rounds| kib_a_player(rounds, matches)));
        figures.extend(both.moves());
        figures.extend(both.cores());
    }
    Ok(figures)
}
