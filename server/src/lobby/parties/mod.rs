//! Parties: one code for any number of friends, who stay together between matches.
//!
//! A member is known by their token, so that their place outlasts their connection. Their seat is in a room like any other.

mod matches;
mod party;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tileduel_shared::protocol::{ErrorCode, ListedParty, MAX_SERIES_WINS, PartySettings, ServerMessage};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Text};

use super::invites::Invite;
use super::placement::Placement;
use super::presence::{PersonId, Presence};
use crate::events::{
    Addressees, Job, Keep, LobbyToGateway, MatchEnd, NameChange, Opening, Outbox, PartyMember, PartyPlace, PartyRecord,
    PeerId, Policy, Refusal,
};
use crate::identity::{NameKey, TokenHash};
use crate::limits::{AddressBuckets, Limit, Rate};
use party::Party;

/// Beyond this, the party that has been empty longest ends early.
const MOST_PARTIES: usize = 2_000;
const MOST_MEMBERS: usize = 100;
/// Beyond this, the first who was put out may come back.
const MOST_REMOVED: usize = 100;
/// For each address. Loopback is exempt.
const NEW_PARTIES: Rate = Rate { burst: 60, per: 60, period_ms: 3_600_000 };
const EMPTY_FOR_SECONDS: u64 = 3_600;
/// How long a member's place is kept after a drop, and after a restart. One who has a seat keeps it as long as that.
const KEPT_MS: u64 = 20_000;
const KEPT_AFTER_RESTART_MS: u64 = 60_000;

/// What a member asks of their own party.
pub(super) enum Wish {
    Ready(bool),
    Watch(bool),
    Settings(PartySettings),
    Start,
    Remove(Name),
}

pub(super) struct Parties {
    by_code: BTreeMap<InviteCode, Party>,
    by_member: HashMap<TokenHash, InviteCode>,
    unsaved: BTreeSet<InviteCode>,
    opened: AddressBuckets,
    has_storage: bool,
}

impl Parties {
    pub fn new(has_storage: bool) -> Parties {
        Parties {
            by_code: BTreeMap::new(),
            by_member: HashMap::new(),
            unsaved: BTreeSet::new(),
            opened: AddressBuckets::new(NEW_PARTIES),
            has_storage,
        }
    }

    /// Call it once the live matches are back.
    pub fn restore(&mut self, mut record: PartyRecord, placement: &Placement, now: u64) {
        record.live.take_if(|id| placement.seating.rooms.by_match(*id).is_none());
        // A crash may have come before the write that said that someone had left, for another party or a match.
        let seating = &placement.seating;
        let live_match = |token| seating.live_match(seating.people.by_token(token)?);
        let is_elsewhere =
            |token| live_match(token).is_some_and(|live| live.policy != Policy::in_party(live.policy.listed));
        record.members.retain(|member| !self.has(member.token) && !is_elsewhere(member.token));
        for member in &mut record.members {
            member.ready = false;
            member.kept_until = Some(now + KEPT_AFTER_RESTART_MS);
            self.by_member.insert(member.token, record.code.clone());
        }
        if record.members.is_empty() {
            record.empty_since.get_or_insert(placement.seating.dealer.unix_time(now));
        }
        self.by_code.insert(record.code.clone(), Party(record));
    }

    /// For the member's memo.
    pub fn place_of(&self, token: TokenHash) -> Option<PartyPlace> {
        let PartyRecord { code, members, live, .. } = &self.by_code.get(self.by_member.get(&token)?)?.0;
        let ready = members.iter().any(|member| member.token == token && member.ready);
        Some(PartyPlace { code: code.clone(), ready, live: *live })
    }

