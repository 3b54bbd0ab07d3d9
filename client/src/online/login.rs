//! Which name and token to say `hello` with.

use tileduel_shared::protocol::Hello;
use tileduel_shared::{Name, Secret, Text};

use super::{Address, SessionEvent, Target};
use crate::Error;

/// How many numbered names are tried after the one that was wanted.
const LAST_NUMBER: u32 = 99;

#[derive(Clone, Debug)]
pub struct Credentials {
    pub name: Name,
    /// The player asked for this name, so it is not swapped for another when someone else has it.
    pub chosen: bool,
    /// Used in place of a stored token.
    pub token: Option<Secret>,
    pub password: Option<Secret>,
    pub bot: bool,
    pub guest: bool,
}

impl Credentials {
    pub fn new(name: Name) -> Credentials {
        Credentials { name, chosen: false, token: None, password: None, bot: false, guest: false }
    }
}

/// The answer to [`SessionEvent::NeedsToken`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenAnswer {
    /// From an earlier visit.
    Stored(Secret),
    /// Made just now, and already stored, so that no crash can lose the name.
    Created(Secret),
    /// There is none and none can be made, so the server is to make one.
    Unavailable,
    /// Another client on this machine plays under the name.
    NameInUse,
    /// There may be one, which a new one would take the place of.
    Unreadable(Error),
}

#[derive(Debug)]
enum Token {
    NotLookedUp,
    Awaited,
    /// Made for this attempt, so nothing is lost by dropping it.
    Created(Secret),
    Settled(Option<Secret>),
}

#[derive(Debug)]
pub(super) struct Login {
    credentials: Credentials,
    /// The server that the owner keeps tokens for, unless this login needs none of them.
    stored_under: Option<Address>,
    /// 1 for the name itself, then 2 for `name-2`, and so on.
    number: u32,
    token: Token,
}

impl Login {
    pub fn new(credentials: Credentials, target: &Target) -> Login {
        let stored_under = match target {
            Target::Remote(server) if credentials.token.is_none() && !credentials.guest => Some(server.clone()),
            _ => None,
        };
        Login { credentials, stored_under, number: 1, token: Token::NotLookedUp }
    }

    fn name(&self) -> Name {
        if self.number == 1 { self.credentials.name.clone() } else { self.credentials.name.numbered(self.number) }
    }

    /// What the owner must be asked before there can be a `hello`. Each name is asked about once.
    pub fn look_up_token(&mut self) -> Option<SessionEvent> {
        if !matches!(self.token, Token::NotLookedUp) {
            return None;
        }
        let Some(server) = self.stored_under.clone() else {
            self.token = Token::Settled(self.credentials.token.clone());
            return None;
        };
        self.token = Token::Awaited;
        Some(SessionEvent::NeedsToken { server, name: self.name() })
    }

    pub fn awaits_token(&self) -> bool {
        matches!(self.token, Token::Awaited)
    }

    pub fn take_token(&mut self, answer: TokenAnswer) -> Result<(), Error> {
        match answer {
            TokenAnswer::Stored(token) => self.token = Token::Settled(Some(token)),
            TokenAnswer::Created(token) => self.token = Token::Created(token),
            TokenAnswer::Unavailable => self.token = Token::Settled(None),
            TokenAnswer::NameInUse if self.number < LAST_NUMBER => self.go_to_next_name(),
            TokenAnswer::NameInUse => {
                return Err(Error::new(
                    "too many clients on this machine play under that name; choose another with --name",
                ));
            }
            TokenAnswer::Unreadable(cause) => return Err(cause),
        }
        Ok(())
    }

    /// `None` until the token is known.
    pub fn hello(&self, protocol: u32) -> Option<Hello> {
        let token = match &self.token {
            Token::NotLookedUp | Token::Awaited => return None,
            Token::Created(token) => Some(token.clone()),
            Token::Settled(token) => token.clone(),
        };
        let Credentials { password, bot, guest, .. } = self.credentials.clone();
        Some(Hello { protocol, name: self.name().to_string(), token, password, bot, guest })
    }

    pub fn set_password(&mut self, password: Secret) {
        self.credentials.password = Some(password);
    }

    pub fn welcomed(&mut self, token: Secret) {
        self.token = Token::Settled(Some(token));
    }

    /// What the owner must be told when the server refuses the name.
    pub fn token_to_forget(&self) -> Option<SessionEvent> {
        let server = self.stored_under.clone()?;
        matches!(self.token, Token::Created(_)).then(|| SessionEvent::ForgetToken { server, name: self.name() })
    }

    /// What the owner must be told when the server gives the player this name, so that they can ask for it next time.
    pub fn token_to_keep(&self, given: &Name) -> Option<SessionEvent> {
        let (Some(server), Token::Settled(Some(token))) = (self.stored_under.clone(), &self.token) else { return None };
        let is_new = given.to_lowercase() != self.name().to_lowercase() && !given.starts_with("guest-");
        is_new.then(|| SessionEvent::KeepToken { server, name: given.clone(), token: token.clone() })
    }

    /// Whether another name will do when the server refuses this one.
    pub fn may_change_name(&self) -> bool {
        let is_the_chosen_name = self.credentials.chosen && self.number == 1;
        !is_the_chosen_name && self.number < LAST_NUMBER
    }

    pub fn go_to_next_name(&mut self) {
        self.number += 1;
        self.token = Token::NotLookedUp;
    }

    /// Why the server's name for the player is not the one that they expect.
    pub fn explain_name(&self, given: &Name, target: &Target) -> Option<Text> {
        let Credentials { name: wanted, guest, token, .. } = &self.credentials;
        let why = if *guest {
            // An SSH guest is a guest for want of a key, unless they have logged in as one.
            (*target == Target::InProcess && &**wanted != "guest")
                .then(|| "ssh offered no key, so you are unrated.".into())?
        } else if given.to_lowercase() == wanted.to_lowercase() || given.starts_with("guest-") {
            return None;
        } else if self.token_to_keep(given).is_some() {
            "the host has changed your name.".into()
        } else if token.is_none() {
            format!("the name {wanted} is in use.")
        } else {
            let cause =
                if self.number > 1 { format!("{wanted} is taken") } else { "this SSH key keeps its name".into() };
            format!("{cause}. If another key of yours is {wanted}, connect with ssh -i FILE.")
        };
        Some(Text::new(format!("You play as {given}: {why}")))
    }
}
