//! What every screen can see and change.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{Audience, ClientMessage};
use tileduel_shared::{Game, Mode, Text};

use super::prompt::{Prompt, Purpose};
use super::{Command, Options};
use crate::input::Keymap;
use crate::online::{ChatLine, Credentials, Duel, LinkCommand, Session, Target};
use crate::store::Preferences;
use crate::theme::Theme;
use crate::{Address, Colours, Hosted, Store, ThemeName};

const TOAST_MS: u64 = 4_000;
/// A longer message stays longer.
const TOAST_MS_A_CHAR: u64 = 50;

/// What the player would play next, kept from one menu to another.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub game: Game,
    pub mode: Mode,
    pub level: Level,
}

impl Choice {
    pub fn challenge(self) -> ClientMessage {
        ClientMessage::Challenge { game: self.game, mode: self.mode, level: self.level }
    }
}

pub(crate) struct Context {
    /// Milliseconds since the app started.
    pub now: u64,
    started_at: u64,
    pub store: Store,
    pub keymap: Keymap,
    pub theme: Theme,
    pub theme_name: ThemeName,
    colours: Colours,
    pub ascii: bool,
    pub animation: bool,
    pub bell: bool,
    pub muted: bool,
    pub credentials: Credentials,
    /// The server in this process is the only one to be had.
    pub confined: bool,
    pub can_host: bool,
    pub hosted: Option<Hosted>,
    pub usual_server: Option<Address>,
    pub session: Option<Session>,
    pub choice: Choice,
    pub commands: Vec<Command>,
    pub(super) prompt: Option<Prompt>,
    /// A message, and until when it shows.
    pub(super) toast: Option<(Text, u64)>,
}

impl Context {
    /// Flags and the config file come before what was chosen on the settings screen.
    pub(super) fn new(options: Options, mut store: Store, can_host: bool) -> Context {
        let Options { config, colours, login_name, password, token, confined, started_at, .. } = options;
        let Preferences { name, theme, ascii, animation, bell } = store.state().preferences;
        let (name, theme_name) = (config.name.or(name), config.theme.or(theme).unwrap_or(ThemeName::Dark));
        let guest = confined && token.is_none();
        Context {
            now: 0,
            started_at,
            store,
            keymap: config.keys,
            theme: Theme::new(theme_name, colours),
            theme_name,
            colours,
            ascii: config.ascii.or(ascii).unwrap_or(false),
            animation: config.animation.or(animation).unwrap_or(true),
            bell: config.bell.or(bell).unwrap_or(true),
            muted: false,
            credentials: Credentials {
                chosen: name.is_some(),
                password,
                token,
                guest,
                ..Credentials::new(name.unwrap_or(login_name))
            },
            confined,
            can_host,
            hosted: None,
            usual_server: config.server,
            session: None,
            choice: Choice { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[0] },
            commands: Vec::new(),
            prompt: None,
            toast: None,
        }
    }

    pub fn unix_time(&self) -> u64 {
        self.started_at + self.now / 1000
    }

    pub fn set_theme(&mut self, name: ThemeName) {
        (self.theme_name, self.theme) = (name, Theme::new(name, self.colours));
    }

    pub fn toast(&mut self, message: impl AsRef<str>) {
        let text = Text::new(message);
        let until = self.now + TOAST_MS + TOAST_MS_A_CHAR * text.len().min(200) as u64;
        self.toast = Some((text, until));
    }

    /// Has the player type a line, which goes to the screen on top.
    pub fn ask(&mut self, label: &'static str) {
        self.prompt = Some(Prompt::new(label, Purpose::Screen));
    }

    pub fn is_chatting(&self) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| prompt.purpose == Purpose::Chat)
    }

    /// Starts a session. One that only watches claims no name.
    pub fn connect(&mut self, target: Target, only_watch: bool) -> &mut Session {
        self.disconnect();
        let guest = self.credentials.guest || only_watch;
        self.session.insert(Session::new(target, Credentials { guest, ..self.credentials.clone() }))
    }

    pub(super) fn disconnect(&mut self) {
        if let Some(session) = self.session.take() {
            self.commands.extend(session.commands.into_iter().chain([LinkCommand::Close]).map(Command::Link));
            self.prompt = None;
        }
    }

    /// Sends a message, or says why it cannot.
    pub fn send(&mut self, message: ClientMessage) {
        if !self.session.as_mut().is_some_and(|session| session.send(message)) {
            self.toast("Not connected; try again in a moment.");
        }
    }

    pub fn duel(&self) -> Option<&Duel> {
        self.session.as_ref()?.duel.as_ref()
    }

    /// Whether the session is with bots alone, on this machine.
    pub fn is_offline(&self) -> bool {
        !self.confined && self.session.as_ref().is_some_and(|session| session.target == Target::InProcess)
    }

    /// The chat of the lobby or of the match. Muting leaves only the server's own words.
    pub fn chat(&self, in_lobby: bool) -> impl DoubleEndedIterator<Item = &ChatLine> {
        let lines = self.session.iter().flat_map(|session| &session.chat);
        lines.filter(move |line| (line.audience == Audience::Lobby) == in_lobby && !(self.muted && line.from.is_some()))
    }
}
