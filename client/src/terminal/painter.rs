//! Turning a frame into the fewest escape codes that bring a terminal from the last frame to it.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

/// The alternate screen, no cursor, no wrapping, and bracketed paste.
pub(super) const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
/// Clicks and drags, but not every motion, in the encoding that has no limit on columns.
pub(super) const MOUSE: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
pub(super) const NO_MOUSE: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";
pub(super) const LEAVE: &str =
    "\x1b[?2026l\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l";

#[derive(Default)]
pub(super) struct Painter {
    shown: Option<Buffer>,
}

impl Painter {
    /// Whatever the terminal shows is unknown from here on.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// Empty when nothing has changed.
    pub fn paint(&mut self, frame: Buffer) -> String {
        let kept = self.shown.take().filter(|shown| shown.area == frame.area);
        let mut codes = String::from(if kept.is_some() { "" } else { "\x1b[0m\x1b[2J" });
        let mut cursor = None;
        let mut pen = None;
        for (x, y, cell) in kept.unwrap_or_else(|| Buffer::empty(frame.area)).diff(&frame) {
            if cursor != Some((x, y)) {
                let _ = write!(codes, "\x1b[{};{}H", y + 1, x + 1);
            }
            let wanted = Some((cell.fg, cell.bg, cell.modifier));
            if pen != wanted {
                pen = wanted;
                set_pen(cell, &mut codes);
            }
            codes.push_str(cell.symbol());
            // Terminals disagree on the width of anything else, so the next cell is placed afresh and no border shifts.
            cursor = cell.symbol().is_ascii().then_some((x + 1, y));
        }
        self.shown = Some(frame);
        // Synchronized output: a terminal that knows it shows the frame whole.
        if codes.is_empty() { codes } else { format!("\x1b[?2026h{codes}\x1b[0m\x1b[?2026l") }
    }
}

fn set_pen(cell: &Cell, codes: &mut String) {
    codes.push_str("\x1b[0");
    for (modifier, code) in [(Modifier::BOLD, ";1"), (Modifier::DIM, ";2"), (Modifier::REVERSED, ";7")] {
        if cell.modifier.contains(modifier) {
            codes.push_str(code);
        }
    }
    for (colour, base) in [(cell.fg, 30), (cell.bg, 40)] {
        let _ = match colour {
            Color::Indexed(index @ ..8) => write!(codes, ";{}", base + index),
            Color::Indexed(index @ ..16) => write!(codes, ";{}", base + 52 + index),
            Color::Indexed(index) => write!(codes, ";{};5;{index}", base + 8),
            Color::Rgb(red, green, blue) => write!(codes, ";{};2;{red};{green};{blue}", base + 8),
            _ => Ok(()),
        };
    }
    codes.push('m');
}
