//! Players and matches for the parts' tests.

use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Input, Match, Outcome, Setup};
use tileduel_shared::{Direction, Game, Mode, Move, Name, Side, Sides};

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

/// A 2048 Race in which each side makes so many moves, evenly spread over that time.
pub fn played_duel(number: u8, moves: u32, length_ms: u32, outcome: Outcome) -> VersusReplay {
    let opening = opening(number, Game::Classic, Policy::PAIRED);
    let mut game = Match::new(opening.info.setup);
    for made in 0..moves {
        for side in Side::BOTH {
            for direction in Direction::ALL {
                let mut updates = Vec::new();
                game.apply(side, length_ms * made / moves, Input::Move(Move::Slide(direction)), &mut updates);
                if updates.iter().any(|update| update.played.is_some()) {
                    break;
                }
            }
        }
    }
    game.advance(Sides([length_ms; 2]), &mut Vec::new());
    let names = opening.pair().map(|contestant| contestant.identity.name.clone());
    VersusReplay::new(opening.info.id, 0, names, &game, outcome)
}
