//! Writing escape codes, and leaving out those that would change nothing.

use ratatui::style::{Color, Modifier};

use crate::framebuffer::{Attributes, Cell, FrameBuffer, PackedColour};

const MODIFIERS: [(Modifier, &str); 3] = [(Modifier::BOLD, "1;"), (Modifier::DIM, "2;"), (Modifier::REVERSED, "7;")];
const FOREGROUND: u16 = 30;
const BACKGROUND: u16 = 40;

/// The codes so far, and the state in which they leave the terminal.
pub(super) struct Pen<'a> {
    codes: &'a mut String,
    cursor: Option<(u16, u16)>,
    attributes: Option<Attributes>,
}

impl Pen<'_> {
    pub fn new(codes: &mut String) -> Pen<'_> {
        Pen { codes, cursor: None, attributes: None }
    }

    pub fn draw(&mut self, frame: &FrameBuffer, x: u16, y: u16, cell: Cell) {
        self.move_to(x, y);
        self.set_attributes(cell);
        frame.write_glyph(cell, self.codes);
        // Terminals disagree on the width of anything else, so the next cell is placed afresh and no border shifts.
        self.cursor = cell.character().is_some_and(|c| c.is_ascii()).then_some((x + 1, y));
    }

    fn move_to(&mut self, x: u16, y: u16) {
        if self.cursor != Some((x, y)) {
            self.codes.push_str("\x1b[");
            self.push_parameters([y + 1, x + 1]);
            self.end_code('H');
        }
    }

    fn set_attributes(&mut self, cell: Cell) {
        let mut wanted = cell.attributes;
        // A space shows only its paper.
        if let Some(current) = self.attributes
            && cell.shows(' ')
            && !(current.modifier() | wanted.modifier()).contains(Modifier::REVERSED)
        {
            wanted = current.with_bg(wanted.bg());
        }
        if self.attributes == Some(wanted) {
            return;
        }
        self.codes.push_str("\x1b[");
        // Only a reset takes a modifier off on every terminal.
        let kept = self.attributes.replace(wanted).filter(|current| wanted.modifier().contains(current.modifier()));
        if kept.is_none() {
            self.codes.push_str("0;");
        }
        let current = kept.unwrap_or_default();
        for (modifier, code) in MODIFIERS {
            if (wanted.modifier() - current.modifier()).contains(modifier) {
                self.codes.push_str(code);
            }
        }
        if wanted.fg() != current.fg() {
            self.push_colour(wanted.fg(), FOREGROUND);
        }
        if wanted.bg() != current.bg() {
            self.push_colour(wanted.bg(), BACKGROUND);
        }
        self.end_code('m');
    }

    fn push_colour(&mut self, colour: PackedColour, base: u16) {
        match colour.into() {
            Color::Indexed(index @ ..8) => self.push_parameters([base + u16::from(index)]),
            Color::Indexed(index @ ..16) => self.push_parameters([base + 52 + u16::from(index)]),
            Color::Indexed(index) => self.push_parameters([base + 8, 5, index.into()]),
            Color::Rgb(red, green, blue) => self.push_parameters([base + 8, 2, red.into(), green.into(), blue.into()]),
            _ => self.push_parameters([base + 9]),
        }
    }

    fn push_parameters<const N: usize>(&mut self, numbers: [u16; N]) {
        for number in numbers {
            self.push_number(number);
            self.codes.push(';');
        }
    }

    /// `write!` takes several times as long.
    fn push_number(&mut self, number: u16) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.codes.push(char::from(b'0' + (number % 10) as u8));
    }

    /// The letter takes the place of the last parameter's semicolon.
    fn end_code(&mut self, letter: char) {
        self.codes.pop();
        self.codes.push(letter);
    }
}
