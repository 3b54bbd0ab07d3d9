//! The keys of a player whose match is at stake: moves, the pause, and the question before giving up.

use crate::context::Context;
use crate::input::Action;
use crate::online::{MatchView, Session};
use crate::screens::{Hints, Next, move_hints};
use crate::widgets::{Cursor, Marks};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::screens) enum Question {
    Resign,
    Quit,
}

#[derive(Default)]
pub(in crate::screens) struct Controls {
    cursor: Cursor,
    pub question: Option<Question>,
    is_paused: bool,
}

impl Controls {
    pub fn wants_pause(&self) -> bool {
        self.is_paused || self.question.is_some()
    }

    /// A pause gives no time to study the boards.
    pub fn hides_boards(&self, context: &Context) -> bool {
        self.wants_pause() && context.session.as_ref().is_some_and(Session::can_pause)
    }

    /// For the player's own board.
    pub fn marks(&self, view: &MatchView) -> Marks {
        Marks { cursor: view.is_at_stake().then_some(self.cursor), hint: view.timeline().held_swap() }
    }

    /// Drops what the match has overtaken.
    pub fn tick(&mut self, context: &Context) {
        self.is_paused &= context.session.as_ref().is_some_and(Session::can_pause);
        self.question.take_if(|_| !context.is_at_stake());
    }

    pub fn hints(&self, context: &Context) -> Hints {
        let Some((session, view)) = context.session.as_ref().zip(context.view()) else { return Hints::new() };
        if self.question.is_some() {
            return vec![(Action::Yes, "yes"), (Action::New, "no, play on")];
        }
        let mut hints = if self.is_paused { Hints::new() } else { move_hints(view.game_and_mode().0) };
        if session.can_pause() {
            hints.push((Action::Pause, if self.is_paused { "play on" } else { "pause" }));
        }
        hints.push((Action::Back, if is_abort(view, context) { "abort" } else { "resign" }));
        hints.extend(last_hints(context));
        hints
    }

    pub fn act(&mut self, action: Action, context: &mut Context) -> Next {
        if let Some(question) = self.question.take() {
            return if action == Action::Yes { give_up(question, context) } else { Next::Stay };
        }
        let Some(session) = &mut context.session else { return Next::Stay };
        let Some((game, _)) = session.view().map(MatchView::game_and_mode) else { return Next::Stay };
        match action {
            Action::Back if self.cursor.selected && !self.is_paused => self.cursor.selected = false,
            Action::Back => self.question = Some(Question::Resign),
            Action::Quit => self.question = Some(Question::Quit),
            Action::Pause if !session.can_pause() => context.toast("This match cannot be paused."),
            Action::Pause => self.is_paused = !self.is_paused,
            Action::Select if self.is_paused => self.is_paused = false,
            _ if self.is_paused => {}
            _ => {
                if let Some(played) = self.cursor.act(game, action) {
                    session.play_or_hold(played, context.now);
                }
            }
        }
        Next::Stay
    }
}

/// Whether giving up now would call the match off, at no cost.
pub(super) fn is_abort(view: &MatchView, context: &Context) -> bool {
    view.duel().is_some() && !view.timeline().has_moved() && context.played_tournament().is_none()
}

/// Those that end every footer of a match.
pub(super) fn last_hints(context: &Context) -> Hints {
    let chat = [(Action::Chat, "chat"), (Action::Mute, if context.muted { "unmute" } else { "mute" })];
    let chat = chat.into_iter().filter(|_| !context.is_offline());
    chat.chain([(Action::Help, "help"), (Action::Quit, "quit")]).collect()
}

fn give_up(question: Question, context: &mut Context) -> Next {
    let is_up = context.session.as_ref().is_some_and(Session::is_up);
    match question {
        Question::Quit => {
            context.leave();
            return Next::Quit;
        }
        // Leaving would give up the party too.
        Question::Resign if is_up || context.party().is_some() => {
            context.require_link().map(Session::resign);
        }
        Question::Resign => context.leave(),
    }
    Next::Stay
}
