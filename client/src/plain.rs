//! Solo play line by line, with no escape codes, for screen readers and pipes.

use std::io::{self, BufRead, Read, Write};

use tileduel_shared::gems::{self, Step};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::{Board, Cell, Direction, Event, Move, Rng, Text, bots};

use crate::input::Key;

/// A longer line is no move.
const MAX_LINE: u64 = 1024;
/// The time that a replay would show between moves.
const PAUSE_MS: u32 = 500;

/// Today's seed for the daily puzzle, or else a random one.
pub fn seed(daily: bool) -> u64 {
    crate::calendar::seed(daily, crate::calendar::unix_time())
}

/// Plays one game, to its end or to the end of the input.
pub fn play(settings: Settings, seed: u64, mut input: impl BufRead, mut out: impl Write) -> io::Result<()> {
    let mut solo = Solo::new(settings, seed);
    let how = match settings.game.merging() {
        Some(_) => "Type w, a, s, d or up, left, down, right",
        None => "Type two neighbouring cells to swap, such as c4 d4",
    };
    writeln!(out, "{}, seed {seed}. {how}; or undo, hint, help, quit.", settings.game)?;
    show(&solo, &mut out)?;
    while !solo.is_over() {
        out.flush()?;
        let Some(line) = read_line(&mut input)? else { break };
        let had_won = solo.has_won();
        let keys: String = line.chars().map(Key::latin).collect();
        match (keys.as_str(), parse_move(&keys, settings)) {
            ("", _) => {}
            ("q" | "quit" | "exit", _) => break,
            ("u" | "undo", _) if solo.undo() => show(&solo, &mut out)?,
            ("u" | "undo", _) => writeln!(out, "There is no move to undo.")?,
            ("?" | "help", _) => writeln!(out, "{} {how}; or undo, hint, help, quit.", explain(settings))?,
            ("hint", _) => {
                if let Some(best) = bots::best_move(settings.game, &solo.latest().board) {
                    writeln!(out, "Hint: {best}.")?;
                }
            }
            (_, None) => writeln!(out, "\"{}\" is no move. {how}.", line.chars().take(40).collect::<String>())?,
            (_, Some(played)) => match settings.game.check(played) {
                Err(cause) => writeln!(out, "{played} is no move: {cause}.")?,
                Ok(()) if solo.play(played, PAUSE_MS) => show_move(&solo, &mut out)?,
                Ok(()) if matches!(played, Move::Slide(_)) => writeln!(out, "Nothing moves {played}.")?,
                Ok(()) => writeln!(out, "Swapping {played} makes no run.")?,
            },
        }
        if solo.has_won() && !had_won {
            writeln!(out, "You win: you made {}! You may keep going.", settings.winning_tile)?;
        }
    }
    let ending = match solo.swaps_left() {
        _ if !solo.is_over() => "",
        Some(0) => "Game over: no swaps left. ",
        _ if solo.has_won() => "Game over: no move is left. ",
        _ => "Game over: no move is left, so you lose. ",
    };
    writeln!(out, "{ending}Final score: {}", solo.latest().score)?;
    out.flush()
}

fn explain(settings: Settings) -> &'static str {
    match settings.game.merging() {
        Some(_) => crate::screens::explain_game(settings.game),
        None => "Swap neighbouring gems to line up three or more.",
    }
}

/// Shows a wholly random match-3 board settling by itself.
pub fn settle(seed: u64, mut out: impl Write) -> io::Result<()> {
    let mut rng = Rng::new(seed);
    let mut grid = gems::Grid::random(&mut rng);
    writeln!(out, "A random board, seed {seed}.")?;
    show_board(&Board::Gems(grid), &mut out)?;
    let steps = grid.settle(&mut rng);
    for (number, step) in (1..).zip(&steps) {
        show_step(number, step, &mut out)?;
        show_board(&step.board, &mut out)?;
    }
    writeln!(out, "The board is still. Score: {}", steps.iter().map(|step| step.points).sum::<u32>())?;
    out.flush()
}

/// The next line, in small letters and safe to repeat.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    if input.take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(Text::new(String::from_utf8_lossy(&line).replace('\u{feff}', "")).to_lowercase()))
}

fn parse_move(line: &str, settings: Settings) -> Option<Move> {
    if settings.game.merging().is_some() {
        let named = |(direction, keys): &(Direction, [&str; 2])| keys.contains(&line) || line == direction.to_string();
        return Direction::ALL
            .into_iter()
            .zip([["a", "h"], ["d", "l"], ["w", "k"], ["s", "j"]])
            .find(named)
            .map(|(direction, _)| Move::Slide(direction));
    }
    match line.replace([' ', ',', '-'], "").as_bytes() {
        &[a @ b'a'..=b'h', b @ b'1'..=b'8', c @ b'a'..=b'h', d @ b'1'..=b'8'] => {
            Some(Move::Swap(Cell(b - b'1', a - b'a'), Cell(d - b'1', c - b'a')))
        }
        _ => None,
    }
}

fn show_move(solo: &Solo, out: &mut impl Write) -> io::Result<()> {
    for event in &solo.latest().events {
        match event {
            Event::Cascade { steps } => {
                for (number, step) in (1..).zip(steps) {
                    show_step(number, step, out)?;
                    if number < steps.len() {
                        show_board(&step.board, out)?;
                    }
                }
            }
            Event::Redealt => writeln!(out, "No swap was left, so the board is dealt again.")?,
            _ => {}
        }
    }
    show(solo, out)
}

fn show_step(number: usize, step: &Step, out: &mut impl Write) -> io::Result<()> {
    let cells = |group: &Vec<Cell>| group.iter().map(Cell::to_string).collect::<Vec<_>>().join(" ");
    let groups: Vec<String> = step.groups.iter().map(cells).collect();
    writeln!(out, "Step {number}: cleared {} for {} points.", groups.join(", and "), step.points)
}

fn show(solo: &Solo, out: &mut impl Write) -> io::Result<()> {
    show_board(&solo.latest().board, out)?;
    let swaps = solo.swaps_left().map(|left| format!(". Swaps left: {left}")).unwrap_or_default();
    writeln!(out, "Score: {}{swaps}", solo.latest().score)
}

fn show_board(board: &Board, out: &mut impl Write) -> io::Result<()> {
    let is_gems = matches!(board, Board::Gems(_));
    if is_gems {
        writeln!(out, "   a b c d e f g h")?;
    }
    for (number, row) in (1..).zip(board.rows()) {
        let cells = row.iter().map(|&cell| if cell == 0 { ".".into() } else { cell.to_string() });
        if is_gems {
            writeln!(out, "{number}: {}", cells.collect::<Vec<_>>().join(" "))?;
        } else {
            writeln!(out, "{}", cells.map(|cell| format!("{cell:>7}")).collect::<String>())?;
        }
    }
    Ok(())
}
