//! A router with its players' links, its bots and what it has stored. Players are numbered, and called `p1`, `p2` and so on.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use tileduel_shared::protocol::{self, ClientMessage, Contacts, ErrorCode, Hello, Party, PartySettings, ServerMessage};
use tileduel_shared::{Direction, Game, InviteCode, Mode, Move, Name, Secret, Text, TournamentId};

use crate::events::{
    Answer, Counted, Effect, EntrantRecord, HostRequest, Job, Journal, Keep, Login, MatchResult, PartyRecord, PeerId,
    PodiumPlace, Query, QueryOutcome, Question, Recipients, Remembered, Reply, Saved, SocketEvent, StoredTournament,
    TournamentRecord, WayIn,
};
use crate::identity::{Account, Identity};
use crate::limits::{Limit, Limits};
use crate::router::Router;
use crate::settings::Settings;

/// The last message of a kind that a player has been sent, as an `Option`.
macro_rules! last {
    ($scene:expr, $player:expr, $kind:pat => $part:expr) => {
        $scene.heard($player).iter().rev().find_map(|message| match message {
            $kind => Some($part.clone()),
            _ => None,
        })
    };
}
pub(super) use last;

pub fn name(player: u16) -> Name {
    Name::fitting(&format!("p{player}"))
}

#[derive(Default)]
pub struct Stored {
    journal: Journal,
    pub parties: BTreeMap<InviteCode, PartyRecord>,
    contacts: BTreeMap<Name, Contacts>,
    pub results: Vec<MatchResult>,
    tournaments: BTreeMap<TournamentId, TournamentRecord>,
    entrants: BTreeMap<(TournamentId, u32), EntrantRecord>,
    pub podium: Vec<PodiumPlace>,
}

impl Stored {
    fn tournaments(&self) -> impl Iterator<Item = StoredTournament> {
        self.tournaments.values().map(|record| {
            let entrants =
                self.entrants.iter().filter(|((id, _), _)| *id == record.id).map(|(_, entrant)| entrant.clone());
            let results = self.results.iter().filter_map(|result| result.tournament.clone());
            let results = results.filter(|result| result.tournament == record.id);
            StoredTournament { record: record.clone(), entrants: entrants.collect(), results: results.collect() }
        })
    }
}

pub struct Scene {
    pub router: Router,
    settings: Settings,
    /// Seconds since 1970 at the router's time 0.
    started_at: u64,
    peers: BTreeMap<u16, PeerId>,
    /// Whose each connection is, or was.
    owners: Vec<u16>,
    heard: BTreeMap<u16, Vec<ServerMessage>>,
    pub stored: Stored,
    /// The database takes nothing that the lobby keeps.
    pub keeps_nothing: bool,
    pub counted: Vec<Limit>,
    reply: Option<Reply>,
}

impl Scene {
    /// With players 1 to `players` in the lobby.
    pub fn new(players: u16) -> Scene {
        Scene::with_limits(players, Limits::default())
    }

    pub fn with_limits(players: u16, limits: Limits) -> Scene {
        Scene::with_settings(players, Settings { limits, ..Settings::default() })
    }

    pub fn with_settings(players: u16, settings: Settings) -> Scene {
        let mut scene = Scene {
            router: Router::new(&settings, [0; 32], 0, Some(Remembered::default())),
            settings,
            started_at: 0,
            peers: BTreeMap::new(),
            owners: Vec::new(),
            heard: BTreeMap::new(),
            stored: Stored::default(),
            keeps_nothing: false,
            counted: Vec::new(),
            reply: None,
        };
        for player in 1..=players {
            scene.connect(player);
        }
        scene
    }

    /// Player 1 has opened a party for 2048 Battles, and the others have joined it in order.
    pub fn with_party(members: u16) -> (Scene, InviteCode) {
        let mut scene = Scene::new(members);
        let code = scene.open_party(1);
        for player in 2..=members {
            scene.join(player, &code);
        }
        (scene, code)
    }

    // Links.

    pub fn connect(&mut self, player: u16) {
        self.connect_as(player, protocol::VERSION, Ipv4Addr::LOCALHOST.into());
    }

    pub fn connect_with_version_1(&mut self, player: u16) {
        self.connect_as(player, 1, Ipv4Addr::LOCALHOST.into());
    }

    pub fn connect_as(&mut self, player: u16, protocol: u32, address: IpAddr) {
        assert_eq!(self.say_hello(player, protocol, address), None);
    }

    pub fn say_hello(&mut self, player: u16, protocol: u32, address: IpAddr) -> Option<(ErrorCode, Text)> {
        self.greet(player, Hello { protocol, ..Hello::new(name(player).to_string()) }, address)
    }

