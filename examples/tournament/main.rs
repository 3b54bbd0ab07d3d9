//! Measures tournaments: `tournament waits [GAME] [MODE]`, or `tournament scale`. It fails if a target does.

mod crowd;
mod scale;
mod waits;

use std::error::Error;

use tileduel_shared::{Game, Mode};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let holds = match arguments.next().as_deref() {
        Some("waits") => {
            let game = arguments.next().map_or(Ok(Game::Classic), |typed| typed.parse())?;
            let mode = arguments.next().map_or(Ok(Mode::Battle), |typed| typed.parse())?;
            waits::report(game, mode)
        }
        Some("scale") => scale::report(),
        _ => return Err("run \"tournament waits [GAME] [MODE]\" or \"tournament scale\"".into()),
    };
    if holds { Ok(()) } else { Err("a target fails".into()) }
}

fn percentile<T: Ord + Copy>(values: &mut [T], percent: usize) -> T {
    values.sort();
    values[(values.len() * percent / 100).min(values.len() - 1)]
}
