//! The colours of each theme, in as many as the terminal has.

mod colours;
mod name;

use ratatui::style::{Color, Style};

pub use colours::Colours;
use colours::Ink;
pub use name::ThemeName;

const BLACK: Ink = Ink(0x16161e, 0);
const WHITE: Ink = Ink(0xffffff, 15);
const LIGHT_BAND: Ink = Ink(0xece6da, 15);

/// Page, text, dim, accent, good, bad, warning, board, empty cell, stone.
#[rustfmt::skip]
const DARK: [Ink; 10] = [
    BLACK, Ink(0xe4e4ec, 15), Ink(0x9090a4, 7), Ink(0xffc24b, 11), Ink(0x6fdc8c, 10), Ink(0xff6b6b, 9),
    Ink(0xffa94d, 11), Ink(0x262633, 0), Ink(0x363648, 0), Ink(0x62626e, 8),
];
#[rustfmt::skip]
const LIGHT: [Ink; 10] = [
    Ink(0xfaf8f2, 15), Ink(0x2e2a26, 0), Ink(0x736b62, 8), Ink(0x9a4a00, 4), Ink(0x187a38, 2), Ink(0xc22626, 1),
    Ink(0xa85400, 5), Ink(0xa89c8f, 15), Ink(0xbfb3a5, 15), Ink(0x55555e, 8),
];
/// The tiles from 2 to 4096; larger ones go round the last four again.
#[rustfmt::skip]
const TILES: [Ink; 12] = [
    Ink(0xe9e4da, 7), Ink(0xf0d9a4, 14), Ink(0xf9b168, 11), Ink(0xf5884a, 3), Ink(0xee6055, 9), Ink(0xc92f45, 1),
    Ink(0xf5d93f, 10), Ink(0x9ad24a, 2), Ink(0x35c2a0, 6), Ink(0x48a8f0, 12), Ink(0x7a52e0, 5), Ink(0xe060c8, 13),
];
/// Blue against orange, and light against dark, which every kind of colour blindness keeps apart.
#[rustfmt::skip]
const SAFE_TILES: [Ink; 12] = [
    Ink(0xeeeeee, 7), Ink(0xb5dcf5, 14), Ink(0x56b4e9, 6), Ink(0x0072b2, 4), Ink(0xf0e442, 11), Ink(0xe69f00, 3),
    Ink(0xb84a00, 1), Ink(0xe0a8cc, 13), Ink(0x8a3f78, 5), Ink(0x70e0c0, 10), Ink(0x00785a, 2), Ink(0x3a3ad0, 12),
];
const GEMS: [Ink; 6] =
    [Ink(0xf25f5c, 9), Ink(0x5fd068, 2), Ink(0x4aa8ff, 6), Ink(0xc77dff, 13), Ink(0xffd43b, 11), Ink(0x0f9a90, 4)];
const SAFE_GEMS: [Ink; 6] =
    [Ink(0xd55e00, 1), Ink(0x9ad8ff, 14), Ink(0x0060b0, 4), Ink(0xcc79a7, 13), Ink(0xf0e442, 11), Ink(0x00785a, 2)];

#[derive(Clone, Debug)]
pub(crate) struct Theme {
    /// Whether there are colours to tell things apart by.
    pub coloured: bool,
    /// Whether an empty cell has a colour of its own.
    pub shaded: bool,
    pub text: Style,
    pub dim: Style,
    pub accent: Style,
    pub good: Style,
    pub bad: Style,
    pub warning: Style,
    pub board: Style,
    pub empty: Style,
    pub stone: Style,
    /// The cursor, and whatever flashes.
    pub bright: Style,
    /// Black on white in every theme, for a QR code.
    pub print: Style,
    /// The paper of every other row of a table, where there are colours enough.
    pub band: Option<Color>,
    tiles: [Style; 12],
    gems: [Style; 6],
}

impl Theme {
    pub fn new(name: ThemeName, colours: Colours) -> Theme {
        let colours = if name == ThemeName::Mono { Colours::None } else { colours };
        let coloured = colours != Colours::None;
        let inks = if name == ThemeName::Light { LIGHT } else { DARK };
        let [page, text, dim, accent, mut good, mut bad, warning, board, empty, stone] = inks;
        let (tiles, gems) = if name == ThemeName::ColourBlind { (SAFE_TILES, SAFE_GEMS) } else { (TILES, GEMS) };
        if name == ThemeName::ColourBlind {
            good = Ink(0x56b4e9, 14);
            bad = Ink(0xff8a3d, 11);
        }
        let on = |ink: Ink, paper: Ink| Style::new().fg(ink.colour(colours)).bg(paper.colour(colours));
        let block = |paper: Ink| on(if paper.is_dark(colours) { WHITE } else { BLACK }, paper).bold();
        let contrast = if name == ThemeName::Light { BLACK } else { WHITE };
        let shaded = matches!(colours, Colours::Palette | Colours::True);
        Theme {
            coloured,
            shaded,
            band: shaded.then(|| if name == ThemeName::Light { LIGHT_BAND } else { board }.colour(colours)),
            text: on(text, page),
            dim: if coloured { on(dim, page) } else { on(dim, page).dim() },
            accent: on(accent, page).bold(),
            good: on(good, page).bold(),
            bad: on(bad, page).bold(),
            warning: on(warning, page).bold(),
            board: on(dim, board),
            empty: on(dim, empty),
            stone: block(stone),
            bright: if coloured { block(contrast) } else { block(contrast).reversed() },
            print: if coloured { on(BLACK, WHITE) } else { on(BLACK, WHITE).reversed() },
            tiles: tiles.map(block),
            gems: gems.map(block),
        }
    }

    pub fn tile(&self, value: i64) -> Style {
        let rank = value.trailing_zeros().saturating_sub(1) as usize;
        self.tiles[if rank < 12 { rank } else { 8 + rank % 4 }]
    }

    /// Colours are numbered from 1.
    pub fn gem(&self, colour: u8) -> Style {
        self.gems[usize::from(colour - 1)]
    }

    /// The same for a special gem, which must stand out where there is no colour too.
    pub fn special(&self, colour: u8) -> Style {
        if self.coloured { self.gem(colour) } else { self.gem(colour).reversed() }
    }
}
