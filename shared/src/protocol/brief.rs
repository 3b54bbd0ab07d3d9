//! The short binary form of the message that is sent most: an update after a slide that caused no event.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Board, Direction, Invalid, Move, Side, Status, Update, Waiting, board, tiles};

/// The bits of the side, direction, lives, queued stones, time to the next drop, `seq`, score and `at`.
const WIDTHS: [u32; 8] = [1, 2, 2, 3, 12, 13, 20, 19];

#[derive(Serialize, Deserialize)]
enum Form<'a> {
    Whole(Cow<'a, Update>),
    Brief(Brief<'a>),
}

#[derive(Serialize, Deserialize)]
struct Brief<'a> {
    numbers: [u8; 9],
    tiles: [u8; 10],
    stones: Cow<'a, [u8]>,
}

impl Brief<'_> {
    /// `None` unless the short form loses nothing.
    fn of(update: &Update) -> Option<Brief<'_>> {
        let Update {
            side,
            seq,
            score,
            board: Board::Tiles(grid),
            locked_ms: 0,
            at,
            played: Some(Move::Slide(way)),
            status,
            events,
        } = update
        else {
            return None;
        };
        let Status { health, stones, queue, away_until: None, done: false } = status else { return None };
        let (amount, in_ms) = match (&events[..], &queue[..]) {
            ([], []) => (0, 0),
            ([], &[Waiting { amount: amount @ 1.., in_ms }]) => (amount, in_ms),
            _ => return None,
        };
        let numbers = [*side as u32, *way as u32, *health, amount, in_ms, *seq, *score, *at];
        let mut bits = 0u128;
        for (number, width) in numbers.into_iter().zip(WIDTHS).rev() {
            if number >> width != 0 {
                return None;
            }
            bits = bits << width | u128::from(number);
        }
        Some(Brief {
            numbers: *bits.to_le_bytes().first_chunk()?,
            tiles: board::pack(grid.codes(), 5),
            stones: stones.into(),
        })
    }

    fn expand(self) -> Result<Update, Invalid> {
        let mut bits = self.numbers.iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
        let [side, way, health, amount, in_ms, seq, score, at] = WIDTHS.map(|width| {
            let number = bits as u32 & ((1 << width) - 1);
            bits >>= width;
            number
        });
        let queue = Vec::from_iter((amount > 0).then_some(Waiting { amount, in_ms }));
        let status = Status { health, stones: self.stones.into_owned(), queue, ..Status::default() };
        let board = Board::Tiles(tiles::Grid::from_codes(board::unpack(&self.tiles, 5))?);
        let played = Some(Move::Slide(Direction::ALL[way as usize]));
        Ok(Update { seq, score, at, played, status, ..Update::opening(Side::BOTH[side as usize], board) })
    }
}

pub(super) fn serialize<S: Serializer>(update: &Update, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        return update.serialize(serializer);
    }
    Brief::of(update).map_or(Form::Whole(Cow::Borrowed(update)), Form::Brief).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Update, D::Error> {
    if deserializer.is_human_readable() {
        return Update::deserialize(deserializer);
    }
    match Form::deserialize(deserializer)? {
        Form::Whole(update) => Ok(update.into_owned()),
        Form::Brief(brief) => brief.expand().map_err(D::Error::custom),
    }
}
