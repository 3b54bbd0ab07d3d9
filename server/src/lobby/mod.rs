//! The lobby: who is online and where, and every way into a room. It never sees a move.
//!
//! Each feature is a small type with its own state. This file hands them who comes and goes, and the rooms' events.

mod aborts;
mod chat;
mod contacts;
mod daily;
mod dealer;
mod directory;
mod feed;
mod host;
mod identities;
mod invites;
mod matchmaking;
mod memos;
mod missed_results;
mod moderation;
mod moderators;
mod offers;
mod parties;
mod placement;
mod presence;
mod rebuild;
mod records;
mod reports;
mod request;
mod roster;
mod sanctions;
mod seating;
mod snapshots;
mod succession;
mod takeover;
#[cfg(test)]
mod tests;
mod tournaments;
mod tv;
mod visits;

use tileduel_shared::protocol::{self, ErrorCode, OfferEnding, ServerMessage};
use tileduel_shared::{Game, Mode, Sides};

pub(crate) use succession::{Reports, Succession};
pub(crate) use tournaments::past_tournament;
pub use tournaments::trial::TournamentTrial;

use crate::events::{
    Claim, GatewayToLobby, HostRequest, Keep, LobbyToGateway, MatchEnd, NameChange, Outbox, PeerId, Penalty, Policy,
    Query, QueryOutcome, Refusal, Remembered, RoomId, RoomToLobby, Standing,
};
use crate::identity::{Identity, TokenHash};
use crate::listings::{Glance, Snapshot};
use crate::network::Network;
use crate::public_address::PublicAddress;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;
use chat::Chat;
use directory::MatchState;
use feed::Feed;
use identities::{Identified, Identities};
use missed_results::MissedResults;
use moderation::{Done, Moderation};
use offers::Offers;
use parties::Parties;
use placement::Placement;
use presence::{Link, PersonId};
use request::Request;
use sanctions::{Sanctions, Suspect};
use takeover::Takeover;
use tournaments::{DueMatch, Requests, Tournaments};
use visits::Visits;

/// How often seekers are paired again, TV moves on, and changes go out.
const TICK_MS: u64 = 500;
/// The pause between two groups of a crowd that TV moves on, or that a tournament seats.
const CROWD_PAUSE_MS: u64 = 10;
const MATCHES_AT_A_TIME: usize = 50;

pub(crate) struct Lobby {
    placement: Placement,
    identities: Identities,
    parties: Parties,
    tournaments: Tournaments,
    offers: Offers,
    chat: Chat,
    sanctions: Sanctions,
    visits: Visits,
    feed: Feed,
    missed_results: MissedResults,
    takeover: Takeover,
    admissions: u64,
    address: PublicAddress,
    has_storage: bool,
    tick_at: u64,
}

impl Lobby {
    /// `started_at` is in seconds since 1970.
    pub fn new(settings: &Settings, has_storage: bool, started_at: u64, mut rng: SecretRng) -> Lobby {
        let limits = &settings.limits;
        Lobby {
            placement: Placement::new(limits, started_at, &mut rng),
            identities: Identities::new(has_storage, &mut rng),
            parties: Parties::new(has_storage),
            tournaments: Tournaments::new(settings, has_storage),
            offers: Offers::default(),
            chat: Chat::new(settings),
            sanctions: Sanctions::default(),
            visits: Visits::new(settings, has_storage, started_at),
            feed: Feed::default(),
            missed_results: MissedResults::default(),
            takeover: Takeover::default(),
            admissions: 0,
            address: PublicAddress::new(settings),
            has_storage,
            tick_at: TICK_MS,
        }
    }

    pub fn reload(&mut self, settings: &Settings) {
        self.placement.set_limits(&settings.limits);
        self.tournaments.reload(settings);
        self.chat = Chat::new(settings);
        self.visits.keeps_addresses = settings.address_days() > 0;
        self.address = PublicAddress::new(settings);
    }

    /// On a server that is alone.
    pub fn restore(&mut self, mut remembered: Remembered, out: &mut Outbox) {
        self.restore_lists(&mut remembered);
        for (opening, history) in remembered.journal.matches() {
            self.placement.seating.reopen_room(opening, history, out);
        }
        self.restore_gatherings(remembered, out);
    }

    /// In a cluster.
    pub fn rebuild(&mut self, remembered: Remembered, reports: Reports, out: &mut Outbox) {
        rebuild::rebuild(self, remembered, reports, out);
    }

