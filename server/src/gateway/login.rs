//! From `hello` to a claim that the lobby can admit: the password, the token, the name and the database.

use std::net::IpAddr;

use tileduel_shared::protocol::{self, ClientMessage, ErrorCode, Hello};
use tileduel_shared::{Name, Secret};

use crate::events::{Arrival, Claim, GatewayToLobby, Job, Login, NewName, Outbox, PeerId, Refusal};
use crate::guesses::Guesses;
use crate::identity::{Identity, TokenHash};
use crate::limits::{AddressBuckets, Limit, Rate};
use crate::name_rules::NameRules;
use crate::secret_rng::SecretRng;
use crate::settings::Settings;

const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 32..=256;
/// Whoever has waited this long for the database is let in as a guest.
const DATABASE_WAIT_MS: u64 = 3_000;

/// A `hello` that waits for the lobby or the database.
pub(super) struct PendingLogin {
    pub token: Secret,
    name: String,
    bot: bool,
    /// It has asked for a name, on a server that stores them.
    pub wants_account: bool,
    /// The database has been asked, and has not answered.
    pub asked: bool,
    /// Until when its welcome waits for that answer.
    pub waits_until: Option<u64>,
    /// One of the address's new names is set aside for it.
    reserved: bool,
    /// It is a guest only because the database is down.
    pub demoted: bool,
    /// What the peer has sent since.
    pub early: Vec<ClientMessage>,
    /// What the lobby has been sent, and has not answered.
    pub claimed: Option<Claim>,
}

impl PendingLogin {
    pub fn entry(&self, claim: Claim, arrival: Arrival) -> GatewayToLobby {
        GatewayToLobby::Enter { token: TokenHash::of(&self.token), claim, arrival }
    }

    /// Gives up waiting for the database.
    pub fn demote(&mut self) -> Claim {
        self.waits_until = None;
        self.demoted = true;
        Claim::Guest { bot: self.bot }
    }

    pub fn name_taken(&self) -> Refusal {
        let cause = format!("the name {} is taken on this server; choose another", self.name);
        Refusal::new(ErrorCode::NameTaken, cause)
    }
}

pub(super) struct Logins {
    password: Option<TokenHash>,
    has_storage: bool,
    rng: SecretRng,
    guesses: Guesses,
    new_names: AddressBuckets,
    name_rules: NameRules,
}

impl Logins {
    pub fn new(settings: &Settings, has_storage: bool, rng: SecretRng) -> Logins {
        Logins {
            password: settings.password.as_ref().map(TokenHash::of),
            has_storage,
            rng,
            guesses: Guesses::new(&settings.limits),
            new_names: AddressBuckets::new(Rate::of(settings.limits.new_names_per_hour, 3_600_000)),
            name_rules: NameRules::new(&settings.forbidden_words),
        }
    }

    pub fn reload(&mut self, settings: &Settings) {
        self.password = settings.password.as_ref().map(TokenHash::of);
        self.guesses.set_limit(&settings.limits);
        self.new_names.set_rate(Rate::of(settings.limits.new_names_per_hour, 3_600_000));
        self.name_rules = NameRules::new(&settings.forbidden_words);
    }

    /// The first step. Whoever is here already needs no database, so a dropped player gets back while it is down.
    pub fn begin(&mut self, hello: Hello, network: IpAddr, out: &mut Outbox) -> Result<(PendingLogin, Claim), Refusal> {
        self.check_password(hello.password.as_ref(), network, out)?;
        let token = hello.token.unwrap_or_else(|| self.rng.token());
        if !TOKEN_LENGTHS.contains(&token.reveal().len()) {
            return Err(Refusal::new(ErrorCode::BadToken, "a token is 32 to 256 characters; leave it out to get one"));
        }
        let bot = hello.bot;
        let claim = if hello.guest { Claim::Guest { bot } } else { Claim::Returning { bot } };
        let login = PendingLogin {
            token,
            name: hello.name,
            bot,
            wants_account: self.has_storage && !hello.guest,
            asked: false,
            waits_until: None,
            reserved: false,
            demoted: false,
            early: Vec::new(),
            claimed: None,
        };
        Ok((login, claim))
    }

    /// The second step, for a token that the lobby does not know. It gives no claim while the database is asked.
    pub fn claim_name(
        &mut self,
        peer: PeerId,
        login: &mut PendingLogin,
        network: IpAddr,
        out: &mut Outbox,
    ) -> Result<Option<Claim>, Refusal> {
        let name = login.name.parse::<Name>().map_err(|cause| Refusal::new(ErrorCode::BadName, cause.to_string()))?;
        if self.name_rules.is_servers_own(&name) {
            return Err(servers_own(&name));
        }
        login.name = name.to_string();
        if !self.has_storage {
            return Ok(Some(Claim::Unstored(Identity::unrecorded(name, login.bot))));
        }
        let exempt = network.is_loopback();
        login.reserved = !exempt && self.new_names.take(network, out.now).is_ok();
        login.asked = true;
        login.waits_until = Some(out.now + DATABASE_WAIT_MS);
        let token = TokenHash::of(&login.token);
        let new_name = if exempt || login.reserved { self.name_rules.for_newcomer(&name) } else { NewName::TooMany };
        out.store(Job::Login { peer, name, token, bot: login.bot, new_name });
        Ok(None)
    }

    /// The third step, with the database's answer.
    pub fn finish(
        &mut self,
        login: &mut PendingLogin,
        answer: Login,
        network: IpAddr,
        out: &mut Outbox,
    ) -> Result<Claim, Refusal> {
        login.asked = false;
        login.waits_until = None;
        if login.reserved && !matches!(answer, Login::Created(_)) {
            self.new_names.refund(network);
        }
        match answer {
            Login::Known(identity) | Login::Created(identity) => Ok(Claim::Stored(identity)),
            Login::Unavailable => Ok(login.demote()),
            Login::Taken => Err(login.name_taken()),
            Login::NotCreated(NewName::Reserved) => Err(servers_own(&login.name)),
            Login::NotCreated(NewName::Forbidden) => {
                let cause = format!("the name {} holds a word that this server forbids; choose another", login.name);
                Err(Refusal::new(ErrorCode::BadName, cause))
            }
            Login::NotCreated(_) => {
                out.count_refusal(Limit::NewNames);
                let cause = "too many new names have come from your address; try again in a few minutes";
                Err(Refusal::new(ErrorCode::TooFast, cause))
            }
        }
    }

    fn check_password(&mut self, given: Option<&Secret>, network: IpAddr, out: &mut Outbox) -> Result<(), Refusal> {
        let Some(password) = self.password else { return Ok(()) };
        let Some(given) = given else { return Err(Refusal::new(ErrorCode::Password, "this server needs a password")) };
        // Comparing hashes tells a stopwatch nothing about the password.
        let right = TokenHash::of(given) == password;
        self.guesses.note(network, right, out)?;
        if right { Ok(()) } else { Err(Refusal::new(ErrorCode::Password, "that is not this server's password")) }
    }
}

fn servers_own(name: &str) -> Refusal {
    Refusal::new(ErrorCode::NameTaken, format!("the name {name} is the server's; choose another"))
}

pub(super) fn wrong_version(theirs: u64) -> Refusal {
    let ours = protocol::VERSION;
    let fix = if theirs > ours.into() { "ask its host to update tileduel" } else { "update your client" };
    let cause =
        format!("you speak protocol {theirs} and this server speaks protocol 1 to {ours}; {fix}, or use {ours}");
    Refusal::new(ErrorCode::Version, cause)
}
