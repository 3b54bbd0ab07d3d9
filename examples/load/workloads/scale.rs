//! Whether a move costs more when there are ten times as many matches.

use std::time::Duration;

use super::Comparison;
use super::matches::play;
use crate::Result;
use crate::figure::Figure;
use crate::harness::{Harness, Kind};

const MATCHES: [usize; 2] = [400, 4_000];
const TWO_A_SECOND: Duration = Duration::from_millis(500);

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let [few, many] = MATCHES.map(|matches| harness.options.scaled(matches));
    let theirs = &play(harness, Kind::Tileduel, few, TWO_A_SECOND).await?;
    let ours = &play(harness, Kind::Tileduel, many, TWO_A_SECOND).await?;
    let both = Comparison { ours, name: &format!("{few} matches"), theirs };
    let headline = [
        Figure::new("Matches", many as f64, ""),
        both.cpu_a_move().target(1.2, 1.0),
        both.median_latency(),
        both.p99_latency(),
    ];
    Ok(headline.into_iter().chain(both.moves()).chain(both.cores()).collect())
}
