//! The requests that the server has yet to answer, and which of them an answer is for.
//!
//! Answers carry no number, so each is taken to be for the oldest request that it fits.

use std::collections::VecDeque;

use super::Request;

/// Beyond this the oldest request is forgotten. Only the newest is ever sent twice.
const MAX_UNANSWERED: usize = 16;

/// Whether the server knows what the player is doing. It forgets when a link is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Standing {
    #[default]
    Known,
    /// The link is new, and a request for something else goes first.
    Forgotten,
    /// The link is new, and the activity has been asked for again.
    AskedAgain,
}

#[derive(Debug, Default)]
pub(super) struct Unanswered {
    requests: VecDeque<Request>,
    /// A seek or an invite has been asked for since the player last left.
    may_wait: bool,
    pub standing: Standing,
}

impl Unanswered {
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    /// If not, a `seeking` or an `invited` has crossed the player's leaving.
    pub fn may_wait(&self) -> bool {
        self.may_wait
    }

    pub fn push(&mut self, request: Request) {
        if self.requests.len() == MAX_UNANSWERED {
            self.requests.pop_front();
        }
        self.may_wait |= request.may_wait();
        self.requests.push_back(request);
    }

    /// Gives the request that a grant is for. It overrides those before it, so they go too.
    pub fn take_granted(&mut self, fits: impl Fn(&Request) -> bool) -> Option<Request> {
        let place = self.requests.iter().position(fits)?;
        self.standing = Standing::Known;
        self.requests.drain(..=place).next_back()
    }

    /// Gives the request that an error is about, if it is about one.
    pub fn take_refused(&mut self, about: &str) -> Option<Request> {
        let place = self.requests.iter().position(|request| request.message().name() == about)?;
        self.requests.remove(place)
    }

    /// Forgets all that went out on a lost link, and gives the one request that is still wanted.
    pub fn take_newest(&mut self) -> Option<Request> {
        match std::mem::take(self).requests.pop_back()? {
            // A step is from the match that the server shows, and on a new link it shows none.
            Request::Tv { .. } => Some(Request::Tv { step: 0 }),
            request => Some(request),
        }
    }
}
