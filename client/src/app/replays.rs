//! Fetching replays from the server: to archive the player's own, and to view or export any.

use tileduel_shared::MatchId;
use tileduel_shared::replay::Replay;

use crate::context::Context;
use crate::online::{Query, SessionEvent};
use crate::screens::{self, Next, ReplayUse};

#[derive(Default)]
pub(super) struct ReplayFetcher {
    awaited: Option<(MatchId, ReplayUse)>,
}

impl ReplayFetcher {
    /// Uses a match's replay now if it is at hand, and otherwise when it comes.
    pub fn fetch(&mut self, id: MatchId, purpose: ReplayUse, context: &mut Context) -> Next {
        let at_hand = context.view().filter(|view| view.id() == id).and_then(|view| view.replay().cloned());
        if let Some(replay) = at_hand {
            return use_replay(replay, purpose, context);
        }
        self.awaited = Some((id, purpose));
        context.query(Query::Replay { id });
        Next::Stay
    }

    /// A viewer must not open over a screen that did not ask for it.
    pub fn cancel_viewing(&mut self) {
        self.awaited.take_if(|(_, purpose)| *purpose != ReplayUse::Export);
    }

    pub fn on_session_event(&mut self, event: &SessionEvent, context: &mut Context) -> Next {
        let own_match = context.view().filter(|view| view.is_own());
        match event {
            SessionEvent::Ended => {
                if let Some(view) = own_match.filter(|view| view.replay().is_none()) {
                    context.query(Query::Replay { id: view.id() });
                }
            }
            SessionEvent::Replay { id, replay } => {
                if own_match.is_some_and(|view| view.id() == *id && view.ending().is_some_and(|ending| ending.counts)) {
                    context.store.replays().archive(replay);
                }
                if let Some((_, purpose)) = self.awaited.take_if(|(awaited, _)| awaited == id) {
                    return use_replay(Replay::clone(replay), purpose, context);
                }
            }
            _ => {}
        }
        Next::Stay
    }
}

fn use_replay(replay: Replay, purpose: ReplayUse, context: &mut Context) -> Next {
    match purpose {
        ReplayUse::View | ReplayUse::Review => screens::server_viewer(replay, purpose == ReplayUse::Review, context),
        ReplayUse::Export => {
            context.export(&replay);
            Next::Stay
        }
    }
}
