//! Which of a guest's keys is their identity. A client offers them one by one, and never says which is its last.
//!
//! So a key that may not be the best is proved, kept, and answered with "partial success". OpenSSH then offers its other
//! keys, and that one again. Other clients go on to keyboard-interactive, which lets them in with the kept key.

use tileduel_server::internals::NameStanding;
use tileduel_shared::Secret;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Fit {
    New,
    /// It has a name, but the one that was asked for is another key's.
    Named,
    /// There is no point in waiting for another.
    Best,
}

impl Fit {
    /// The first release passed over ECDSA keys, so a guest who has one may hold their name by a later key.
    pub fn of(standing: NameStanding, is_ecdsa: bool) -> Fit {
        match (standing.token_has_a_name, standing.name_is_anothers) {
            (true, false) => Fit::Best,
            (true, true) => Fit::Named,
            (false, false) if !is_ecdsa => Fit::Best,
            (false, _) => Fit::New,
        }
    }
}

#[derive(Default)]
pub struct KeyChoice {
    /// The token of the best key that the guest has proved to be theirs.
    kept: Option<(Secret, Fit)>,
}

impl KeyChoice {
    pub fn token(&self) -> Option<Secret> {
        self.kept.as_ref().map(|(token, _)| token.clone())
    }

    /// Whether to have an offered key proved.
    pub fn wants(&self, token: &Secret, standing: NameStanding, fit: Fit) -> bool {
        self.kept
            .as_ref()
            .is_none_or(|(kept, kept_fit)| kept == token || (standing.token_has_a_name && fit > *kept_fit))
    }

    /// Takes a key that was wanted and is proved, and says whether the choice is made.
    pub fn take(&mut self, token: Secret, fit: Fit) -> bool {
        let has_come_round = self.kept.as_ref().is_some_and(|(kept, _)| *kept == token);
        self.kept = Some((token, fit));
        fit == Fit::Best || has_come_round
    }
}
