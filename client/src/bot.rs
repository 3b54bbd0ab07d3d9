//! A built-in bot that joins any server as an ordinary player.

use std::io::Write;
use std::time::Duration;

use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::protocol::{ClientMessage, EntrantState, Phase, Tournament};
use tileduel_shared::{Game, Mode, Name, Secret, Side, Sides, TournamentId};
use tokio::time::Instant;

use crate::online::{Credentials, Duel, Links, Request, Session, SessionEvent, Target};
use crate::store::Keyring;
use crate::{Address, Error, Network, Store};

/// A server that stays away for this long is given up.
const PATIENCE_MS: u64 = 90_000;
/// How long to wait after a refused seek.
const SEEK_AGAIN_MS: u64 = 10_000;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BotPlan {
    pub server: Address,
    pub level: Level,
    pub game: Game,
    pub mode: Mode,
    /// Without one it is `bot-` and the level, numbered if that is taken.
    pub name: Option<Name>,
    pub password: Option<Secret>,
    /// `None` plays on for ever.
    pub matches: Option<u32>,
    /// It plays here, whatever `game` and `mode` say, and stops when this is over.
    pub tournament: Option<TournamentId>,
}

impl BotPlan {
    pub fn new(server: Address, level: Level, game: Game, mode: Mode) -> BotPlan {
        BotPlan { server, level, game, mode, name: None, password: None, matches: None, tournament: None }
    }
}

/// Seeks matches or enters a tournament, plays, and writes one line about each.
pub async fn run_bot(plan: BotPlan, network: Network, store: Store, report: impl Write) -> Result<(), Error> {
    let mut player = BotPlayer::new(plan, store, report);
    let mut links = Links::new(network);
    let started = Instant::now();
    let clock = || started.elapsed().as_millis() as u64;
    while !player.is_done() {
        for command in player.session.take_commands() {
            links.run(command);
        }
        let wake_at = started + Duration::from_millis(player.wake_at(clock()));
        match tokio::time::timeout_at(wake_at, links.next()).await {
            Ok(event) => player.session.on_link(event, clock()),
            Err(_) => player.session.tick(clock()),
        }
        player.step(clock())?;
    }
    links.finish().await;
    Ok(())
}

struct BotPlayer<W> {
    plan: BotPlan,
    session: Session,
    keyring: Keyring,
    store: Store,
    report: W,
    /// `None` between matches.
    bot: Option<Bot>,
    /// When to move or, between matches, to seek.
    act_at: Option<u64>,
    matches_played: u32,
    last_up_at: u64,
}