    /// The player's token is added to the `hello`.
    pub fn greet(&mut self, player: u16, hello: Hello, address: IpAddr) -> Option<(ErrorCode, Text)> {
        let peer = PeerId(self.owners.len() as u64);
        self.owners.push(player);
        self.peers.insert(player, peer);
        self.heard.remove(&player);
        self.router.on_socket(peer, SocketEvent::Opened(address, WayIn::WebSocket));
        let token = Some(Secret::new(format!("{player:032}")));
        self.ask(player, ClientMessage::Hello(Hello { token, ..hello }))
    }

    pub fn ask_as_host(&mut self, request: HostRequest) -> Result<String, String> {
        self.router.ask(0, Question::Host(request));
        self.carry_out();
        let Some(Reply::Report(report)) = self.reply.take() else { panic!("no report") };
        report
    }

    pub fn drop_link(&mut self, player: u16) {
        self.router.on_socket(self.peers[&player], SocketEvent::Closed);
        self.carry_out();
    }

    /// Gives the error that answers it, if one does.
    pub fn ask(&mut self, player: u16, message: ClientMessage) -> Option<(ErrorCode, Text)> {
        let before = self.heard(player).len();
        self.router.on_socket(self.peers[&player], SocketEvent::Message(message));
        self.carry_out();
        self.heard(player)[before..].iter().find_map(|answer| match answer {
            ServerMessage::Error { code, message, .. } => Some((*code, message.clone())),
            _ => None,
        })
    }

    #[track_caller]
    pub fn send(&mut self, player: u16, message: ClientMessage) {
        assert_eq!(self.ask(player, message), None);
    }

    #[track_caller]
    pub fn assert_refused(&mut self, player: u16, message: ClientMessage, code: ErrorCode, words: &str) {
        let refusal = self.ask(player, message);
        assert!(refusal.as_ref().is_some_and(|(given, cause)| *given == code && cause.contains(words)), "{refusal:?}");
    }

    /// Since their last connection, or the last [`Scene::forget_heard`].
    pub fn heard(&self, player: u16) -> &[ServerMessage] {
        self.heard.get(&player).map_or(&[], Vec::as_slice)
    }

    pub fn forget_heard(&mut self) {
        self.heard.clear();
    }

    // Time.

    pub fn wait(&mut self, ms: u64) {
        let until = self.router.out.now + ms;
        while self.router.out.now < until {
            self.router.set_clock(self.router.next_deadline().clamp(self.router.out.now, until));
            self.router.advance();
            self.carry_out();
        }
    }

    /// Stops the server, and starts it again `down_seconds` later with nobody connected.
    pub fn restart(&mut self, down_seconds: u64) {
        self.router.save();
        self.carry_out();
        self.crash(down_seconds);
    }

    /// The same, with no last save.
    pub fn crash(&mut self, down_seconds: u64) {
        self.started_at += self.router.out.now / 1000 + down_seconds;
        let is_current =
            |stored: &StoredTournament| !stored.record.phase.is_over() || stored.record.starts_at > self.started_at;
        let remembered = Remembered {
            journal: self.stored.journal.clone(),

            parties: self.stored.parties.values().cloned().collect(),
            contacts: self.stored.contacts.clone().into_iter().collect(),
            tournaments: self.stored.tournaments().filter(is_current).collect(),
            ..Remembered::default()
        };
        self.router = Router::new(&self.settings, [self.owners.len() as u8; 32], self.started_at, Some(remembered));
        self.forget_heard();
        self.carry_out();
    }

    // What players often do.

    #[track_caller]
    pub fn open_party(&mut self, host: u16) -> InviteCode {
        self.send(host, ClientMessage::OpenParty { game: Game::Classic, mode: Mode::Battle, public: false });
        self.party(host).code
    }

    #[track_caller]
    pub fn join(&mut self, player: u16, code: &InviteCode) {
        self.send(player, ClientMessage::Join { code: code.clone() });
    }

    /// As a player last heard of it.
    #[track_caller]
    pub fn party(&self, player: u16) -> Party {
        *last!(self, player, ServerMessage::Party(party) => party).expect("they have heard of a party")
    }

    /// The message by which the first player would change their party so.
    pub fn settings(&self, change: impl FnOnce(&mut PartySettings)) -> ClientMessage {
        let mut settings = self.party(1).settings;
        change(&mut settings);
        ClientMessage::SetParty(settings)
    }

