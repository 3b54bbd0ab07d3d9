//! Who has blocked whom, and what must not pass between the two from then on. Nobody here takes a block back.

use std::collections::{BTreeMap, BTreeSet};

use tileduel_shared::Name;
use tileduel_shared::protocol::{ServerMessage, Start};

use crate::faults::Faults;

type Pair = BTreeSet<Name>;

#[derive(Default)]
pub struct Blocks {
    /// Those who have asked for a block, and those whom they named.
    pub involved: BTreeSet<Name>,
    /// When the database took each one.
    stored_at: BTreeMap<Pair, u64>,
    /// They met before their block, and may go on with rematches.
    met: BTreeSet<Pair>,
}

fn pair(first: &Name, second: &Name) -> Pair {
    [first.clone(), second.clone()].into()
}

impl Blocks {
    pub fn count(&self) -> u64 {
        self.stored_at.len() as u64
    }

    pub fn note_stored(&mut self, owner: &Name, blocked: &[Name], now: u64) {
        for name in blocked {
            self.stored_at.entry(pair(owner, name)).or_insert(now);
        }
    }

    pub fn check(&mut self, to: &Name, message: &ServerMessage, faults: &Faults, now: u64) -> Result<(), &'static str> {
        match message {
            ServerMessage::Chat { from, text, .. } => {
                let said_at = text.rsplit(' ').next().and_then(|time| time.parse::<u64>().ok());
                if self.stored_at.get(&pair(from, to)).zip(said_at).is_some_and(|(&since, said)| said > since) {
                    return Err("chat across a block");
                }
            }
            ServerMessage::Offered(offer) if self.holds(&pair(&offer.from, to), faults, now) => {
                return Err("a challenge across a block");
            }
            ServerMessage::Start(start) if start.rated => return self.check_pairing(start, faults, now),
            _ => {}
        }
        Ok(())
    }

    fn check_pairing(&mut self, start: &Start, faults: &Faults, now: u64) -> Result<(), &'static str> {
        let players = Pair::from_iter(start.sides.iter().map(|seat| seat.name.clone()));
        let is_fresh = start.clock_ms == 0 && start.paused_ms.is_none();
        if is_fresh && self.holds(&players, faults, now) && !self.met.contains(&players) {
            return Err("a pairing across a block");
        }
        self.met.insert(players);
        Ok(())
    }

    fn holds(&self, pair: &Pair, faults: &Faults, now: u64) -> bool {
        self.stored_at.get(pair).is_some_and(|&since| !faults.may_be_on_its_way(since, now))
    }
}
