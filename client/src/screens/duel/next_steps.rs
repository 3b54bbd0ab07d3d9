//! What a result offers to do next, the likeliest first.

use tileduel_shared::bots::Level;

use crate::context::Context;
use crate::input::Action;
use crate::online::{Duel, Request, Target};
use crate::screens::lesson::{self, Lesson};
use crate::screens::{Next, ReplayUse};
use crate::widgets::Item;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Rematch,
    Bot(Level),
    AnotherOpponent,
    Review,
    Lesson,
    Leave,
}

pub(super) fn can_rematch(duel: &Duel) -> bool {
    duel.end.is_some() && duel.start.you.is_some_and(|you| !duel.left[you.other()])
}

pub(super) fn items(duel: &Duel, context: &Context) -> Vec<Item<Step>> {
    let key = |action| context.keymap.label(action);
    let end = duel.end.as_ref();
    let has_won = duel.start.you.is_some() && end.is_some_and(|end| end.winner == duel.start.you);
    let has_lost = duel.start.you.is_some_and(|you| end.is_some_and(|end| end.winner == Some(you.other())));
    let level = duel.opponent_level();
    let neighbour = |step: i8| Level::try_from(level?.number().checked_add_signed(step)?).ok();
    let bot = |label, level: Level| Item::new(Step::Bot(level), label).detail(&*level.name());
    let is_remote = context.session.as_ref().is_some_and(|session| *session.target() != Target::InProcess);

    let mut items = Vec::new();
    items.extend(neighbour(1).filter(|_| has_won).map(|level| bot("Next level", level)));
    if can_rematch(duel) {
        items.push(Item::new(Step::Rematch, "Rematch").detail(key(Action::Rematch)));
    }
    items.extend(neighbour(-1).filter(|_| has_lost).map(|level| bot("An easier bot", level)));
    if duel.start.you.is_some() && (level.is_none() || is_remote) {
        items.push(Item::new(Step::AnotherOpponent, "Another opponent"));
    }
    if !end.is_some_and(|end| end.reason.is_abort()) {
        let label = if has_lost { "Review why you lost" } else { "Review" };
        items.push(Item::new(Step::Review, label).detail(key(Action::Replay)));
    }
    if !has_won
        && level.is_some()
        && items.len() < 4
        && lesson::is_worth_offering(duel.start.game, duel.start.mode, context)
    {
        items.push(Item::new(Step::Lesson, "Take the one-minute lesson"));
    }
    if items.len() < 3 {
        items.push(Item::new(Step::Leave, "Leave").detail(key(Action::Back)));
    }
    items
}

pub(super) fn take(step: Step, context: &mut Context) -> Next {
    let Some(start) = context.duel().map(|duel| &duel.start) else { return Next::Stay };
    let (id, game, mode) = (start.id, start.game, start.mode);
    match step {
        Step::Rematch => {
            if let Some(session) = context.require_link() {
                session.offer_rematch();
            }
        }
        Step::Bot(level) => context.request(Request::Challenge { game, mode, level }),
        Step::AnotherOpponent => context.request(Request::Seek { game, mode }),
        Step::Review => return Next::FetchReplay(id, ReplayUse::Review),
        Step::Lesson => return Next::push(Lesson::new(game, context)),
        Step::Leave => context.leave(),
    }
    Next::Stay
}
