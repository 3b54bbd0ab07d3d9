//! What every screen can see and change.

mod choice;
mod command;
mod prompt;

use tileduel_shared::link::Page;
use tileduel_shared::protocol::{Audience, ClientMessage, Party, Tournament};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Game, Name, Text};

pub(crate) use choice::Choice;
pub(crate) use command::Command;
pub(crate) use prompt::{Prompt, Purpose};

use crate::input::{ConfigKeys, Keymap};
use crate::online::{
    ChatLine, Credentials, Duel, LinkCommand, MatchView, Query, Request, Session, SessionEvent, Social, Target, Waiting,
};
use crate::store::{Keyring, Preferences};
use crate::theme::Theme;
use crate::{Address, Colours, Hosted, Options, Store, ThemeName};

const TOAST_MS: u64 = 4_000;
/// A longer message stays longer.
const TOAST_MS_A_CHAR: u64 = 50;

/// A message that shows for a while over any screen.
pub(crate) struct Toast {
    pub text: Text,
    pub until: u64,
    /// It is about the game on screen, and goes with that.
    is_about_export: bool,
}

pub(crate) struct Context {
    /// Milliseconds since the app started.
    pub now: u64,
    started_at: u64,
    /// Of the window.
    pub width: u16,
    pub store: Store,
    pub keymap: Keymap,
    pub config_keys: ConfigKeys,
    /// As they are stored, whatever flags and the config file say.
    pub preferences: Preferences,
    pub theme: Theme,
    pub theme_name: ThemeName,
    colours: Colours,
    pub ascii: bool,
    pub animation: bool,
    pub bell: bool,
    pub mouse: bool,
    pub muted: bool,
    pub credentials: Credentials,
    /// The server in this process is the only one to be had.
    pub confined: bool,
    /// What the store holds lasts only for this visit.
    pub is_forgetful: bool,
    pub can_host: bool,
    pub hosted: Option<Hosted>,
    pub usual_server: Option<Address>,
    pub session: Option<Session>,
    keyring: Keyring,
    pub choice: Choice,
    pub commands: Vec<Command>,
    pub prompt: Option<Prompt>,
    pub toast: Option<Toast>,
    /// What to print once the terminal is given back.
    pub parting: Option<String>,
}

impl Context {
    /// Flags and the config file come before what was chosen on the settings screen.
    pub fn new(options: Options, mut store: Store, can_host: bool) -> Context {
        let Options { config, colours, login_name, password, token, files, confined, started_at, .. } = options;
        let preferences = store.state().preferences;
        let Preferences { name, theme, ascii, animation, bell, mouse, .. } = preferences.clone();
        let name = config.name.or(name);
        let theme_name = config.theme.or(theme).unwrap_or(ThemeName::Dark);
        let guest = confined && token.is_none();
        let mut context = Context {
            now: 0,
            width: 0,
            started_at,
            store,
            keymap: Keymap::new(&preferences.keys, &config.keys),
            config_keys: config.keys,
            preferences,
            theme: Theme::new(theme_name, colours),
            theme_name,
            colours,
            ascii: config.ascii.or(ascii).unwrap_or(false),
            animation: config.animation.or(animation).unwrap_or(true),
            bell: config.bell.or(bell).unwrap_or(true),
            mouse: config.mouse.or(mouse).unwrap_or(true),
            muted: false,
            credentials: Credentials {
                chosen: name.is_some(),
                password,
                token,
                guest,
                ..Credentials::new(name.unwrap_or(login_name))
            },
            confined,
            is_forgetful: confined && files.is_none(),
            can_host,
            hosted: None,
            usual_server: config.server,
            session: None,
            keyring: Keyring::default(),
            choice: Choice::default(),
            commands: Vec::new(),
            prompt: None,
            toast: None,
            parting: None,
        };
        context.commands.push(Command::Mouse(context.mouse));
        if let Some(warning) = config.warning {
            context.toast(warning);
        }
        context
    }

    pub fn set_time(&mut self, now: u64) {
        self.now = now;
        self.toast.take_if(|toast| toast.until <= now);
    }

    pub fn unix_time(&self) -> u64 {
        self.started_at + self.now / 1000
    }

    /// When the wait for the next puzzle, which shows in minutes, next changes.
    pub fn next_minute(&self) -> u64 {
        (self.now / 1000 + 60 - self.unix_time() % 60) * 1000
    }

