//! What the screens of a duel and of a Royale have in common.

mod controls;
pub(super) mod next_steps;
pub(super) mod status;
pub(super) mod surround;

pub(super) use controls::Controls;

use super::duel::DuelScreen;
use super::royale::RoyaleScreen;
use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::online::{MatchView, Request, Target};
use crate::widgets::{Canvas, row};

/// How long the boards stay after a knock-out or a finish, before something takes their place.
pub(super) const LAST_BLOW_MS: u64 = 1_800;

/// The screen for the match in view, as that stands.
pub(crate) fn match_screen(context: &Context) -> Option<Box<dyn Screen>> {
    Some(match context.view()? {
        MatchView::Duel(duel) => Box::new(DuelScreen::new(duel, context)),
        MatchView::Royale(royale) => Box::new(RoyaleScreen::new(royale)),
    })
}

/// Starts a match on the server in this process, or on that of a tournament, which must not lose sight of its entrant.
pub(crate) fn against_bots(challenge: Request, context: &mut Context) -> Box<dyn Screen> {
    if !context.is_in_tournament() {
        context.connect(Target::InProcess, false);
    }
    context.request(challenge);
    Box::new(Connecting)
}

/// It stands where the match will.
struct Connecting;

impl Screen for Connecting {
    fn title(&self, _: &Context) -> String {
        "tileduel".into()
    }

    fn role(&self) -> Role {
        Role::Match
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        canvas.centre(row(areas.body, areas.body.height / 2), "Connecting…", canvas.theme.dim);
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Back, "back")]
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Next {
        Next::unless_back(action)
    }
}
