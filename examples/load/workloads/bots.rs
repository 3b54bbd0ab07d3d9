//! Whether bots that think on the server's core slow the matches between people.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode};
use tokio::runtime::Handle;

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use super::matches::play;
use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::player::{Player, SEEK, hello};
use crate::schedule::Schedule;
use crate::server::Kind;

/// Of each sort: between people, and against a bot.
const MATCHES: usize = 100;
const CHALLENGE: ClientMessage =
    ClientMessage::Challenge { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[Level::ALL.len() - 1] };

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let matches = harness.options.scaled(MATCHES);
    let theirs = &play(harness, Kind::Tileduel, matches, FIVE_A_SECOND).await?;

    let server = harness.start(Kind::Tileduel, &format!("{matches} matches and {matches} bots")).await?;
    let endpoint = server.endpoint()?;
    let schedule = Schedule::every(FIVE_A_SECOND);
    let people = harness.seat(&server, matches, schedule, &SEEK).await?;
    let challenge = |number| {
        Player::join(endpoint, hello("challenger", number), [CHALLENGE; 2], schedule.staggered(number, matches))
    };
    let challengers = Group::connect(&Handle::current(), matches, &harness.bar, challenge).await?;
    let ours = &harness.measure(server, harness.options.seconds, people, challengers).await?;

    let both = Comparison { ours, name: "no bots", theirs };
    let by_bots = ours.median(|round| {
        let not_their_own = round.others.updates as f64 - round.others.latencies.len() as f64;
        not_their_own / round.seconds
    });
    let mut figures = vec![
        both.median_latency(),
        both.p99_latency(),
        Figure::new("Matches against a bot", matches as f64, ""),
        Figure::new("Updates a second from bots and timers", by_bots, ""),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    Ok(figures)
}