    pub fn change_preferences(&mut self, change: impl Fn(&mut Preferences)) {
        change(&mut self.preferences);
        self.store.change_state(|state| change(&mut state.preferences));
        self.keymap = Keymap::new(&self.preferences.keys, &self.config_keys);
    }

    pub fn set_theme(&mut self, name: ThemeName) {
        self.theme_name = name;
        self.theme = Theme::new(name, self.colours);
    }

    pub fn toast(&mut self, message: impl AsRef<str>) {
        let text = Text::new(message);
        let until = self.now + TOAST_MS + TOAST_MS_A_CHAR * text.len().min(200) as u64;
        self.toast = Some(Toast { text, until, is_about_export: false });
    }

    /// Has the player type a line, which goes to the screen on top.
    pub fn ask(&mut self, label: &'static str) {
        self.prompt = Some(Prompt::new(label, Purpose::Screen));
    }

    pub fn is_chatting(&self) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| prompt.purpose == Purpose::Chat)
    }

    /// Writes a replay into the current directory, and tells the player what came of it.
    pub fn export(&mut self, replay: &Replay) {
        let outcome = self.store.replays().export(replay);
        self.toast(outcome);
        if let Some(toast) = &mut self.toast {
            toast.is_about_export = true;
        }
    }

    pub fn forget_export(&mut self) {
        self.toast.take_if(|toast| toast.is_about_export);
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        let mut commands = std::mem::take(&mut self.commands);
        if let Some(session) = &mut self.session {
            // Whatever the session has to say goes out before the app ends.
            let quit = commands.iter().position(|command| matches!(command, Command::Quit(_)));
            let place = quit.unwrap_or(commands.len());
            commands.splice(place..place, session.take_commands().into_iter().map(Command::Link));
        }
        commands
    }

    /// Starts a session. One that only watches claims no name.
    pub fn connect(&mut self, target: Target, only_watch: bool) -> &mut Session {
        self.disconnect();
        let guest = self.credentials.guest || only_watch;
        self.session.insert(Session::new(target, Credentials { guest, ..self.credentials.clone() }))
    }

    pub fn disconnect(&mut self) {
        let Some(mut session) = self.session.take() else { return };
        // The others need not keep a place for someone who has gone.
        if session.party().is_some() && !session.is_at_stake() {
            session.leave();
        }
        self.commands.extend(session.take_commands().into_iter().map(Command::Link));
        self.commands.push(Command::Link(LinkCommand::Close));
        self.keyring = Keyring::default();
        self.prompt = None;
    }

    /// Gives the session's next event, once what it asks to have stored or looked up is done.
    pub fn next_session_event(&mut self) -> Option<SessionEvent> {
        let session = self.session.as_mut()?;
        let event = session.next_event()?;
        self.keyring.serve(&event, session, &mut self.store);
        if let (SessionEvent::Welcomed, Target::Remote(address)) = (&event, session.target()) {
            self.store.change_state(|state| state.remember_server(address));
        }
        if let (SessionEvent::Ended, Some(duel)) = (&event, session.duel())
            && let Some(level) = duel.opponent_level()
            && duel.end.as_ref().is_some_and(|end| end.winner == duel.start.you)
        {
            self.store.change_records(|records| records.note_bot_beaten(duel.start.game, duel.start.mode, level));
        }
        let has_no_address_to_share = match session.target() {
            Target::Remote(address) => address.is_this_machine(),
            Target::InProcess => self.confined,
        };
        if event == SessionEvent::Welcomed && has_no_address_to_share && session.has_version_2() {
            session.tell(ClientMessage::Site);
        }
        self.choice.follow(&event, session);
        Some(event)
    }

    /// Gives the session if its link is up, and otherwise tells the player that it is not.
    pub fn require_link(&mut self) -> Option<&mut Session> {
        if !self.session.as_ref().is_some_and(Session::is_up) {
            self.toast("Not connected; try again in a moment.");
            return None;
        }
        self.session.as_mut()
    }

    pub fn request(&mut self, request: Request) {
        if let Some(session) = &mut self.session {
            session.request(request);
        }
    }

    pub fn leave(&mut self) {
        if let Some(session) = &mut self.session {
            session.leave();
        }
    }

    pub fn query(&mut self, query: Query) {
        if let Some(session) = self.require_link() {
            session.query(query);
        }
    }

    pub fn tell(&mut self, message: ClientMessage) {
        if let Some(session) = self.require_link() {
            session.tell(message);
        }
    }

    pub fn ring_bell(&mut self) {
        if self.bell && !self.is_offline() {
            self.commands.push(Command::Bell);
        }
    }

    /// `None` where the server has no web site that others can reach.
    pub fn link_to(&self, page: Page) -> Option<String> {
        Some(format!("{}{page}", self.session.as_ref()?.site()?))
    }

    pub fn copy(&mut self, text: String) {
        self.toast(format!("Copied, if the terminal allows: {text}"));
        self.commands.push(Command::Copy(text));
    }

    /// As the server has it, or else as it would be asked for.
    pub fn own_name(&self) -> &Name {
        self.session.as_ref().and_then(Session::name).unwrap_or(&self.credentials.name)
    }

    pub fn view(&self) -> Option<&MatchView> {
        self.session.as_ref()?.view()
    }

    pub fn is_at_stake(&self) -> bool {
        self.view().is_some_and(MatchView::is_at_stake)
    }

    pub fn party(&self) -> Option<&Party> {
        self.session.as_ref()?.party()
    }

    pub fn tournament(&self) -> Option<&Tournament> {
        self.session.as_ref()?.tournament().latest()
    }

    pub fn has_opened(&self, tournament: &Tournament) -> bool {
        tournament.opener.as_ref() == Some(self.own_name())
    }

    /// The tournament, if the match in view is the player's own in it.
    pub fn played_tournament(&self) -> Option<&Tournament> {
        let own_match = self.session.as_ref()?.tournament().own_match()?;
        self.tournament().filter(|_| self.view().is_some_and(|view| view.id() == own_match))
    }

    /// Whether the player is in a tournament, paused or not, for which the session must stay open.
    pub fn is_in_tournament(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.tournament().takes_part())
    }

    pub fn next_match_in(&self) -> Option<u64> {
        self.session.as_ref()?.tournament().next_match_in(self.now)
    }

    pub fn social(&self) -> Option<&Social> {
        Some(self.session.as_ref()?.social())
    }

    /// Whether the server has the daily table, parties, Royale and challenges.
    pub fn has_version_2(&self) -> bool {
        self.session.as_ref().is_some_and(Session::has_version_2)
    }

    pub fn duel(&self) -> Option<&Duel> {
        self.session.as_ref()?.duel()
    }

    pub fn waiting(&self) -> Option<&Waiting> {
        self.session.as_ref()?.activity().waiting()
    }

    /// The games to offer: those that the server has, or without one all.
    pub fn games(&self) -> Vec<Game> {
        self.session.as_ref().map_or(Game::ALL.to_vec(), Session::games)
    }

    /// Whether the session is with the server that this program hosts.
    pub fn is_on_own_server(&self) -> bool {
        let pair = self.hosted.as_ref().zip(self.session.as_ref());
        pair.is_some_and(
            |(hosted, session)| matches!(session.target(), Target::Remote(address) if *address == hosted.address),
        )
    }

    /// Whether quitting may put anyone else out. Only the lobby of the hosted server shows that nobody is there.
    pub fn hosts_others(&self) -> bool {
        let is_empty = |session: &Session| {
            session.view().is_none() && session.lobby().online_count <= 1 && session.lobby().live_count == 0
        };
        self.hosted.is_some() && !(self.is_on_own_server() && self.session.as_ref().is_some_and(is_empty))
    }

    /// Whether the session is with bots alone, on this machine.
    pub fn is_offline(&self) -> bool {
        !self.confined && self.session.as_ref().is_some_and(|session| *session.target() == Target::InProcess)
    }

    /// The chat of the lobby, or of the party or the match.
    pub fn chat(&self, in_lobby: bool) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.unmuted_chat()
            .filter(move |line| (line.audience == Audience::Lobby) == in_lobby && line.audience != Audience::Tournament)
    }

    pub fn tournament_chat(&self) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.unmuted_chat().filter(|line| line.audience == Audience::Tournament)
    }

    /// Muting leaves only the server's own words.
    fn unmuted_chat(&self) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.session.iter().flat_map(Session::chat_lines).filter(|line| !(self.muted && line.from.is_some()))
    }
}
