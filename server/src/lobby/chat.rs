//! Chat: its limits, and who hears it.

use tileduel_shared::protocol::{Audience, ErrorCode, MAX_CHAT_CHARS, ServerMessage};
use tileduel_shared::{Name, Sides, Text};

use super::parties::Parties;
use super::placement::Placement;
use super::presence::{PersonId, Place};
use super::sanctions::{Sanctions, Suspect};
use super::seating::Seating;
use crate::events::{Addressees, LobbyToGateway, LobbyToRoom, Outbox, PeerId, Penalty, Refusal};
use crate::limits::{Bucket, CROWD_CHAT, Limit, Rate};
use crate::settings::Settings;

pub(super) struct Chat {
    own_rate: Rate,
    guests_are_muted: bool,
    is_logged: bool,
    /// What everyone in the lobby shares.
    lobby_rate: Bucket,
}

impl Chat {
    pub fn new(settings: &Settings) -> Chat {
        let rate = Rate::of(settings.limits.chats_per_minute, 60_000);
        Chat {
            own_rate: Rate { burst: rate.per.div_ceil(4), ..rate },
            guests_are_muted: settings.guests_are_muted,
            is_logged: settings.log_chat,
            lobby_rate: Bucket::default(),
        }
    }

    fn log(&self, name: &Name, place: &str, text: &Text) {
        if self.is_logged {
            tracing::info!(name = &**name, place, text = &**text, "chat");
        }
    }

    pub fn say(
        &mut self,
        id: PersonId,
        text: Text,
        placement: &mut Placement,
        parties: &Parties,
        sanctions: &Sanctions,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let Some((from, spared)) = self.admit(id, &text, placement, sanctions, out)? else { return Ok(()) };
        let Placement { seating, contacts, .. } = placement;
        let Some(person) = seating.people.get(id) else { return Ok(()) };
        if let Some(code) = parties.code_of(id, &seating.people) {
            let mut hearers = parties.peers(&code, &seating.people);
            hearers.retain(|peer| !spared.contains(peer));
            self.log(&from, "party", &text);
            let message = ServerMessage::Chat { from, text, audience: Audience::Party };
            out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Many(hearers), message));
            return Ok(());
        }
        match person.place {
            Place::Seated(room, _) => {
                self.log(&from, "match", &text);
                let spared_sides = Sides::default();
                out.lobby_to_room(room, LobbyToRoom::Chat { from, text, is_player: true, spared, spared_sides });
            }
            Place::Watching(room) => {
                let Some(entry) = seating.rooms.get_mut(room) else { return Ok(()) };
                spend(&mut entry.spectator_chat, CROWD_CHAT, out)?;
                self.log(&from, "spectators", &text);
                let is_apart = |player| contacts.are_apart(id, player, &seating.people);
                let spared_sides = Sides::from_fn(|side| entry.seats[side as usize].is_some_and(is_apart));
                out.lobby_to_room(room, LobbyToRoom::Chat { from, text, is_player: false, spared, spared_sides });
            }
            Place::Lobby | Place::Seeking | Place::Inviting(_) => {
                spend(&mut self.lobby_rate, CROWD_CHAT, out)?;
                self.log(&from, "lobby", &text);
                let message = ServerMessage::Chat { from, text, audience: Audience::Lobby };
                out.lobby_to_gateway(LobbyToGateway::Send(Addressees::LobbyExcept(spared), message));
            }
        }
        Ok(())
    }

    /// To those who are shown it, who share one rate.
    pub fn say_in_tournament(
        &self,
        id: PersonId,
        text: Text,
        (mut hearers, shared_rate): (Vec<PeerId>, &mut Bucket),
        placement: &mut Placement,
        sanctions: &Sanctions,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let Some((from, spared)) = self.admit(id, &text, placement, sanctions, out)? else { return Ok(()) };
        spend(shared_rate, CROWD_CHAT, out)?;
        hearers.retain(|peer| !spared.contains(peer));
        self.log(&from, "tournament", &text);
        let message = ServerMessage::Chat { from, text, audience: Audience::Tournament };
        out.lobby_to_gateway(LobbyToGateway::Send(Addressees::Many(hearers), message));
        Ok(())
    }

    /// Checks a line against its speaker's own limits. Gives their name, and those who must not hear them.
    fn admit(
        &self,
        id: PersonId,
        text: &Text,
        placement: &mut Placement,
        sanctions: &Sanctions,
        out: &mut Outbox,
    ) -> Result<Option<(Name, Vec<PeerId>)>, Refusal> {
        check_length(text)?;
        let Placement { seating: Seating { people, dealer, .. }, contacts, .. } = placement;
        let Some(person) = people.get_mut(id) else { return Ok(None) };
        sanctions.check(Penalty::Mute, &Suspect::of(person), dealer.unix_time(out.now))?;
        if self.guests_are_muted && person.identity.is_guest() {
            return Err(Refusal::new(
                ErrorCode::Muted,
                "guests cannot chat on this server; it takes a name of your own",
            ));
        }
        if let Some(link) = &mut person.link {
            spend(&mut link.chat_rate, self.own_rate, out)?;
        }
        Ok(people.get(id).map(|person| (person.identity.name.clone(), contacts.apart_from(person, people))))
    }
}

fn check_length(text: &Text) -> Result<(), Refusal> {
    if text.is_empty() {
        return Err(Refusal::new(ErrorCode::Malformed, "a chat message needs some text"));
    }
    if text.chars().count() > MAX_CHAT_CHARS {
        let cause = format!("a chat message is at most {MAX_CHAT_CHARS} characters");
        return Err(Refusal::new(ErrorCode::TooLarge, cause));
    }
    Ok(())
}

fn spend(bucket: &mut Bucket, rate: Rate, out: &mut Outbox) -> Result<(), Refusal> {
    if bucket.take(rate, out.now) {
        return Ok(());
    }
    out.count_refusal(Limit::Chat);
    Err(Refusal::new(ErrorCode::TooFast, "that message was not sent: chat is too fast; wait a moment"))
}
