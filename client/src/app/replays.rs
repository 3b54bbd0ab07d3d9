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
        let at_hand = context.duel().filter(|duel| duel.start.id == id).and_then(|duel| duel.replay.clone());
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
        let own_match = context.duel().filter(|duel| duel.start.you.is_some());
        match event {
            SessionEvent::Ended => {
                if let Some(duel) = own_match.filter(|duel| duel.replay.is_none()) {
                    context.query(Query::Replay { id: duel.start.id });
                }
            }
            SessionEvent::Replay { id, replay } => {
                let own_end = own_match.and_then(|duel| duel.end.as_ref());
                if own_end.is_some_and(|end| end.id == *id && !end.reason.is_abort()) {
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
        ReplayUse::View => screens::viewer(replay, context),
        ReplayUse::Review => screens::review(replay, context),
        ReplayUse::Export => {
            context.export(&replay);
            Next::Stay
        }
    }
}
