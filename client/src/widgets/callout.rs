//! A few words under a board on what just happened, as loud as that deserves.

use ratatui::layout::{Alignment, Rect};
use ratatui::style::Style;
use tileduel_shared::versus::rules::HIT_DELAY;
use tileduel_shared::{Event, Game, Update};

use super::canvas::columns;
use super::{Canvas, draw_big, row};
use crate::story::{Origin, weight};
use crate::theme::Theme;
use crate::words::{Person, counted, source};

const SHOWN_MS: u64 = 1_600;
/// A chain of this length is called out as loudly as an attack.
const BIG_CHAIN: u32 = 3;

/// The least important first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Kind {
    #[default]
    Points,
    Setback,
    BigChain,
    Combination,
    Cancel,
    Attack,
    Blow,
}

impl Kind {
    pub fn is_loud(self) -> bool {
        self >= Kind::BigChain
    }

    pub fn style(self, theme: &Theme) -> Style {
        match self {
            Kind::Points | Kind::Cancel => theme.good,
            Kind::BigChain | Kind::Combination | Kind::Attack => theme.accent,
            Kind::Setback | Kind::Blow => theme.bad,
        }
    }
}

#[derive(Default)]
pub(super) struct Callout {
    words: Vec<String>,
    /// A stone that landed, which is put in words when its sender's name is at hand.
    stone: Option<Origin>,
    pub kind: Kind,
    pub until: u64,
}

impl Callout {
    pub fn setback(words: &str, now: u64) -> Callout {
        Callout { words: vec![words.into()], stone: None, kind: Kind::Setback, until: now + SHOWN_MS }
    }

    /// `None` if the update is not worth a word.
    pub fn of(
        game: Game,
        update: &Update,
        points: u32,
        chain: u32,
        stone: Option<Origin>,
        now: u64,
    ) -> Option<Callout> {
        let mut parts = Vec::new();
        if chain > 1 {
            parts.push((format!("Chain ×{chain}!"), if chain >= BIG_CHAIN { Kind::BigChain } else { Kind::Points }));
        }
        parts.extend(describe_specials(&update.events));
        parts.extend(update.events.iter().filter_map(|event| describe(game, update, event)));
        let kind = parts.iter().map(|part| part.1).reduce(|most, next| if next > most { next } else { most });
        let mut words: Vec<String> = parts.into_iter().map(|part| part.0).collect();
        let stone = stone.filter(|_| !kind.is_some_and(Kind::is_loud));
        let kind = if stone.is_some() { Kind::Setback } else { kind.unwrap_or_default() };
        if points > 0 && matches!(kind, Kind::Points | Kind::Combination) {
            words.insert(0, format!("+{points}"));
        }
        (stone.is_some() || !words.is_empty()).then_some(Callout { words, stone, kind, until: now + SHOWN_MS })
    }

    /// Lesser news does not push aside what has had no time to be read.
    pub fn gives_way_to(&self, next: &Callout, now: u64) -> bool {
        next.kind >= self.kind || now + SHOWN_MS / 3 >= self.until
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, opponent: Option<&Person>) {
        let style = self.kind.style(canvas.theme);
        let words = match self.stone.zip(opponent) {
            Some((origin, opponent)) => format!("A stone {}", source(origin, opponent)),
            None => self.words_within(area.width),
        };
        if self.kind.is_loud() {
            draw_loud(canvas, area, &words, style);
        } else {
            canvas.centre(row(area, 0), &words, style);
        }
    }

    /// The last matter most, so the first go where there is no room for all.
    fn words_within(&self, width: u16) -> String {
        let mut endings = (0..self.words.len()).map(|from| self.words[from..].join(" "));
        endings.find(|words| columns(words) <= width).or(self.words.last().cloned()).unwrap_or_default()
    }
}

pub(super) fn draw_loud(canvas: &mut Canvas, area: Rect, words: &str, style: Style) {
    if draw_big(canvas, area, words, Alignment::Center, style).is_none() {
        canvas.fill(area, " ", style.reversed());
        canvas.centre(row(area, area.height / 2), words, style.reversed());
    }
}

/// The blast that began it all, or else the first special gem that was made.
fn describe_specials(events: &[Event]) -> Option<(String, Kind)> {
    let blast = events.iter().find_map(|event| match event {
        Event::Blast { kind, .. } if kind.is_combination() => Some((format!("{kind}!"), Kind::Combination)),
        Event::Blast { kind, .. } => Some((format!("{kind} blast!"), Kind::Points)),
        _ => None,
    });
    let made = events.iter().find_map(|event| match event {
        Event::Made { gem, .. } => Some((format!("New {gem}!"), Kind::Points)),
        _ => None,
    });
    blast.or(made)
}

fn describe(game: Game, update: &Update, event: &Event) -> Option<(String, Kind)> {
    Some(match *event {
        Event::Blocked { amount } => (format!("Cancel {}!", weight(game, amount, update.at)), Kind::Cancel),
        Event::Attack { amount, arrives_at } => {
            (format!("Attack {}!", weight(game, amount, arrives_at.saturating_add(HIT_DELAY))), Kind::Attack)
        }
        Event::Hit { damage } => {
            let stones = update.events.iter().filter(|event| matches!(event, Event::Stone { .. })).count() as u64;
            let stones = if stones > 0 { format!(" {}", counted(stones, "stone", "stones")) } else { String::new() };
            (format!("Hit for {damage}!{stones}"), Kind::Blow)
        }
        Event::Jammed => ("Jammed!".into(), Kind::Blow),
        Event::WrongSwap => ("No three in a line: frozen for 1 s".into(), Kind::Setback),
        Event::Redealt => ("No swap left: new gems".into(), Kind::Setback),
        _ => return None,
    })
}
