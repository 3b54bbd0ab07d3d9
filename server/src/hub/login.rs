//! From `hello` to `welcome`: the version, the password, the name and the token.

use std::collections::HashMap;
use std::net::IpAddr;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, Hello, ServerMessage, Welcome};
use tileduel_shared::{Name, Secret};

use super::ids::Chance;
use super::{Effect, Hub, Member, PeerId, Place, Refusal};
use crate::identity::{Identity, Looks, TokenHash};
use crate::limits::{Bucket, EARLY_MESSAGES, Limit, Rate};
use crate::storage::{Job, Login};

const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 32..=256;

/// A `hello` that waits for the database.
pub(super) struct Pending {
    token: Secret,
    name: Name,
    bot: bool,
    /// One of the address's new names is set aside for it.
    reserved: bool,
    early: Vec<ClientMessage>,
}

pub(super) struct Doorkeeping {
    new_names: HashMap<IpAddr, Bucket>,
    guesses: HashMap<IpAddr, Bucket>,
    last_guest: u32,
    bot_names: [Looks; 5],
}

impl Doorkeeping {
    pub fn new(chance: &mut Chance) -> Self {
        // Guests of the last run may resume their matches, so numbers start somewhere else each time.
        let last_guest = 1000 + chance.rng().below(8000);
        let bot_names = Level::ALL.map(|level| Looks::of(&level.name()));
        Self { new_names: HashMap::new(), guesses: HashMap::new(), last_guest, bot_names }
    }

    pub fn forget_rested(&mut self, now: u64) {
        self.new_names.retain(|_, bucket| !bucket.is_full(now));
        self.guesses.retain(|_, bucket| !bucket.is_full(now));
    }

    fn is_reserved(&self, name: &Name) -> bool {
        let looks = Looks::of(name);
        let number = name.rsplit_once('-').map_or("", |(_, number)| number).parse().ok();
        let guest = number.map(|number| Looks::of(&guest_name(number)));
        self.bot_names.iter().chain(&guest).any(|reserved| reserved.like(&looks)) && number.is_none_or(|n| n >= 1000)
    }
}

fn guest_name(number: u32) -> Name {
    Name::fitting("guest").numbered(number)
}

impl Hub {
    /// Takes a message from a peer that has not been welcomed.
    pub(super) fn greet(&mut self, id: PeerId, message: ClientMessage) -> Result<(), Refusal> {
        match (self.peers.get_mut(&id).and_then(|peer| peer.login.as_mut()), message) {
            (Some(pending), message) if pending.early.len() < EARLY_MESSAGES => pending.early.push(message),
            (Some(_), _) => return Err(Refusal::new(ErrorCode::TooFast, "wait for welcome before sending more")),
            (None, ClientMessage::Hello(hello)) => self.hello(id, hello)?,
            (None, _) => return Err(Refusal::new(ErrorCode::OutOfPlace, "the first message must be hello")),
        }
        Ok(())
    }

    pub(crate) fn refuse_version(&mut self, id: PeerId, theirs: u64) {
        let ours = protocol::VERSION;
        let fix = if theirs > ours.into() { "ask its host to update tileduel" } else { "update your client" };
        let cause =
            format!("you speak protocol {theirs} and this server speaks protocol 1 to {ours}; {fix}, or use {ours}");
        self.dismiss(id, Refusal::new(ErrorCode::Version, cause).about("hello"));
    }

    fn hello(&mut self, id: PeerId, hello: Hello) -> Result<(), Refusal> {
        if !(1..=protocol::VERSION).contains(&hello.protocol) {
            self.refuse_version(id, hello.protocol.into());
            return Ok(());
        }
        if let Some(peer) = self.peers.get_mut(&id) {
            peer.protocol = hello.protocol;
        }
        self.check_password(id, hello.password.as_ref())?;
        let token = hello.token.unwrap_or_else(|| self.chance.token());
        if !TOKEN_LENGTHS.contains(&token.reveal().len()) {
            return Err(Refusal::new(ErrorCode::BadToken, "a token is 32 to 256 characters; leave it out to get one"));
        }
        let hash = TokenHash::of(&token);
        // Whoever is here already needs no database, so a dropped player gets back while it is down.
        let known = self.present_identity(hash).filter(|known| known.bot || !hello.bot).cloned();
        if let Some(identity) = known.or_else(|| hello.guest.then(|| self.guest(hello.bot))) {
            self.welcome(id, identity, token);
            return Ok(());
        }
        let name: Name = hello.name.parse().map_err(|cause| Refusal::new(ErrorCode::BadName, format!("{cause}")))?;
        if self.doorkeeping.is_reserved(&name) {
            return Err(Refusal::new(ErrorCode::NameTaken, format!("the name {name} is the server's; choose another")));
        }
        let (now, rate) = (self.out.now, self.new_name_rate());
        let Some(peer) = self.peers.get_mut(&id) else { return Ok(()) };
        let exempt = peer.network.is_loopback();
        let reserved = !exempt && self.doorkeeping.new_names.entry(peer.network).or_default().take(rate, now);
        let (bot, may_create) = (hello.bot, exempt || reserved);
        peer.login = Some(Box::new(Pending { token, name: name.clone(), bot, reserved, early: Vec::new() }));
        if self.out.has_storage {
            self.out.effects.push(Effect::Store(Job::Login { peer: id, name, token: hash, bot, may_create }));
        } else if self.is_name_in_use(&Looks::of(&name)) {
            self.finish_login(id, Login::Taken);
        } else {
            self.finish_login(id, Login::Known(Identity::unrecorded(name, bot)));
        }
        Ok(())
    }

