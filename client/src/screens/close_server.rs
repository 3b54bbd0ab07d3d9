//! The question before a host quits, which ends everyone's evening.

use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::widgets::{Canvas, centred};

pub(crate) struct CloseServer;

impl Screen for CloseServer {
    fn title(&self, _: &Context) -> String {
        "Quit".into()
    }

    fn role(&self) -> Role {
        Role::CloseServer
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let [yes, no] = [Action::Yes, Action::New].map(|action| context.keymap.label(action));
        let inside = canvas.panel(centred(areas.body, 56, 5), "You are the host");
        let below = canvas.paragraph(
            inside,
            "Quitting closes the server for everyone who is on it, and stops their matches.",
            canvas.theme.text,
        );
        canvas.text(below, &format!("Close it and quit? ({yes}/{no})"), canvas.theme.warning);
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Yes, "close it"), (Action::New, "keep hosting")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        match action {
            Action::Yes => Next::CloseServer,
            Action::New | Action::Back => Next::Back,
            _ => Next::Stay,
        }
    }
}
