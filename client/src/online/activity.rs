//! What the player is doing, as the server last granted it.

use tileduel_shared::{Game, InviteCode, Mode};

use super::{Duel, Request};

#[derive(Debug, Default)]
pub enum Activity {
    /// In the lobby, with no seek and no invite.
    #[default]
    Idle,
    /// In the lobby, until an opponent comes.
    Waiting(Waiting),
    /// Seated, from the countdown until the player leaves the result.
    Playing(Duel),
    Watching {
        duel: Duel,
        /// The server moves the player on from match to match.
        tv: bool,
    },
    /// Looking at a match that a new link did not lead back to. If its end was missed, its replay says how it went.
    Detached(Duel),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiting {
    pub game: Game,
    pub mode: Mode,
    /// `None` for a seek.
    pub invite: Option<InviteCode>,
    pub since: u64,
}

impl Activity {
    pub fn waiting(&self) -> Option<&Waiting> {
        match self {
            Activity::Waiting(waiting) => Some(waiting),
            _ => None,
        }
    }

    pub fn invite_code(&self) -> Option<&InviteCode> {
        self.waiting()?.invite.as_ref()
    }

    pub fn is_tv(&self) -> bool {
        matches!(self, Activity::Watching { tv: true, .. })
    }

    /// The match in view.
    pub fn duel(&self) -> Option<&Duel> {
        match self {
            Activity::Playing(duel) | Activity::Watching { duel, .. } | Activity::Detached(duel) => Some(duel),
            Activity::Idle | Activity::Waiting(_) => None,
        }
    }

    pub(super) fn duel_mut(&mut self) -> Option<&mut Duel> {
        match self {
            Activity::Playing(duel) | Activity::Watching { duel, .. } | Activity::Detached(duel) => Some(duel),
            Activity::Idle | Activity::Waiting(_) => None,
        }
    }

    /// What to ask for on a new link, to go on with this. A seat needs no asking: the server returns it or has lost it.
    pub(super) fn request_to_resume(&self) -> Option<Request> {
        match *self {
            Activity::Waiting(Waiting { game, mode, invite: None, .. }) => Some(Request::Seek { game, mode }),
            Activity::Waiting(Waiting { game, mode, .. }) => Some(Request::Invite { game, mode }),
            Activity::Watching { tv: true, .. } => Some(Request::Tv { step: 0 }),
            Activity::Watching { ref duel, .. } => Some(Request::Watch { id: duel.start.id }),
            Activity::Idle | Activity::Playing(_) | Activity::Detached(_) => None,
        }
    }

    /// The server cannot go on with this. A match stays in view, with nobody left in it.
    pub(super) fn lose(&mut self) {
        *self = match std::mem::take(self) {
            Activity::Idle | Activity::Waiting(_) => Activity::Idle,
            Activity::Playing(mut duel) | Activity::Watching { mut duel, .. } | Activity::Detached(mut duel) => {
                duel.left.0 = [true; 2];
                Activity::Detached(duel)
            }
        };
    }
}
