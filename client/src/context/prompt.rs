//! A line being typed, at the foot of any screen.

use tileduel_shared::Text;
use tileduel_shared::protocol::MAX_CHAT_CHARS;
use unicode_segmentation::UnicodeSegmentation;

use crate::input::Key;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Chat,
    Password,
    Screen,
}

pub(crate) struct Prompt {
    pub label: &'static str,
    pub purpose: Purpose,
    pub typed: String,
}

impl Prompt {
    pub fn new(label: &'static str, purpose: Purpose) -> Prompt {
        Prompt { label, purpose, typed: String::new() }
    }

    pub fn edit(&mut self, key: Key) {
        match key {
            Key::Char(' ') => self.append(" "),
            Key::Char(c) => self.paste(c.encode_utf8(&mut [0; 4])),
            Key::Backspace => {
                let last_glyph = self.typed.grapheme_indices(true).next_back().map_or(0, |(start, _)| start);
                self.typed.truncate(last_glyph);
            }
            Key::Ctrl('u') => self.typed.clear(),
            Key::Ctrl('w') => {
                let last_word = self.typed.trim_end().rfind(' ').map_or(0, |space| space + 1);
                self.typed.truncate(last_word);
            }
            _ => {}
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.append(&Text::new(text));
    }

    fn append(&mut self, text: &str) {
        let free = MAX_CHAT_CHARS.saturating_sub(self.typed.chars().count());
        self.typed.extend(text.chars().take(free));
    }

    /// What was typed, as it may be shown.
    pub fn shown(&self) -> String {
        match self.purpose {
            Purpose::Password => "*".repeat(self.typed.chars().count()),
            _ => self.typed.clone(),
        }
    }
}
