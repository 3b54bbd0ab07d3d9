//! The soak's visitors, who come and go in every way that a client can, well or badly.

use std::time::Duration;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode, Rng};
use tokio::time::{sleep, timeout};

use crate::Result;
use crate::connection::{Connection, encode};
use crate::counters::SharedCounters;
use crate::endpoint::Endpoint;
use crate::group::Member;
use crate::idler::{Idler, PING_EVERY};
use crate::player::{Player, SEEK, hello};
use crate::schedule::Schedule;
use crate::script::Client;

const MOVE_EVERY: Duration = Duration::from_millis(500);
/// Longer than the server waits for an answer to its pings.
const LONGEST_STAY_MS: u32 = 70_000;
/// Longer than a seat waits, so some who drop are back in time and some are not.
const LONGEST_ABSENCE_MS: u32 = 40_000;
/// A visitor who never reads asks for the lobby this often, so that answers pile up.
const UNREAD_LIST_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
enum Behaviour {
    /// Plays, and vanishes in mid-match.
    Drop,
    /// Plays, drops, and comes straight back to leave properly.
    Resign,
    Challenge,
    Invite,
    Watch,
    WatchWithoutReading,
    AskWithoutReading,
    Chat,
    NeverSayHello,
}

/// Each with its share of the visits.
const MIX: [(Behaviour, usize); 9] = [
    (Behaviour::Drop, 12),
    (Behaviour::Resign, 8),
    (Behaviour::Challenge, 2),
    (Behaviour::Invite, 1),
    (Behaviour::Watch, 8),
    (Behaviour::WatchWithoutReading, 4),
    (Behaviour::AskWithoutReading, 1),
    (Behaviour::Chat, 3),
    (Behaviour::NeverSayHello, 1),
];

/// Stays away for a while, and then makes one visit. It fails if the server ends it, as it should for some.
pub async fn visit(endpoint: Endpoint, visitor: usize, rng: &mut Rng, counters: &SharedCounters) -> Result {
    let behaviour = pick_behaviour(rng)?;
    let absence = Duration::from_millis(rng.below(LONGEST_ABSENCE_MS).into());
    let stay = Duration::from_millis(rng.below(LONGEST_STAY_MS).into());
    sleep(absence).await;
    if let Ok(ended_early) = timeout(stay, act(behaviour, endpoint, visitor, counters)).await {
        ended_early?;
    }
    if matches!(behaviour, Behaviour::Resign) {
        let (mut connection, in_match) = endpoint.log_in(hello("visitor", visitor)).await?;
        if in_match {
            connection.send(encode(&ClientMessage::Leave)).await?;
            // Leaving has no answer, so a pong shows that the server has read it.
            connection.ask(&ClientMessage::Ping { sent: 0 }).await?;
        }
    }
    Ok(())
}

fn pick_behaviour(rng: &mut Rng) -> Result<Behaviour> {
    let mut weighted = Vec::new();
    for (behaviour, share) in MIX {
        weighted.extend(std::iter::repeat_n(behaviour, share));
    }
    Ok(rng.pick(&weighted).ok_or("the mix of behaviours is empty")?)
}

async fn act(behaviour: Behaviour, endpoint: Endpoint, visitor: usize, counters: &SharedCounters) -> Result {
    let hello = hello("visitor", visitor);
    let schedule = Schedule::every(MOVE_EVERY);
    let game = Game::Classic;
    let mode = Mode::Battle;
    let guest = async |request: ClientMessage| -> Result<Connection> {
        let mut connection = endpoint.log_in_as_guest().await?;
        connection.send(encode(&request)).await?;
        Ok(connection)
    };
    let client = match behaviour {
        Behaviour::Drop | Behaviour::Resign => Player::join(endpoint, hello, [SEEK; 2], schedule).await?,
        Behaviour::Challenge => {
            let challenge = ClientMessage::Challenge { game, mode, level: Level::ALL[1] };
            Player::join(endpoint, hello, [challenge, SEEK], schedule).await?
        }
        Behaviour::Invite => Client::reading(guest(ClientMessage::Invite { game, mode }).await?),
        Behaviour::Watch => Client::reading(guest(ClientMessage::Tv { step: 0 }).await?),
        Behaviour::WatchWithoutReading => {
            let _open = guest(ClientMessage::Tv { step: 0 }).await?;
            std::future::pending().await
        }
        Behaviour::AskWithoutReading => {
            let mut connection = endpoint.log_in_as_guest().await?;
            loop {
                connection.send(encode(&ClientMessage::List)).await?;
                sleep(UNREAD_LIST_EVERY).await;
            }
        }
        Behaviour::Chat => Idler::join(endpoint, hello, true, Schedule::every(PING_EVERY)).await?,
        Behaviour::NeverSayHello => Client::reading(Connection::open(endpoint.address, "/").await?),
    };
    client.run(visitor as u64, counters).await
}
