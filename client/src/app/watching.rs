//! What a command to watch still has to do once the server has answered it.

use tileduel_shared::MatchId;
use tileduel_shared::protocol::ClientMessage;

use crate::Launch;
use crate::context::Context;
use crate::online::SessionEvent;

/// A room that still shows its result sends the end straight after the start.
const OVER_ALREADY_MS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FirstWatch {
    /// If it has finished, its replay opens.
    Match {
        id: MatchId,
        shown_at: Option<u64>,
    },
    Replay(MatchId),
    /// The spectator takes no seat in it.
    Party,
    Done,
}

/// What the app does in place of its usual answer to an event.
pub(super) enum Turn {
    AwaitReplay(MatchId),
    /// The match is not stored either.
    GiveUp(String),
}

impl FirstWatch {
    pub fn of(launch: &Launch) -> FirstWatch {
        match launch {
            Launch::Watch { wish, .. } | Launch::Guest { wish, only_watch: true } => match *wish {
                Some(ClientMessage::Watch { id }) => FirstWatch::Match { id, shown_at: None },
                Some(ClientMessage::Join { .. }) => FirstWatch::Party,
                _ => FirstWatch::Done,
            },
            _ => FirstWatch::Done,
        }
    }

    pub fn on_session_event(&mut self, event: &SessionEvent, context: &mut Context) -> Option<Turn> {
        match (*self, event) {
            (FirstWatch::Match { id, shown_at: None }, SessionEvent::Started { .. }) => {
                *self = FirstWatch::Match { id, shown_at: Some(context.now) };
            }
            (FirstWatch::Match { id, shown_at: None }, SessionEvent::Refused(_)) => {
                *self = FirstWatch::Replay(id);
                return Some(Turn::AwaitReplay(id));
            }
            (FirstWatch::Match { id, shown_at: Some(at) }, SessionEvent::Ended) => {
                *self = FirstWatch::Done;
                return (context.now < at + OVER_ALREADY_MS).then_some(Turn::AwaitReplay(id));
            }
            (FirstWatch::Replay(id), SessionEvent::ReplayRefused(cause)) => {
                return Some(Turn::GiveUp(format!("no live match has the id {id}, and it has no replay: {cause}")));
            }
            (FirstWatch::Replay(_), SessionEvent::Replay { .. }) => *self = FirstWatch::Done,
            (FirstWatch::Party, SessionEvent::PartyJoined) => {
                *self = FirstWatch::Done;
                context.tell(ClientMessage::SitOut { watch: true });
            }
            _ => {}
        }
        None
    }
}
