//! The soak's visitors, who come and go in every way that a client can, well or badly.

use std::net::SocketAddr;
use std::time::Duration;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Game, Mode, Rng};
use tokio::time::{sleep, timeout};

use crate::Outcome;
use crate::duelist::{Duelist, SEEK, hello};
use crate::idler::{Idler, REFRESH};
use crate::script::{Beat, Client};
use crate::tally::SharedTally;
use crate::wire::{Wire, pack};

const MOVE_EVERY: Duration = Duration::from_millis(500);
/// Longer than the server waits for an answer to its pings.
const LONGEST_STAY_MS: u32 = 70_000;
/// Longer than a seat waits, so some who drop are back in time and some are not.
const LONGEST_ABSENCE_MS: u32 = 40_000;
/// A visitor who never reads asks for the lobby this often, so that answers pile up.
const UNREAD_LIST_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
enum Visit {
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
const MIX: [(Visit, usize); 9] = [
    (Visit::Drop, 12),
    (Visit::Resign, 8),
    (Visit::Challenge, 2),
    (Visit::Invite, 1),
    (Visit::Watch, 8),
    (Visit::WatchWithoutReading, 4),
    (Visit::AskWithoutReading, 1),
    (Visit::Chat, 3),
    (Visit::NeverSayHello, 1),
];

/// Stays away for a while, and then makes one visit. It fails if the server ends it, as it should for some.
pub async fn visit(address: SocketAddr, visitor: usize, rng: &mut Rng, tally: &SharedTally) -> Outcome {
    let mix: Vec<Visit> = MIX.into_iter().flat_map(|(visit, share)| std::iter::repeat_n(visit, share)).collect();
    let visit = rng.pick(&mix).ok_or("the mix of visits is empty")?;
    let [absence, stay] =
        [LONGEST_ABSENCE_MS, LONGEST_STAY_MS].map(|most| Duration::from_millis(rng.below(most).into()));
    sleep(absence).await;
    timeout(stay, act(visit, address, visitor, tally)).await.unwrap_or(Ok(()))?;
    if matches!(visit, Visit::Resign) {
        let (mut wire, in_match) = Wire::log_in(address, hello("visitor", visitor)).await?;
        if in_match {
            wire.ask(&ClientMessage::Leave).await?;
        }
    }
    Ok(())
}

async fn act(visit: Visit, address: SocketAddr, visitor: usize, tally: &SharedTally) -> Outcome {
    let (hello, beat, game, mode) = (hello("visitor", visitor), Beat::every(MOVE_EVERY), Game::Classic, Mode::Battle);
    let guest = async |request: ClientMessage| -> Outcome<Wire> {
        let mut wire = Wire::guest(address).await?;
        wire.send(pack(&request)).await?;
        Ok(wire)
    };
    let client = match visit {
        Visit::Drop | Visit::Resign => Duelist::join(address, hello, [SEEK; 2], beat).await?,
        Visit::Challenge => {
            let challenge = ClientMessage::Challenge { game, mode, level: Level::ALL[1] };
            Duelist::join(address, hello, [challenge, SEEK], beat).await?
        }
        Visit::Invite => Client::reading(guest(ClientMessage::Invite { game, mode }).await?),
        Visit::Watch => Client::reading(guest(ClientMessage::Tv { step: 0 }).await?),
        Visit::WatchWithoutReading => {
            let _open = guest(ClientMessage::Tv { step: 0 }).await?;
            std::future::pending().await
        }
        Visit::AskWithoutReading => {
            let mut wire = Wire::guest(address).await?;
            loop {
                wire.send(pack(&ClientMessage::List)).await?;
                sleep(UNREAD_LIST_EVERY).await;
            }
        }
        Visit::Chat => Idler::join(address, hello, true, Beat::every(REFRESH)).await?,
        Visit::NeverSayHello => Client::reading(Wire::open(address, "/").await?),
    };
    client.run(visitor as u64, tally).await
}