    fn restore_lists(&mut self, remembered: &mut Remembered) {
        for sanction in remembered.sanctions.drain(..) {
            self.sanctions.restore(sanction);
        }
        self.sanctions.moderators.extend(remembered.moderators.drain(..));
        for (owner, contacts) in remembered.contacts.drain(..) {
            self.placement.contacts.restore(&owner, contacts);
        }
    }

    /// Parties and tournaments, once the live matches are back.
    fn restore_gatherings(&mut self, remembered: Remembered, out: &mut Outbox) {
        for party in remembered.parties {
            self.parties.restore(party, &self.placement, out.now);
        }
        self.tournaments.restore(remembered.tournaments, &mut self.placement, out);
    }

    /// Call it after anything else.
    pub fn send_memos(&mut self, out: &mut Outbox) {
        memos::send(self, out);
    }

    pub fn is_empty(&self) -> bool {
        self.placement.is_empty()
            && self.offers.is_empty()
            && !self.parties.has_members()
            && !self.tournaments.has_audience()
    }

    pub fn on_gateway(&mut self, peer: PeerId, event: GatewayToLobby, out: &mut Outbox) {
        let people = &mut self.placement.seating.people;
        let id = people.by_peer(peer);
        if matches!(event, GatewayToLobby::Request { .. } | GatewayToLobby::Rename(_))
            && out.members.is_cluster()
            && let Some(link) = id.and_then(|id| people.link_mut(id))
        {
            link.unsettled += 1;
        }
        match (event, id) {
            (GatewayToLobby::Enter { token, claim, arrival }, _) => {
                self.enter(token, claim, Link::new(peer, arrival), out)
            }
            (GatewayToLobby::Request { message, finished_in }, Some(id)) => {
                Request { lobby: self, id, finished_in, out }.answer(message)
            }
            (GatewayToLobby::Rename(identity), Some(id)) => self.give_name_back(id, identity, out),
            (GatewayToLobby::SawResult, Some(id)) => {
                if let Some(person) = self.placement.seating.people.get(id) {
                    self.missed_results.remove(person.token);
                }
            }
            (GatewayToLobby::Disconnected, Some(id)) => self.disconnect(id, out),
            // The peer was never admitted, or has been dismissed.
            (_, None) => {}
        }
    }

    // What several features have a part in.

    fn seat_from_anywhere(&mut self, pair: [PersonId; 2], game: Game, mode: Mode, policy: Policy, out: &mut Outbox) {
        // The first one's leaving must not start a party's match with the other in it.
        self.parties.take_back_ready(pair[1], &self.placement.seating.people);
        for id in pair {
            self.withdraw(id, out);
        }
        self.placement.seat_pair(pair, game, mode, policy, out);
    }

    fn tournament_requests<'a>(&'a mut self, out: &'a mut Outbox) -> Requests<'a> {
        let Lobby { tournaments, placement, parties, chat, sanctions, .. } = self;
        Requests { tournaments, placement, parties, chat, sanctions, out }
    }

    fn report_to_moderator(&mut self, id: PersonId, done: Done, out: &mut Outbox) {
        let report = self.carry_out(done, out);
        self.placement.seating.people.notify(id, format!("You have {report}"), out);
    }

    /// Puts out whoever must go, and gives the report.
    fn carry_out(&mut self, Done { mut report, expelled, banned }: Done, out: &mut Outbox) -> String {
        for name in banned {
            if self.tournament_requests(out).remove_everywhere(&name) > 0 {
                report += &format!("\nremoved {name} from every tournament");
            }
        }
        for (id, refusal) in expelled {
            self.withdraw(id, out);
            self.dismiss(id, refusal, out);
        }
        self.sanctions.save(out);
        report
    }

    /// The live duels, the seeks and who is online, as the lobby shows them.
    pub fn lists(&mut self, now: u64) -> protocol::Lobby {
        self.feed.refresh(&self.placement, &self.parties, &self.tournaments, now);
        self.feed.lists().clone()
    }

    pub fn snapshot(&self, glance: Glance, now: u64) -> Snapshot {
        snapshots::take(glance, &self.placement.seating, &self.parties, &self.tournaments, now)
    }

    // Coming and going.

