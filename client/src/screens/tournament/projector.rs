//! A tournament for a room to look at, which needs no key: how to enter, then the standings and a match, then the podium.
//!
//! It shows no chat and no challenge, since nobody stands by to take a rude line off the wall.

use ratatui::layout::{Margin, Rect};
use tileduel_shared::protocol::{Phase, Tournament};

use super::top_match::TopMatch;
use super::{podium, standings, words};
use crate::calendar::countdown;
use crate::context::Context;
use crate::input::Action;
use crate::online::SessionEvent;
use crate::screens::{Areas, Hints, Next, Role, Screen};
use crate::widgets::{Canvas, below, centred, headline, row};
use crate::words::ordinal;

/// Of a column of those who are not on the podium, and of one of live matches.
const COLUMN_WIDTH: u16 = 40;
const MOST_COLUMNS: u16 = 3;

#[derive(Default)]
pub(crate) struct Projector {
    top_match: TopMatch,
}

/// Takes rows from the top of an area.
fn take(area: &mut Rect, rows: u16) -> Rect {
    let taken = Rect { height: rows.min(area.height), ..*area };
    *area = below(*area, rows);
    taken
}

/// The places of up to so many lines, column by column, in the middle of an area.
fn columns(area: Rect, lines: usize) -> impl Iterator<Item = Rect> {
    let count = (area.width / COLUMN_WIDTH).min(lines as u16).clamp(1, MOST_COLUMNS);
    let (rows, area) =
        ((lines as u16).div_ceil(count).min(area.height), centred(area, count * COLUMN_WIDTH, area.height));
    (0..count * rows)
        .map(move |at| Rect::new(area.x + at / rows * COLUMN_WIDTH + 3, area.y + at % rows, COLUMN_WIDTH - 6, 1))
}

fn draw_invitation(tournament: &Tournament, context: &Context, canvas: &mut Canvas, mut area: Rect) {
    let theme = canvas.theme;
    let gap = area.height / 24;
    let big = ((area.height - 8 - 5 * gap) / 4).min(10);
    // Letters without half blocks are five rows high, so in a small window only what must be typed is big.
    let (big, lesser) = if canvas.ascii && big < 5 { (5, 1) } else { (big, big) };
    let spare = area.height.saturating_sub(2 * (big + lesser) + 8 + 3 * gap);
    take(&mut area, spare / 2);
    headline(canvas, take(&mut area, lesser), &tournament.name, theme.accent);
    take(&mut area, gap);
    if let Some(server) = words::server(tournament, context) {
        canvas.centre(take(&mut area, 1), "Play on the server", theme.dim);
        headline(canvas, take(&mut area, big), &server, theme.text.bold());
    }
    canvas.centre(take(&mut area, 1), "Join with the code", theme.dim);
    headline(canvas, take(&mut area, big), &tournament.code.to_string(), theme.good);
    canvas.centre(take(&mut area, 1), &words::how_to_enter(tournament, context), theme.good);
    if let Some(command) = words::how_to_enter_by_ssh(tournament, context) {
        canvas.spans(take(&mut area, 1), &[("or, with nothing installed: ", theme.dim), (&command, theme.good)]);
    }
    take(&mut area, gap);
    canvas.centre(take(&mut area, 1), "It starts in", theme.dim);
    headline(canvas, take(&mut area, lesser), &countdown(words::ms_left(context)), theme.warning);
    take(&mut area, gap);
    let names = Vec::from_iter(tournament.standings.iter().map(|entrant| &*entrant.name));
    let more = if tournament.entrants as usize > names.len() { ", …" } else { "" };
    let entered = match tournament.entrants {
        0 => "Nobody has entered yet.".into(),
        count => format!("{count} entered: {}{more}", names.join(", ")),
    };
    canvas.centred_paragraph(area, &entered, theme.text.bold());
}

