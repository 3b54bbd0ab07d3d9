//! Whether the lobby's traffic grows in line with the players in it, and not with their square.

use tokio::runtime::Handle;

use super::Comparison;
use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::{Harness, Kind};
use crate::idler::{Idler, REFRESH};
use crate::player::hello;
use crate::rounds::Rounds;
use crate::script::Schedule;

const PLAYERS: [usize; 2] = [1_000, 10_000];
/// This many say a line with each refresh, in a lobby of any size.
const CHATTING: usize = 10;

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let [few, many] = PLAYERS.map(|players| harness.options.scaled(players));
    let theirs = &sit(harness, few).await?;
    let ours = &sit(harness, many).await?;
    let both = Comparison { ours, name: &format!("{few} players"), theirs };
    let traffic = |all: &Rounds| all.median(|round| round.timed.bytes as f64 / round.seconds);
    let each = |name, unit, of: &dyn Fn(&Rounds) -> f64| {
        Figure::new(name, of(ours) / many as f64, unit).against(both.name, of(theirs) / few as f64)
    };
    let headline = [
        Figure::new("Players", many as f64, ""),
        each("Traffic to a player", "B/s", &traffic),
        both.figure("Traffic in all", "kB/s", |all| traffic(all) / 1e3),
        each("Memory a player", "KiB", &|all| all.median(|round| round.grown_kib)),
    ];
    Ok(headline.into_iter().chain(both.cores()).collect())
}

async fn sit(harness: &Harness, players: usize) -> Result<Rounds> {
    let server = harness.start(Kind::Tileduel, &format!("{players} in the lobby")).await?;
    let schedule = Schedule::every(REFRESH);
    let join = |player: usize| {
        let chats = player.is_multiple_of(players.div_ceil(CHATTING));
        Idler::join(server.address(), hello("idler", player), chats, schedule.share(player, players))
    };
    let idlers = Group::connect(&Handle::current(), players, &harness.bar, join).await?;
    harness.measure(server, harness.options.seconds, idlers, Group::default()).await
}