    fn enter(&mut self, token: TokenHash, claim: Claim, link: Link, out: &mut Outbox) {
        let peer = link.peer;
        let seating = &self.placement.seating;
        let unix_time = seating.dealer.unix_time(out.now);
        let check_ban = |name: Option<&_>| {
            let suspect = Suspect { token: Some(token), name, network: Some(Network::of(link.address)) };
            self.sanctions.check(Penalty::Ban, &suspect, unix_time)
        };
        // Before the database is asked, so that a banned address takes no name.
        if let Err(refusal) = check_ban(None) {
            return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal.about("hello")));
        }
        let identity = match self.identities.identify(token, claim, &seating.people) {
            Identified::As(identity) => identity,
            Identified::Unknown => return out.lobby_to_gateway(LobbyToGateway::Unknown(peer)),
            Identified::NameTaken => return out.lobby_to_gateway(LobbyToGateway::NameTaken(peer)),
        };
        if let Err(refusal) = check_ban(Some(&identity.name)) {
            return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal.about("hello")));
        }
        if let Some(id) = seating.people.by_token(token) {
            if seating.live_match(id).is_some_and(|opening| !link.known.can_show(opening)) {
                let cause = "you are in a match of a game that is newer than this client; update tileduel";
                let refusal = Refusal::new(ErrorCode::Version, cause).about("hello");
                return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal));
            }
            // A `hello` that an outage has held up must not end the connection that its sender has made since.
            if seating.people.link(id).is_some_and(|known| known.connected_at > link.connected_at) {
                return out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, replaced().into()));
            }
            self.dismiss(id, replaced(), out);
        }
        let Placement { seating, contacts, newcomers, .. } = &mut self.placement;
        let name = identity.name.clone();
        let has_account = identity.account.is_some();
        let id = seating.people.add(identity, token);
        seating.people.connect(id, link);
        newcomers.insert(peer);
        let in_match = seating.keeps_seat(id);
        self.admissions += 1;
        let (route, admission) = (seating.route(id), out.members.own.id(self.admissions));
        out.lobby_to_gateway(LobbyToGateway::Admit { peer, name, has_account, in_match, route, admission });
        if !in_match {
            self.missed_results.send(token, peer, out);
        }
        if let Some(person) = seating.people.get(id) {
            self.visits.on_arrival(person, out);
        }
        if self.sanctions.is_moderator(token) {
            out.lobby_to_peer(peer, ServerMessage::Role { moderator: true });
            if !in_match {
                seating.people.notify(id, moderators::POINTER, out);
            }
        }
        contacts.on_arrival(id, &seating.people, out);
        self.parties.on_arrival(id, &mut self.placement, out);
        self.tournaments.on_arrival(id, &self.placement, out);
    }

    /// Gives a guest the name that an outage kept from them. A match that is on stays the guest's.
    fn give_name_back(&mut self, id: PersonId, identity: Identity, out: &mut Outbox) {
        let unix_time = self.placement.seating.dealer.unix_time(out.now);
        let people = &mut self.placement.seating.people;
        let Some(person) = people.get(id) else { return };
        let name = identity.name.clone();
        if let Err(refusal) =
            self.sanctions.check(Penalty::Ban, &Suspect { name: Some(&name), ..Suspect::of(person) }, unix_time)
        {
            return self.dismiss(id, refusal, out);
        }
        tracing::info!(name = &*name, guest = &*person.identity.name, "a guest has their name back");
        people.add(identity, person.token);
        people.tell(id, ServerMessage::Renamed { name: name.clone() }, out);
        people.notify(id, format!("The server's database is back, so you play as {name} from now on."), out);
        self.placement.contacts.on_arrival(id, people, out);
        self.parties.on_arrival(id, &mut self.placement, out);
        self.tournaments.on_arrival(id, &self.placement, out);
    }

    /// Closes someone's connection, if they have one. A seat waits for its player, as after any drop.
    fn dismiss(&mut self, id: PersonId, refusal: Refusal, out: &mut Outbox) {
        if let Some(peer) = self.placement.seating.people.peer(id) {
            out.lobby_to_gateway(LobbyToGateway::Dismiss(peer, refusal.into()));
            self.disconnect(id, out);
        }
    }

    fn disconnect(&mut self, id: PersonId, out: &mut Outbox) {
        let Some(person) = self.placement.seating.people.get(id) else { return };
        let token = person.token;
        self.visits.on_departure(person, out);
        self.placement.seating.people.disconnect(id);
        if !self.placement.seating.keeps_seat(id) {
            self.placement.go_to_lobby(id, out);
            self.placement.seating.people.remove(id);
        }
        self.parties.on_drop(token, &mut self.placement, out);
        self.tournaments.on_drop(id, token);
    }

    /// Takes someone out of all that they are in or wait for.
    fn withdraw(&mut self, id: PersonId, out: &mut Outbox) {
        self.offers.end(id, OfferEnding::Withdrawn, &self.placement.seating.people, out);
        self.parties.leave(id, None, &mut self.placement, out);
        self.placement.go_to_lobby(id, out);
    }

    // From the rooms, the database, the host and the clock.

    pub fn on_room(&mut self, room: RoomId, event: RoomToLobby, out: &mut Outbox) {
        let Placement { seating, aborts, .. } = &mut self.placement;
        match event {
            RoomToLobby::Opened => seating.on_opened(room, out),
            // A room that takes the place of a lost one says again how its match has ended.
            RoomToLobby::Decided { .. }
                if seating.rooms.get(room).is_some_and(|entry| entry.state() != MatchState::Live) => {}
            RoomToLobby::Decided { aborted_by } => {
                seating.rooms.set_state(room, MatchState::Decided);
                if let Some(entry) = seating.rooms.get_mut(room) {
                    entry.never_moved = aborted_by.unwrap_or_default();
                    aborts.note_result(entry.opening(), aborted_by, &seating.people, out.now);
                }
            }
            RoomToLobby::Ended(end) => {
                let Some(entry) = seating.rooms.get(room).filter(|entry| !entry.has_ended()) else { return };
                let opening = entry.opening().clone();
                self.missed_results.add(entry, &end, out.now);
                if let MatchEnd::Duel(end) = &end {
                    self.tournaments.on_match_ended(
                        &opening,
                        Some(end.outcome()),
                        entry.never_moved,
                        &seating.people,
                        out,
                    );
                }
                seating.on_ended(room, &end, out);
                self.parties.on_ended(&opening, Some(&end), &mut self.placement, out);
            }
            RoomToLobby::RematchAgreed { tally } => self.placement.rematch(room, tally, out),
            RoomToLobby::Saved(saved, told) => {
                if let Some(result) = &saved.tournament {
                    self.tournaments.on_result_stored(result);
                }
                self.missed_results.note_saved(&saved);
                records::note_saved(&saved, told, seating, out);
            }
            RoomToLobby::Failed => {
                let Some(entry) = seating.rooms.remove(room) else { return };
                for id in entry.people() {
                    self.dismiss(id, Refusal::new(ErrorCode::Unavailable, "the server failed in this match"), out);
                    self.placement.seating.people.remove(id);
                }
                self.parties.on_ended(entry.opening(), None, &mut self.placement, out);
                self.tournaments.on_match_ended(
                    entry.opening(),
                    None,
                    Sides::default(),
                    &self.placement.seating.people,
                    out,
                );
            }
        }
    }

    /// A server has gone.
    pub fn on_server_gone(&mut self, out: &mut Outbox) {
        self.takeover.find_lost_rooms(&mut self.placement.seating, out);
        let people = &self.placement.seating.people;
        let peers = people.online().filter_map(|person| Some(person.link.as_ref()?.peer));
        for peer in Vec::from_iter(peers.filter(|peer| !out.members.has(peer.server()))) {
            self.on_gateway(peer, GatewayToLobby::Disconnected, out);
        }
    }

    pub fn on_recalled(&mut self, remembered: Option<&Remembered>, out: &mut Outbox) {
        self.takeover.on_recalled(remembered, &mut self.placement, &self.missed_results, out);
    }

    pub fn on_standings(&mut self, standings: &[Standing]) {
        for standing in standings {
            self.placement.seating.rooms.note_standing(standing);
        }
    }

    pub fn on_query(&mut self, peer: PeerId, query: &Query, outcome: QueryOutcome, out: &mut Outbox) {
        let Some(id) = records::note_answered(peer, &mut self.placement.seating.people) else { return };
        match (query, outcome) {
            (&Query::Tournament { page, .. }, QueryOutcome::Tournament(stored)) => {
                self.tournaments.on_read(id, *stored, page, &mut self.placement, out);
            }
            (Query::LastSeen(order), outcome) => {
                let seating = &self.placement.seating;
                match moderators::on_looked_up(id, *order.clone(), outcome, &mut self.sanctions, seating, out) {
                    Ok(done) => self.report_to_moderator(id, done, out),
                    Err(refusal) => out.lobby_to_peer(peer, refusal.about("moderate")),
                }
            }
            (_, outcome) => records::answer(peer, query, outcome, out),
        }
    }

    /// It is written again, as it stands by then.
    pub fn on_not_kept(&mut self, keep: Keep) {
        match keep {
            Keep::Party(code, _) => self.parties.note_unsaved(code),
            Keep::Contacts(account, name, _) => self.placement.contacts.note_unsaved(account, name),
            Keep::Tournament(record, _) => self.tournaments.note_unsaved(record.id, None),
            Keep::Entrant(id, entrant) => self.tournaments.note_unsaved(id, Some(entrant.token)),
            Keep::Sanction(number, _) => self.sanctions.note_unsaved(number),
            // The log has them.
            Keep::Visits(_) => {}
        }
    }

    pub fn save(&mut self, out: &mut Outbox) {
        self.parties.save(out);
        self.tournaments.save(out);
        self.placement.contacts.save(out);
        self.sanctions.save(out);
        self.visits.save(out);
    }

    /// The server is stopping, so this is when everyone on it was last seen.
    pub fn see_everyone_off(&mut self, out: &Outbox) {
        for person in self.placement.seating.people.online() {
            if person.link.as_ref().is_some_and(|link| link.peer.server() == out.members.own) {
                self.visits.note(person, out.now);
            }
        }
    }

    pub fn on_host(&mut self, request: HostRequest, out: &mut Outbox) -> Result<String, Refusal> {
        let done = match request {
            HostRequest::NameChanged(change) => self.rename(&change, out),
            request => host::run(request, self.tournament_requests(out))?,
        };
        Ok(self.carry_out(done, out))
    }

    fn rename(&mut self, change: &NameChange, out: &mut Outbox) -> Done {
        let mut done = Done::default();
        let Placement { seating, contacts, .. } = &mut self.placement;
        if let Some(id) = seating.rename(change, out) {
            self.offers.end_all_of(id, &seating.people, out);
            if change.is_erasure() {
                done.expelled
                    .push((id, Refusal::new(ErrorCode::Kicked, "the host has erased your name and its records")));
            } else {
                seating.people.tell(id, ServerMessage::Renamed { name: change.new.clone() }, out);
                seating.people.notify(id, format!("The host has changed your name to {}.", change.new), out);
            }
        }
        contacts.rename(change, &seating.people, out);
        done.report = self.sanctions.rename(change);
        self.missed_results.rename(change);
        self.tournaments.rename(change);
        self.parties.rename(change, &mut self.placement, out);
        done
    }

    /// The server has stood still since `since`.
    pub fn on_stall(&mut self, since: u64, now: u64) {
        self.tournaments.on_stall(since, now);
    }

    pub fn next_deadline(&self) -> u64 {
        self.tick_at
    }

    /// Does all that is due.
    pub fn advance(&mut self, out: &mut Outbox) {
        if out.now < self.tick_at {
            return;
        }
        let has_more_to_seat = self.seat_entrants(out);
        let placement = &mut self.placement;
        Moderation { moderator: None, sanctions: &mut self.sanctions, seating: &placement.seating, out }
            .end_those_that_are_due();
        self.takeover.ask(&placement.seating, out);
        placement.aborts.forget_old(out.now);
        placement.contacts.forget_old(&placement.seating.people, out.now);
        placement.pair_seekers(out);
        self.offers.end_the_stale(placement, out);
        self.parties.advance(placement, out);
        self.tournaments.advance(placement, &self.parties, out);
        let has_more_viewers = placement.move_viewers_on(out);
        self.tick_at = out.now + if has_more_viewers || has_more_to_seat { CROWD_PAUSE_MS } else { TICK_MS };
        self.feed.refresh(placement, &self.parties, &self.tournaments, out.now);
        self.feed.send(placement.take_newcomers(), out);
        self.save(out);
    }

    /// Starts the tournaments' matches that are due, a few at a time. Says whether more may be.
    fn seat_entrants(&mut self, out: &mut Outbox) -> bool {
        for _ in 0..MATCHES_AT_A_TIME {
            let Some(due) = self.tournaments.take_due_match(&self.placement.seating, out) else { return false };
            let DueMatch { players, game, mode, policy } = due;
            self.seat_from_anywhere(players, game, mode, policy, out);
            let seating = &self.placement.seating;
            if let Some(opening) = seating.live_match(players[0]) {
                self.tournaments.on_match_begun(opening, &seating.people, out);
            }
        }
        true
    }
}

fn replaced() -> Refusal {
    Refusal::new(ErrorCode::Replaced, "this name has connected from somewhere else")
}