    /// Puts someone where their memo has them, which is newer than what was stored. [`Parties::show_all`] must follow.
    pub fn resume(&mut self, id: PersonId, place: Option<&PartyPlace>, placement: &Placement, out: &mut Outbox) {
        let seating = &placement.seating;
        let Some(person) = seating.people.get(id) else { return };
        let (token, name, bot) = (person.token, person.identity.name.clone(), person.identity.bot);
        if let Some(stored) =
            self.by_member.remove(&token).filter(|stored| Some(stored) != place.map(|place| &place.code))
            && let Some(party) = self.by_code.get_mut(&stored)
        {
            party.remove(token);
        }
        let Some(PartyPlace { code, ready, live }) = place else { return };
        let Some(party) = self.by_code.get_mut(code) else {
            let cause = Some(Text::new("The party was lost with a server. Open another."));
            return seating.people.tell(id, ServerMessage::PartyLeft { cause }, out);
        };
        let member = PartyMember { token, name, bot, watches: false, ready: *ready, kept_until: None };
        match party.member_mut(token) {
            Some(stored) => *stored = PartyMember { watches: stored.watches, ..member },
            None => party.0.members.push(member),
        }
        self.by_member.insert(token, code.clone());
        let is_on = |&id: &MatchId| {
            seating.rooms.by_match(id).and_then(|room| seating.rooms.get(room)).is_some_and(|entry| !entry.has_ended())
        };
        party.0.live = party.0.live.or(live.filter(is_on));
    }

    /// Tells every member how their party stands, and shows them its match.
    pub fn show_all(&mut self, placement: &mut Placement, out: &mut Outbox) {
        let now = placement.seating.dealer.unix_time(out.now);
        for code in Vec::from_iter(self.by_code.keys().cloned()) {
            let Some(party) = self.by_code.get_mut(&code) else { continue };
            if party.0.members.is_empty() {
                party.0.empty_since.get_or_insert(now);
                continue;
            }
            party.0.empty_since = None;
            if party.0.live.is_some() {
                party.clear_ready();
            }
            self.on_change(&code, placement, out);
            let party = &self.by_code[&code];
            for id in matches::present(&party.0.members, &placement.seating.people) {
                matches::show_live_match(party, id, placement, out);
            }
        }
    }

    pub fn has_members(&self) -> bool {
        !self.by_member.is_empty()
    }

    pub fn has(&self, token: TokenHash) -> bool {
        self.by_member.contains_key(&token)
    }

    pub fn has_code(&self, code: &InviteCode) -> bool {
        self.by_code.contains_key(code)
    }

    pub fn code_of(&self, id: PersonId, people: &Presence) -> Option<InviteCode> {
        self.by_member.get(&people.get(id)?.token).cloned()
    }

    /// The match that someone's party has on.
    pub fn live_match_of(&self, id: PersonId, people: &Presence) -> Option<MatchId> {
        self.by_code.get(&self.code_of(id, people)?)?.0.live
    }

    pub fn host_of(&self, code: &InviteCode, people: &Presence) -> Option<PersonId> {
        people.by_token(self.by_code.get(code)?.host()?.token)
    }

    pub fn peers(&self, code: &InviteCode, people: &Presence) -> Vec<PeerId> {
        let members = self.by_code.get(code).into_iter().flat_map(|party| &party.0.members);
        members.filter_map(|member| people.peer(people.by_token(member.token)?)).collect()
    }

    pub fn listed(&self) -> impl Iterator<Item = ListedParty> {
        self.by_code.values().filter_map(Party::listing)
    }

    // Coming and going.

    pub fn open(
        &mut self,
        id: PersonId,
        (game, mode): (Game, Mode),
        public: bool,
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        placement.check_game(id, game)?;
        let network = placement.seating.people.link(id).map(|link| link.network);
        if network.is_some_and(|network| !network.is_loopback() && self.opened.take(network, out.now).is_err()) {
            out.count_refusal(Limit::Parties);
            let cause =
                format!("your address has opened {} parties in an hour; join one of them, or wait", NEW_PARTIES.per);
            return Err(Refusal::new(ErrorCode::TooFast, cause));
        }
        if self.by_code.len() >= MOST_PARTIES {
            let empty = self.by_code.values().filter_map(|party| Some((party.0.empty_since?, party.0.code.clone())));
            let Some((_, oldest)) = empty.min() else {
                out.count_refusal(Limit::Parties);
                let cause =
                    format!("this server has {MOST_PARTIES} parties, which is all that it holds; try again later");
                return Err(Refusal::new(ErrorCode::Full, cause));
            };
            self.by_code.remove(&oldest);
            self.unsaved.insert(oldest);
        }
        let code = placement.invites.new_code(|code| self.has_code(code));
        self.by_code.insert(code.clone(), Party::new(code.clone(), game, mode, public));
        self.join(id, &code, placement, out)?;
        self.save(out);
        Ok(())
    }

