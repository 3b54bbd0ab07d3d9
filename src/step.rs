//! `tileduel step`: the rules as a filter, for bot authors and tests. It spawns and refills nothing.

use std::io::{self, BufRead, Read, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use tileduel_shared::{Board, Family, Game, Move, bots};

const MAX_LINE: u64 = 64 * 1024;

#[derive(Deserialize)]
struct Question {
    game: String,
    board: Vec<Vec<i64>>,
    #[serde(rename = "move")]
    played: Option<Move>,
    #[serde(default)]
    hint: bool,
}

pub fn run(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if (&mut input).take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let answer = if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err("the line is over 64 KiB".into())
        } else {
            answer(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))
        };
        let answer = answer.unwrap_or_else(|cause| json!({ "error": cause.to_string() }));
        writeln!(output, "{answer}")?;
        output.flush()?;
    }
}

fn answer(line: &[u8]) -> Result<Value, Box<dyn std::error::Error>> {
    let question: Question = serde_json::from_slice(line)?;
    let game: Game = question.game.parse()?;
    let board = Board::from_rows(game, &question.board)?;
    if question.hint {
        return Ok(json!({ "best": bots::best_move(game, &board) }));
    }
    if let Some(played) = question.played {
        game.check(played)?;
    }
    match (board, game.family(), question.played) {
        (Board::Tiles(grid), Family::Tiles(merging), Some(Move::Slide(direction))) => {
            let slid = grid.slide(merging, direction);
            let (after, points) = slid.unwrap_or((grid, 0));
            let after = Board::Tiles(after);
            Ok(json!({ "after": after, "points": points, "moved": slid.is_some(), "can_move": grid.can_move() }))
        }
        (Board::Gems(mut grid), Family::Gems(clearing), played) => {
            let swapped = if let Some(Move::Swap(a, b)) = played { Some((a, b)) } else { None };
            if let Some((a, b)) = swapped {
                grid = grid.swapped(a, b).ok_or("only gems swap, and one of those cells is empty or a stone")?;
            }
            let (step, events) = clearing.step(&mut grid, 0, swapped);
            let group_sizes: Vec<usize> = step.groups.iter().map(Vec::len).collect();
            let mut answer = json!({ "after": step.board, "points": step.points, "groups": group_sizes });
            if !events.is_empty() {
                answer["events"] = json!(events);
            }
            Ok(answer)
        }
        _ => Err("give a \"move\", such as {\"slide\":\"left\"}, or \"hint\":true".into()),
    }
}
