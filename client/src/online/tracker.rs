//! Keeps the player's activity in step with the server's idea of it, through grants, refusals and new links.
//!
//! Answers carry no number, so each is taken to be for the oldest unanswered request that it fits.

use std::collections::VecDeque;

use tileduel_shared::MatchId;

use super::{Activity, Duel, Request, Waiting};

/// Beyond this the oldest request is forgotten. Only the newest is ever sent twice.
const MAX_UNANSWERED: usize = 16;

/// Whether the server knows what the player is doing. It forgets when a link is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum OnServer {
    #[default]
    Known,
    /// The link is new, and a request for something else goes first.
    Forgotten,
    /// The link is new, and the activity has been asked for again.
    AskedAgain,
}

/// What must be sent to get back in step.
pub(super) enum FollowUp {
    Request(Request),
    /// The replay of a match that ended out of sight.
    FetchResult(MatchId),
}

#[derive(Debug, Default)]
pub(super) struct ActivityTracker {
    activity: Activity,
    on_server: OnServer,
    unanswered: VecDeque<Request>,
    /// A seek or an invite has been asked for since the player last left.
    may_wait: bool,
}

impl ActivityTracker {
    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn duel_mut(&mut self) -> Option<&mut Duel> {
        self.activity.duel_mut()
    }

    pub fn awaits_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// The match that ended out of sight, while its replay is still to say how.
    pub fn awaited_result(&self) -> Option<MatchId> {
        match &self.activity {
            Activity::Detached(duel) if !duel.is_over() => Some(duel.start.id),
            _ => None,
        }
    }

    pub fn note_request(&mut self, request: Request) {
        if self.unanswered.len() == MAX_UNANSWERED {
            self.unanswered.pop_front();
        }
        self.may_wait |= request.may_wait();
        self.unanswered.push_back(request);
    }

    /// The player leaves, which withdraws every request too.
    pub fn leave(&mut self) {
        *self = ActivityTracker::default();
    }

    /// The server has taken the player out of their seat. What they have asked for since still stands.
    pub fn on_unseated(&mut self) {
        self.activity = Activity::Idle;
    }

    /// Says whether it counts. It does not if it crossed the player's leaving, or the start that it led to.
    pub fn on_waiting(&mut self, waiting: Waiting) -> bool {
        let granted = self.take_granted(Request::may_wait);
        let is_late = granted.is_none() && matches!(self.activity, Activity::Playing(_));
        if is_late || !self.may_wait {
            return false;
        }
        self.activity = Activity::Waiting(waiting);
        true
    }

    /// Says whether it counts. A seat always does, but a match to watch may have crossed the player's leaving.
    pub fn on_start(&mut self, duel: Duel) -> bool {
        if duel.start.you.is_some() {
            self.take_granted(|request| !request.is_to_watch());
            self.activity = Activity::Playing(duel);
            return true;
        }
        let tv = match (self.take_granted(Request::is_to_watch), &self.activity) {
            (Some(request), _) => matches!(request, Request::Tv { .. }),
            (None, Activity::Watching { tv, .. }) => *tv,
            (None, _) => return false,
        };
        self.activity = Activity::Watching { duel, tv };
        true
    }

    /// Gives the request that an error is about, if it is about one.
    pub fn take_refused(&mut self, about: &str) -> Option<Request> {
        let place = self.unanswered.iter().position(|request| request.message().name() == about)?;
        self.unanswered.remove(place)
    }

    /// Whether this only asked to go on watching, so that its refusal means no more than that the match is over.
    pub fn is_resumed_watch(&self, request: &Request) -> bool {
        self.on_server == OnServer::AskedAgain
            && request.is_to_watch()
            && !self.activity.is_tv()
            && self.activity.request_to_resume().as_ref() == Some(request)
    }

    /// A refusal leaves the player doing what they were doing, provided that the server still knows what that is.
    pub fn after_refusal(&mut self) -> Option<FollowUp> {
        match self.on_server {
            _ if self.awaits_answer() => None,
            OnServer::Known => None,
            OnServer::Forgotten => self.resume(),
            OnServer::AskedAgain => self.give_up(),
        }
    }

    /// `in_match` is the server's word that it has kept the player's seat, and that a `start` follows.
    pub fn on_new_link(&mut self, in_match: bool) -> Option<FollowUp> {
        let newest = self.unanswered.pop_back();
        *self = ActivityTracker { activity: std::mem::take(&mut self.activity), ..ActivityTracker::default() };
        if in_match {
            return None;
        }
        let Some(request) = newest else { return self.resume() };
        if matches!(self.activity, Activity::Playing(_)) {
            self.activity.lose();
        }
        self.on_server = OnServer::Forgotten;
        Some(FollowUp::Request(match request {
            // A step is from the match that the server shows, and on a new link it shows none.
            Request::Tv { .. } => Request::Tv { step: 0 },
            request => request,
        }))
    }

    fn resume(&mut self) -> Option<FollowUp> {
        let Some(request) = self.activity.request_to_resume() else { return self.give_up() };
        self.on_server = OnServer::AskedAgain;
        Some(FollowUp::Request(request))
    }

    fn give_up(&mut self) -> Option<FollowUp> {
        self.on_server = OnServer::Known;
        self.activity.lose();
        self.awaited_result().map(FollowUp::FetchResult)
    }

    /// Gives the request that a grant is for. It overrides those before it, so they go too.
    fn take_granted(&mut self, fits: impl Fn(&Request) -> bool) -> Option<Request> {
        let place = self.unanswered.iter().position(fits)?;
        self.on_server = OnServer::Known;
        self.unanswered.drain(..=place).next_back()
    }
}
