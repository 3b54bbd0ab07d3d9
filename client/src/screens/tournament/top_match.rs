//! The match that plays beside a tournament's standings: the best that is on, until it ends.

use ratatui::layout::Rect;
use tileduel_shared::protocol::Tournament;
use tileduel_shared::versus::Reason;
use tileduel_shared::{MatchId, Sides};

use crate::calendar::clock;
use crate::context::Context;
use crate::online::{Activity, Duel, Request, SessionEvent};
use crate::screens::in_match::surround;
use crate::story::Story;
use crate::widgets::{BoardPair, Canvas, Goal, Overlay, SideInfo, below, row};
use crate::words::{ordinal, short_name};

/// How long a result stays.
const LINGER_MS: u64 = 4_000;
/// After a refusal: the match may have ended before the standings said so.
const ASK_AGAIN_MS: u64 = 2_000;
/// The least room for boards at full size.
const FULL_SIZE: (u16, u16) = (80, 21);

#[derive(Default)]
pub(super) struct TopMatch {
    boards: Option<BoardPair>,
    ask_at: u64,
}

fn watched(context: &Context) -> Option<&Duel> {
    context.session.as_ref().filter(|session| session.activity().is_beside_standings())?.duel()
}

fn shown(context: &Context) -> Option<&Duel> {
    let duel = watched(context)?;
    // A live match that a whole list lacks is that of someone who has been removed.
    let Tournament { live, live_count, .. } = context.tournament()?;
    let is_listed = *live_count as usize > live.len() || live.iter().any(|live| live.id == duel.start.id);
    (is_listed || duel.is_over()).then_some(duel)
}

/// What to ask for, unless a live match is shown or the player is busy with something that watching would end.
fn wanted(context: &Context) -> Option<MatchId> {
    let session = context.session.as_ref().filter(|session| session.is_up() && !session.awaits_answer())?;
    let is_idle = matches!(session.activity(), Activity::Idle) || session.activity().is_beside_standings();
    let is_free = is_idle && shown(context).is_none_or(Duel::is_over);
    let is_new = |id: &MatchId| {
        shown(context).is_none_or(|duel| duel.start.id != *id) && session.tournament().own_match() != Some(*id)
    };
    let best = context.tournament()?.live.iter().map(|live| live.id).find(is_new);
    best.filter(|_| is_free && session.party().is_none() && context.next_match_in().is_none())
}

impl TopMatch {
    pub fn on_session_event(&mut self, event: &SessionEvent, context: &Context) {
        let Some(duel) = watched(context) else { return };
        match (event, &mut self.boards) {
            (SessionEvent::Started { .. }, _) => {
                let story = Story::new(duel.start.game, Sides::from_fn(|side| duel.view(side)));
                self.boards = Some(BoardPair::new(story, Goal::of(duel.start.game, duel.start.mode)));
            }
            (SessionEvent::Shown(update), Some(boards)) => boards.show(update, context.now, context.animation),
            (SessionEvent::Ended, Some(boards)) => {
                self.ask_at = context.now + LINGER_MS;
                boards.clear_queues();
            }
            _ => {}
        }
    }

    pub fn tick(&mut self, context: &mut Context) {
        if let Some(id) = wanted(context).filter(|_| context.now >= self.ask_at) {
            self.ask_at = context.now + ASK_AGAIN_MS;
            context.request(Request::TopMatch { id });
        }
    }

    pub fn wake_at(&self, context: &Context) -> Option<u64> {
        let now = context.now;
        let Some((duel, boards)) = shown(context).zip(self.boards.as_ref()).filter(|(duel, _)| !duel.is_over()) else {
            return wanted(context).map(|_| self.ask_at.max(now));
        };
        let next = surround::next_change(&duel.timeline, boards.counters_change_in(duel.timeline.time()), now);
        next.into_iter().chain(boards.wake_at(now)).min()
    }

    pub fn draw(&self, context: &Context, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let Some((duel, boards)) = shown(context).zip(self.boards.as_ref()) else {
            let is_quiet = context.tournament().is_some_and(|tournament| tournament.live.is_empty());
            return canvas.centre(row(area, area.height / 2), if is_quiet { "No match is on." } else { "" }, theme.dim);
        };
        let time = duel.shown_time();
        match outcome(duel) {
            Some(outcome) => canvas.centre(area, &format!(" {outcome} "), theme.good.reversed()),
            None => canvas.spans(area, &[(&places(duel, context), theme.accent), (&clock(time.into()), theme.dim)]),
        }
        let area = below(area, 1);
        if area.width < FULL_SIZE.0 || area.height < FULL_SIZE.1 {
            return boards.draw_small(canvas, area, Sides::from_fn(|side| &*duel.start.sides[side].name));
        }
        let seconds = duel.timeline.countdown(context.now).div_ceil(1000);
        let is_counting = seconds > 0 && duel.start.paused_ms.is_none() && !duel.is_over();
        let sides = duel.start.sides.map(|seat| SideInfo {
            overlay: is_counting.then_some(Overlay::Countdown(seconds)),
            ..SideInfo::new(seat.player(), false)
        });
        boards.draw(canvas, area, &sides, time, context.now);
    }
}

fn outcome(duel: &Duel) -> Option<String> {
    let end = duel.end.as_ref()?;
    Some(match end.winner {
        Some(winner) => format!("{} wins", short_name(&duel.start.sides[winner].name)),
        None if end.reason == Reason::Aborted => "A player never moved".into(),
        None if end.reason.is_abort() => "Interrupted".into(),
        None => "A draw".into(),
    })
}

/// Such as `1st v 3rd`, and a gap.
fn places(duel: &Duel, context: &Context) -> String {
    let live = context.tournament().and_then(|tournament| tournament.live.iter().find(|live| live.id == duel.start.id));
    let places = live.map(|live| live.places.map(|place| ordinal(place as usize)));
    places.map(|[first, second]| format!("{first} v {second}  ")).unwrap_or_default()
}
