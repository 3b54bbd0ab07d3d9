//! How a cell is drawn, as plain numbers, so that whole rows of cells compare quickly.

use ratatui::style::{Color, Modifier, Style};

/// A colour as terminals know them. The default is the terminal's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PackedColour(u32);

const INDEXED: u8 = 1;
const RGB: u8 = 2;

impl From<Color> for PackedColour {
    fn from(colour: Color) -> PackedColour {
        PackedColour(u32::from_le_bytes(match colour {
            Color::Indexed(index) => [INDEXED, index, 0, 0],
            Color::Rgb(red, green, blue) => [RGB, red, green, blue],
            // No theme has a named colour.
            _ => [0; 4],
        }))
    }
}

impl From<PackedColour> for Color {
    fn from(packed: PackedColour) -> Color {
        match packed.0.to_le_bytes() {
            [INDEXED, index, ..] => Color::Indexed(index),
            [RGB, red, green, blue] => Color::Rgb(red, green, blue),
            _ => Color::Reset,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub fg: PackedColour,
    pub bg: PackedColour,
    pub modifier: Modifier,
}

impl From<Style> for Attributes {
    fn from(style: Style) -> Attributes {
        Attributes {
            fg: style.fg.unwrap_or_default().into(),
            bg: style.bg.unwrap_or_default().into(),
            modifier: style.add_modifier - style.sub_modifier,
        }
    }
}
