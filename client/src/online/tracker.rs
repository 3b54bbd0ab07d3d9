//! Keeps the player's activity in step with the server's idea of it, through grants, refusals and new links.
//!
//! Answers carry no number, so each is taken to be for the oldest unanswered request that it fits.

use std::collections::VecDeque;

use tileduel_shared::protocol::{Party, Tournament};
use tileduel_shared::{MatchId, Name};

use super::{Activity, Channel, MatchView, Request, Waiting};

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
    party: Option<Party>,
    /// The player has left, and news of their party may still be on its way.
    has_left: bool,
    /// The request by which the player last went from the lobby to watching. The `start` that was taken for its answer
    /// may have been of a match that they had just left.
    watch_from_lobby: Option<Request>,
}

impl ActivityTracker {
    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn view_mut(&mut self) -> Option<&mut MatchView> {
        self.activity.view_mut()
    }

    pub fn party(&self) -> Option<&Party> {
        self.party.as_ref()
    }

    pub fn awaits_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// The match that ended out of sight, while its replay is still to say how.
    pub fn awaited_result(&self) -> Option<MatchId> {
        match &self.activity {
            Activity::Detached(view) if !view.is_over() => Some(view.id()),
            _ => None,
        }
    }

    pub fn note_request(&mut self, request: Request) {
        if self.unanswered.len() == MAX_UNANSWERED {
            self.unanswered.pop_front();
        }
        self.may_wait |= request.may_wait();
        // A `start` that crosses this may be taken for its answer, and the party must count all the same.
        self.has_left &= !matches!(request, Request::Join { .. } | Request::OpenParty { .. });
        self.unanswered.push_back(request);
    }

    /// The player leaves, which withdraws every request too.
    pub fn leave(&mut self) {
        *self = ActivityTracker { has_left: true, ..ActivityTracker::default() };
    }