    pub fn join(
        &mut self,
        id: PersonId,
        code: &InviteCode,
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let (Some(party), Some(person)) = (self.by_code.get(code), placement.seating.people.get(id)) else {
            return Ok(());
        };
        let (token, name, bot) = (person.token, person.identity.name.clone(), person.identity.bot);
        if party.0.removed.contains(&token) {
            return Err(Refusal::new(ErrorCode::OutOfPlace, "the host has removed you from that party"));
        }
        if placement.has_first_version(id) {
            return self.serve_first_version(id, code, placement, out);
        }
        if party.0.members.len() >= MOST_MEMBERS {
            out.count_refusal(Limit::Parties);
            return Err(Refusal::new(ErrorCode::Full, format!("that party is full: it has {MOST_MEMBERS} members")));
        }
        self.leave(id, None, placement, out);
        placement.go_to_lobby(id, out);
        if let Some(party) = self.by_code.get_mut(code) {
            party.0.members.push(PartyMember { token, name, bot, watches: false, ready: false, kept_until: None });
            party.0.empty_since = None;
            self.by_member.insert(token, code.clone());
        }
        self.on_arrival(id, placement, out);
        Ok(())
    }

    /// An old client gets the duel that it expects of a code, as long as that puts nobody else out.
    fn serve_first_version(
        &mut self,
        id: PersonId,
        code: &InviteCode,
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let people = &placement.seating.people;
        let is_alone = |party: &&Party| party.0.members.len() == 1 && party.0.live.is_none();
        let party = self.by_code.get(code).filter(is_alone);
        let host = self.host_of(code, people).filter(|&host| people.link(host).is_some());
        let Some((party, host)) = party.zip(host) else { return Err(Refusal::too_old_for("a party")) };
        let PartySettings { game, mode, .. } = party.0.settings;
        placement.check_game(id, game)?;
        self.leave(
            host,
            Some("Your friend's tileduel is too old for a party, so this is a plain duel."),
            placement,
            out,
        );
        placement.take_up(id, Invite { host, game, mode }, out)
    }

    /// A member has joined, come back or been renamed.
    pub fn on_arrival(&mut self, id: PersonId, placement: &mut Placement, out: &mut Outbox) {
        if placement.has_first_version(id) {
            return self.leave(id, None, placement, out);
        }
        let Some(person) = placement.seating.people.get(id) else { return };
        let Some(code) = self.by_member.get(&person.token).cloned() else { return };
        if let Some(member) = self.by_code.get_mut(&code).and_then(|party| party.member_mut(person.token)) {
            member.name = person.identity.name.clone();
            member.kept_until = None;
        }
        self.on_change(&code, placement, out);
        if let Some(party) = self.by_code.get(&code) {
            matches::show_live_match(party, id, placement, out);
        }
    }

    pub fn on_drop(&mut self, token: TokenHash, placement: &mut Placement, out: &mut Outbox) {
        let Some(code) = self.by_member.get(&token).cloned() else { return };
        if let Some(member) = self.by_code.get_mut(&code).and_then(|party| party.member_mut(token)) {
            member.ready = false;
            member.kept_until = Some(out.now + KEPT_MS);
        }
        self.on_change(&code, placement, out);
    }

