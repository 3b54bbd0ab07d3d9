//! The question before quitting, where that would lose something.

use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, centred, row};

pub(crate) struct ConfirmQuit {
    /// What quitting does, in up to three lines.
    pub warning: &'static str,
}

impl Screen for ConfirmQuit {
    fn title(&self, _: &Context) -> String {
        "Quit".into()
    }

    fn role(&self) -> Role {
        Role::ConfirmQuit
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let inside = canvas.panel(centred(areas.body, 60, 7), "");
        canvas.paragraph(inside, self.warning, canvas.theme.text);
        canvas.text(row(inside, 4), &context.keymap.question("Quit anyway?"), canvas.theme.warning);
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Yes, "quit"), (Action::New, "stay")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        match action {
            Action::Yes => Next::QuitAnyway,
            Action::New | Action::Back => Next::Back,
            _ => Next::Stay,
        }
    }
}
