//! What surrounds every screen: the header, messages, the prompt and the footer of keys.

use ratatui::layout::{Margin, Rect, Size};
use tileduel_shared::Direction;
use tileduel_shared::protocol::Offer;

use crate::context::{Context, Toast};
use crate::framebuffer::FrameBuffer;
use crate::input::Action;
use crate::screens::{Areas, Role, Screen};
use crate::widgets::{Canvas, centred, draw_prompt, row};

const SMALLEST: Size = Size::new(80, 24);
/// The columns of the header that are free to the right of a match's clock.
const BESIDE_CLOCK: u16 = 31;

/// Gives the frame, and the places in it that can be clicked.
pub(super) fn draw(screen: Option<&dyn Screen>, context: &Context, size: Size) -> (FrameBuffer, Vec<(Rect, Action)>) {
    let whole = Rect::from(size);
    let mut canvas = Canvas::new(size, &context.theme, context.ascii);
    if size.width < SMALLEST.width || size.height < SMALLEST.height {
        let needs = format!("Too small: tileduel needs 80x24, and this is {}x{}.", size.width, size.height);
        canvas.paragraph(whole, &needs, context.theme.warning);
    } else if let Some(screen) = screen {
        draw_screen(screen, context, &mut canvas, whole);
    }
    canvas.finish()
}

fn draw_screen(screen: &dyn Screen, context: &Context, canvas: &mut Canvas, whole: Rect) {
    let theme = canvas.theme;
    let lines = whole.inner(Margin::new(1, 0));
    let header = row(lines, 0);
    let status = row(lines, whole.height - 2);
    let footer = row(lines, whole.height - 1);
    // The replay viewer needs the whole row for its advice.
    let shows_link = !screen.is_game() || screen.role() == Role::Match;
    let rest = if shows_link { canvas.right(header, &link_summary(context), theme.dim) } else { header };
    let rest = canvas.text(rest, &screen.title(context), theme.accent);
    if let Some(tournament) =
        context.tournament().filter(|_| screen.role() == Role::Other && !screen.is_game() && context.is_in_tournament())
    {
        canvas.right(rest, &format!(" in {} ·", tournament.name), theme.dim);
    }
    screen.draw(context, canvas, Areas { header, body: Rect { y: 1, height: whole.height - 3, ..whole }, status });
    match context.next_match_in() {
        Some(ms) => draw_warning(ms, screen, canvas, header),
        None if screen.role() == Role::Projector => {}
        None => draw_challenge(screen, context, canvas, header),
    }
    if let Some(prompt) = &context.prompt {
        draw_prompt(canvas, status, prompt.label, &prompt.shown());
        match &context.toast {
            Some(toast) => canvas.text(footer, &toast.text, theme.warning),
            None => canvas.text(footer, "enter sends   esc cancels", theme.dim),
        };
        return;
    }
    draw_hints(&screen.hints(context), context, canvas, footer);
    let Some(Toast { text, .. }) = &context.toast else { return };
    let is_long = text.chars().count() > usize::from(status.width);
    // Over a game, a box would hide the board.
    if is_long && !screen.is_game() {
        let inside = canvas.panel(centred(Rect { y: status.y - 4, height: 5, ..lines }, 78, 5), "");
        canvas.paragraph(inside, text, theme.warning);
    } else {
        let rows = Rect { height: if is_long { 2 } else { 1 }, ..status };
        canvas.fill(rows, " ", theme.text);
        canvas.paragraph(rows, text, theme.warning);
    }
}

fn banner_area(screen: &dyn Screen, header: Rect) -> Rect {
    let width = if screen.is_game() { BESIDE_CLOCK } else { header.width };
    Rect { x: header.right() - width, width, ..header }
}

/// Of the player's next match in a tournament, which takes them from wherever they are.
fn draw_warning(starts_in_ms: u64, screen: &dyn Screen, canvas: &mut Canvas, header: Rect) {
    let area = banner_area(screen, header);
    let style = canvas.theme.warning.reversed();
    canvas.fill(area, " ", style);
    canvas.centre(area, &format!("Your tournament match in {}", starts_in_ms.div_ceil(1000).max(1)), style);
}

/// The challenge that has waited longest, which takes no key until the player turns to it. Otherwise the player's own,
/// since its match may begin at any moment.
fn draw_challenge(screen: &dyn Screen, context: &Context, canvas: &mut Canvas, header: Rect) {
    let Some(session) = context.session.as_ref().filter(|session| session.is_up()) else { return };
    let received = session.social().received.first();
    let Some(standing) = received.or(session.social().sent.as_ref()) else { return };
    let Offer { from, to, game, mode, .. } = &standing.offer;
    let key = context.keymap.label(Action::Answer);
    let words = match (received, screen.is_game()) {
        (Some(_), true) if context.is_at_stake() => format!(" {from} challenges you "),
        (Some(_), true) => format!(" {key}: {from} challenges you "),
        (Some(_), false) => format!(" {from} challenges you to {game} {mode}. {key} answers "),
        (None, true) => format!(" You challenge {to} "),
        (None, false) => format!(" You challenge {to} to {game} {mode}. Waiting… "),
    };
    let area = banner_area(screen, header);
    let before = canvas.right(area, &words, canvas.theme.accent.reversed());
    if received.is_some() {
        canvas.hotspot(Rect { x: before.right(), width: area.width - before.width, ..area }, Action::Answer);
    }
}

pub(super) fn link_summary(context: &Context) -> String {
    let Some(session) = context.session.as_ref().filter(|_| !context.is_offline()) else { return String::new() };
    // A party keeps its last match, which nobody is watching any more.
    let watched = session.view().filter(|view| !view.is_over() || session.party().is_none());
    let watched = watched.filter(|_| !session.activity().is_beside_standings());
    let watching = watched.map(|view| format!("{} watching · ", view.spectators())).unwrap_or_default();
    match session.ping() {
        Some(_) if session.is_stalling(context.now) => "stalling…".into(),
        Some(ping) => format!("{watching}ping {ping} ms"),
        None if session.name().is_some() && !session.is_up() => "reconnecting…".into(),
        None => format!("{watching}ping …"),
    }
}

/// A hint for left stands for left and right, one for up for all four, and one for down for up and down.
fn draw_hints(hints: &[(Action, &str)], context: &Context, canvas: &mut Canvas, footer: Rect) {
    let theme = canvas.theme;
    let mut rest = footer;
    let label = |directions: &[Direction]| context.keymap.directions_label(directions);
    for &(action, meaning) in hints {
        let key: String = match action {
            Action::Go(Direction::Up) => label(&[Direction::Left, Direction::Up, Direction::Down, Direction::Right]),
            Action::Go(Direction::Down) => label(&[Direction::Up, Direction::Down]),
            Action::Go(_) => label(&[Direction::Left, Direction::Right]),
            _ => context.keymap.label(action),
        };
        let width = (key.chars().count() + 1 + meaning.len()) as u16;
        if !key.is_empty() && width <= rest.width {
            if !matches!(action, Action::Go(_)) {
                canvas.hotspot(Rect { width, ..rest }, action);
            }
            rest = canvas.text(rest, &key, theme.text.bold());
            rest = canvas.text(rest, " ", theme.dim);
            rest = canvas.text(rest, meaning, theme.dim);
            rest.x += 2;
            rest.width = rest.width.saturating_sub(2);
        }
    }
}
