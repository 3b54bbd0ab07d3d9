//! Whether the lobby's traffic grows in line with the players in it, and not with their square.

use tokio::runtime::Handle;

use super::Comparison;
use crate::Outcome;
use crate::duelist::hello;
use crate::figure::Figure;
use crate::idler::{Idler, REFRESH};
use crate::rig::{Kind, Rig};
use crate::rounds::Rounds;
use crate::script::Beat;
use crate::troupe::Troupe;

const PLAYERS: [usize; 2] = [1_000, 10_000];
/// This many say a line with each refresh, in a lobby of any size.
const CHATTING: usize = 10;

pub async fn run(rig: &Rig) -> Outcome<Vec<Figure>> {
    let [few, many] = PLAYERS.map(|players| rig.options.scaled(players));
    let theirs = &sit(rig, few).await?;
    let ours = &sit(rig, many).await?;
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

async fn sit(rig: &Rig, players: usize) -> Outcome<Rounds> {
    let server = rig.start(Kind::Tileduel, &format!("{players} in the lobby")).await?;
    let beat = Beat::every(REFRESH);
    let join = |player: usize| {
        let chats = player.is_multiple_of(players.div_ceil(CHATTING));
        Idler::join(server.address(), hello("idler", player), chats, beat.share(player, players))
    };
    let idlers = Troupe::gather(&Handle::current(), players, &rig.bar, join).await?;
    rig.measure(server, rig.options.seconds, idlers, Troupe::default()).await
}
