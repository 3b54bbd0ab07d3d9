//! Text that people type, in a form that is safe to put on a terminal or in a log.

use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

/// The longest emoji sequences have ten characters. More is a tower of accents.
const MAX_CHARS_IN_GLYPH: usize = 12;

/// Control characters, and those that change the direction of text or break its line.
pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

/// One line of text without control or direction-override characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Text(String);

impl Text {
    /// Keeps what is printable. Line breaks and tabs become spaces.
    pub fn new(raw: impl AsRef<str>) -> Self {
        let spaced = raw.as_ref().chars().map(|c| if c.is_whitespace() { ' ' } else { c });
        let printable: String = spaced.filter(|&c| !steers_terminal(c)).collect();
        if printable.is_ascii() {
            return Self(printable.trim().into());
        }
        Self(printable.trim().graphemes(true).flat_map(|glyph| glyph.chars().take(MAX_CHARS_IN_GLYPH)).collect())
    }
}

impl From<String> for Text {
    fn from(raw: String) -> Self {
        Self::new(raw)
    }
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        text.0
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_whatever_steers_a_terminal() {
        assert_eq!(&*Text::new(" a\u{1b}[31m\u{9b}b\u{202e}c\r\nd\u{2066} "), "a[31mbc  d");
        assert_eq!(&*serde_json::from_str::<Text>(r#""\u0007hi""#).unwrap(), "hi");
    }
}
