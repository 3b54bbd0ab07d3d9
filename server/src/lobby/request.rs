//! One person's request to the lobby: whether it may be made now, and which feature it is for.

use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, OfferEnding, ServerMessage, parse_command};
use tileduel_shared::{Game, InviteCode, Mode, Text};

use super::contacts::Change;
use super::invites::Invite;
use super::moderators::{self, Step};
use super::parties::Wish;
use super::placement::Placement;
use super::presence::PersonId;
use super::{Lobby, records, roster, tournaments};
use crate::events::{Outbox, Policy, Query, Refusal, RoomId};
use crate::limits::{Limit, OWN_CHANGES};

pub(super) struct Request<'a> {
    pub lobby: &'a mut Lobby,
    pub id: PersonId,
    /// The room whose result they had been sent by then.
    pub finished_in: Option<RoomId>,
    pub out: &'a mut Outbox,
}

impl Request<'_> {
    /// Grants it, or tells the person why not.
    pub fn answer(mut self, message: ClientMessage) {
        let name = message.name();
        if let Err(refusal) = self.grant(message) {
            self.lobby.placement.seating.people.tell(self.id, refusal.about(name), self.out);
        }
    }

    /// What can be done from anywhere.
    fn grant(&mut self, message: ClientMessage) -> Result<(), Refusal> {
        let (id, out) = (self.id, &mut *self.out);
        let Lobby { placement, parties, tournaments, offers, chat, sanctions, address, .. } = self.lobby;
        let people = &placement.seating.people;
        match message {
            // A tournament's match begins unasked, so a `leave` in its countdown may be meant for whatever came before.
            ClientMessage::Leave if placement.seating.has_just_been_paired(id, out.now) => {}
            ClientMessage::Leave => self.lobby.withdraw(id, out),
            ClientMessage::List => self.list(),
            ClientMessage::Site => {
                let url = people.link(id).and_then(|link| address.site_for(link.network)).map(Text::new);
                people.tell(id, ServerMessage::Site { url }, out);
            }
            ClientMessage::Chat { text } => match parse_command(&text, Game::Classic, Mode::Battle) {
                None => chat.say(id, text, placement, parties, sanctions, out)?,
                Some(Ok(ClientMessage::Follow { .. })) if placement.has_first_version(id) => {
                    return Err(Refusal::too_old_for("/follow"));
                }
                Some(Ok(command)) => self.grant(command)?,
                Some(Err(mistake)) => return Err(Refusal::new(ErrorCode::Malformed, mistake.to_string())),
            },
            ClientMessage::Star { name } => self.change_contacts(Change::Star(name))?,
            ClientMessage::Unstar { name } => self.change_contacts(Change::Unstar(name))?,
            ClientMessage::Block { name } => self.change_contacts(Change::Block(name))?,
            ClientMessage::Unblock { name } => self.change_contacts(Change::Unblock(name))?,
            ClientMessage::AllowOffers { from } => self.change_contacts(Change::AllowOffers(from))?,
            ClientMessage::Decline { from } => {
                offers.answer(id, &from, OfferEnding::Declined, placement, out)?;
            }
            ClientMessage::People { search } => {
                self.spend_a_change()?;
                let Lobby { placement, parties, .. } = &*self.lobby;
                let found = roster::search(id, search, placement, parties);
                placement.seating.people.tell(id, ServerMessage::People(Box::new(found)), self.out);
            }
            ClientMessage::Join { code } if parties.code_of(id, people).as_ref() == Some(&code) => {
                self.spend_a_change()?;
                self.lobby.parties.on_arrival(id, &mut self.lobby.placement, self.out);
            }
            ClientMessage::Join { code } if tournaments.is_named_by(&code) => {
                self.ask_tournaments(ClientMessage::Join { code })?
            }
            message if tournaments::is_request(&message) => self.ask_tournaments(message)?,
            ClientMessage::Moderate(request) => self.moderate(request)?,
            ClientMessage::RemoveMember { name } => self.ask_party(Wish::Remove(name))?,
            message => match records::query_of(&message, id, placement, out.now)? {
                Some(query) => self.ask_database(query)?,
                None => self.grant_between_matches(message)?,
            },
        }
        Ok(())
    }

    /// What is refused to someone with a match at stake.
    fn grant_between_matches(&mut self, message: ClientMessage) -> Result<(), Refusal> {
        let (id, out) = (self.id, &mut *self.out);
        let Lobby { placement, parties, offers, .. } = self.lobby;
        if placement.seating.has_stake(id, self.finished_in, &out.members) {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "you are in a match; finish it or resign first"));
        }
        match message {
            ClientMessage::Ready => self.ask_party(Wish::Ready(true)),
            ClientMessage::Unready => self.ask_party(Wish::Ready(false)),
            ClientMessage::SitOut { watch } => self.ask_party(Wish::Watch(watch)),
            ClientMessage::SetParty(settings) => self.ask_party(Wish::Settings(settings)),
            ClientMessage::StartParty => self.ask_party(Wish::Start),
            ClientMessage::Join { code } => self.join(&code),
            ClientMessage::OpenParty { .. } | ClientMessage::Offer { .. } | ClientMessage::ChallengeBots { .. }
                if placement.has_first_version(id) =>
            {
                Err(Refusal::too_old_for("that"))
            }
            ClientMessage::OpenParty { game, mode, public } => {
                self.spend_a_change()?;
                self.lobby.parties.open(id, (game, mode), public, &mut self.lobby.placement, self.out)
            }
            ClientMessage::Offer { to, game, mode } => offers.make(id, &to, (game, mode), placement, out),
            ClientMessage::Accept { from } => {
                placement.check_may_play(id, out.now)?;
                let offer = offers.answer(id, &from, OfferEnding::Accepted, placement, out)?;
                self.lobby.seat_from_anywhere([offer.from, offer.to], offer.game, offer.mode, Policy::PAIRED, out);
                Ok(())
            }
            ClientMessage::Watch { id: wanted }
                if parties.live_match_of(id, &placement.seating.people) == Some(wanted) =>
            {
                placement.watch(id, wanted, out)
            }
            message => {
                self.go_elsewhere(message)?;
                self.lobby.parties.leave(id, None, &mut self.lobby.placement, self.out);
                Ok(())
            }
        }
    }

    /// What takes someone to another place, and so out of any party. A refusal leaves them where they are.
    fn go_elsewhere(&mut self, message: ClientMessage) -> Result<(), Refusal> {
        let (id, out) = (self.id, &mut *self.out);
        let Lobby { placement, parties, .. } = self.lobby;
        match message {
            ClientMessage::Seek { game, mode } => placement.seek(id, game, mode, out),
            ClientMessage::Invite { game, mode } => {
                let code = placement.invites.new_code(|code| parties.has_code(code));
                placement.invite(code, Invite { host: id, game, mode }, out)
            }
            ClientMessage::Challenge { game, mode, level } => placement.challenge_bots(id, (game, mode), level, 2, out),
            ClientMessage::ChallengeBots { game, mode, level, players } => {
                placement.challenge_bots(id, (game, mode), level, players.into(), out)
            }
            ClientMessage::Watch { id: wanted } => placement.watch(id, wanted, out),
            ClientMessage::Follow { name } => placement.follow(id, &name, out),
            ClientMessage::Tv { step } => {
                placement.show_tv(id, step, out);
                Ok(())
            }
            _ => Err(Refusal::new(ErrorCode::Malformed, "this server does not know that message")),
        }
    }

    /// A code whose host has blocked the guest is taken for a wrong one.
    fn join(&mut self, code: &InviteCode) -> Result<(), Refusal> {
        self.spend_a_change()?;
        let (id, out) = (self.id, &mut *self.out);
        let Lobby { placement, parties, .. } = self.lobby;
        let Placement { seating, invites, contacts, .. } = placement;
        let Some(link) = seating.people.link(id) else { return Ok(()) };
        let invite = invites.get(code);
        let host = invite.map(|invite| invite.host).or_else(|| parties.host_of(code, &seating.people));
        let pair = host.and_then(|host| seating.people.get(host)).zip(seating.people.get(id));
        let is_blocked = pair.is_some_and(|(host, guest)| contacts.has_blocked(host, guest));
        invites.check_guess(code, (invite.is_some() || parties.has_code(code)) && !is_blocked, link.network, out)?;
        if let Some((host, guest)) = pair {
            contacts.check_not_blocked(guest, host)?;
        }
        let Some(invite) = invite else { return parties.join(id, code, placement, out) };
        placement.take_up(id, invite, out)?;
        parties.leave(id, None, placement, out);
        Ok(())
    }

    fn list(&mut self) {
        let Lobby { placement, parties, tournaments, feed, .. } = self.lobby;
        let Some(peer) = placement.seating.people.peer(self.id) else { return };
        placement.newcomers.remove(&peer);
        feed.refresh(placement, parties, tournaments, self.out.now);
        feed.show(peer, self.out);
    }

    fn ask_database(&mut self, query: Query) -> Result<(), Refusal> {
        records::ask(self.id, query, self.lobby.has_storage, &mut self.lobby.placement.seating, self.out)
    }

    fn ask_tournaments(&mut self, message: ClientMessage) -> Result<(), Refusal> {
        self.spend_a_change()?;
        match self.lobby.tournament_requests(self.out).request(self.id, message)? {
            Some(query) => self.ask_database(query),
            None => Ok(()),
        }
    }

    fn ask_party(&mut self, wish: Wish) -> Result<(), Refusal> {
        self.spend_a_change()?;
        self.lobby.parties.grant(self.id, wish, &mut self.lobby.placement, self.out)
    }

    fn moderate(&mut self, request: protocol::Moderation) -> Result<(), Refusal> {
        self.spend_a_change()?;
        let Lobby { sanctions, placement, visits, .. } = self.lobby;
        match moderators::request(self.id, request, sanctions, &placement.seating, self.out)? {
            Step::Done(done) => self.lobby.report_to_moderator(self.id, done, self.out),
            Step::LookUp(order) => {
                visits.save(self.out);
                self.ask_database(Query::LastSeen(Box::new(order)))?;
            }
        }
        Ok(())
    }

    fn change_contacts(&mut self, change: Change) -> Result<(), Refusal> {
        self.spend_a_change()?;
        let Placement { contacts, seating, .. } = &mut self.lobby.placement;
        contacts.change(self.id, change, &seating.people, self.out)
    }

    fn spend_a_change(&mut self) -> Result<(), Refusal> {
        let link = self.lobby.placement.seating.people.link_mut(self.id);
        if link.is_none_or(|link| link.change_rate.take(OWN_CHANGES, self.out.now)) {
            return Ok(());
        }
        self.out.count_refusal(Limit::OwnChanges);
        let cause = format!("that is over {} changes a second; wait a moment", OWN_CHANGES.per);
        Err(Refusal::new(ErrorCode::TooFast, cause))
    }
}
