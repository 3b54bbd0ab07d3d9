//! The result of a Royale: everyone's place, and what to do next.

use ratatui::layout::{Alignment, Rect};
use tileduel_shared::{Direction, Mode, Name};

use super::drawing::RoyaleView;
use super::verdict;
use crate::context::Context;
use crate::input::Action;
use crate::online::{MatchView, Royale};
use crate::screens::in_match::next_steps::{self, Step};
use crate::screens::{Next, people};
use crate::widgets::{Canvas, Item, Menu, Outcome, below, centred, draw_big};

const MENU_WIDTH: u16 = 26;

#[derive(Clone)]
enum Entry {
    Step(Step),
    Player(Name),
}

fn columns(exit: &str, knock_outs: &str, score: &str) -> String {
    format!("{exit:<13}{knock_outs:>5}{score:>7}")
}

/// The next steps and then the table, and where the table begins.
fn items(view: &MatchView, royale: &Royale, context: &Context) -> (Vec<Item<Entry>>, usize) {
    let mut items: Vec<_> = next_steps::items(view, context).into_iter().map(|item| item.map(Entry::Step)).collect();
    let steps = items.len();
    let Some(end) = &royale.end else { return (items, steps) };
    let mut sides: Vec<usize> = (0..end.places.len()).collect();
    sides.sort_by_key(|&side| end.places[side]);
    for side in sides {
        let player = royale.start.sides[side].player();
        let you = if royale.you() == Some(side) { " (you)" } else { "" };
        let label = format!("{:>2}. {}{you}", end.places[side], player.label());
        let knock_outs = Some(end.exits.knock_outs(side)).filter(|&count| count > 0).map(|count| count.to_string());
        let exit = verdict::exit_in_brief(end.exits.of(side));
        let detail = columns(&exit, &knock_outs.unwrap_or_default(), &end.scores[side].to_string());
        items.push(Item::new(Entry::Player(player.name), label).detail(detail));
    }
    (items, steps)
}

pub(super) fn act(menu: &mut Menu, action: Action, context: &mut Context) -> Next {
    let Some((view, royale)) = context.view().zip(super::royale(context)) else { return Next::Stay };
    let (items, steps) = items(view, royale, context);
    if matches!(action, Action::Next | Action::Previous | Action::Go(Direction::Left | Direction::Right)) {
        menu.selected = if menu.selected < steps { steps } else { 0 };
    }
    match menu.act(action, &items) {
        Some(Outcome::Chosen(Entry::Step(step))) => next_steps::take(step, context),
        Some(Outcome::Chosen(Entry::Player(name))) => people::open_player(name, context),
        _ => Next::Stay,
    }
}

/// The smallest banner, one line of words, and the table with its heading.
pub(super) fn least_rows(royale: &Royale) -> u16 {
    royale.start.sides.len() as u16 + 5
}

pub(super) fn draw(canvas: &mut Canvas, body: Rect, view: &RoyaleView) {
    let theme = canvas.theme;
    let RoyaleView { screen, context, view, royale } = *view;
    let Some(end) = &royale.end else { return };
    let (items, steps) = items(view, royale, context);
    let table_rows = (end.places.len() as u16).max(steps as u16) + 1;
    let banner_rows = match body.height {
        40.. => 10,
        _ if canvas.ascii && table_rows + 8 <= body.height => 5,
        _ => 3,
    };
    let spare = body.height.saturating_sub(banner_rows + table_rows + 1);
    let (word_rows, gap) = (1 + spare.min(2), u16::from(spare > 2));
    let area = centred(body, 90.min(body.width - 2), banner_rows + gap + word_rows + table_rows);

    let (banner, style) = verdict::banner(&screen.crowd, end, royale.you(), theme);
    let top = Rect { height: banner_rows, ..area };
    if draw_big(canvas, top, &banner, Alignment::Center, style).is_none() {
        canvas.centre(below(top, 1), &format!(" {banner} "), style.reversed());
    }
    let words = Rect { height: word_rows, ..below(area, banner_rows + gap) };
    canvas.centred_paragraph(words, &verdict::sentence(&screen.crowd, end, royale.you()), theme.text.bold());

    let rest = below(area, banner_rows + gap + word_rows);
    let table = Rect { x: rest.x + MENU_WIDTH + 1, width: rest.width - MENU_WIDTH - 1, ..rest };
    let knock_outs = if royale.start.mode == Mode::Battle { "K.O.s" } else { "" };
    canvas.right(table, &(columns("", knock_outs, "Score") + " "), theme.dim);
    screen.menu.draw_part(canvas, below(table, 1), &items, steps..items.len());
    screen.menu.draw_part(canvas, below(Rect { width: MENU_WIDTH, ..rest }, 1), &items, 0..steps);
}
