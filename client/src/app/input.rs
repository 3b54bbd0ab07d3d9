//! What a key, a paste or a click means: something for the prompt, for the app itself, or for the screen on top.

use ratatui::layout::{Position, Rect, Size};

use crate::context::Context;
use crate::input::{Action, Input, Key};

pub(super) enum Intent {
    Resize(Size),
    Stop,
    Suspend,
    Repaint,
    EditPrompt(Key),
    Paste(String),
    ClosePrompt {
        accepted: bool,
    },
    Act(Action),
    /// For a screen that waits for any key at all.
    Key(Key),
}

pub(super) fn interpret(
    input: Input,
    context: &Context,
    wants_any_key: bool,
    hotspots: &[(Rect, Action)],
) -> Option<Intent> {
    match input {
        Input::Resize(size) => Some(Intent::Resize(size)),
        Input::Key(Key::Ctrl(c)) if Key::latin(c) == 'c' => Some(Intent::Stop),
        Input::Key(Key::Ctrl(c)) if Key::latin(c) == 'z' => Some(Intent::Suspend),
        Input::Key(Key::Ctrl(c)) if Key::latin(c) == 'l' => Some(Intent::Repaint),
        input if context.prompt.is_some() => for_prompt(input),
        Input::Key(key) if wants_any_key => Some(Intent::Key(key)),
        Input::Key(key) => context.keymap.action(key).map(Intent::Act),
        Input::Press(at) => action_at(at, hotspots).map(Intent::Act),
        Input::Drag(at) => match action_at(at, hotspots)? {
            Action::Press(cell) => Some(Intent::Act(Action::Drag(cell))),
            _ => None,
        },
        Input::Paste(text) => Some(Intent::Paste(text)),
    }
}

fn for_prompt(input: Input) -> Option<Intent> {
    match input {
        Input::Key(Key::Enter) => Some(Intent::ClosePrompt { accepted: true }),
        Input::Key(Key::Esc) => Some(Intent::ClosePrompt { accepted: false }),
        Input::Key(key) => Some(Intent::EditPrompt(key)),
        Input::Paste(text) => Some(Intent::Paste(text)),
        _ => None,
    }
}

/// A later hotspot covers an earlier one.
fn action_at(at: Position, hotspots: &[(Rect, Action)]) -> Option<Action> {
    hotspots.iter().rfind(|(area, _)| area.contains(at)).map(|&(_, action)| action)
}
