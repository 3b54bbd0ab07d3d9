//! How a cell is drawn, as one number, so that whole rows of cells compare quickly.

use ratatui::style::{Color, Modifier, Style};

/// A colour as terminals know them. The default is the terminal's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PackedColour(u32);

/// Three bytes, and then two bits for the kind of colour.
const COLOUR_BITS: u32 = 26;
const COLOUR_MASK: u32 = (1 << COLOUR_BITS) - 1;
const INDEXED: u8 = 1;
const RGB: u8 = 2;

impl From<Color> for PackedColour {
    fn from(colour: Color) -> PackedColour {
        PackedColour(u32::from_le_bytes(match colour {
            Color::Indexed(index) => [index, 0, 0, INDEXED],
            Color::Rgb(red, green, blue) => [red, green, blue, RGB],
            // No theme has a named colour.
            _ => [0; 4],
        }))
    }
}

impl From<PackedColour> for Color {
    fn from(packed: PackedColour) -> Color {
        match packed.0.to_le_bytes() {
            [index, _, _, INDEXED] => Color::Indexed(index),
            [red, green, blue, RGB] => Color::Rgb(red, green, blue),
            _ => Color::Reset,
        }
    }
}

/// From the lowest bit up: the ink, the paper and the modifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes(u64);

impl Attributes {
    pub fn new(fg: PackedColour, bg: PackedColour, modifier: Modifier) -> Attributes {
        Attributes(u64::from(fg.0) | u64::from(bg.0) << COLOUR_BITS | u64::from(modifier.bits()) << (2 * COLOUR_BITS))
    }

    pub fn fg(self) -> PackedColour {
        PackedColour(self.0 as u32 & COLOUR_MASK)
    }

    pub fn bg(self) -> PackedColour {
        PackedColour((self.0 >> COLOUR_BITS) as u32 & COLOUR_MASK)
    }

    pub fn modifier(self) -> Modifier {
        Modifier::from_bits_retain((self.0 >> (2 * COLOUR_BITS)) as u16)
    }

    pub fn with_bg(self, bg: PackedColour) -> Attributes {
        Attributes::new(self.fg(), bg, self.modifier())
    }

    /// Zero if they are the same.
    pub(super) fn differing_bits(self, other: Attributes) -> u64 {
        self.0 ^ other.0
    }
}

/// It keeps only the modifiers that are ever sent to a terminal.
impl From<Style> for Attributes {
    fn from(style: Style) -> Attributes {
        let modifier =
            (style.add_modifier - style.sub_modifier) & (Modifier::BOLD | Modifier::DIM | Modifier::REVERSED);
        Attributes::new(style.fg.unwrap_or_default().into(), style.bg.unwrap_or_default().into(), modifier)
    }
}