    pub fn say(&mut self, player: u16, text: &str) -> Option<(ErrorCode, Text)> {
        self.ask(player, ClientMessage::Chat { text: Text::new(text) })
    }

    /// Those of the players who have been sent this line of chat.
    pub fn hearers_of(&self, line: &str) -> Vec<u16> {
        let is_line = |message: &ServerMessage| matches!(message, ServerMessage::Chat { text, .. } if &**text == line);
        self.heard.iter().filter(|(_, heard)| heard.iter().any(is_line)).map(|(&player, _)| player).collect()
    }

    /// Waits out the countdown, and has these players make their first moves.
    pub fn begin_play(&mut self, players: &[u16]) {
        self.wait(3_000);
        for &player in players {
            for (seq, direction) in (1..).zip(Direction::ALL) {
                self.send(player, ClientMessage::Play { seq, played: Move::Slide(direction), at: None });
            }
        }
    }

    /// Plays the match that has just begun: all move, and resign one after another but for the last.
    pub fn play_out(&mut self, worst_first: &[u16]) {
        self.begin_play(worst_first);
        for &player in &worst_first[..worst_first.len() - 1] {
            self.send(player, ClientMessage::Resign);
            self.wait(300);
        }
    }

    // The world's side of the router.

    pub fn carry_out(&mut self) {
        loop {
            let effects = super::effects(&mut self.router);
            if effects.is_empty() {
                return;
            }
            for effect in effects {
                match effect {
                    Effect::Send(Recipients::Few(peers), message) => self.deliver(peers.into_iter().flatten(), message),
                    Effect::Send(Recipients::Crowd(peers), message) => self.deliver(peers, message),
                    Effect::Ping(peer) => self.router.on_socket(peer, SocketEvent::Alive),
                    Effect::Store(job) => self.store(job),
                    Effect::Think(mut job) => {
                        job.think();
                        self.router.on_bot(*job);
                    }
                    Effect::Count(Counted::Refusal(limit)) => self.counted.push(limit),
                    Effect::Count(counted) => assert_ne!(counted, Counted::RoomFault),
                    Effect::Reply(_, reply) => self.reply = Some(*reply),
                    _ => {}
                }
            }
        }
    }

    fn deliver(&mut self, peers: impl IntoIterator<Item = PeerId>, message: ServerMessage) {
        for peer in peers {
            let player = self.owners[peer.0 as usize];
            if self.peers[&player] == peer {
                self.heard.entry(player).or_default().push(message.clone());
            }
        }
    }

    fn store(&mut self, job: Job) {
        let stored = &mut self.stored;
        match job {
            Job::Login { peer, name, bot, .. } => {
                let account = Some(Account(self.owners[peer.0 as usize].into()));
                let identity = Identity { account, ..Identity::unrecorded(name, bot) };
                self.router.on_storage(Answer::Login(peer, Login::Known(identity)));
            }
            Job::Record(result) => {
                let MatchResult { room, id, .. } = *result;
                let saved = Saved::unrated(&result);
                stored.journal.remove(id);
                stored.results.push(*result);
                self.router.on_storage(Answer::Saved(room, saved));
            }
            Job::Journal { entries, .. } => {
                for entry in entries {
                    stored.journal.add(entry);
                }
            }
            Job::Keep(keep) if self.keeps_nothing => self.router.on_storage(Answer::NotKept(keep)),
            Job::Keep(Keep::Sanction(..) | Keep::Visits(_)) => {}
            Job::Lease(_) | Job::WriteAs(_) | Job::Announced(_) | Job::Recall(_) => panic!("it is in no cluster"),
            Job::Keep(Keep::Party(code, party)) => {
                stored.parties.remove(&code);
                stored.parties.extend(party.map(|party| (code, *party)));
            }
            Job::Keep(Keep::Contacts(_, owner, contacts)) => {
                stored.contacts.insert(owner, *contacts);
            }
            Job::Keep(Keep::Tournament(record, podium)) => {
                stored.tournaments.insert(record.id, *record);
                stored.podium.extend(podium);
            }
            Job::Keep(Keep::Entrant(id, entrant)) => {
                stored.entrants.insert((id, entrant.number), *entrant);
            }
            Job::Query { peer, query: query @ Query::Tournament { id, .. } } => {
                let found = stored.tournaments().find(|stored| stored.record.id == id);
                let outcome = found.map_or(QueryOutcome::NotFound, |stored| QueryOutcome::Tournament(Box::new(stored)));
                self.router.on_storage(Answer::Query(peer, query, outcome));
            }
            Job::Query { query, .. } => panic!("no scene answers {query:?}"),
        }
    }
}
