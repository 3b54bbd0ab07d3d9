//! Chat: its limits, and who hears it.

use tileduel_shared::Text;
use tileduel_shared::protocol::{Audience, ErrorCode, MAX_CHAT_CHARS, ServerMessage};

use super::{Hub, PeerId, Place, Refusal};
use crate::limits::{CROWD_CHAT, Limit, Rate};

impl Hub {
    pub(super) fn chat(&mut self, id: PeerId, text: Text) -> Result<(), Refusal> {
        let Some(peer) = self.peers.get_mut(&id) else { return Ok(()) };
        let Some(member) = peer.member.as_mut() else { return Ok(()) };
        if text.is_empty() {
            return Err(Refusal::new(ErrorCode::Malformed, "a chat message needs some text"));
        }
        if text.chars().count() > MAX_CHAT_CHARS {
            return Err(Refusal::new(
                ErrorCode::TooLarge,
                format!("a chat message is at most {MAX_CHAT_CHARS} characters"),
            ));
        }
        if self.sanctions.is_muted(&member.looks) {
            return Err(Refusal::new(ErrorCode::Muted, "the host has muted you"));
        }
        let (now, from) = (self.out.now, member.identity.name.clone());
        let rate = Rate::of(self.settings.limits.chats_per_minute, 60_000);
        let within_own_rate = member.chat_rate.take(Rate { burst: rate.per.div_ceil(4), ..rate }, now);
        let sent = match peer.place {
            _ if !within_own_rate => false,
            Place::Seated(room, _) => self.with_room(room, |room, out| room.chat(from, text, true, out)).is_some(),
            Place::Watching(room) => {
                let said = self.with_room(room, |room, out| {
                    room.gallery.chat_rate.take(CROWD_CHAT, now).then(|| room.chat(from, text, false, out))
                });
                said.flatten().is_some()
            }
            _ => {
                let message = ServerMessage::Chat { from, text, audience: Audience::Lobby };
                let in_lobby = |peer: &super::Peer| !matches!(peer.place, Place::Seated(..) | Place::Watching(_));
                self.lobby_chat_rate.take(CROWD_CHAT, now).then(|| self.tell_everyone(message, in_lobby)).is_some()
            }
        };
        if !sent {
            self.out.metrics.refuse(Limit::Chat);
            return Err(Refusal::new(ErrorCode::TooFast, "that message was not sent: chat is too fast; wait a moment"));
        }
        Ok(())
    }
}