    /// The server has taken the player out of their seat. What they have asked for since still stands.
    pub fn on_unseated(&mut self) {
        // That was to seat them again at once, so they are never without a match.
        if !self.unanswered.iter().any(|request| matches!(request, Request::ChallengeBots { .. })) {
            self.activity = Activity::Idle;
        }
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

    /// Says whether it counts.
    pub fn on_following(&mut self, name: Name) -> bool {
        // A request to watch gets no answer if its room was out of reach until the next, so this may be for the newest.
        let is_for_them = |request: &Request| matches!(request, Request::Follow { name: asked } if *asked == name);
        let granted = self.take_all_granted(is_for_them).or_else(|| self.take_granted(Request::is_to_watch));
        // A `start` of the last match to watch may have crossed the request, and been taken for its answer.
        let is_granted = granted.is_some() || self.activity.followed() == Some(&name);
        if is_granted {
            self.activity = Activity::Following(name);
        }
        is_granted
    }

    /// Says whether it counts. A seat always does, but a match to watch may have crossed the player's leaving.
    pub fn on_start(&mut self, view: MatchView, follows_players: bool) -> bool {
        if view.is_own() {
            // A party's match begins unasked.
            if self.party.is_none() {
                self.take_granted(|request| !request.is_to_watch());
            }
            self.on_server = OnServer::Known;
            self.activity = Activity::Playing(view);
            return true;
        }
        // Its match to watch comes unasked too, and may cross a request to watch something else.
        let is_partys = self.party.as_ref().is_some_and(|party| party.live == Some(view.id()));
        // Requests that have waited together may get only the last one's `start`.
        let granted = self.take_all_granted(|request| !is_partys && request.is_to_watch());
        if granted.is_some() {
            self.watch_from_lobby = granted.clone().filter(|_| matches!(self.activity, Activity::Idle));
        }
        let channel = match (granted, &self.activity) {
            (Some(Request::Tv { .. }), _) => Channel::Tv,
            (Some(Request::TopMatch { .. }), _) => Channel::Tournament,
            (Some(Request::Follow { name }), _) if follows_players => Channel::Player(name),
            (Some(_), _) => Channel::Rematches,
            (None, _) if self.party.is_some() => Channel::Party,
            (None, Activity::Watching(_, channel)) => channel.clone(),
            (None, Activity::Following(name)) => Channel::Player(name.clone()),
            (None, _) => return false,
        };
        if is_partys {
            self.on_server = OnServer::Known;
        }
        self.activity = Activity::Watching(view, channel);
        true
    }

    /// Says whether the player has just come into this party.
    pub fn on_party(&mut self, party: Party) -> bool {
        let is_new = self.party.as_ref().is_none_or(|own| own.code != party.code);
        let granted = self.take_granted(|request| match request {
            Request::Join { code } => *code == party.code,
            Request::OpenParty { .. } => is_new,
            _ => false,
        });
        if granted.is_none() && self.has_left {
            return false;
        }
        if granted.is_some() && is_new && self.activity.view().is_none_or(|view| Some(view.id()) != party.live) {
            self.activity = Activity::Idle;
        }
        self.has_left = false;
        self.party = Some(party);
        is_new
    }

    /// Says whether the player had asked to join this tournament, which changes no activity.
    pub fn take_join(&mut self, tournament: &Tournament) -> bool {
        let names = [tournament.code.clone(), tournament.id.to_string().into()];
        let before = self.unanswered.len();
        self.unanswered.retain(|request| !matches!(request, Request::Join { code } if names.contains(code)));
        self.unanswered.len() < before
    }

    /// The party's match goes with it, but not one that the player has left it for.
    pub fn on_party_left(&mut self) {
        let Some(party) = self.party.take() else { return };
        let is_partys = match &self.activity {
            Activity::Watching(_, channel) => *channel == Channel::Party,
            Activity::Playing(view) | Activity::Detached(view) => view.is_over() || Some(view.id()) == party.live,
            _ => false,
        };
        if is_partys {
            self.activity = Activity::Idle;
        }
    }

    /// A seat outlasts its party: the server would otherwise have said that there is none.
    pub fn on_rejoin_refused(&mut self) {
        if matches!(self.activity, Activity::Playing(_)) {
            self.party = None;
        } else {
            self.on_party_left();
        }
    }

    /// What gets the player back into their party on a new link, in case the server has not kept their place.
    pub fn request_to_rejoin(&self) -> Option<Request> {
        Some(Request::Join { code: self.party.as_ref()?.code.clone() })
    }

    /// Gives the request that an error is about, if it is about one.
    pub fn take_refused(&mut self, about: &str) -> Option<Request> {
        let is_meant = |request: &Request| request.message().name() == about;
        if let Some(place) = self.unanswered.iter().position(is_meant) {
            return self.unanswered.remove(place);
        }
        let is_watching = matches!(self.activity, Activity::Watching(..));
        let request = self.watch_from_lobby.take_if(|request| is_watching && is_meant(request))?;
        self.activity = Activity::Idle;
        Some(request)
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
            OnServer::AskedAgain => match &mut self.activity {
                // The player who was followed is gone, but their match may not be.
                Activity::Watching(view, channel @ Channel::Player(_)) if !view.is_over() => {
                    *channel = Channel::Rematches;
                    self.resume()
                }
                _ => self.give_up(),
            },
        }
    }

    /// `in_match` is the server's word that it has kept the player's seat, and that a `start` follows.
    pub fn on_new_link(&mut self, in_match: bool) -> Option<FollowUp> {
        let newest = self.unanswered.pop_back();
        let (activity, party) = (std::mem::take(&mut self.activity), self.party.take());
        *self = ActivityTracker { activity, party, ..ActivityTracker::default() };
        if in_match {
            return None;
        }
        // The party or the tournament shows its match again, if that is still on.
        if matches!(self.activity, Activity::Watching(_, Channel::Party | Channel::Tournament)) {
            self.activity = Activity::Idle;
        }
        let Some(request) = newest.filter(|request| Some(request) != self.request_to_rejoin().as_ref()) else {
            return self.resume();
        };
        // The request leads out of the party. A server that has kept the player's place names the party again.
        self.on_party_left();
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

    fn take_all_granted(&mut self, fits: impl Fn(&Request) -> bool) -> Option<Request> {
        std::iter::from_fn(|| self.take_granted(&fits)).last()
    }

    /// Gives the request that a grant is for. It overrides those before it, so they go too.
    fn take_granted(&mut self, fits: impl Fn(&Request) -> bool) -> Option<Request> {
        let place = self.unanswered.iter().position(fits)?;
        self.on_server = OnServer::Known;
        self.unanswered.drain(..=place).next_back()
    }
}
