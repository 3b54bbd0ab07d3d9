//! The line under a duel's boards, when nothing presses: word of a rematch or a pairing, or of a lost life.

use tileduel_shared::{Name, Side};

use super::drawing::DuelView;
use super::verdict::people;
use crate::input::Action;
use crate::screens::in_match::next_steps::is_to_be_paired;
use crate::screens::in_match::status::{Status, recent_jam};

pub(super) fn news(view: &DuelView) -> Option<Status> {
    let DuelView { duel, context, screen, .. } = *view;
    let offer = Side::BOTH.into_iter().find(|&side| duel.rematch[side]);
    let could_rematch = duel.end.is_some() && context.party().is_none() && context.played_tournament().is_none();
    let gone = Side::BOTH.into_iter().find(|&side| could_rematch && duel.left[side] && duel.start.you != Some(side));
    let awaits_pairing = duel.end.is_some() && is_to_be_paired(context) && context.next_match_in().is_none();
    let text = match (offer, gone) {
        _ if screen.controls.hides_boards(context) => return None,
        _ if awaits_pairing && context.chat(false).next().is_none() => "Waiting for your next opponent…".into(),
        (_, Some(gone)) => format!("{} has left, so there is no rematch.", duel.start.sides[gone].name),
        (Some(side), _) if duel.start.you == Some(side) => "Rematch offered…".into(),
        (Some(side), _) if duel.start.you.is_some() => {
            format!("{} wants a rematch: press {}.", duel.start.sides[side].name, context.keymap.label(Action::Rematch))
        }
        _ if let Some(name) = ready_opponent(view) => {
            format!("{name} is ready for the next: press {}.", context.keymap.label(Action::Rematch))
        }
        _ => {
            let you = duel.start.you?;
            return recent_jam(&screen.pair.story.sides[you], &people(duel)[you.other()], context);
        }
    };
    Some((text, context.theme.warning))
}

/// After a duel in a party.
fn ready_opponent<'a>(view: &DuelView<'a>) -> Option<&'a Name> {
    let you = view.duel.start.you.filter(|_| view.duel.end.is_some())?;
    let opponent = &view.duel.start.sides[you.other()].name;
    view.context.party()?.member(opponent)?.ready.then_some(opponent)
}