    pub fn rename(&mut self, change: &NameChange, placement: &mut Placement, out: &mut Outbox) {
        if let Some(token) = change.token.filter(|_| change.is_erasure()) {
            self.remove_member(token, None, placement, out);
        }
        let changed = self.by_code.iter_mut().filter_map(|(code, party)| party.0.rename(change).then(|| code.clone()));
        for code in Vec::from_iter(changed) {
            self.on_change(&code, placement, out);
        }
    }

    /// Takes someone out of their party, if they have one, but not out of its room.
    pub fn leave(&mut self, id: PersonId, cause: Option<&str>, placement: &mut Placement, out: &mut Outbox) {
        if let Some(token) = placement.seating.people.get(id).map(|person| person.token) {
            self.remove_member(token, cause, placement, out);
        }
    }

    fn remove_member(&mut self, token: TokenHash, cause: Option<&str>, placement: &mut Placement, out: &mut Outbox) {
        let Some(code) = self.by_member.remove(&token) else { return };
        if let Some(id) = placement.seating.people.by_token(token) {
            placement.seating.people.note_change(id);
            placement.seating.people.tell(id, ServerMessage::PartyLeft { cause: cause.map(Text::new) }, out);
        }
        if let Some(party) = self.by_code.get_mut(&code) {
            party.remove(token);
            if party.0.members.is_empty() {
                party.0.empty_since = Some(placement.seating.dealer.unix_time(out.now));
            }
        }
        self.on_change(&code, placement, out);
    }

    // Between matches.

    pub fn grant(
        &mut self,
        id: PersonId,
        wish: Wish,
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let outside = || Refusal::new(ErrorCode::OutOfPlace, "you are in no party");
        let token = placement.seating.people.get(id).ok_or_else(outside)?.token;
        let code = self.by_member.get(&token).ok_or_else(outside)?.clone();
        let party = self.by_code.get_mut(&code).ok_or_else(outside)?;
        match wish {
            Wish::Ready(is_ready) => party.member_mut(token).ok_or_else(outside)?.ready = is_ready,
            Wish::Watch(watches) => {
                let member = party.member_mut(token).ok_or_else(outside)?;
                member.watches = watches;
                member.ready = false;
            }
            _ if party.host().is_some_and(|host| host.token != token) => {
                return Err(Refusal::new(ErrorCode::OutOfPlace, "only the party's host can do that"));
            }
            Wish::Remove(name) => return self.put_out(&name, &code, placement, out),
            Wish::Start if matches::call_off_bots(party, placement, out) => {}
            _ if party.0.live.is_some() => {
                return Err(Refusal::new(ErrorCode::OutOfPlace, "a match is on; do that once it has ended"));
            }
            Wish::Settings(settings) => {
                check_settings(settings)?;
                party.change_settings(settings);
            }
            Wish::Start => matches::start(party, placement, out)?,
        }
        self.on_change(&code, placement, out);
        Ok(())
    }

    /// For someone who is about to leave, so the others are not told.
    pub fn take_back_ready(&mut self, id: PersonId, people: &Presence) {
        let party = self.code_of(id, people).and_then(|code| self.by_code.get_mut(&code));
        if let Some(member) = party.zip(people.get(id)).and_then(|(party, person)| party.member_mut(person.token)) {
            member.ready = false;
        }
    }

    fn put_out(
        &mut self,
        name: &Name,
        code: &InviteCode,
        placement: &mut Placement,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let Some(party) = self.by_code.get_mut(code) else { return Ok(()) };
        let key = NameKey::of(name);
        let Some(member) = party.0.members.iter().skip(1).find(|member| NameKey::of(&member.name) == key) else {
            return Err(Refusal::new(ErrorCode::NotFound, format!("{name} is no guest of this party")));
        };
        let token = member.token;
        let id = placement.seating.people.by_token(token);
        if id.is_some_and(|id| placement.seating.keeps_seat(id)) {
            return Err(Refusal::new(
                ErrorCode::OutOfPlace,
                format!("{name} is in the match; do that once it has ended"),
            ));
        }
        if party.0.removed.len() == MOST_REMOVED {
            party.0.removed.remove(0);
        }
        party.0.removed.push(token);
        self.remove_member(token, Some("The host has removed you from the party."), placement, out);
        if let Some(id) = id {
            placement.go_to_lobby(id, out);
        }
        Ok(())
    }

