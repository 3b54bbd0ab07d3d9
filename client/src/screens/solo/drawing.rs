//! The solo screen's board, its panel of figures, and its banners.

use ratatui::layout::{Alignment, Rect, Size};
use tileduel_shared::Move;
use tileduel_shared::daily::{Day, finish};
use tileduel_shared::solo::Solo;

use super::{Banner, SoloScreen};
use crate::calendar::when_next_puzzle;
use crate::context::Context;
use crate::input::Action;
use crate::screens::Areas;
use crate::widgets::{Canvas, Marks, below, centred, draw_big, row};
use crate::words::stars_won;

pub(super) fn draw(screen: &SoloScreen, context: &Context, canvas: &mut Canvas, areas: Areas) {
    let theme = canvas.theme;
    let solo = screen.solo();
    let score = solo.latest().score;
    let is_large = areas.body.width >= 140 && areas.body.height >= 34;
    let (panel_width, callout_rows) = if is_large { (40, 3) } else { (22, 1) };
    let size = screen.board.size(Size::new(areas.body.width - panel_width - 4, areas.body.height - callout_rows));
    let whole = centred(areas.body, size.width + 3 + panel_width, size.height + callout_rows);
    let board = Rect { width: size.width, height: size.height, ..whole };
    let cursor = (!solo.is_over()).then_some(screen.cursor);
    screen.board.draw(canvas, board, context.now, Marks { cursor, hint: screen.hint }, None);
    screen.board.draw_callout(canvas, Rect { y: board.bottom(), height: callout_rows, ..board }, context.now, None);
    let mut panel = Rect { x: board.right() + 3, width: panel_width, ..board };
    if is_large {
        draw_big(canvas, Rect { height: 5, ..panel }, &score.to_string(), Alignment::Right, theme.accent);
        panel = below(panel, 5);
    }
    draw_panel(screen, context, canvas, panel);

    let key = |action| context.keymap.label(action);
    let ask = |question: &str| (format!("{question} ({}/{})", key(Action::Yes), key(Action::New)), theme.warning);
    let (text, style) = match screen.banner {
        Some(Banner::Restart) if screen.game.will_count() => ask("Give this try up? It then counts as it stands."),
        Some(Banner::Restart) => ask("Give this game up for a new one?"),
        Some(Banner::Assist(help)) => {
            let question = match help {
                Action::Undo => "Undo?",
                Action::Hint => "Take a hint?",
                _ => "Let the bot play?",
            };
            let cost = if screen.game.will_count() {
                "This try then does not count."
            } else {
                "This game then sets no record."
            };
            ask(&format!("{question} {cost}"))
        }
        Some(Banner::Won) => {
            let inside = canvas.panel(centred(board, 29, 5), "");
            canvas.centre(inside, &format!("You win! You made {}.", solo.settings().winning_tile), theme.good);
            canvas.hotspot(inside, Action::Select);
            canvas.centre(row(inside, 2), &format!("{}: keep going", key(Action::Select)), theme.text);
            return;
        }
        None if !solo.is_over() => return,
        None if score > screen.game.best_before() && !screen.game.is_assisted() && screen.par.is_none() => {
            (format!("Game over. {score} is a new best!{}", stars_won(solo)), theme.good)
        }
        None => (format!("Game over, with {score} points.{}", stars_won(solo)), theme.warning),
    };
    canvas.centre(areas.status, &format!(" {text} "), style.reversed());
}

fn figures(screen: &SoloScreen) -> Vec<(&'static str, u64)> {
    let solo = screen.solo();
    let latest = solo.latest();
    let to_finish = screen.par.and(finish(solo.settings().game).checked_sub(latest.seq)).filter(|&left| left > 0);
    let progress = match (solo.swaps_left(), to_finish) {
        (Some(left), _) => ("Swaps left", left.into()),
        (None, Some(left)) => ("Moves left", left.into()),
        (None, None) => ("Moves", latest.seq.into()),
    };
    let best = screen.game.best_before().max(if screen.game.is_assisted() { 0 } else { latest.score });
    match screen.par {
        Some(par) => vec![("Score", latest.score.into()), ("Par", par.into()), progress],
        None => vec![("Score", latest.score.into()), ("Best", best.into()), progress, ("Seed", solo.seed())],
    }
}

/// Gives the area below them.
fn draw_stars(canvas: &mut Canvas, area: Rect, solo: &Solo) -> Rect {
    let theme = canvas.theme;
    let Some((stars, needed)) = solo.stars().zip(solo.star_scores()) else { return below(area, 1) };
    // The first is for finishing.
    let shown = if stars > 1 || solo.is_over() { stars } else { 0 };
    let marks: Vec<&str> = (0..3).map(|star| if star < shown { "★" } else { "·" }).collect();
    let rest = canvas.right(area, &marks.join(" "), theme.accent);
    canvas.text(rest, "Stars", theme.dim);
    if let Some(next) = needed.get(stars as usize - 1) {
        canvas.right(row(area, 1), &format!("{} stars at {next}", stars + 1), theme.dim);
    }
    below(area, 3)
}

fn draw_panel(screen: &SoloScreen, context: &Context, canvas: &mut Canvas, panel: Rect) {
    let theme = canvas.theme;
    let figures = figures(screen);
    for (place, (label, figure)) in (0..).zip(&figures) {
        let style = if place == 0 { theme.accent } else { theme.text };
        let rest = canvas.right(row(panel, 1 + 2 * place), &figure.to_string(), style);
        canvas.text(rest, label, theme.dim);
    }
    let notes = draw_stars(canvas, below(panel, 1 + 2 * figures.len() as u16), screen.solo());
    let mut notes = match screen.hint {
        Some(Move::Slide(direction)) => canvas.paragraph(notes, &format!("Hint: {direction}"), theme.good),
        Some(_) => canvas.paragraph(notes, "Hint: the marked pair", theme.good),
        None if screen.autoplay => canvas.paragraph(notes, "The bot is playing.", theme.good),
        None => notes,
    };
    let standing = match screen.game.day() {
        Some(_) if screen.game.will_count() => "This try counts.",
        _ if screen.game.is_assisted() => "With undo or help, this game sets no record.",
        Some(_) => "Your result for this puzzle is in. This is just for fun.",
        None => return,
    };
    notes = canvas.paragraph(notes, standing, theme.dim);
    let next = match screen.game.day() {
        Some(day) if day < Day::of(context.unix_time()) => "A new puzzle is out. This one waits for you.".into(),
        Some(_) => when_next_puzzle(context.unix_time()),
        None => return,
    };
    canvas.paragraph(below(notes, 1), &next, theme.dim);
}
