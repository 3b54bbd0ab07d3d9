//! Timed inputs in two or three bytes each: the body of replays, saves and the server's journal.

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::{Cell, Direction, Invalid, Move, Side, Sides};

const LEAVE: u8 = 4;
const AWAY: u8 = 5;
const BACK: u8 = 6;
/// The 56 swaps within rows start here, and the 56 within columns follow.
const ROW_SWAPS: u8 = 8;
const COLUMN_SWAPS: u8 = ROW_SWAPS + 56;
const END: u8 = COLUMN_SWAPS + 56;

/// Each entry is one byte for the side and the input, then the time since that side's last entry as LEB128.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Log {
    bytes: Vec<u8>,
    /// The time of each side's last entry.
    latest: Sides<u32>,
}

impl Log {
    /// The log only grows at its end, so a journal can store it in pieces.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A swap must be of neighbours on the board, and a side's times must not go back.
    pub(crate) fn push(&mut self, side: Side, at: u32, input: Input) {
        write_entry(&mut self.bytes, side, at - self.latest[side], input);
        self.latest[side] = at;
    }

    pub fn inputs(&self) -> impl Iterator<Item = (Side, u32, Input)> {
        let mut rest = self.bytes.as_slice();
        let mut latest = Sides::default();
        std::iter::from_fn(move || read_entry(&mut rest, &mut latest))
    }
}

pub(crate) fn write_entry(bytes: &mut Vec<u8>, side: Side, mut pause: u32, input: Input) {
    bytes.push(u8::from(side) << 7 | code(input));
    while pause >= 0x80 {
        bytes.push(pause as u8 | 0x80);
        pause >>= 7;
    }
    bytes.push(pause as u8);
}

fn code(input: Input) -> u8 {
    match input {
        Input::Move(Move::Slide(direction)) => direction as u8,
        Input::Move(Move::Swap(a, b)) if a.0 == b.0 => ROW_SWAPS + a.0 * 7 + a.1.min(b.1),
        Input::Move(Move::Swap(a, b)) => COLUMN_SWAPS + a.0.min(b.0) * 8 + a.1,
        Input::Leave => LEAVE,
        Input::Away => AWAY,
        Input::Back => BACK,
    }
}

fn input(code: u8) -> Option<Input> {
    let swap = |first: Cell, rows, columns| Input::Move(Move::Swap(first, Cell(first.0 + rows, first.1 + columns)));
    Some(match code {
        ..LEAVE => Input::Move(Move::Slide(Direction::ALL[usize::from(code)])),
        LEAVE => Input::Leave,
        AWAY => Input::Away,
        BACK => Input::Back,
        ROW_SWAPS..COLUMN_SWAPS => swap(Cell::at(usize::from(code - ROW_SWAPS), 7), 0, 1),
        COLUMN_SWAPS..END => swap(Cell::at(usize::from(code - COLUMN_SWAPS), 8), 1, 0),
        _ => return None,
    })
}

pub(crate) fn read_entry(rest: &mut &[u8], latest: &mut Sides<u32>) -> Option<(Side, u32, Input)> {
    let (&head, tail) = rest.split_first()?;
    let last_byte = tail.iter().take(4).position(|byte| byte & 0x80 == 0)?;
    let (pause, tail) = tail.split_at(last_byte + 1);
    let pause = pause.iter().rev().fold(0, |pause, byte| pause << 7 | u32::from(byte & 0x7f));
    let side = Side::BOTH[usize::from(head >> 7)];
    let at = latest[side].checked_add(pause)?;
    let input = input(head & 0x7f)?;
    latest[side] = at;
    *rest = tail;
    Some((side, at, input))
}

pub(crate) fn damaged() -> Invalid {
    Invalid::new("its list of moves is damaged")
}

impl TryFrom<Vec<u8>> for Log {
    type Error = Invalid;

    fn try_from(bytes: Vec<u8>) -> Result<Log, Invalid> {
        let mut rest = bytes.as_slice();
        let mut latest = Sides::default();
        while !rest.is_empty() {
            read_entry(&mut rest, &mut latest).ok_or_else(damaged)?;
        }
        Ok(Log { bytes, latest })
    }
}

impl From<Log> for Vec<u8> {
    fn from(log: Log) -> Vec<u8> {
        log.bytes
    }
}