impl<W: Write> BotPlayer<W> {
    fn new(plan: BotPlan, store: Store, report: W) -> Self {
        let name = plan.name.clone().unwrap_or_else(|| Name::fitting(&format!("bot-L{}", plan.level)));
        let credentials = Credentials {
            bot: true,
            chosen: plan.name.is_some(),
            password: plan.password.clone(),
            ..Credentials::new(name)
        };
        let mut session = Session::new(Target::Remote(plan.server.clone()), credentials);
        session.set_lobby_in_view(false);
        let keyring = Keyring::default();
        BotPlayer {
            plan,
            session,
            keyring,
            store,
            report,
            bot: None,
            act_at: Some(0),
            matches_played: 0,
            last_up_at: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.plan.matches == Some(self.matches_played) || self.tournament().is_some_and(|own| own.phase.is_over())
    }

    /// The server may show another that this name has entered, before it answers.
    fn tournament(&self) -> Option<&Tournament> {
        let wanted = self.plan.tournament?;
        self.session.tournament().latest().filter(|latest| latest.is_named_by(wanted))
    }

    fn wake_at(&self, now: u64) -> u64 {
        [self.session.wake_at(now), self.act_at].into_iter().flatten().min().unwrap_or(now + 1_000)
    }

    fn step(&mut self, now: u64) -> Result<(), Error> {
        if self.session.is_up() {
            self.last_up_at = now;
        } else if now > self.last_up_at + PATIENCE_MS {
            return Err(Error::new(format!("{} went away and did not come back", self.plan.server)));
        }
        while let Some(event) = self.session.next_event() {
            self.keyring.serve(&event, &mut self.session, &mut self.store);
            self.on_session_event(event, now)?;
        }
        if let Some(duel) = self.session.duel().filter(|duel| duel.is_over()) {
            let _ = writeln!(self.report, "{}", summary(duel));
            self.session.leave();
            self.bot = None;
            self.act_at = Some(now + 1);
            self.matches_played += 1;
        } else if self.act_at.is_some_and(|at| at <= now) {
            self.act_at = self.act(now);
        }
        Ok(())
    }

    fn on_session_event(&mut self, event: SessionEvent, now: u64) -> Result<(), Error> {
        let plan = &self.plan;
        match (event, self.session.duel()) {
            (SessionEvent::Failed(cause), _) => return Err(cause),
            (SessionEvent::NeedsPassword(cause), _) => {
                return Err(Error::new(format!("{cause}; give it with --password")));
            }
            (SessionEvent::Refused(cause), _) if plan.tournament.is_some() => return Err(cause),
            (SessionEvent::TournamentShown, _) => {
                if let Some(Tournament { name, game, mode, .. }) = self.session.tournament().latest() {
                    let _ = writeln!(self.report, "entered {name}, {game} {mode}, on {}", plan.server);
                }
            }
            (SessionEvent::TournamentNews(news), _) => {
                let _ = writeln!(self.report, "{news}");
            }
            (SessionEvent::Notice(news), _) if plan.tournament.is_some() => {
                let _ = writeln!(self.report, "{news}");
            }
            (SessionEvent::Welcomed, _) if plan.tournament.is_none() => {
                let _ = writeln!(self.report, "seeking {} {} on {}", plan.game, plan.mode, plan.server);
            }
            (SessionEvent::Refused(cause), _) => {
                let _ = writeln!(self.report, "{cause}");
                self.act_at = Some(now + SEEK_AGAIN_MS);
            }
            (SessionEvent::Started { .. }, Some(Duel { start, .. })) => {
                let mut bot = Bot::new(start.game, start.mode, plan.level, now ^ start.server_ms);
                self.act_at = Some(now + u64::from(start.starts_in_ms) + u64::from(bot.pause_ms()));
                self.bot = Some(bot);
            }
            _ => {}
        }
        Ok(())
    }

    /// In a tournament it looks again and again, since a lost link may get it paused.
    fn look_for_match(&mut self, now: u64) -> Option<u64> {
        let Some(id) = self.plan.tournament else {
            self.session.request(Request::Seek { game: self.plan.game, mode: self.plan.mode });
            return None;
        };
        let is_out = |own: &Tournament| {
            own.phase != Phase::Closing && own.you.as_ref().is_none_or(|own| own.state != EntrantState::Active)
        };
        if self.tournament().is_none_or(is_out) && !self.session.awaits_answer() {
            self.session.request(Request::Tournament(ClientMessage::EnterTournament { id }));
        }
        Some(now + 1_000)
    }

    /// Moves or seeks, and gives the time to act again.
    fn act(&mut self, now: u64) -> Option<u64> {
        let (Some(bot), Some(duel)) = (&mut self.bot, self.session.duel()) else {
            return self.look_for_match(now);
        };
        let view = duel.view(duel.start.you?);
        if view.locked_ms > 0 {
            return Some(now + u64::from(view.locked_ms));
        }
        if let Some(played) = bot.choose(&view) {
            self.session.play(played, now);
        }
        Some(now + u64::from(bot.pause_ms()))
    }
}

fn summary(duel: &Duel) -> String {
    let names = Sides::from_fn(|side| &*duel.start.sides[side].name);
    let Some(end) = &duel.end else { return format!("match {}: its result was missed", duel.start.id) };
    let [first, second] = Side::BOTH.map(|side| format!("{} {}", names[side], end.scores[side]));
    let verdict = match end.winner {
        None if end.reason.is_abort() => "aborted",
        None => "drew",
        winner if winner == duel.start.you => "won",
        Some(_) => "lost",
    };
    format!("match {}: {verdict}, {first} to {second}. {}", end.id, end.outcome().describe(names))
}
