//! The board of any game, as it travels: rows of numbers in JSON, packed bits in binary.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Family, Game, Invalid, gems, tiles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Board {
    Tiles(tiles::Grid),
    Gems(gems::Grid),
}

impl Board {
    /// Reads rows of cells: a tile's value or a gem as in [`gems::Grid::values`], 0 for empty and −1 for a stone.
    pub fn from_rows(game: Game, rows: &[Vec<i64>]) -> Result<Board, Invalid> {
        let size = if game.merging().is_some() { tiles::SIZE } else { gems::SIZE };
        if rows.len() != size || rows.iter().any(|row| row.len() != size) {
            return Err(Invalid::new(format!("a {game} board is {size} rows of {size} cells")));
        }
        let cells = rows.concat();
        match game.family() {
            Family::Tiles(_) => tiles::Grid::from_values(&cells).map(Board::Tiles),
            Family::Gems(clearing) => gems::Grid::from_values(&cells, clearing).map(Board::Gems),
        }
    }

    pub fn rows(&self) -> Vec<Vec<i64>> {
        match self {
            Board::Tiles(grid) => grid.values().chunks(tiles::SIZE).map(<[i64]>::to_vec).collect(),
            Board::Gems(grid) => grid.values().chunks(gems::SIZE).map(<[i64]>::to_vec).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Packed {
    Tiles([u8; 10]),
    Gems([u8; 24]),
    /// From version 2: a board that holds anything which match-3 lacks.
    BlastGems([[u8; 24]; 2]),
}

/// Packs cells of `width` bits each, the first in the lowest bits.
pub(crate) fn pack<const CELLS: usize, const BYTES: usize>(cells: [u8; CELLS], width: usize) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    for (eight, packed) in cells.chunks(8).zip(bytes.chunks_mut(width)) {
        let bits = eight.iter().rev().fold(0u64, |bits, &cell| bits << width | u64::from(cell));
        packed.copy_from_slice(&bits.to_le_bytes()[..width]);
    }
    bytes
}

pub(crate) fn unpack<const CELLS: usize>(bytes: &[u8], width: usize) -> [u8; CELLS] {
    std::array::from_fn(|index| {
        let eight = &bytes[index / 8 * width..][..width];
        let bits = eight.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        (bits >> (index % 8 * width)) as u8 & ((1 << width) - 1)
    })
}

/// The lower three bits of each cell's code, and the upper three where there is need of them.
fn pack_gems(grid: &gems::Grid) -> Packed {
    let codes: [u8; 64] = (*grid).into();
    let lower = pack(codes.map(|code| code & 7), 3);
    if codes.iter().all(|&code| code < 7) {
        return Packed::Gems(lower);
    }
    Packed::BlastGems([lower, pack(codes.map(|code| code >> 3), 3)])
}

fn unpack_gems(halves: [[u8; 24]; 2]) -> Result<Board, Invalid> {
    let [lower, upper] = halves.map(|bytes| unpack::<64>(&bytes, 3));
    let codes: Vec<u8> = lower.into_iter().zip(upper).map(|(lower, upper)| upper << 3 | lower).collect();
    gems::Grid::try_from(codes).map(Board::Gems)
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            _ if serializer.is_human_readable() => self.rows().serialize(serializer),
            Board::Tiles(grid) => Packed::Tiles(pack(grid.codes(), 5)).serialize(serializer),
            Board::Gems(grid) => pack_gems(grid).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Board {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let board = if deserializer.is_human_readable() {
            let rows = Vec::<Vec<i64>>::deserialize(deserializer)?;
            // Every board of match-3 is one of Blast as well.
            Board::from_rows(if rows.len() == gems::SIZE { Game::Blast } else { Game::Classic }, &rows)
        } else {
            match Packed::deserialize(deserializer)? {
                Packed::Tiles(bytes) => tiles::Grid::from_codes(unpack(&bytes, 5)).map(Board::Tiles),
                Packed::Gems(bytes) => unpack_gems([bytes, [0; 24]]),
                Packed::BlastGems(halves) => unpack_gems(halves),
            }
        };
        board.map_err(D::Error::custom)
    }
}

impl JsonSchema for Board {
    fn schema_name() -> Cow<'static, str> {
        "Board".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Rows from the top. A cell is a tile's value or a gem from 1 to 5; 0 is empty, -1 a stone. \
                Blast also has gem 6, adds 10 to a row gem, 20 to a column gem and 30 to a bomb, and has 40 for a prism.",
            "type": "array",
            "minItems": 4,
            "maxItems": 8,
            "items": { "type": "array", "minItems": 4, "maxItems": 8, "items": { "type": "integer", "minimum": -1 } }
        })
    }
}
