//! What the session reports, and the screens that it leads to.

use super::prompt::{Prompt, Purpose};
use super::{App, Command};
use crate::online::{Happening, Target};
use crate::screens::{self, Next, Role};

impl App {
    pub(super) fn pass_on_happenings(&mut self) {
        while let Some(happening) = self.context.session.as_mut().and_then(|session| session.happenings.pop_front()) {
            self.arrange_for(&happening);
            // The screens underneath keep up, but only the one on top may lead elsewhere.
            let nexts: Vec<Next> =
                self.screens.iter_mut().map(|screen| screen.hear(&happening, &mut self.context)).collect();
            nexts.into_iter().last().into_iter().for_each(|next| self.go(next));
        }
        self.insists &=
            self.context.session.as_ref().is_some_and(|session| session.waiting.is_none() && session.duel.is_none());
    }

    fn arrange_for(&mut self, happening: &Happening) {
        match happening {
            Happening::Welcomed => {
                if let Some(Target::Remote(address)) = self.context.session.as_ref().map(|session| &session.target) {
                    self.context.store.change_state(|state| state.remember_server(address));
                }
            }
            Happening::Started { is_new: true } => self.show_new_match(),
            Happening::Left => {
                self.screens.truncate(self.find(Role::Duel).unwrap_or(self.screens.len()));
                self.settle();
            }
            Happening::Refused(cause) if self.insists || self.find(Role::Lobby).is_none() => self.fail(cause.clone()),
            Happening::Refused(cause) => self.context.toast(cause.to_string()),
            Happening::Failed(cause) => self.fail(cause.clone()),
            Happening::Notice(text) => self.context.toast(&**text),
            Happening::NeedsPassword(cause) => {
                self.context.toast(&**cause);
                self.context.prompt = Some(Prompt::new("Password", Purpose::Password));
            }
            _ => {}
        }
    }

    fn show_new_match(&mut self) {
        let playing = self.context.duel().is_some_and(|duel| duel.start.you.is_some());
        match self.find(Role::Duel) {
            // A spectator who is reading something else is left to it.
            Some(duel) if playing => self.screens.truncate(duel + 1),
            Some(_) => {}
            None => {
                self.screens.truncate(self.find(Role::Lobby).map_or(self.screens.len(), |lobby| lobby + 1));
                self.screens.push(Box::new(screens::DuelScreen::default()));
            }
        }
        if playing {
            (self.context.prompt, self.context.toast) = (None, None);
            self.context.commands.extend((self.context.bell && !self.context.is_offline()).then_some(Command::Bell));
        }
    }
}
