//! The pairing's promises, over whole tournaments whose matches last as long as the bots' real ones.

use tileduel_server::internals::TournamentTrial;
use tileduel_shared::bots::Level;
use tileduel_shared::bots::lab::play_duel;
use tileduel_shared::versus::rules::COUNTDOWN;
use tileduel_shared::{Game, Mode, Rng};

#[test]
fn from_7_entrants_up_the_median_wait_is_at_most_10_s_and_few_meet_again() {
    let mut rng = Rng::new(2048);
    let levels = |number: usize| [Level::ALL[number % 3], Level::ALL[number / 3 % 3]];
    let real = Vec::from_iter((0..45).map(|number| play_duel(Game::Classic, Mode::Battle, levels(number), &mut rng)));
    for (entrants, runs) in [(7, 20), (8, 20), (12, 20), (200, 1)] {
        let (mut waits_ms, mut repeats) = (Vec::new(), Vec::new());
        for _ in 0..runs {
            let trial = TournamentTrial::run(entrants, 45, |_| {
                let (winner, length_ms) = real[rng.below(real.len() as u32) as usize];
                (winner, (COUNTDOWN + length_ms).into())
            });
            waits_ms.extend(trial.waits_ms);
            repeats.extend(trial.repeats);
        }
        waits_ms.sort();
        let (least, median) = (waits_ms[0], waits_ms[waits_ms.len() / 2]);
        assert!(
            least >= 5_000 && median <= 10_000,
            "{entrants} entrants wait {least} ms at least, and {median} ms in the median"
        );
        assert!(repeats.iter().filter(|&&is_repeat| is_repeat).count() * 4 < repeats.len());
    }
}
