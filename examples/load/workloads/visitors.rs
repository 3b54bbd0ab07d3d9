//! The soak's visitors, who come and go in every way that a client can, well or badly.

use std::net::SocketAddr;
use std::time::Duration;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode, Rng};
use tokio::time::{sleep, timeout};

use crate::Result;
use crate::connection::{Connection, encode};
use crate::counters::SharedCounters;
use crate::idler::{Idler, REFRESH};
use crate::player::{Player, SEEK, hello};
use crate::script::{Client, Schedule};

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
pub async fn visit(address: SocketAddr, visitor: usize, rng: &mut Rng, counters: &SharedCounters) -> Result {
    let mix: Vec<Behaviour> = MIX.into_iter().flat_map(|(visit, share)| std::iter::repeat_n(visit, share)).collect();
    let visit = rng.pick(&mix).ok_or("the mix of visits is empty")?;
    let [absence, stay] =
        [LONGEST_ABSENCE_MS, LONGEST_STAY_MS].map(|most| Duration::from_millis(rng.below(most).into()));
    sleep(absence).await;
    timeout(stay, act(visit, address, visitor, counters)).await.unwrap_or(Ok(()))?;
    if matches!(visit, Behaviour::Resign) {
        let (mut connection, in_match) = Connection::log_in(address, hello("visitor", visitor)).await?;
        if in_match {
            connection.ask(&ClientMessage::Leave).await?;
        }
    }
    Ok(())
}

async fn act(visit: Behaviour, address: SocketAddr, visitor: usize, counters: &SharedCounters) -> Result {
    let (hello, schedule, game, mode) =
        (hello("visitor", visitor), Schedule::every(MOVE_EVERY), Game::Classic, Mode::Battle);
    let guest = async |request: ClientMessage| -> Result<Connection> {
        let mut connection = Connection::guest(address).await?;
        connection.send(encode(&request)).await?;
        Ok(connection)
    };
    let client = match visit {
        Behaviour::Drop | Behaviour::Resign => Player::join(address, hello, [SEEK; 2], schedule).await?,
        Behaviour::Challenge => {
            let challenge = ClientMessage::Challenge { game, mode, level: Level::ALL[1] };
            Player::join(address, hello, [challenge, SEEK], schedule).await?
        }
        Behaviour::Invite => Client::reading(guest(ClientMessage::Invite { game, mode }).await?),
        Behaviour::Watch => Client::reading(guest(ClientMessage::Tv { step: 0 }).await?),
        Behaviour::WatchWithoutReading => {
            let _open = guest(ClientMessage::Tv { step: 0 }).await?;
            std::future::pending().await
        }
        Behaviour::AskWithoutReading => {
            let mut connection = Connection::guest(address).await?;
            loop {
                connection.send(encode(&ClientMessage::List)).await?;
                sleep(UNREAD_LIST_EVERY).await;
            }
        }
        Behaviour::Chat => Idler::join(address, hello, true, Schedule::every(REFRESH)).await?,
        Behaviour::NeverSayHello => Client::reading(Connection::open(address, "/").await?),
    };
    client.run(visitor as u64, counters).await
}
