//! Royales of 16 against duels, with as many players of the same game at the same pace.
//!
//! Traffic is a mean, in binary and with framing. In a game of gems a player moves only while the board is unlocked.

use std::sync::Arc;
use std::time::Duration;

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, Mode};
use tokio::runtime::Handle;
use tokio::sync::OnceCell;

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::player::{self, Player};
use crate::rounds::{Round, Rounds};
use crate::schedule::Schedule;
use crate::server::Kind;

const ROYALES: usize = 64;
const ONE_A_SECOND: Duration = Duration::from_secs(1);
/// Each game, and how often its players move unless their board is locked.
const GAMES: [(&str, Game, Duration); 4] = [
    ("2048", Game::Classic, FIVE_A_SECOND),
    ("Match-3", Game::Match3, ONE_A_SECOND),
    ("Match-3, flat out", Game::Match3, Duration::from_millis(50)),
    ("Blast", Game::Blast, ONE_A_SECOND),
];
/// Royales and duels take turns this many times.
const TURNS: u64 = 2;
const MOST_BYTES_A_SECOND: f64 = 4_000.0;

pub fn seconds(options: &Options) -> u64 {
    GAMES.len() as u64 * TURNS * 2 * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let players = harness.options.scaled(ROYALES) * MOST_PLAYERS;
    let mut figures = Vec::new();
    for (title, game, period) in GAMES {
        let [mut royales, mut duels] = [Rounds(Vec::new()), Rounds(Vec::new())];
        for _ in 0..TURNS {
            royales.0.extend(play(harness, game, period, players, MOST_PLAYERS).await?.0);
            duels.0.extend(play(harness, game, period, players, 2).await?.0);
        }
        let both = Comparison { ours: &royales, name: "duels", theirs: &duels };
        figures.extend(compare(&both, players).into_iter().map(|figure| figure.of(title)));
    }
    Ok(figures)
}

fn compare(both: &Comparison, players: usize) -> Vec<Figure> {
    let each = |bytes: u64, round: &Round| bytes as f64 / round.seconds / players as f64;
    let busiest = |all: &Rounds| all.0.iter().map(|round| round.timed.busiest_second).max().unwrap_or(0) as f64;
    let as_json = both.ours.median(|round| each(round.timed.hosts_json_bytes * MOST_PLAYERS as u64, round));
    let mut figures = vec![
        both.cpu_a_move().target(2.0, 1.0),
        both.median("To each player", "B/s", |round| each(round.timed.framed_bytes, round))
            .at_most(MOST_BYTES_A_SECOND),
        both.figure("In anyone's busiest second of play", "B", busiest),
        Figure::new("To each player, as JSON", as_json, "B/s"),
        both.arrival(50),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    figures
}

async fn play(harness: &Harness, game: Game, period: Duration, players: usize, in_each: usize) -> Result<Rounds> {
    let matches = players / in_each;
    let server = harness.start(Kind::Tileduel, &format!("{matches} matches of {game}")).await?;
    let endpoint = server.endpoint()?;
    let codes: Vec<_> = (0..matches).map(|_| Arc::new(OnceCell::new())).collect();
    let moves = Schedule::every(period);
    let join = |number: usize| {
        // The players of one match fill the period evenly.
        let schedule = moves.staggered(number / in_each + number % in_each * matches, players);
        let hello = player::hello("player", number);
        let code = codes[number / in_each].clone();
        async move {
            if in_each > 2 {
                return Player::join_party(endpoint, hello, game, &code, schedule).await;
            }
            let seek = ClientMessage::Seek { game, mode: Mode::Battle };
            Player::join(endpoint, hello, [seek.clone(), seek], schedule).await
        }
    };
    let group = Group::connect(&Handle::current(), players, &harness.bar, join).await?;
    harness.measure(server, harness.options.seconds, group, Group::default()).await
}
