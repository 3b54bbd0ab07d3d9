//! Where a key, a paste or a click goes: to the prompt, to the app itself, or to the screen on top.

use ratatui::layout::Position;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Secret, Text};

use super::prompt::{Prompt, Purpose};
use super::{App, Command};
use crate::Error;
use crate::input::{Action, Input, Key};
use crate::screens::{self, Next, Role};

impl App {
    pub(super) fn take_input(&mut self, input: Input) {
        let context = &mut self.context;
        let clicked =
            |at: Position| self.hotspots.iter().rev().find(|(area, _)| area.contains(at)).map(|&(_, action)| action);
        let action = match (input, &mut context.prompt) {
            (Input::Resize(size), _) => {
                self.size = size;
                return context.commands.push(Command::Repaint);
            }
            (Input::Key(Key::Ctrl(c)), _) if "czl".contains(Key::latin(c)) => {
                return match Key::latin(c) {
                    'c' => self.stop(),
                    'z' => context.commands.push(Command::Suspend),
                    _ => context.commands.push(Command::Repaint),
                };
            }
            (Input::Key(key @ (Key::Enter | Key::Esc)), Some(_)) => return self.close_prompt(key == Key::Enter),
            (Input::Key(key), Some(prompt)) => return prompt.edit(key),
            (Input::Paste(text), Some(prompt)) => return prompt.paste(&text),
            (Input::Key(key), None) => context.keymap.action(key),
            (Input::Press(at), None) => clicked(at),
            (Input::Drag(at), None) => clicked(at)
                .and_then(|under| if let Action::Press(cell) = under { Some(Action::Drag(cell)) } else { None }),
            _ => None,
        };
        action.into_iter().for_each(|action| self.act(action));
    }

    fn act(&mut self, action: Action) {
        let (context, Some(screen)) = (&mut self.context, self.screens.last_mut()) else { return };
        let can_chat = matches!(screen.role(), Role::Lobby | Role::Duel) && !context.is_offline();
        let at_stake = context.duel().is_some_and(|duel| duel.is_at_stake());
        if !screen.is_game() {
            context.toast = None;
        }
        let next = match action {
            Action::Help if screen.role() != Role::Help => Next::push(screens::Help::default()),
            Action::Chat if can_chat => return context.prompt = Some(Prompt::new("Say", Purpose::Chat)),
            Action::Mute if can_chat => {
                context.muted = !context.muted;
                return context.toast(if context.muted { "Chat is muted." } else { "Chat is on again." });
            }
            // The match screen asks first.
            Action::Quit if at_stake && screen.role() != Role::Duel => Next::Back,
            Action::Quit if !at_stake => Next::Quit,
            action => screen.act(action, context),
        };
        self.go(next);
    }

    fn close_prompt(&mut self, accepted: bool) {
        let Some(Prompt { purpose, typed, .. }) = self.context.prompt.take() else { return };
        self.context.toast = None;
        match (purpose, &mut self.context.session) {
            (Purpose::Password, Some(session)) if accepted => session.give_password(Secret::new(typed)),
            (Purpose::Password, _) => self.fail(Error::new("this server needs its password; ask the host for it")),
            _ if !accepted || typed.trim().is_empty() => {}
            (Purpose::Chat, _) => self.context.send(ClientMessage::Chat { text: Text::new(typed) }),
            (Purpose::Screen, _) => {
                let next = self.screens.last_mut().map(|screen| screen.typed(&typed, &mut self.context));
                next.into_iter().for_each(|next| self.go(next));
            }
        }
    }
}