    pub(super) fn finish_login(&mut self, id: PeerId, login: Login) {
        let rate = self.new_name_rate();
        let Some(peer) = self.peers.get_mut(&id) else { return };
        let Some(pending) = peer.login.take() else { return };
        if pending.reserved && !matches!(login, Login::Created(_)) {
            self.doorkeeping.new_names.entry(peer.network).or_default().refund(rate);
        }
        match login {
            Login::Known(identity) | Login::Created(identity) => self.welcome(id, identity, pending.token),
            Login::Unavailable => {
                let guest = self.guest(pending.bot);
                self.welcome(id, guest, pending.token);
                self.out.notify(id, "The server cannot reach its database, so you play as a guest for now.");
            }
            Login::Taken => {
                let cause = format!("the name {} is taken on this server; choose another", pending.name);
                self.out.send(id, Refusal::new(ErrorCode::NameTaken, cause).about("hello"));
            }
            Login::TooManyNames => {
                self.out.metrics.refuse(Limit::NewNames);
                let cause = "too many new names have come from your address; try again in a few minutes";
                self.out.send(id, Refusal::new(ErrorCode::TooFast, cause).about("hello"));
            }
        }
        pending.early.into_iter().for_each(|message| self.receive(id, message));
    }

    fn welcome(&mut self, id: PeerId, identity: Identity, token: Secret) {
        let (hash, looks) = (TokenHash::of(&token), Looks::of(&identity.name));
        if self.peers.get(&id).is_none_or(|peer| self.sanctions.is_banned(&looks, peer.network)) {
            return self.dismiss(id, Refusal::new(ErrorCode::Banned, "you are banned from this server").about("hello"));
        }
        if let Some(&old) = self.online.get(&hash) {
            self.dismiss(old, Refusal::new(ErrorCode::Replaced, "this name has connected from somewhere else"));
        }
        let seat = self.seated.get(&hash).copied();
        let (name, motd) = (identity.name.clone(), self.settings.motd.clone());
        tracing::debug!(%name, "welcomed");
        let protocol = self.peers[&id].protocol;
        let welcome = Welcome { protocol, name, token, motd, in_match: seat.is_some() };
        self.out.send(id, ServerMessage::Welcome(welcome));
        self.online.insert(hash, id);
        if let Some(peer) = self.peers.get_mut(&id) {
            let chat_rate = Bucket::default();
            peer.member = Some(Box::new(Member { identity, token: hash, looks, chat_rate, open_queries: 0 }));
        }
        if let Some((room, side)) = seat {
            self.set_place(id, Place::Seated(room, side));
            self.with_room(room, |room, out| room.reconnect(side, id, out));
        }
    }

    fn check_password(&mut self, id: PeerId, given: Option<&Secret>) -> Result<(), Refusal> {
        let Some(password) = self.settings.password.as_ref().map(TokenHash::of) else { return Ok(()) };
        let given = given.ok_or_else(|| Refusal::new(ErrorCode::Password, "this server needs a password"))?;
        // Comparing hashes tells a stopwatch nothing about the password.
        let right = self.guess(id, TokenHash::of(given) == password)?;
        right.then_some(()).ok_or_else(|| Refusal::new(ErrorCode::Password, "that is not this server's password"))
    }

    /// Counts a guess at a secret if it is wrong. An address that has run out learns nothing, even when it is right.
    pub(super) fn guess(&mut self, id: PeerId, right: bool) -> Result<bool, Refusal> {
        let Some(peer) = self.peers.get(&id) else { return Ok(false) };
        let rate = Rate::of(self.settings.limits.guesses_per_minute, 60_000);
        let bucket = self.doorkeeping.guesses.entry(peer.network).or_default();
        let wait = bucket.wait_ms(rate, self.out.now).div_ceil(1000);
        if wait > 0 {
            self.out.metrics.refuse(Limit::Guesses);
            return Err(Refusal::new(ErrorCode::TooFast, format!("too many wrong guesses; try again in {wait} s")));
        }
        bucket.spend(rate, self.out.now, u64::from(!right));
        Ok(right)
    }

    fn new_name_rate(&self) -> Rate {
        Rate::of(self.settings.limits.new_names_per_hour, 3_600_000)
    }

    fn guest(&mut self, bot: bool) -> Identity {
        self.doorkeeping.last_guest += 1;
        Identity::unrecorded(guest_name(self.doorkeeping.last_guest), bot)
    }

    fn present_identity(&self, token: TokenHash) -> Option<&Identity> {
        let online = self.online.get(&token).and_then(|&id| self.member(id)).map(|member| &member.identity);
        online.or_else(|| {
            self.seated.get(&token).and_then(|(room, side)| Some(&self.rooms.get(room)?.seats[*side].identity))
        })
    }

    /// Without a database, a name is held while its player is connected or has a seat.
    fn is_name_in_use(&self, looks: &Looks) -> bool {
        let present = self.online.keys().chain(self.seated.keys()).filter_map(|&token| self.present_identity(token));
        present.map(|identity| Looks::of(&identity.name)).any(|other| other.like(looks))
    }

    pub(super) fn find_by_name(&self, looks: &Looks) -> Option<PeerId> {
        let named = |peer: &super::Peer| peer.member.as_ref().is_some_and(|member| member.looks.like(looks));
        self.peers.iter().find(|(_, peer)| named(peer)).map(|(&id, _)| id)
    }
}
