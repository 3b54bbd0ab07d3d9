//! The three lists of a tournament's screen: what the player can do, the standings, and the live matches.

use tileduel_shared::protocol::{EntrantState, Phase, Tournament};
use tileduel_shared::{MatchId, Name};

use super::words;
use crate::context::Context;
use crate::input::Action;
use crate::widgets::Item;

#[derive(Clone, PartialEq)]
pub(super) enum Entry {
    Enter,
    Pause,
    Leave,
    CallOff,
    Back,
    Entrant(Name),
    Match(MatchId),
}

/// They are one menu, in three parts.
pub(super) struct Entries {
    pub items: Vec<Item<Entry>>,
    pub standings_from: usize,
    pub matches_from: usize,
}

impl Entries {
    pub fn of(tournament: &Tournament, sheet_width: usize, context: &Context) -> Entries {
        let mut items = own_items(tournament, context);
        let standings_from = items.len();
        for entrant in &tournament.standings {
            let you = if entrant.name == *context.own_name() { " (you)" } else { "" };
            let (sheet, mark) = (words::sheet(entrant, sheet_width), words::mark(entrant, tournament.phase));
            let label = format!("{:>2} {}{you}", entrant.place, entrant.name);
            items.push(
                Item::new(Entry::Entrant(entrant.name.clone()), label)
                    .detail(format!("{sheet} {mark:<6}{:>3}", entrant.points)),
            );
        }
        let matches_from = items.len();
        items.extend(
            tournament
                .live
                .iter()
                .map(|live| Item::new(Entry::Match(live.id), format!("{} v {}", live.names[0], live.names[1]))),
        );
        Entries { items, standings_from, matches_from }
    }

    pub fn next_part(&self, item: usize, forward: bool) -> usize {
        let mut tops = [0, self.standings_from, self.matches_from].into_iter().filter(|&top| top < self.items.len());
        match forward {
            true => tops.find(|&top| top > item).unwrap_or(0),
            false => tops.rfind(|&top| top < item).unwrap_or(0),
        }
    }
}

fn own_items(tournament: &Tournament, context: &Context) -> Vec<Item<Entry>> {
    let key = context.keymap.label(Action::Pause);
    let leave = Item::new(Entry::Leave, "Leave the tournament");
    let mut items = match (tournament.phase, tournament.you.as_ref().map(|own| own.state)) {
        (Phase::Upcoming | Phase::Running, None) => vec![Item::new(Entry::Enter, "Enter")],
        (Phase::Upcoming | Phase::Running, Some(EntrantState::Left)) => {
            vec![Item::new(Entry::Enter, "Return, with your points")]
        }
        (Phase::Upcoming | Phase::Running, Some(EntrantState::Paused)) => {
            vec![Item::new(Entry::Enter, "Play on").detail(key), leave]
        }
        (Phase::Upcoming | Phase::Running, Some(_)) => vec![Item::new(Entry::Pause, "Pause").detail(key), leave],
        _ => vec![Item::new(Entry::Back, "Back")],
    };
    if context.has_opened(tournament) && !tournament.phase.is_over() {
        items.push(Item::new(Entry::CallOff, "Call it off"));
    }
    items
}
