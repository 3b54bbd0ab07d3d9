//! Keys that were meant for a screen or a prompt that has just gone, which must not act on what came next.

use crate::input::{Action, Input, Key};

/// A player who pressed a key this recently still has their hands going.
const BUSY_WITHIN_MS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interrupted {
    Play,
    Typing,
    /// A prompt was closed by this key, which may bounce or be held.
    Closing(Key),
}

impl Interrupted {
    /// The pause that shows that the player has noticed, and the longest that keys are ignored for without one.
    fn waits_ms(self) -> (u64, u64) {
        match self {
            Interrupted::Play | Interrupted::Closing(_) => (400, 1_500),
            Interrupted::Typing => (1_000, 3_000),
        }
    }
}

/// What the player's keys go to.
#[derive(Clone, Copy)]
pub(super) struct Scene {
    pub depth: usize,
    pub is_playing: bool,
    pub is_typing: bool,
}

impl Scene {
    pub fn interrupted_by(self, next: Scene) -> Option<Interrupted> {
        if self.is_typing && !next.is_typing {
            return Some(Interrupted::Typing);
        }
        let is_over = next.depth < self.depth || (self.is_playing && !next.is_playing);
        (is_over && !next.is_typing).then_some(Interrupted::Play)
    }
}

#[derive(Default)]
pub(super) struct LeftoverKeys {
    /// `None` after a yes, by which the player has asked for the change themselves.
    last_key_at: Option<u64>,
    interrupted: Option<(Interrupted, u64)>,
}

impl LeftoverKeys {
    pub fn interrupt(&mut self, what: Interrupted, now: u64) {
        if what == Interrupted::Typing || self.last_key_at.is_some_and(|at| now < at + BUSY_WITHIN_MS) {
            self.interrupted = Some((what, now));
        }
    }

    /// Says whether to ignore an input. `action` is what it would do.
    pub fn swallows(&mut self, input: &Input, action: Option<Action>, now: u64) -> bool {
        if matches!(input, Input::Resize(_)) {
            return false;
        }
        let last_key_at = std::mem::replace(&mut self.last_key_at, (action != Some(Action::Yes)).then_some(now));
        let Some((what, since)) = self.interrupted.take() else { return false };
        let (pause_ms, longest_ms) = what.waits_ms();
        let quiet_since = last_key_at.unwrap_or(since).max(since);
        let is_leftover = match what {
            Interrupted::Play => matches!(
                action,
                Some(Action::Go(_) | Action::Select | Action::Back | Action::Pick(_) | Action::PickBack(_))
            ),
            Interrupted::Closing(key) => *input == Input::Key(key),
            Interrupted::Typing => matches!(input, Input::Key(Key::Char(_) | Key::Backspace | Key::Enter | Key::Esc)),
        };
        if !is_leftover || now >= quiet_since + pause_ms || now >= since + longest_ms {
            return false;
        }
        let ends_the_line = what == Interrupted::Typing && matches!(input, Input::Key(Key::Enter | Key::Esc));
        if !ends_the_line {
            self.interrupted = Some((what, since));
        }
        true
    }
}
