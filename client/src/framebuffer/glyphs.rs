//! Splitting text into what one cell shows. Unicode's rules are slow, and most text has no need of them.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a character is one column wide, and never joins another of its kind. All of our own are.
pub(crate) fn is_simple(c: char) -> bool {
    matches!(c, ' '..='~') || matches!(c, '®'..='ɏ' | '…' | '←'..='↓' | '─'..='◗' | '★' | '♥' | '✚')
}

/// `None` unless every character is simple.
pub(crate) fn simple_columns(text: &str) -> Option<u16> {
    text.chars().try_fold(0u16, |columns, c| is_simple(c).then_some(columns.saturating_add(1)))
}

pub(crate) fn columns(text: &str) -> u16 {
    let by_unicode = || text.graphemes(true).map(UnicodeWidthStr::width).sum::<usize>().min(u16::MAX.into()) as u16;
    simple_columns(text).unwrap_or_else(by_unicode)
}

/// The graphemes that can be shown.
pub(crate) fn visible(text: &str) -> impl Iterator<Item = &str> {
    text.graphemes(true).filter(|glyph| !glyph.contains(char::is_control) && glyph.width() > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_agrees_about_every_pair_of_simple_characters() {
        let simple = Vec::from_iter(('\0'..=char::MAX).filter(|&c| is_simple(c)));
        for &first in &simple {
            assert!(first.to_string().width() == 1 && !first.is_control(), "{first:?}");
            let pairs = String::from_iter(simple.iter().flat_map(|&second| [first, second]));
            assert_eq!(pairs.graphemes(true).count(), 2 * simple.len(), "{first:?}");
        }
    }
}
