//! How many colours a terminal has, and the nearest of them to each of ours.

use ratatui::style::Color;

/// How many colours a terminal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colours {
    None,
    Sixteen,
    Palette,
    True,
}

impl Colours {
    /// Goes by `NO_COLOR`, `COLORTERM` and `TERM`, as `variable` gives them.
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Colours {
        let value = |name| variable(name).unwrap_or_default().to_lowercase();
        let term = value("TERM");
        if !value("NO_COLOR").is_empty() || ["vt1", "vt2"].iter().any(|old| term.starts_with(old)) {
            Colours::None
        } else if matches!(value("COLORTERM").as_str(), "truecolor" | "24bit")
            || ["direct", "kitty", "ghostty", "alacritty", "foot", "wezterm"].iter().any(|known| term.contains(known))
            || !value("WT_SESSION").is_empty()
        {
            Colours::True
        } else if term.contains("256") {
            Colours::Palette
        } else {
            Colours::Sixteen
        }
    }
}

/// A colour as 0xRRGGBB, and which of the sixteen stands in for it.
#[derive(Clone, Copy)]
pub(super) struct Ink(pub u32, pub u8);

impl Ink {
    fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    pub fn is_dark(self, colours: Colours) -> bool {
        let [red, green, blue] = self.channels().map(u32::from);
        if colours == Colours::Sixteen {
            matches!(self.1, 0 | 1 | 4 | 5 | 8 | 12)
        } else {
            3 * red + 6 * green + blue < 1200
        }
    }

    pub fn colour(self, colours: Colours) -> Color {
        let [red, green, blue] = self.channels();
        match colours {
            Colours::None => Color::Reset,
            Colours::Sixteen => Color::Indexed(self.1),
            Colours::Palette => Color::Indexed((16..=255).min_by_key(|&index| self.distance(index)).unwrap_or(self.1)),
            Colours::True => Color::Rgb(red, green, blue),
        }
    }

    /// How far this is from an entry in the colour cube or the grey ramp of the 256.
    fn distance(self, index: u8) -> u32 {
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let entry = match index - 16 {
            cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
            grey => [8 + 10 * (grey - 216); 3],
        };
        entry.iter().zip(self.channels()).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    }
}
