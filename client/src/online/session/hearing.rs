//! What a session makes of each message from the server.

use tileduel_shared::protocol::{Audience, ClientMessage, ErrorCode, ServerMessage, Start, Welcome};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Sides, Text};

use super::{ChatLine, FIRST_RETRY_MS, Happening, Link, Session, Waiting};
use crate::online::clock::ServerClock;
use crate::online::{Duel, LinkCommand};
use crate::{Error, Store};

const CHAT_LINES: usize = 200;

impl Session {
    pub(super) fn hear(&mut self, message: ServerMessage, now: u64, store: &mut Store) {
        match message {
            ServerMessage::Welcome(welcome) => self.welcomed(welcome, now),
            ServerMessage::Error { code, message, about } => self.refused(code, message, about.as_deref(), now, store),
            ServerMessage::Start(start) => self.started(*start, now),
            ServerMessage::Matches(lobby) => self.lobby = lobby,
            ServerMessage::LobbyChanged(changes) => self.lobby.apply(changes),
            ServerMessage::Seeking { game, mode } => self.wait(game, mode, None, now),
            ServerMessage::Invited { code, game, mode } => self.wait(game, mode, Some(code), now),
            ServerMessage::Chat { from, text, audience } => self.note(ChatLine { from: Some(from), text, audience }),
            ServerMessage::Notice { text } => {
                self.note(ChatLine { from: None, text: text.clone(), audience: Audience::Lobby });
                self.happenings.push_back(Happening::Notice(text));
            }
            ServerMessage::Pong { sent, server_ms } => {
                self.clock.note(sent, server_ms, now);
                if let Some((duel, offset)) = self.duel.as_mut().zip(self.clock.offset()) {
                    duel.offset = offset;
                }
            }
            ServerMessage::Restarting => self.restarting = true,
            ServerMessage::Replay { id, file } => self.take_replay(id, &file),
            ServerMessage::Leaderboard(_) | ServerMessage::Profile(_) => {
                self.happenings.push_back(Happening::Record(Box::new(message)));
            }
            other => self.hear_of_duel(other),
        }
    }

    fn hear_of_duel(&mut self, message: ServerMessage) {
        let Some(duel) = &mut self.duel else { return };
        match message {
            ServerMessage::Update(update) => {
                let agrees = duel.update(update);
                self.commands.extend((!agrees).then_some(LinkCommand::Send(ClientMessage::Resync)));
            }
            ServerMessage::End(end) if end.id == duel.start.id => {
                duel.finish(end);
                self.show_changes();
                self.happenings.push_back(Happening::Ended);
            }
            ServerMessage::Saved { id, ratings } => {
                if let Some(end) = duel.end.as_mut().filter(|end| end.id == id) {
                    (end.ratings, end.unsaved) = (ratings, false);
                }
            }
            ServerMessage::Left { side } if duel.start.you == Some(side) => {
                self.duel = None;
                self.happenings.push_back(Happening::Left);
            }
            ServerMessage::Left { side } => duel.left[side] = true,
            ServerMessage::Rematch { side } => duel.rematch[side] = true,
            ServerMessage::Spectators { count } => duel.start.spectators = count,
            _ => {}
        }
    }

    fn welcomed(&mut self, welcome: Welcome, now: u64) {
        self.login.welcomed(welcome.token);
        self.protocol = welcome.protocol.max(1);
        (self.link, self.retry_ms, self.restarting, self.catching_up) = (Link::Up, FIRST_RETRY_MS, false, false);
        // It may be another run of the server, with another clock.
        self.clock = ServerClock::default();
        self.send_ping(now);
        // The last link may have lost moves, so nothing can be built on them.
        self.duel.iter_mut().for_each(Duel::stop_predicting);
        if self.name.replace(welcome.name).is_none() {
            self.happenings.push_back(Happening::Welcomed);
            if let Some(text) = welcome.motd {
                self.note(ChatLine { from: None, text, audience: Audience::Lobby });
            }
        }
        match self.wish.clone() {
            _ if welcome.in_match => {}
            Some(ClientMessage::Tv { .. }) => self.wish(ClientMessage::Tv { step: 0 }),
            Some(wish) => self.wish(wish),
            None => self.catch_up(),
        }
    }

