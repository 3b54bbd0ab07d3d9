//! What a match costs whose players are on two servers, against one on a server that is alone.
//!
//! Both servers and NATS share one core, so the delay includes their waiting for each other. PostgreSQL is not counted,
//! while the lone server's SQLite is.

use std::sync::Arc;

use tileduel_shared::protocol::{ClientMessage, ServerMessage};
use tileduel_shared::{Game, InviteCode, Mode};
use tokio::runtime::Handle;
use tokio::sync::SetOnce;

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use crate::Result;
use crate::connection::encode;
use crate::endpoint::Endpoint;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::player::{self, Player};
use crate::rounds::Rounds;
use crate::schedule::Schedule;
use crate::script::Client;
use crate::server::{Kind, Server};
use crate::services::TwoServers;

const MATCHES: usize = 500;
const TURNS: u64 = 3;

pub fn seconds(options: &Options) -> u64 {
    2 * TURNS * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let (mut ours, mut theirs) = (Rounds(Vec::new()), Rounds(Vec::new()));
    for _ in 0..TURNS {
        let alone = harness.start(Kind::Tileduel, "one server").await?;
        theirs.0.extend(play(harness, [&alone; 2], &[]).await?.0);
        drop(alone);
        ours.0.extend(play_across(harness).await?.0);
    }
    let both = Comparison { ours: &ours, name: "one server", theirs: &theirs };
    let mut figures = vec![
        both.cpu_a_move().target(3.0, 2.0),
        Figure::new("Median delay added", ours.latency_ms(50) - theirs.latency_ms(50), "ms").target(1.0, 0.3),
        Figure::new("The same for the player who waits longer", ours.latency_ms(75) - theirs.latency_ms(75), "ms"),
        both.median_latency(),
        both.p99_latency(),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    Ok(figures)
}

async fn play_across(harness: &Harness) -> Result<Rounds> {
    harness.bar.set_prefix("two servers");
    let TwoServers { servers: [first, second], nats } = TwoServers::start(&harness.options).await?;
    play(harness, [&first, &second], &[second.pid(), nats.0.id()]).await
}

/// Each match has one player on each server. The CPU of the first server and of the `helpers` counts.
async fn play(harness: &Harness, servers: [&Server; 2], helpers: &[u32]) -> Result<Rounds> {
    let endpoints = [servers[0].endpoint()?, servers[1].endpoint()?];
    let matches = harness.options.scaled(MATCHES);
    let codes = Vec::from_iter((0..matches).map(|_| Arc::new(SetOnce::new())));
    let moves = Schedule::every(FIVE_A_SECOND);
    let join = |number: usize| {
        let (room, side) = (number / 2, number % 2);
        take_seat(endpoints[side], number, codes[room].clone(), moves.staggered(room + side * matches, 2 * matches))
    };
    let players = Group::connect(&Handle::current(), 2 * matches, &harness.bar, join).await?;
    harness.warm_up().await;
    harness.measure_with_helpers(servers[0], helpers, harness.options.seconds, players, Group::default()).await
}

/// A player with an even number invites the next.
async fn take_seat(
    endpoint: Endpoint,
    number: usize,
    code: Arc<SetOnce<InviteCode>>,
    schedule: Schedule,
) -> Result<Client> {
    let (mut connection, _) = endpoint.log_in(player::hello("player", number)).await?;
    if number.is_multiple_of(2) {
        match connection.ask(&ClientMessage::Invite { game: Game::Classic, mode: Mode::Battle }).await? {
            ServerMessage::Invited { code: given, .. } => code.set(given).map_err(|_| "a room has two codes")?,
            other => return Err(format!("{other:?} is no invite").into()),
        }
    } else {
        connection.send(encode(&ClientMessage::Join { code: code.wait().await.clone() })).await?;
    }
    Ok(Client::acting(connection, Player::new(ClientMessage::Rematch), schedule))
}
