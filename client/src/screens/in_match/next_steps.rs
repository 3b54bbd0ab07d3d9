//! What a player who has nothing at stake can do next, the likeliest first.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, Phase};

use super::controls::last_hints;
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::online::{MatchView, Request, Session, Target};
use crate::screens::lesson::{self, Lesson};
use crate::screens::{Hints, Next, ReplayUse};
use crate::widgets::Item;

#[derive(Clone, Copy)]
pub(in crate::screens) enum Step {
    Rematch,
    /// For the party's next match.
    Ready,
    Bot(Level),
    AnotherOpponent,
    Review,
    Lesson,
    /// In a tournament.
    Pause,
    Leave,
}

/// What the key for a rematch does here, with its name in a menu and in the footer.
fn again(view: &MatchView, context: &Context) -> Option<(Step, &'static str, &'static str)> {
    if context.played_tournament().is_some() {
        return None;
    }
    if let Some(party) = context.party() {
        let plays = party.member(context.own_name()).is_some_and(|own| own.plays);
        return plays.then_some((Step::Ready, "Ready for the next", "ready for the next"));
    }
    match view {
        MatchView::Duel(duel) => {
            let is_on = duel.end.is_some() && duel.start.you.is_some_and(|you| !duel.left[you.other()]);
            is_on.then_some((Step::Rematch, "Rematch", "rematch"))
        }
        MatchView::Royale(royale) => Some((Step::Bot(royale.opponent_level()?), "Play again", "play again")),
    }
}

/// Whether another match of the player's tournament follows the one in view.
pub(in crate::screens) fn is_to_be_paired(context: &Context) -> bool {
    let is_running = context.played_tournament().is_some_and(|tournament| tournament.phase == Phase::Running);
    is_running && context.session.as_ref().is_some_and(|session| session.tournament().is_entered())
}

pub(in crate::screens) fn items(view: &MatchView, context: &Context) -> Vec<Item<Step>> {
    let key = |action| context.keymap.label(action);
    let (game, mode) = view.game_and_mode();
    let (is_duel, in_party) = (view.duel().is_some(), context.party().is_some());
    let (has_won, has_lost) = (view.has_won() == Some(true), view.has_won() == Some(false));
    let level = view.opponent_level().filter(|_| !in_party);
    let neighbour = |step: i8| Level::try_from(level?.number().checked_add_signed(step)?).ok();
    let bot = |label, level: Level| {
        Item::new(Step::Bot(level), label).detail(if is_duel { level.name().to_string() } else { level.to_string() })
    };
    let is_remote = context.session.as_ref().is_some_and(|session| *session.target() != Target::InProcess);

    let mut items = Vec::new();
    items.extend(neighbour(1).filter(|_| has_won).map(|level| bot("Next level", level)));
    items.extend(again(view, context).map(|(step, label, _)| Item::new(step, label).detail(key(Action::Rematch))));
    let easier = if is_duel { "An easier bot" } else { "Easier bots" };
    items.extend(neighbour(-1).filter(|_| has_lost).map(|level| bot(easier, level)));
    let in_tournament = context.played_tournament().is_some();
    if in_tournament {
        items.push(Item::new(Step::Leave, "Back to the tournament").detail(key(Action::Back)));
        items.extend(
            is_to_be_paired(context)
                .then(|| Item::new(Step::Pause, "Pause, and keep my points").detail(key(Action::Pause))),
        );
    } else if in_party {
        items.push(Item::new(Step::Leave, "Back to the party").detail(key(Action::Back)));
    } else if is_duel && view.is_own() && (level.is_none() || is_remote) {
        items.push(Item::new(Step::AnotherOpponent, "Another opponent"));
    }
    if view.ending().is_none_or(|ending| ending.counts) {
        let label = match is_duel {
            true if has_lost => "Review why you lost",
            true => "Review",
            false => "Replay",
        };
        items.push(Item::new(Step::Review, label).detail(key(Action::Replay)));
    }
    if !has_won && level.is_some() && is_duel && items.len() < 4 && lesson::is_worth_offering(game, mode, context) {
        items.push(Item::new(Step::Lesson, "Take the one-minute lesson"));
    }
    if items.len() < 3 && !in_party && !in_tournament {
        items.push(Item::new(Step::Leave, "Leave").detail(key(Action::Back)));
    }
    items
}

pub(in crate::screens) fn take(step: Step, context: &mut Context) -> Next {
    let Some(view) = context.view() else { return Next::Stay };
    let (id, (game, mode), players) = (view.id(), view.game_and_mode(), view.seats().len() as u8);
    match step {
        Step::Rematch => {
            context.require_link().map(Session::offer_rematch);
        }
        Step::Ready => {
            let is_over = view.is_over();
            context.tell(ClientMessage::Ready);
            if is_over {
                return Next::Back;
            }
            context.toast("You are ready for the next match.");
        }
        Step::Bot(level) => context.request(Choice { game, mode, level, players }.challenge()),
        Step::AnotherOpponent => context.request(Request::Seek { game, mode }),
        Step::Review => return Next::FetchReplay(id, ReplayUse::Review),
        Step::Lesson => return Next::push(Lesson::new(game, context)),
        Step::Pause => {
            if let Some(id) = context.tournament().map(|tournament| tournament.id) {
                context.tell(ClientMessage::PauseTournament { id });
                context.leave();
            }
        }
        Step::Leave if context.party().is_some() => return Next::Back,
        Step::Leave => context.leave(),
    }
    Next::Stay
}

/// Takes the keys that mean the same in every match. `None` for the others.
pub(in crate::screens) fn act(action: Action, context: &mut Context) -> Option<Next> {
    let session = context.session.as_ref()?;
    let view = session.view()?;
    let has_ended = view.ending().is_some();
    Some(match action {
        Action::Back => take(Step::Leave, context),
        Action::Rematch => take(again(view, context)?.0, context),
        Action::Pause if is_to_be_paired(context) => take(Step::Pause, context),
        Action::Replay if has_ended => take(Step::Review, context),
        Action::Export if has_ended => Next::FetchReplay(view.id(), ReplayUse::Export),
        Action::Next | Action::Previous if session.activity().is_tv() => {
            context.request(Request::Tv { step: if action == Action::Next { 1 } else { -1 } });
            Next::Stay
        }
        _ => return None,
    })
}

/// Under a result, they leave out what its menu has.
pub(in crate::screens) fn hints(view: &MatchView, shows_result: bool, context: &Context) -> Hints {
    let has_ended = view.ending().is_some();
    let again = again(view, context).filter(|_| !shows_result).map(|(.., meaning)| meaning);
    let is_tv = context.session.as_ref().is_some_and(|session| session.activity().is_tv());
    let back = match (context.party(), context.played_tournament()) {
        (Some(_), _) => "party",
        (_, Some(_)) => "standings",
        _ => "leave",
    };
    let all = [
        (has_ended, Action::Bot, if shows_result { "last boards" } else { "result" }),
        (again.is_some(), Action::Rematch, again.unwrap_or_default()),
        (is_tv, Action::Next, "next match"),
        (has_ended && !shows_result, Action::Replay, "review"),
        (has_ended, Action::Export, "save it"),
        (true, Action::Back, back),
        (shows_result && !context.is_offline(), Action::Players, "players"),
    ];
    let shown = all.into_iter().filter_map(|(shown, action, meaning)| shown.then_some((action, meaning)));
    shown.chain(last_hints(context)).collect()
}