fn draw_ending(tournament: &Tournament, canvas: &mut Canvas, mut area: Rect) {
    let others = tournament
        .standings
        .get(tournament.podium.len()..)
        .filter(|_| !tournament.podium.is_empty())
        .unwrap_or_default();
    let rows = (others.len() as u16).div_ceil((area.width / COLUMN_WIDTH).min(MOST_COLUMNS)).min(area.height / 4);
    let stage_rows = area.height - rows - 1;
    podium::draw(tournament, canvas, take(&mut area, stage_rows));
    for (line, entrant) in columns(below(area, 1), others.len()).zip(others) {
        standings::draw_line(entrant, tournament.phase, canvas, line);
    }
}

impl Projector {
    fn draw_play(&self, tournament: &Tournament, context: &Context, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let left = Rect { width: (area.width / 3).max(38), ..area };
        standings::draw(tournament, canvas, below(left, area.height / 24).inner(Margin::new(1, 0)));

        let mut right = Rect { x: left.right() + 1, width: area.width - left.width - 1, ..area };
        let (clock, style) = match (tournament.phase, words::ms_left(context)) {
            (_, 0) => ("Last matches".into(), theme.warning),
            (Phase::Running, ms) => (countdown(ms), theme.text.bold()),
            (_, ms) => (countdown(ms), theme.bad),
        };
        headline(canvas, take(&mut right, (area.height / 6).max(if canvas.ascii { 5 } else { 3 })), &clock, style);
        take(&mut right, 1);
        let list_rows = (area.height / 12).max(3);
        let match_rows = right.height - list_rows - 1;
        self.top_match.draw(context, canvas, take(&mut right, match_rows));
        let shown = context.view().map(|view| view.id());
        let others = Vec::from_iter(tournament.live.iter().filter(|live| Some(live.id) != shown));
        for (line, live) in columns(below(right, 1), others.len()).zip(others) {
            let [first, second] = live.places.map(|place| format!(" {}", ordinal(place as usize)));
            let pieces = [
                (&*live.names[0], theme.text),
                (&first, theme.dim),
                (" v ", theme.accent),
                (&*live.names[1], theme.text),
                (&second, theme.dim),
            ];
            canvas.spans(line, &pieces);
        }
    }
}

impl Screen for Projector {
    fn title(&self, context: &Context) -> String {
        context
            .tournament()
            .map_or("tileduel".into(), |tournament| format!("{} · {}", tournament.name, words::terms(tournament)))
    }

    fn role(&self) -> Role {
        Role::Projector
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let Some(tournament) = context.tournament() else {
            return canvas.centre(row(areas.body, areas.body.height / 2), "Connecting…", theme.dim);
        };
        match tournament.phase {
            Phase::Upcoming => draw_invitation(tournament, context, canvas, areas.body),
            Phase::Finished | Phase::Cancelled => draw_ending(tournament, canvas, areas.body),
            _ => self.draw_play(tournament, context, canvas, areas.body),
        }
        let is_up = context.session.as_ref().is_some_and(|session| session.is_up());
        match tournament.phase {
            Phase::Finished | Phase::Cancelled => {}
            _ if !is_up => canvas.centre(areas.status, "The server is away; reconnecting…", theme.warning),
            Phase::Running => {
                canvas.spans(
                    areas.status,
                    &[("Come late: ", theme.dim), (&words::how_to_enter(tournament, context), theme.good)],
                );
            }
            Phase::Closing => {
                canvas.centre(areas.status, "Pairing has closed. The matches that are on still count.", theme.accent)
            }
            _ if let Some(link) = words::link(tournament, context) => {
                canvas.spans(areas.status, &[("In a browser: ", theme.dim), (&link, theme.good)]);
            }
            _ => {}
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Quit, "quit")]
    }

    fn act(&mut self, _: Action, _: &mut Context) -> Next {
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, context: &Context) {
        self.top_match.on_session_event(event, context);
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        self.top_match.tick(context);
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        words::next_second(context).into_iter().chain(self.top_match.wake_at(context)).min()
    }
}
