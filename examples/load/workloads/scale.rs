//! Whether a move costs more when there are ten times as many matches.

use std::time::Duration;

use super::comparison::Comparison;
use super::matches::play;
use crate::Result;
use crate::figure::Figure;
use crate::harness::Harness;
use crate::server::Kind;

const FEW: usize = 400;
const MANY: usize = 4_000;
const TWO_A_SECOND: Duration = Duration::from_millis(500);

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let few = harness.options.scaled(FEW);
    let many = harness.options.scaled(MANY);
    let theirs = &play(harness, Kind::Tileduel, few, TWO_A_SECOND).await?;
    let ours = &play(harness, Kind::Tileduel, many, TWO_A_SECOND).await?;
    let both = Comparison { ours, name: &format!("{few} matches"), theirs };
    let mut figures = vec![
        Figure::new("Matches", many as f64, ""),
        both.cpu_a_move().target(1.2, 1.0),
        both.median_latency(),
        both.p99_latency(),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    Ok(figures)
}
