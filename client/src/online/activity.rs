//! What the player is doing, as the server last granted it.

use tileduel_shared::{Game, InviteCode, Mode, Name};

use super::{MatchView, Request};

#[derive(Debug, Default)]
pub enum Activity {
    /// In the lobby or a party, with no seek and no invite.
    #[default]
    Idle,
    /// In the lobby, until an opponent comes.
    Waiting(Waiting),
    /// In the lobby, until this player begins a public match.
    Following(Name),
    /// Seated, from the countdown until the player leaves the result.
    Playing(MatchView),
    Watching(MatchView, Channel),
    /// Looking at a match that a new link did not lead back to. If its end was missed, its replay says how it went.
    Detached(MatchView),
}

/// What the server shows a spectator after the match in view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Channel {
    Rematches,
    Tv,
    Player(Name),
    Party,
    /// Nothing: a tournament's screen asks for each match that it shows beside the standings.
    Tournament,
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
        matches!(self, Activity::Watching(_, Channel::Tv))
    }

    /// Whether the match in view is only there beside a tournament's standings, and has no screen of its own.
    pub fn is_beside_standings(&self) -> bool {
        matches!(self, Activity::Watching(_, Channel::Tournament))
    }

    pub fn followed(&self) -> Option<&Name> {
        match self {
            Activity::Following(name) | Activity::Watching(_, Channel::Player(name)) => Some(name),
            _ => None,
        }
    }

    pub fn view(&self) -> Option<&MatchView> {
        match self {
            Activity::Playing(view) | Activity::Watching(view, _) | Activity::Detached(view) => Some(view),
            Activity::Idle | Activity::Waiting(_) | Activity::Following(_) => None,
        }
    }

    pub(super) fn view_mut(&mut self) -> Option<&mut MatchView> {
        match self {
            Activity::Playing(view) | Activity::Watching(view, _) | Activity::Detached(view) => Some(view),
            Activity::Idle | Activity::Waiting(_) | Activity::Following(_) => None,
        }
    }

    /// What to ask for on a new link, to go on with this. A seat needs no asking: the server returns it or has lost it.
    pub(super) fn request_to_resume(&self) -> Option<Request> {
        match self {
            &Activity::Waiting(Waiting { game, mode, invite: None, .. }) => Some(Request::Seek { game, mode }),
            &Activity::Waiting(Waiting { game, mode, .. }) => Some(Request::Invite { game, mode }),
            Activity::Watching(_, Channel::Tv) => Some(Request::Tv { step: 0 }),
            Activity::Watching(view, Channel::Rematches) => Some(Request::Watch { id: view.id() }),
            _ => self.followed().map(|name| Request::Follow { name: name.clone() }),
        }
    }

    /// The server cannot go on with this. A match stays in view, with nobody left in it.
    pub(super) fn lose(&mut self) {
        *self = match std::mem::take(self) {
            Activity::Idle | Activity::Waiting(_) | Activity::Following(_) => Activity::Idle,
            Activity::Playing(mut view) | Activity::Watching(mut view, _) | Activity::Detached(mut view) => {
                if let MatchView::Duel(duel) = &mut view {
                    duel.left.0 = [true; 2];
                }
                Activity::Detached(view)
            }
        };
    }
}
