//! Solo play line by line, with no escape codes, for screen readers and pipes.

use std::io::{self, BufRead, Read, Write};

use tileduel_shared::bots::analysis::hint;
use tileduel_shared::gems::{Clearing, Piece, SIZE, Special, Step};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::{Board, Cell, Direction, Event, Family, Game, Move, Rng, Text};

use crate::input::Key;
use crate::words::stars_won;

/// A longer line is no move.
const MAX_LINE: u64 = 1024;
/// The time that a replay would show between moves.
const PAUSE_MS: u32 = 500;
const SPECIAL_GEMS: &str = "After a gem, r clears its row, c its column, and b is a bomb. P is a prism.";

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
    if let Some([second, third]) = solo.star_scores() {
        writeln!(out, "Finish for one star. {second} points earn two, and {third} three.")?;
    }
    if settings.game == Game::Blast {
        writeln!(out, "{SPECIAL_GEMS}")?;
    }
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
                if let Some(best) = hint(&solo) {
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
        _ if !solo.is_over() => String::new(),
        Some(0) => format!("Game over: no swaps left.{} ", stars_won(&solo)),
        _ if solo.has_won() => "Game over: no move is left. ".into(),
        _ => "Game over: no move is left, so you lose. ".into(),
    };
    writeln!(out, "{ending}Final score: {}", solo.latest().score)?;
    out.flush()
}

fn explain(settings: Settings) -> String {
    match settings.game.family() {
        Family::Tiles(_) => crate::screens::explain_game(settings.game).into(),
        Family::Gems(Clearing::Plain) => "Swap neighbouring gems to line up three or more.".into(),
        Family::Gems(Clearing::Blast) => format!(
            "Swap neighbouring gems to line up three or more. Four in a line leave a line gem, an L or a T a bomb, \
             and five a prism. {SPECIAL_GEMS} Line a special gem up with its colour to set it off. A prism swaps with \
             any gem, and clears that colour. Any two special gems swap, for a larger blast."
        ),
    }
}

/// Shows a wholly random match-3 board settling by itself.
pub fn settle(seed: u64, out: impl Write) -> io::Result<()> {
    settle_by(Clearing::Plain, seed, out)
}

#[doc(hidden)]
pub fn settle_by(clearing: Clearing, seed: u64, mut out: impl Write) -> io::Result<()> {
    let family = Family::Gems(clearing);
    let mut rng = Rng::new(seed);
    let mut grid = clearing.random(&mut rng);
    writeln!(out, "A random board, seed {seed}.")?;
    show_board(family, &Board::Gems(grid), &mut out)?;
    let (steps, specials) = clearing.settle(&mut grid, None, &mut rng);
    for (number, step) in (0..).zip(&steps) {
        show_step(number, step, &specials, &mut out)?;
        show_board(family, &step.board, &mut out)?;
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
                for (number, step) in (0..).zip(steps) {
                    show_step(number, step, &solo.latest().events, out)?;
                    if number as usize + 1 < steps.len() {
                        show_board(solo.settings().game.family(), &step.board, out)?;
                    }
                }
            }
            Event::Redealt => writeln!(out, "No swap was left, so the board is dealt again.")?,
            _ => {}
        }
    }
    show(solo, out)
}

/// `number` counts from 0, as it does in the events.
fn show_step(number: u32, step: &Step, events: &[Event], out: &mut impl Write) -> io::Result<()> {
    let list = |cells: &Vec<Cell>| cells.iter().map(Cell::to_string).collect::<Vec<_>>().join(" ");
    let groups: Vec<String> = step.groups.iter().map(list).collect();
    let what = if groups.is_empty() { "blasted".into() } else { format!("cleared {}", groups.join(", and ")) };
    writeln!(out, "Step {}: {what} for {} points.", number + 1, step.points)?;
    for event in events {
        match event {
            Event::Made { step, cell, gem } if *step == number => writeln!(out, "Made a {gem} at {cell}.")?,
            Event::Blast { step, cell, kind, hit } if *step == number => {
                writeln!(out, "{kind} blast at {cell} hit {}.", list(hit))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn show(solo: &Solo, out: &mut impl Write) -> io::Result<()> {
    show_board(solo.settings().game.family(), &solo.latest().board, out)?;
    let swaps = solo.swaps_left().map(|left| format!(". Swaps left: {left}")).unwrap_or_default();
    writeln!(out, "Score: {}{swaps}", solo.latest().score)
}

fn show_board(family: Family, board: &Board, out: &mut impl Write) -> io::Result<()> {
    let Board::Gems(grid) = board else {
        for row in board.rows() {
            let cells = row.iter().map(|&cell| if cell == 0 { ".".into() } else { cell.to_string() });
            writeln!(out, "{}", cells.map(|cell| format!("{cell:>7}")).collect::<String>())?;
        }
        return Ok(());
    };
    let width = if family == Family::Gems(Clearing::Blast) { 3 } else { 2 };
    let columns: String = ('a'..='h').map(|letter| format!("{letter:width$}")).collect();
    writeln!(out, "   {}", columns.trim_end())?;
    for (number, row) in (1..).zip(grid.pieces().chunks(SIZE)) {
        let gems: String = row.iter().map(|&piece| format!("{:width$}", name_of(piece))).collect();
        writeln!(out, "{number}: {}", gems.trim_end())?;
    }
    Ok(())
}

fn name_of(piece: Piece) -> String {
    let letter = match piece.special() {
        None => "",
        Some(Special::Row) => "r",
        Some(Special::Column) => "c",
        Some(Special::Bomb) => "b",
        Some(_) => "P",
    };
    piece.colour().map(|colour| colour.to_string()).unwrap_or_default() + letter
}
