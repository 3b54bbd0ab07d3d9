//! The latest lines of chat, from the lobby, the party, the tournament and the match in view.

use std::collections::VecDeque;

use tileduel_shared::protocol::Audience;
use tileduel_shared::{Name, Text};

const MAX_LINES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatLine {
    /// `None` for the server's own words.
    pub from: Option<Name>,
    pub text: Text,
    pub audience: Audience,
}

#[derive(Debug, Default)]
pub(super) struct ChatLog {
    lines: VecDeque<ChatLine>,
}

impl ChatLog {
    pub fn lines(&self) -> &VecDeque<ChatLine> {
        &self.lines
    }

    pub fn push(&mut self, line: ChatLine) {
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }

    /// Adds a line to the lobby's chat that no player said.
    pub fn announce(&mut self, text: Text) {
        self.push(ChatLine { from: None, text, audience: Audience::Lobby });
    }

    /// The same in the party's.
    pub fn announce_in_party(&mut self, text: Text) {
        self.push(ChatLine { from: None, text, audience: Audience::Party });
    }

    pub fn forget_match(&mut self) {
        self.lines.retain(|line| matches!(line.audience, Audience::Lobby | Audience::Party | Audience::Tournament));
    }

    pub fn forget_party(&mut self) {
        self.lines.retain(|line| matches!(line.audience, Audience::Lobby | Audience::Tournament));
    }

    pub fn forget_tournament(&mut self) {
        self.lines.retain(|line| line.audience != Audience::Tournament);
    }
}
