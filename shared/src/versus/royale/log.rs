//! A Royale's timed inputs: each entry is a byte for the side, and then an entry as a duel's log has it.

use serde::{Deserialize, Serialize};

use super::MOST_PLAYERS;
use crate::input::Input;
use crate::log::{damaged, read_entry, write_entry};
use crate::{Invalid, Side, Sides};

/// The time of each side's last entry.
type Latest = [u32; MOST_PLAYERS];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct RoyaleLog {
    bytes: Vec<u8>,
    latest: Latest,
}

impl RoyaleLog {
    /// The log only grows at its end, so a journal can store it in pieces.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn push(&mut self, side: usize, at: u32, input: Input) {
        self.bytes.push(side as u8);
        write_entry(&mut self.bytes, Side::First, at - self.latest[side], input);
        self.latest[side] = at;
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = (usize, u32, Input)> {
        let mut rest = self.bytes.as_slice();
        let mut latest = Latest::default();
        std::iter::from_fn(move || read(&mut rest, &mut latest))
    }
}

fn read(rest: &mut &[u8], latest: &mut Latest) -> Option<(usize, u32, Input)> {
    let side = usize::from(*rest.split_off_first()?);
    let last_at = latest.get_mut(side)?;
    let (_, at, input) = read_entry(rest, &mut Sides([*last_at; 2]))?;
    *last_at = at;
    Some((side, at, input))
}

impl TryFrom<Vec<u8>> for RoyaleLog {
    type Error = Invalid;

    fn try_from(bytes: Vec<u8>) -> Result<RoyaleLog, Invalid> {
        let mut rest = bytes.as_slice();
        let mut latest = Latest::default();
        while !rest.is_empty() {
            read(&mut rest, &mut latest).ok_or_else(damaged)?;
        }
        Ok(RoyaleLog { bytes, latest })
    }
}

impl From<RoyaleLog> for Vec<u8> {
    fn from(log: RoyaleLog) -> Vec<u8> {
        log.bytes
    }
}
