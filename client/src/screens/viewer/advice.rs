//! A turning point in words: what happened there, what it cost, and how another move compares.

use tileduel_shared::bots::analysis::least_loss;
use tileduel_shared::{Event, Move, Side, Sides};

use super::timeline::Timeline;
use super::turning_points::{Fall, TurningPoint};
use crate::story::weight;
use crate::words::{Person, counted};

pub(super) struct Advice<'a> {
    pub timeline: &'a Timeline,
    pub point: &'a TurningPoint,
    pub side: Side,
    pub people: Sides<Person>,
}

pub(super) fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A swap is marked on the board, whose cells have no names on screen.
fn name(played: Move) -> String {
    if let Move::Slide(direction) = played { direction.to_string() } else { "the swap in ( )".into() }
}

impl Advice<'_> {
    /// A difference in worth. `None` if it is within the error of the estimate.
    fn amount(&self, difference: f32) -> Option<String> {
        let game = self.timeline.game;
        let (least, words) = match (self.timeline.mode, game.merging()) {
            (Some(_), _) => (0.01, format!("{} of winning chance", percent(difference))),
            (None, Some(_)) => (least_loss(game), format!("{:.1}% of the board's outlook", 100.0 * difference)),
            (None, None) => (least_loss(game), format!("{difference:.0} points")),
        };
        (difference >= least).then_some(words)
    }

    pub fn what_happened(&self) -> String {
        let Some(Fall { from, to }) = self.point.fall else {
            return format!("Move {} was one of the costliest of this game.", self.point.count);
        };
        let timeline = self.timeline;
        let (own, other) = (&self.people[self.side], &self.people[self.side.other()]);
        let updates = &timeline.updates[from..to];
        let events = |side| updates.iter().filter(move |update| update.side == side).flat_map(|update| &update.events);
        let damage: u32 =
            events(self.side).map(|event| if let Event::Hit { damage } = event { *damage } else { 0 }).sum();
        let stones = events(self.side).filter(|event| matches!(event, Event::Stone { .. })).count() as u64;
        let attacks = events(self.side.other()).map(|event| match *event {
            Event::Attack { amount, arrives_at } => weight(timeline.game, amount, arrives_at),
            _ => 0,
        });
        let cause = match attacks.sum::<u32>() {
            _ if events(self.side).any(|event| *event == Event::Jammed) => format!("{} jammed", own.who()),
            _ if damage > 0 => format!("{} {} hit for {damage}", own.who(), own.was()),
            _ if stones > 1 => format!("{} landed", counted(stones, "stone", "stones")),
            sent @ 1.. => format!("{} attacked with {sent}", other.who()),
            0 => format!("{} gained ground", other.who()),
        };
        let seconds = (timeline.updates[to - 1].at - timeline.updates[from - 1].at).div_ceil(1000).max(1);
        let [before, after] = [from, to].map(|count| percent(timeline.chance(self.side, count)));
        format!("In {seconds} s {} chance fell from {before} to {after}, as {cause}.", own.whose())
    }

    pub fn what_was_played(&self) -> String {
        let who = self.people[self.side].subject();
        let Some(played) = self.point.played else { return format!("{who} made no move in that time. Try one.") };
        match self.amount(self.point.cost()) {
            _ if self.point.worth(played).is_none() => {
                format!("{who} tried {}, which makes no line. Find one.", name(played))
            }
            Some(cost) => format!("{who} played {}, which cost {cost}. Find better.", name(played)),
            None => format!("{who} played {}, and no move was clearly better. Try any.", name(played)),
        }
    }

    /// With whether that is good news.
    pub fn judge(&self, tried: Move) -> (String, bool) {
        let Some(worth) = self.point.worth(tried) else { return ("That is no move on this board.".into(), false) };
        let short_of_best = self.point.best().and_then(|(_, best)| self.amount(best - worth));
        let gain = worth - self.point.played_worth();
        match (self.amount(gain), self.amount(-gain), short_of_best) {
            (_, _, Some(short)) if self.point.played.is_none() => {
                (format!("That is {short} short of the best move."), false)
            }
            (_, _, None) if self.point.played.is_none() => ("That is as good as any move here.".into(), true),
            (Some(gain), _, None) => (format!("Better, by {gain}. Nothing beats it!"), true),
            (Some(gain), _, Some(_)) => (format!("Better, by {gain}, and there is better still."), true),
            (_, Some(loss), _) => (format!("Worse than what was played, by {loss}."), false),
            (None, None, None) => ("No better than what was played, and as good as any.".into(), true),
            (None, None, Some(_)) => ("No better than what was played. Try another.".into(), false),
        }
    }
}