    /// A room's match is over. It has no `end` if the room has failed.
    pub fn on_ended(&mut self, opening: &Opening, end: Option<&MatchEnd>, placement: &mut Placement, out: &mut Outbox) {
        if let Some(code) = self.count_result(opening, end) {
            self.on_change(&code, placement, out);
            self.save(out);
        }
    }

    /// Gives the party whose match that was, and tells nobody.
    pub fn count_result(&mut self, opening: &Opening, end: Option<&MatchEnd>) -> Option<InviteCode> {
        let party = self.by_code.values_mut().find(|party| party.0.live == Some(opening.info.id))?;
        party.0.live = None;
        if let Some(places) = end.and_then(MatchEnd::places) {
            party.add_result(&opening.contestants, &places);
        }
        self.unsaved.insert(party.0.code.clone());
        Some(party.0.code.clone())
    }

    /// Starts a match if one is due, and tells the members how the party stands.
    fn on_change(&mut self, code: &InviteCode, placement: &mut Placement, out: &mut Outbox) {
        self.unsaved.insert(code.clone());
        let peers = self.peers(code, &placement.seating.people);
        let Some(party) = self.by_code.get_mut(code) else { return };
        matches::start_if_ready(party, placement, out);
        for id in matches::present(&party.0.members, &placement.seating.people) {
            placement.seating.people.note_change(id);
        }
        if let Some(message) = party.message() {
            out.lobby_to_gateway(LobbyToGateway::Send(
                Addressees::Many(peers),
                ServerMessage::Party(Box::new(message)),
            ));
        }
        // The database must know of a party's match before the journal does.
        if party.0.live.is_some_and(|id| placement.seating.rooms.is_opening(id)) {
            self.save(out);
        }
    }

    // Time, and the database.

    /// Lets go of the members who have not come back, and ends the parties that have stood empty.
    pub fn advance(&mut self, placement: &mut Placement, out: &mut Outbox) {
        let members = self.by_code.values().flat_map(|party| &party.0.members);
        let overdue = members.filter(|member| member.kept_until.is_some_and(|until| until <= out.now));
        let has_no_seat = |token: &TokenHash| placement.seating.people.by_token(*token).is_none();
        for token in Vec::from_iter(overdue.map(|member| member.token).filter(has_no_seat)) {
            self.remove_member(token, None, placement, out);
        }
        let now = placement.seating.dealer.unix_time(out.now);
        let has_ended =
            |party: &Party| party.0.empty_since.is_some_and(|since| now.saturating_sub(since) >= EMPTY_FOR_SECONDS);
        self.unsaved.extend(self.by_code.extract_if(.., |_, party| has_ended(party)).map(|(code, _)| code));
    }

    pub fn note_unsaved(&mut self, code: InviteCode) {
        self.unsaved.insert(code);
    }

    pub fn save(&mut self, out: &mut Outbox) {
        for code in std::mem::take(&mut self.unsaved).into_iter().filter(|_| self.has_storage) {
            let record = self.by_code.get(&code).map(|party| Box::new(party.0.clone()));
            out.store(Job::Keep(Keep::Party(code, record)));
        }
    }
}

fn check_settings(settings: PartySettings) -> Result<(), Refusal> {
    let cause = if !(1..=MAX_SERIES_WINS).contains(&settings.wins) {
        format!("a series needs 1 to {MAX_SERIES_WINS} wins")
    } else if usize::from(settings.bots) >= MOST_PLAYERS {
        format!("a party has at most {} bots", MOST_PLAYERS - 1)
    } else {
        return Ok(());
    };
    Err(Refusal::new(ErrorCode::Malformed, cause))
}
