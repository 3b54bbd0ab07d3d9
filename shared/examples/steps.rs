//! Measures the 2048 engine on one core, in random steps a second. A step is a slide, a spawn and the game-over test.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use indicatif::ProgressBar;
use tileduel_shared::tiles::{Grid, Merging};
use tileduel_shared::{Direction, Rng};

const STEPS: u32 = 20_000_000;
const ROUNDS: usize = 5;

/// A slide that moves nothing takes time, but is not counted.
fn steps_a_second(rng: &mut Rng) -> f64 {
    let fours = Merging::Once.fours();
    let mut grid = Grid::deal(2, fours, rng);
    let (mut steps, mut score) = (0, 0);
    let start = Instant::now();
    while steps < STEPS {
        let Some((slid, points)) = grid.slide(Merging::Once, Direction::ALL[rng.below(4) as usize]) else { continue };
        grid = slid;
        steps += 1;
        score += u64::from(points);
        grid.spawn(fours, rng);
        if !grid.can_move() {
            grid = Grid::deal(2, fours, rng);
        }
    }
    black_box(score);
    f64::from(STEPS) / start.elapsed().as_secs_f64()
}

fn main() -> Result<(), Box<dyn Error>> {
    let bar = ProgressBar::new(ROUNDS as u64);
    let mut rng = Rng::new(2048);
    let mut rates: Vec<f64> = bar.wrap_iter(0..ROUNDS).map(|_| steps_a_second(&mut rng) / 1e6).collect();
    bar.finish_and_clear();
    rates.sort_by(f64::total_cmp);
    let (median, slowest, fastest) = (rates[ROUNDS / 2], rates[0], rates[ROUNDS - 1]);
    println!("{median:.1} million steps a second, the median of {ROUNDS} rounds from {slowest:.1} to {fastest:.1}");
    Ok(())
}
