//! How long entrants wait, how often they meet again, and how well the final order follows their strength.
//!
//! Each entrant is a built-in bot of a random level, and stays throughout. Each match takes its winner and its length
//! from one that those two levels have really played. A wait runs from a result to the next countdown. The order's
//! figure is the share of the pairs of entrants of different levels in which the stronger finished ahead.

use std::collections::BTreeMap;

use indicatif::ProgressBar;
use tileduel_server::internals::TournamentTrial;
use tileduel_shared::bots::Level;
use tileduel_shared::bots::lab::play_duel;
use tileduel_shared::versus::rules::COUNTDOWN;
use tileduel_shared::{Game, Mode, Rng, Side};

use crate::percentile;

/// Entrants, and how many tournaments are run with them.
const FIELDS: [(usize, usize); 7] = [(4, 200), (7, 200), (8, 200), (10, 200), (12, 200), (20, 100), (200, 10)];
const MINUTES: u32 = 45;
/// For each pair of levels.
const REAL_MATCHES: usize = 20;
const MEDIAN_WAIT_MS: u64 = 10_000;
const TARGET_FROM_ENTRANTS: usize = 7;

/// Matches that the bots have played out, by their levels, the lower first.
struct RealMatches(BTreeMap<[usize; 2], Vec<(Option<Side>, u32)>>);

impl RealMatches {
    fn play(game: Game, mode: Mode, rng: &mut Rng) -> RealMatches {
        let levels = Level::ALL.len();
        let pairs = Vec::from_iter((0..levels).flat_map(|low| (low..levels).map(move |high| [low, high])));
        let bar = ProgressBar::new((pairs.len() * REAL_MATCHES) as u64);
        let mut played = BTreeMap::<_, Vec<_>>::new();
        for pair in pairs {
            for _ in 0..REAL_MATCHES {
                played.entry(pair).or_default().push(play_duel(game, mode, pair.map(|level| Level::ALL[level]), rng));
                bar.inc(1);
            }
        }
        bar.finish_and_clear();
        RealMatches(played)
    }

    fn draw(&self, [first, second]: [usize; 2], rng: &mut Rng) -> (Option<Side>, u64) {
        let (winner, length_ms) =
            self.0[&[first.min(second), first.max(second)]][rng.below(REAL_MATCHES as u32) as usize];
        let is_turned = first > second || (first == second && rng.chance(50));
        (winner.map(|side| if is_turned { side.other() } else { side }), (COUNTDOWN + length_ms).into())
    }
}

pub fn report(game: Game, mode: Mode) -> bool {
    let mut rng = Rng::new(2048);
    let real = RealMatches::play(game, mode, &mut rng);
    let mut lengths = Vec::from_iter(real.0.values().flatten().map(|&(_, length_ms)| length_ms / 1000));
    let [short, median, long] = [5, 50, 95].map(|percent| percentile(&mut lengths, percent));
    println!("{game} {mode}, {MINUTES} minutes; matches last {median} s, and nine in ten {short} to {long} s");
    println!("| Entrants | Median wait | 95th percentile | Repeats | Median places apart | Order follows strength |");
    let mut holds = true;
    for (entrants, runs) in FIELDS {
        let mut all = TournamentTrial::default();
        let (mut in_order, mut compared) = (0, 0);
        for _ in 0..runs {
            let levels = Vec::from_iter((0..entrants).map(|_| rng.below(Level::ALL.len() as u32) as usize));
            let trial =
                TournamentTrial::run(entrants, MINUTES, |pair| real.draw(pair.map(|who| levels[who]), &mut rng));
            for (place, &above) in trial.order.iter().enumerate() {
                in_order += trial.order[place..].iter().filter(|&&below| levels[above] > levels[below]).count();
                compared += trial.order[place..].iter().filter(|&&below| levels[above] != levels[below]).count();
            }
            all.waits_ms.extend(trial.waits_ms);
            all.repeats.extend(trial.repeats);
            all.gaps.extend(trial.gaps);
        }
        let [median, slow] = [50, 95].map(|percent| percentile(&mut all.waits_ms, percent));
        let repeats = all.repeats.iter().filter(|&&is_repeat| is_repeat).count();
        println!(
            "| {entrants} | {:.1} s | {:.0} s | {:.0}% | {} | {:.0}% |",
            median as f64 / 1000.0,
            slow as f64 / 1000.0,
            100.0 * repeats as f64 / all.repeats.len() as f64,
            percentile(&mut all.gaps, 50),
            100.0 * in_order as f64 / compared as f64,
        );
        holds &= entrants < TARGET_FROM_ENTRANTS || median <= MEDIAN_WAIT_MS;
    }
    holds
}
