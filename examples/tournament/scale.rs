//! What a tournament of 5,000 costs, beside one of 200.
//!
//! Rounds are timed through three hours of the pairing alone, with ranking everyone. The traffic is that of 15 minutes
//! in `crowd.rs`. A crowd gets less each, because it hears of others' results less often.

use std::time::Duration;

use tileduel_server::internals::TournamentTrial;
use tileduel_shared::{Rng, Side};

use crate::crowd::{Crowd, MATCH_MS};
use crate::percentile;

const FIELDS: [usize; 2] = [200, 5_000];
const LONGEST_ROUND: Duration = Duration::from_millis(20);

pub fn report() -> bool {
    println!(
        "| Entrants | Median round | Longest round | Tournament's bytes a second | All bytes a second | Longest turn |"
    );
    let [few, many] = FIELDS.map(|entrants| {
        let mut rng = Rng::new(2048);
        let play =
            |_| (rng.pick(&Side::BOTH), MATCH_MS.start + u64::from(rng.below((MATCH_MS.end - MATCH_MS.start) as u32)));
        let mut rounds = TournamentTrial::run(entrants, 180, play).rounds;
        let [median, longest] = [50, 100].map(|percent| percentile(&mut rounds, percent));
        let traffic = Crowd::play(entrants, 15);
        println!(
            "| {entrants} | {median:.2?} | {longest:.2?} | {:.0} | {:.0} | {:.1?} |",
            traffic.tournament, traffic.all, traffic.longest_turn
        );
        (longest, traffic.all)
    });
    println!("An entrant's traffic is {:.2} times that with {}.", many.1 / few.1, FIELDS[0]);
    many.0 < LONGEST_ROUND && many.1 <= few.1
}
