//! The client's copy of the tournament that the server shows it, and what is news in each one that comes.

use tileduel_shared::protocol::{ClientMessage, EntrantState, Phase, Tournament};
use tileduel_shared::{MatchId, Text};

use super::SessionEvent;
use crate::calendar::next_second;

/// A warning stays this long after its match was due, since the `start` takes time to come.
const WARNING_LINGERS_MS: u64 = 1_500;

#[derive(Debug, Default)]
pub struct TournamentCopy {
    latest: Option<Box<Tournament>>,
    heard_at: u64,
    /// What has been asked for, to be shown once it is granted.
    pub(super) asked: Option<ClientMessage>,
    next_match_at: Option<u64>,
    own_match: Option<MatchId>,
}

impl TournamentCopy {
    pub fn latest(&self) -> Option<&Tournament> {
        self.latest.as_deref()
    }

    /// Whether the player may be paired, now or once it starts.
    pub fn is_entered(&self) -> bool {
        self.own_state() == Some(EntrantState::Active)
    }

    /// The same, or paused in it.
    pub fn takes_part(&self) -> bool {
        self.own_state().is_some_and(|state| state != EntrantState::Left)
    }

    fn own_state(&self) -> Option<EntrantState> {
        Some(self.latest().filter(|latest| !latest.phase.is_over())?.you.as_ref()?.state)
    }

    /// The player's latest match in it.
    pub fn own_match(&self) -> Option<MatchId> {
        self.own_match
    }

    /// Until its start, and from then until its end.
    pub fn ms_left(&self, now: u64) -> u64 {
        let Some(latest) = self.latest() else { return 0 };
        let ms = if latest.phase == Phase::Upcoming { latest.starts_in_ms } else { latest.ends_in_ms };
        (self.heard_at + u64::from(ms)).saturating_sub(now)
    }

    /// Until the match that the player has been warned of.
    pub fn next_match_in(&self, now: u64) -> Option<u64> {
        self.next_match_at.filter(|&at| now < at + WARNING_LINGERS_MS).map(|at| at.saturating_sub(now))
    }

    /// When the warning, which shows whole seconds, next changes.
    pub fn warning_changes_at(&self, now: u64) -> Option<u64> {
        match self.next_match_in(now)? {
            0 => Some(self.next_match_at? + WARNING_LINGERS_MS),
            ms => next_second(ms, now),
        }
    }

    pub(super) fn forget(&mut self) {
        *self = TournamentCopy::default();
    }

    /// What has a new link show it again.
    pub(super) fn request_to_resume(&self) -> Option<ClientMessage> {
        self.latest().map(|latest| ClientMessage::ShowTournament { id: latest.id, page: latest.page })
    }

    pub(super) fn on_paired(&mut self, starts_in_ms: u32, now: u64) {
        self.next_match_at = Some(now + u64::from(starts_in_ms));
    }

    pub(super) fn hear(&mut self, tournament: Box<Tournament>, now: u64) -> Option<SessionEvent> {
        let before = self.latest.take().filter(|before| before.id == tournament.id);
        let granted = self.asked.take_if(|asked| match asked {
            ClientMessage::ShowTournament { id, .. } => tournament.is_named_by(*id),
            ClientMessage::EnterTournament { id } => {
                tournament.is_named_by(*id)
                    && tournament.you.as_ref().is_some_and(|own| own.state == EntrantState::Active)
            }
            ClientMessage::OpenTournament(plan) => before.is_none() && plan.name == tournament.name,
            _ => false,
        });
        let own = tournament.you.as_ref();
        self.own_match = own.and_then(|own| own.playing).or(self.own_match);
        if tournament.phase.is_over()
            || own.is_none_or(|own| own.playing.is_some() || own.state != EntrantState::Active)
        {
            self.next_match_at = None;
        }
        let news = before.filter(|before| before.phase != tournament.phase).and_then(|_| news_of(&tournament));
        self.latest = Some(tournament);
        self.heard_at = now;
        granted.map(|_| SessionEvent::TournamentShown).or(news.map(SessionEvent::TournamentNews))
    }
}

/// For an entrant, as a new phase begins.
fn news_of(tournament: &Tournament) -> Option<Text> {
    let (own, name) = (tournament.you.as_ref()?, &tournament.name);
    match tournament.phase {
        Phase::Running => Some(Text::new(format!("{name} has begun."))),
        Phase::Finished => {
            Some(Text::new(format!("{name} is over. You took place {} of {}.", own.place, tournament.entrants)))
        }
        _ => None,
    }
}
