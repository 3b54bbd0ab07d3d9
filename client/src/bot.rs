//! A built-in bot that joins any server as an ordinary player.

use std::io::Write;
use std::time::Duration;

use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode, Name, Secret, Side, Sides};
use tokio::time::Instant;

use crate::online::{Credentials, Duel, Happening, Links, Session, Target};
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
}

impl BotPlan {
    pub fn new(server: Address, level: Level, game: Game, mode: Mode) -> BotPlan {
        BotPlan { server, level, game, mode, name: None, password: None, matches: None }
    }
}

/// Seeks and plays matches, and writes one line about each.
pub async fn run_bot(plan: BotPlan, network: Network, mut store: Store, mut report: impl Write) -> Result<(), Error> {
    let name = plan.name.clone().unwrap_or_else(|| Name::fitting(&format!("bot-L{}", plan.level)));
    let credentials = Credentials {
        bot: true,
        chosen: plan.name.is_some(),
        password: plan.password.clone(),
        ..Credentials::new(name)
    };
    let (mut session, mut links) =
        (Session::new(Target::Remote(plan.server.clone()), credentials), Links::new(network));
    let (started, mut played, mut up_at) = (Instant::now(), 0, 0);
    let clock = || started.elapsed().as_millis() as u64;
    // What to do next, and when: a move by this bot, or without one a seek.
    let (mut bot, mut act_at): (Option<Bot>, _) = (None, Some(0));
    while plan.matches != Some(played) {
        session.commands.drain(..).for_each(|command| links.run(command));
        let wake_at = session.wake_at(clock()).into_iter().chain(act_at).min().unwrap_or(clock() + 1000);
        match tokio::time::timeout_at(started + Duration::from_millis(wake_at), links.next()).await {
            Ok(event) => session.on_link(event, clock(), &mut store),
            Err(_) => session.tick(clock()),
        }
        let now = clock();
        up_at = if session.is_up() { now } else { up_at };
        if now > up_at + PATIENCE_MS {
            return Err(Error::new(format!("{} went away and did not come back", plan.server)));
        }
        for happening in session.happenings.drain(..) {
            match (happening, &session.duel) {
                (Happening::Failed(cause), _) => return Err(cause),
                (Happening::NeedsPassword(cause), _) => {
                    return Err(Error::new(format!("{cause}; give it with --password")));
                }
                (Happening::Welcomed, _) => {
                    drop(writeln!(report, "seeking {} {} on {}", plan.game, plan.mode, plan.server))
                }
                (Happening::Refused(cause), _) => {
                    let _ = writeln!(report, "{cause}");
                    act_at = Some(now + SEEK_AGAIN_MS);
                }
                (Happening::Started { .. }, Some(duel)) => {
                    let bot =
                        bot.insert(Bot::new(duel.start.game, duel.start.mode, plan.level, now ^ duel.start.server_ms));
                    act_at = Some(now + u64::from(duel.start.starts_in_ms + bot.pause_ms()));
                }
                _ => {}
            }
        }
        if let Some(duel) = session.duel.take_if(|duel| duel.is_over()) {
            let _ = writeln!(report, "{}", summary(&duel));
            (bot, act_at, played) = (None, Some(now + 1), played + 1);
        } else if act_at.is_some_and(|at| at <= now) {
            act_at = act(&mut session, bot.as_mut(), &plan, now);
        }
    }
    links.finish().await;
    Ok(())
}

/// Moves or seeks, and gives the time to act again.
fn act(session: &mut Session, bot: Option<&mut Bot>, plan: &BotPlan, now: u64) -> Option<u64> {
    let Some((bot, duel)) = bot.zip(session.duel.as_ref()) else {
        session.wish(ClientMessage::Seek { game: plan.game, mode: plan.mode });
        return None;
    };
    let view = duel.view(duel.start.you?);
    if view.locked_ms > 0 {
        return Some(now + u64::from(view.locked_ms));
    }
    if let Some(played) = bot.choose(&view) {
        session.play(played, now);
    }
    Some(now + u64::from(bot.pause_ms()))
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
