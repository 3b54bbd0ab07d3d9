//! Players' names: what makes one, and when two are the same.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::steers_terminal;
use crate::{Invalid, Text};

/// Characters that leave no mark of their own.
fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        )
        || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2065}' | '\u{2800}' | '\u{3164}' | '\u{feff}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// A player's name: 1 to 20 columns in any script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    const MAX_COLUMNS: usize = 20;
    const MAX_BYTES: usize = 256;

    /// As much of `raw` as makes a name, or `player` when none of it does.
    pub fn fitting(raw: &str) -> Name {
        let text = Text::new(raw);
        let mut glyphs: Vec<&str> = text.graphemes(true).take(Self::MAX_COLUMNS).collect();
        while !glyphs.is_empty() {
            if let Ok(name) = glyphs.concat().parse() {
                return name;
            }
            glyphs.pop();
        }
        Name("player".into())
    }

    /// This name with `-number` at its end, shortened to fit.
    pub fn numbered(&self, number: u32) -> Name {
        let mut glyphs: Vec<&str> = self.0.graphemes(true).collect();
        loop {
            if let Ok(name) = format!("{}-{number}", glyphs.concat()).parse() {
                return name;
            }
            glyphs.pop();
        }
    }

    /// How the name looks in small letters, and how in capitals. Names that share either are the same name.
    ///
    /// One form cannot serve both: Greek `ν` passes for `v`, and its capital for `N`.
    pub fn looks(&self) -> [String; 2] {
        let plain: String = self.0.nfkc().filter(|&c| !is_invisible(c)).collect::<String>().to_lowercase();
        [plain.clone(), plain.to_uppercase()].map(|cased| skeleton(&cased).collect::<String>().to_lowercase())
    }
}

impl FromStr for Name {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let typed = typed.trim_start_matches('\u{feff}').trim();
        if typed.chars().any(steers_terminal) {
            return Err(Invalid::new("a name cannot hold control or direction-override characters"));
        }
        let name: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        if name.width() == 0 || name.chars().all(is_invisible) {
            return Err(Invalid::new("a name needs at least one visible character"));
        }
        if name.width() > Self::MAX_COLUMNS {
            let columns = name.width();
            return Err(Invalid::new(format!("a name is 1 to {} columns wide, not {columns}", Self::MAX_COLUMNS)));
        }
        if name.len() > Self::MAX_BYTES || *Text::new(&name) != name {
            return Err(Invalid::new("that name has too many combining characters"));
        }
        Ok(Self(name))
    }
}

impl TryFrom<String> for Name {
    type Error = Invalid;

    fn try_from(typed: String) -> Result<Self, Invalid> {
        typed.parse()
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(|name| name.parse::<Name>().unwrap().looks());
        a[0] == b[0] || a[1] == b[1]
    }

    #[test]
    fn names_come_in_any_script_and_are_measured_in_columns() {
        for good in ["ana", "Зоя", "十文字十文字十文字十", "مریم‌جان", "👩‍👩‍👧 club", "x"]
        {
            assert_eq!(&*good.parse::<Name>().unwrap(), good);
        }
        for bad in ["", "  ", "十文字十文字十文字十x", "a\u{1b}[2J", "a\u{202e}b", "\u{200b}", "\u{3164}", "a\nb"]
        {
            assert!(bad.parse::<Name>().is_err(), "{bad:?}");
        }
        assert_eq!(&*"\u{feff} ana   lee\r\n".parse::<Name>().unwrap(), "ana lee");
    }

    #[test]
    fn names_that_look_alike_are_the_same_name() {
        for twin in ["ANA", "аnа", "ΑΝΑ", "ａｎａ", "a\u{200b}na", "a na"] {
            assert!(same("ana", twin), "{twin}");
        }
        assert!(same("Bob", "Вob") && same("Bob", "B0b") && same("lan", "Ian"));
        assert!(!same("ana", "ann") && !same("ana", "ana-2"));
    }

    #[test]
    fn a_numbered_name_still_fits() {
        assert_eq!(&*Name::fitting("abcdefghijklmnopqrstuvwxyz").numbered(12), "abcdefghijklmnopq-12");
        assert_eq!(&*Name::fitting("\u{7}"), "player");
    }
}