    /// The match in view, if any, has gone from the server.
    fn catch_up(&mut self) {
        let Some(duel) = &mut self.duel else { return };
        duel.left = Sides([true; 2]);
        let (id, unsettled) = (duel.start.id, !duel.is_over());
        self.catching_up = unsettled && self.send(ClientMessage::Replay { id });
    }

    fn refused(&mut self, code: ErrorCode, message: Text, about: Option<&str>, now: u64, store: &mut Store) {
        let cause = Error::new(&*message);
        match code {
            ErrorCode::Version if self.protocol > 1 => {
                self.protocol -= 1;
                self.connect();
            }
            ErrorCode::Replaced | ErrorCode::Kicked | ErrorCode::Banned | ErrorCode::Version => {
                self.park(Happening::Failed(cause))
            }
            ErrorCode::Password => self.park(Happening::NeedsPassword(message)),
            ErrorCode::NameTaken if self.login.try_next_name(&self.target, store) => self.say_hello(now, store),
            ErrorCode::NameTaken => {
                let fix = "with --name, or bring yours with \"tileduel identity\"";
                self.park(Happening::Failed(Error::new(format!("{message} {fix}"))));
            }
            ErrorCode::Timeout => self.lose_link(cause, now),
            _ if !self.is_up() => self.lose_link(cause, now),
            ErrorCode::SeqGap => drop(self.send(ClientMessage::Resync)),
            _ if about == Some("replay") && std::mem::take(&mut self.catching_up) => {
                self.duel.iter_mut().for_each(|duel| duel.missed = true)
            }
            _ if self.wish.as_ref().is_some_and(|wish| about == Some(wish.name())) => {
                let lost_sight = matches!(self.wish.take(), Some(ClientMessage::Watch { .. })) && self.duel.is_some();
                if lost_sight { self.catch_up() } else { self.happenings.push_back(Happening::Refused(cause)) }
            }
            _ => self.happenings.push_back(Happening::Notice(message)),
        }
    }

    fn started(&mut self, start: Start, now: u64) {
        match (start.you, &self.wish) {
            (Some(_), _) => self.wish = None,
            (None, Some(ClientMessage::Tv { .. })) => {}
            (None, Some(ClientMessage::Watch { .. } | ClientMessage::Follow { .. })) => {
                self.wish = Some(ClientMessage::Watch { id: start.id });
            }
            // It crossed our leaving.
            (None, _) => return,
        }
        let same = self.duel.take().filter(|duel| duel.start.id == start.id);
        if same.is_none() && start.tally == Sides::default() {
            self.chat.retain(|line| line.audience == Audience::Lobby);
        }
        let mut duel = Duel::new(start, self.clock.offset(), now);
        duel.corrections = same.as_ref().map_or(0, |same| same.corrections);
        (self.duel, self.waiting, self.catching_up) = (Some(duel), None, false);
        self.happenings.push_back(Happening::Started { is_new: same.is_none() });
    }

    fn wait(&mut self, game: Game, mode: Mode, invite: Option<InviteCode>, now: u64) {
        if self.waiting.as_ref().is_some_and(|waiting| waiting.invite.is_some() && invite.is_some()) {
            let news = "The link was lost, and the invite with it. Give your friend the new code.";
            self.note(ChatLine { from: None, text: Text::new(news), audience: Audience::Lobby });
        }
        self.waiting = self.wish.is_some().then_some(Waiting { game, mode, invite, since: now });
    }

    fn take_replay(&mut self, id: MatchId, file: &[u8]) {
        let duel = self.duel.as_mut().filter(|duel| duel.start.id == id);
        match (Replay::from_bytes(file), duel) {
            (Ok(replay), duel) => {
                if let Some(duel) = duel {
                    if std::mem::take(&mut self.catching_up) {
                        duel.finish_from(&replay);
                        self.happenings.push_back(Happening::Ended);
                    }
                    duel.replay = Some(replay.clone());
                }
                self.happenings.push_back(Happening::Replay(Box::new(replay)));
            }
            (Err(cause), duel) => {
                duel.into_iter().for_each(|duel| duel.missed = duel.end.is_none());
                self.happenings.push_back(Happening::Notice(Text::new(format!("Cannot open that replay: {cause}"))));
            }
        }
    }

    fn note(&mut self, line: ChatLine) {
        if self.chat.len() == CHAT_LINES {
            self.chat.pop_front();
        }
        self.chat.push_back(line);
    }
}
