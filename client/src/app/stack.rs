//! The open screens. The last is the one that shows and takes keys.

use crate::screens::{Role, Screen};

#[derive(Default)]
pub(super) struct ScreenStack {
    screens: Vec<Box<dyn Screen>>,
}

impl ScreenStack {
    pub fn depth(&self) -> usize {
        self.screens.len()
    }

    pub fn is_empty(&self) -> bool {
        self.screens.is_empty()
    }

    pub fn top(&self) -> Option<&dyn Screen> {
        self.screens.last().map(Box::as_ref)
    }

    pub fn top_mut(&mut self) -> Option<&mut Box<dyn Screen>> {
        self.screens.last_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Screen> {
        self.screens.iter().map(Box::as_ref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Screen>> {
        self.screens.iter_mut()
    }

    pub fn has(&self, role: Role) -> bool {
        self.find(role).is_some()
    }

    pub fn push(&mut self, screen: Box<dyn Screen>) {
        self.screens.push(screen);
    }

    pub fn pop(&mut self) {
        self.screens.pop();
    }

    pub fn clear(&mut self) {
        self.screens.clear();
    }

    /// Closes the screen with this role, and all that lie over it.
    pub fn close(&mut self, role: Role) {
        if let Some(place) = self.find(role) {
            self.screens.truncate(place);
        }
    }

    /// Whether a screen lies on the session, which ends without one.
    pub fn shows_session(&self) -> bool {
        Role::ONLINE.into_iter().any(|role| self.has(role))
    }

    /// Whether the match is out of sight, under help or a question, or its screen asks for a pause.
    pub fn wants_pause(&self) -> bool {
        self.top().is_some_and(|top| top.role() != Role::Match || top.wants_pause())
    }

    /// Shows a match that has just come into view, in place of the last one.
    pub fn open_match(&mut self, screen: Box<dyn Screen>, playing: bool) {
        let Some(place) = self.find(Role::Match) else {
            let under = [Role::Tournament, Role::Party].into_iter().find(|&role| self.has(role));
            self.uncover(under.unwrap_or(Role::Lobby));
            return self.push(screen);
        };
        self.screens[place] = screen;
        // A spectator who is reading something else is left to it.
        if playing {
            self.uncover(Role::Match);
        }
    }

    /// A party's screen lies over the lobby, and under its match.
    pub fn open_party(&mut self, screen: Box<dyn Screen>) {
        self.close_party();
        if !self.has(Role::Match) {
            self.uncover(Role::Lobby);
        }
        self.screens.insert(self.find(Role::Match).unwrap_or(self.depth()), screen);
    }

    /// A match that the player has left their party for stays.
    pub fn close_party(&mut self) {
        if let Some(place) = self.find(Role::Party) {
            self.screens.drain(place..self.find(Role::Match).unwrap_or(self.depth()).max(place + 1));
        }
    }

    /// Closes all that lie over the screen with this role.
    pub fn uncover(&mut self, role: Role) {
        if let Some(place) = self.find(role) {
            self.screens.truncate(place + 1);
        }
    }

    fn find(&self, role: Role) -> Option<usize> {
        self.screens.iter().position(|screen| screen.role() == role)
    }
}
