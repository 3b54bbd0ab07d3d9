//! Learns the weights of the strongest 2048 player from its own games: `train FILE [MILLIONS_OF_MOVES] [SEED]`.
//!
//! The method is temporal-coherence learning on the boards that slides leave. The same arguments give the same file.
//!
//! The built-in weights are from `train shared/src/bots/weights.bin`, which plays 400 million moves.

use std::error::Error;

use indicatif::{ProgressBar, ProgressStyle};
use tileduel_shared::bots::lab::{FEATURES, TOP_POWER, WEIGHTS, features, pack, scaled_down};
use tileduel_shared::tiles::{Grid, Merging};
use tileduel_shared::{Direction, Rng};

/// What an unseen board is taken to be worth. Optimism makes the player try every arrangement before it settles on one.
const INITIAL_WORTH: f32 = 100_000.0;
/// How much of a board's target comes from the rest of the game, and not from the next board's value.
const LAMBDA: f32 = 0.5;
/// A lost game is played again from its middle, until what is left is shorter than this.
const SHORTEST_RETRY: usize = 200;
/// How many times a run reports and saves.
const ROUNDS: u64 = 20;

struct Learner {
    weights: Vec<f32>,
    /// For each weight, the sum of its errors and of their sizes. It learns slowly once they cancel out.
    errors: Vec<[f32; 2]>,
    rng: Rng,
}

impl Learner {
    fn value(&self, features: &[u32; FEATURES]) -> f32 {
        // Four sums, so that no addition waits for the one before it.
        let mut sums = [0.0; 4];
        for four in features.as_chunks::<4>().0 {
            sums = std::array::from_fn(|lane| sums[lane] + self.weights[four[lane] as usize]);
        }
        sums.iter().sum()
    }

    /// Plays on from `grid` to the end, and notes the board and the points of each slide.
    fn play(&mut self, mut grid: Grid, slides: &mut Vec<(Grid, u32)>) {
        loop {
            grid = scaled_down(&grid, TOP_POWER);
            grid.spawn(Merging::Once.fours(), &mut self.rng);
            let options = Direction::ALL.into_iter().filter_map(|way| grid.slide(Merging::Once, way));
            let valued = options.map(|slid| (slid, slid.1 as f32 + self.value(&features(&slid.0))));
            let Some((slid, _)) = valued.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            slides.push(slid);
            grid = slid.0;
        }
    }

    /// Goes backward, so that the news of the end reaches every earlier board in one pass.
    fn learn(&mut self, slides: &[(Grid, u32)]) {
        let mut target = 0.0;
        for (grid, points) in slides.iter().rev() {
            let features = features(grid);
            let error = target - self.value(&features);
            // Reading all the rates first lets their cache misses overlap.
            let rates = features.map(|feature| self.errors[feature as usize]).map(|[sum, size]| sum.abs() / size);
            for (&feature, rate) in features.iter().zip(rates) {
                let [sum, size] = &mut self.errors[feature as usize];
                *sum += error;
                *size += error.abs();
                self.weights[feature as usize] += rate * error * (1.0 / FEATURES as f32);
            }
            let value = self.value(&features);
            target = *points as f32 + LAMBDA * target + (1.0 - LAMBDA) * value;
        }
    }

    /// One game and its retries, which spend most moves on the rare late boards. Gives the moves and the first score.
    fn study_a_game(&mut self) -> (u64, u32) {
        let mut slides = Vec::new();
        let mut moves = 0;
        let mut score = None;
        let mut grid = Grid::deal(1, Merging::Once.fours(), &mut self.rng);
        loop {
            slides.clear();
            self.play(grid, &mut slides);
            self.learn(&slides);
            moves += slides.len() as u64;
            let score = *score.get_or_insert_with(|| slides.iter().map(|slid| slid.1).sum());
            if slides.len() < SHORTEST_RETRY {
                return (moves, score);
            }
            grid = slides[slides.len() / 2].0;
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().ok_or("name the file to write: train FILE [MILLIONS_OF_MOVES] [SEED]")?;
    let moves = arguments.next().map_or(Ok(400), |typed| typed.parse::<u64>())?.saturating_mul(1_000_000);
    let rng = Rng::new(arguments.next().map_or(Ok(1), |typed| typed.parse())?);
    let mut learner =
        Learner { weights: vec![INITIAL_WORTH / FEATURES as f32; WEIGHTS], errors: vec![[1.0; 2]; WEIGHTS], rng };
    let bar = ProgressBar::new(moves).with_style(ProgressStyle::with_template("{wide_bar} {percent}% {eta}")?);
    for round in 1..=ROUNDS {
        // The rates only ever fall, and would freeze the weights long before the play stops changing.
        if round <= ROUNDS * 3 / 4 {
            learner.errors.fill([1.0; 2]);
        }
        let (mut games, mut total) = (0, 0);
        while bar.position() < moves / ROUNDS * round {
            let (moves, score) = learner.study_a_game();
            games += 1;
            total += u64::from(score);
            bar.inc(moves);
        }
        let bytes = pack(&learner.weights);
        std::fs::write(&file, &bytes)?;
        let (mean, size) = (total / games.max(1), bytes.len());
        bar.suspend(|| println!("round {round}: {games} games, mean score {mean}, {size} bytes"));
    }
    bar.finish_and_clear();
    Ok(())
}
