//! Players and matches for the parts' tests.

use tileduel_shared::replay::Replay;
use tileduel_shared::versus::{Outcome, Setup};
use tileduel_shared::{Game, Mode, Name, Sides};

use crate::events::{Contestant, MatchInfo, MatchResult, Occupant, Opening, Policy};
use crate::identity::{Account, Identity, TokenHash};

pub fn token(number: u8) -> TokenHash {
    TokenHash::from_array([number; 32])
}

/// A person called `p1`, `p2` and so on, with an account and no rating.
pub fn identity(number: u8) -> Identity {
    let name = Name::fitting(&format!("p{number}"));
    Identity { name, account: Some(Account(number.into())), bot: false, ratings: Vec::new() }
}

pub fn contestant(number: u8) -> Contestant {
    Contestant { identity: identity(number), occupant: Occupant::Remote(token(number)) }
}

/// A Race with the id `m1`, `m2` and so on, between the first two people.
pub fn opening(number: u8, game: Game, policy: Policy) -> Opening {
    let info = MatchInfo {
        id: format!("m{number}").parse().unwrap(),
        setup: Setup { game, mode: Mode::Race, seed: 5 },
        rated: policy.rated,
        played_at: 0,
        tally: Sides::default(),
    };
    Opening { policy, info, contestants: vec![contestant(1), contestant(2)] }
}

/// How a duel ended.
pub fn outcome_of(result: &MatchResult) -> Outcome {
    let Replay::Versus(duel) = &result.replay else { panic!("it is no duel") };
    duel.outcome
}
