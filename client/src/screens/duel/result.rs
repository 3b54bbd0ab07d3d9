//! The result screen: who won and why, the two players side by side, and what to do next.

use ratatui::layout::{Alignment, Rect};
use tileduel_shared::gems::Clearing;
use tileduel_shared::protocol::End;
use tileduel_shared::tiles::Merging;
use tileduel_shared::{Family, Side, Sides};

use super::drawing::DuelView;
use super::{Ending, verdict, wins};
use crate::context::Context;
use crate::input::Action;
use crate::online::Duel;
use crate::screens::in_match::next_steps;
use crate::story::{SideStory, Story};
use crate::widgets::{Canvas, Goal, below, centred, draw_big, row};
use crate::words::{own_standing, series_standing};

const MENU_ROWS: u16 = 4;
const LABEL_WIDTH: u16 = 20;

/// A line of the table.
struct Figure {
    label: &'static str,
    values: Sides<f32>,
    decimals: usize,
}

/// What decides the match comes first.
fn figures(story: &Story, goal: Goal, end: &End) -> Vec<Figure> {
    let count = |label, value: fn(&SideStory) -> u32| Figure {
        label,
        values: story.sides.map(|side| value(side) as f32),
        decimals: 0,
    };
    let mut figures = match goal {
        Goal::Lives => vec![
            count("Lives left", |side| side.view.status.health),
            count("Stones sent", |side| side.sent),
            count("Stones cancelled", |side| side.cancelled),
        ],
        Goal::Health(_) => vec![
            count("Health left", |side| side.view.status.health),
            count("Damage sent", |side| side.sent),
            count("Damage cancelled", |side| side.cancelled),
        ],
        Goal::Tile(_) | Goal::Points(_) => Vec::new(),
    };
    let best_tile = count("Best tile", |side| side.best_tile);
    let best_chain = count("Best chain", |side| side.best_chain);
    match story.game.family() {
        Family::Tiles(Merging::Chain) if !goal.is_battle() => figures.extend([best_tile, best_chain]),
        Family::Tiles(_) => figures.push(best_tile),
        Family::Gems(Clearing::Plain) => figures.push(best_chain),
        Family::Gems(Clearing::Blast) => figures.extend([
            count("Special gems made", |side| side.specials_made),
            count("Combinations", |side| side.combinations),
        ]),
    }
    let seconds = story.length().max(1_000) as f32 / 1000.0;
    figures.push(Figure {
        label: "Moves a second",
        values: story.sides.map(|side| side.moves as f32 / seconds),
        decimals: 2,
    });
    figures.push(Figure { label: "Score", values: end.scores.map(|&score| score as f32), decimals: 0 });
    figures
}

pub(super) fn draw(canvas: &mut Canvas, body: Rect, view: &DuelView, end: &End, ending: &Ending) {
    let theme = canvas.theme;
    let duel = view.duel;
    let story = ending.whole_story.as_ref().unwrap_or(&view.screen.pair.story);
    let figures = figures(story, Goal::of(duel.start.game, duel.start.mode), end);
    // A tall window has a larger banner, and a blank row between the figures.
    let is_tall = body.height >= 40;
    let (banner_rows, pitch) = if is_tall { (10, 2) } else { (if canvas.ascii { 5 } else { 3 }, 1) };
    let table_rows = (figures.len() as u16 + 1) * pitch;
    let gap = if body.height >= banner_rows + table_rows + MENU_ROWS + 7 { pitch } else { 0 };
    let width = if is_tall { 120 } else { 76 };
    let area = centred(body, width.min(body.width - 2), banner_rows + table_rows + MENU_ROWS + 4 + 3 * gap);

    let (banner, style) = verdict::banner(duel, end, view.context);
    draw_big(canvas, Rect { height: banner_rows, ..area }, &banner, Alignment::Center, style);
    let rest = below(area, banner_rows + gap);
    canvas.spans(rest, &[(&format!(" {banner} "), style.reversed()), (&stakes(duel, end, view.context), theme.accent)]);
    let words = Rect { height: 3, ..below(rest, 1) };
    canvas.centred_paragraph(words, &verdict::sentence(duel, end, story, view.context), theme.text.bold());

    let table = below(rest, 4 + gap / 2);
    let left = duel.start.you.unwrap_or(Side::First);
    let half = (table.width - LABEL_WIDTH) / 2;
    let halves = |line: Rect| [Rect { width: half, ..line }, Rect { x: line.right() - half, width: half, ..line }];
    let [own, other] = halves(table);
    canvas.right(own, &duel.start.sides[left].player().label(), theme.accent);
    canvas.text(other, &duel.start.sides[left.other()].player().label(), theme.accent);
    canvas.hotspot(row(own, 0), Action::PickName(left as usize));
    canvas.hotspot(row(other, 0), Action::PickName(left.other() as usize));
    for (place, figure) in (1..).zip(&figures) {
        let line = row(table, place * pitch);
        canvas.centre(line, figure.label, if place == 1 { theme.text.bold() } else { theme.dim });
        draw_figure(canvas, halves(line), figure, left);
    }
    let menu = centred(Rect { height: MENU_ROWS, ..below(table, table_rows + gap) }, 40, MENU_ROWS);
    ending.menu.draw(canvas, menu, &next_steps::items(view.view, view.context));
}

/// The change of rating, and the wins in a run of rematches or in a party's series, or the place in a tournament.
fn stakes(duel: &Duel, end: &End, context: &Context) -> String {
    if let Some(series) = context.party().and_then(series_standing) {
        return format!("  {series}");
    }
    let rating = end.ratings.zip(duel.start.you).map(|(ratings, you)| {
        let gain = i64::from(ratings[you].after) - i64::from(ratings[you].before);
        format!("  Rating {} ({gain:+})", ratings[you].after)
    });
    if let Some(standing) = context.played_tournament().and_then(own_standing) {
        return format!("  {standing}{}", rating.unwrap_or_default());
    }
    let is_rematch = duel.start.tally != Sides::default();
    let tally = wins(duel).filter(|_| is_rematch).map(|wins| format!("  Wins {wins}"));
    let unrated = if duel.start.rated && !end.reason.is_abort() { "" } else { "  Unrated" };
    rating.unwrap_or(unrated.into()) + &tally.unwrap_or_default()
}

/// Each side's number, and a bar that grows outward from it.
fn draw_figure(canvas: &mut Canvas, [left_half, right_half]: [Rect; 2], figure: &Figure, left: Side) {
    const NUMBER_WIDTH: u16 = 7;
    let theme = canvas.theme;
    let most = figure.values[left].max(figure.values[left.other()]);
    for (side, half) in [(left, left_half), (left.other(), right_half)] {
        let value = figure.values[side];
        let style = if value > figure.values[side.other()] { theme.good } else { theme.dim };
        let number = format!("{value:.*}", figure.decimals);
        let width = (value / most.max(0.01) * f32::from(half.width - NUMBER_WIDTH)).ceil() as u16;
        let x = if side == left {
            canvas.right(half, &number, theme.text);
            half.right() - NUMBER_WIDTH - width
        } else {
            canvas.text(half, &number, theme.text);
            half.x + NUMBER_WIDTH
        };
        canvas.fill(Rect { x, width, ..half }, "▆", style);
    }
}
