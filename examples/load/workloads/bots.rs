//! Whether bots that think on the server's core slow the matches between people.

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode};
use tokio::runtime::Handle;

use super::matches::play;
use super::{Comparison, FIVE_A_SECOND};
use crate::Outcome;
use crate::duelist::{Duelist, SEEK, hello};
use crate::figure::Figure;
use crate::rig::{Kind, Rig};
use crate::script::Beat;
use crate::troupe::Troupe;

/// Of each sort: between people, and against a bot.
const MATCHES: usize = 100;
const CHALLENGE: ClientMessage =
    ClientMessage::Challenge { game: Game::Classic, mode: Mode::Battle, level: Level::ALL[Level::ALL.len() - 1] };

pub async fn run(rig: &Rig) -> Outcome<Vec<Figure>> {
    let matches = rig.options.scaled(MATCHES);
    let theirs = &play(rig, Kind::Tileduel, matches, FIVE_A_SECOND).await?;

    let server = rig.start(Kind::Tileduel, &format!("{matches} matches and {matches} bots")).await?;
    let beat = Beat::every(FIVE_A_SECOND);
    let people = rig.seat(&server, matches, beat, &SEEK).await?;
    let challenge = |number| {
        Duelist::join(server.address(), hello("challenger", number), [CHALLENGE; 2], beat.share(number, matches))
    };
    let challengers = Troupe::gather(&Handle::current(), matches, &rig.bar, challenge).await?;
    let ours = &rig.measure(server, rig.options.seconds, people, challengers).await?;

    let both = Comparison { ours, name: "no bots", theirs };
    let by_bots =
        ours.median(|round| (round.others.updates as f64 - round.others.latencies.len() as f64) / round.seconds);
    let headline = [
        both.median_latency(),
        both.p99_latency(),
        Figure::new("Matches against a bot", matches as f64, ""),
        Figure::new("Updates a second from bots and timers", by_bots, ""),
    ];
    Ok(headline.into_iter().chain(both.moves()).chain(both.cores()).collect())
}
