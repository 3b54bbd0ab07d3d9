//! What has happened in a match, worked out from its updates: each side's figures, its stones and its lost lives.

mod stones;
#[cfg(test)]
mod tests;

use tileduel_shared::versus::rules::{HIT_DELAY, gem_numbers};
use tileduel_shared::{Board, Event, Family, Game, Move, Side, Sides, Update};

pub(crate) use stones::{Origin, Stones};

/// A board that had no move left.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Jam {
    pub at: u32,
    /// The stone that ended it, unless the player's own move did.
    pub last_stone: Option<Origin>,
    /// The stones that were on the board.
    pub in_the_way: Vec<Origin>,
}

#[derive(Clone)]
pub(crate) struct SideStory {
    pub view: Update,
    pub stones: Stones,
    pub moves: u32,
    /// In stones, or with gems in damage.
    pub sent: u32,
    pub cancelled: u32,
    pub best_tile: u32,
    pub best_chain: u32,
    pub specials_made: u32,
    pub combinations: u32,
    /// The chain of the latest update: the steps of a cascade, or the merges that made one tile.
    pub chain: u32,
    pub jams: Vec<Jam>,
}

impl SideStory {
    pub fn new(view: Update) -> SideStory {
        SideStory {
            stones: Stones::new(&view),
            moves: 0,
            sent: 0,
            cancelled: 0,
            best_tile: highest(&view),
            best_chain: 0,
            specials_made: 0,
            combinations: 0,
            chain: 0,
            jams: Vec::new(),
            view,
        }
    }

    pub fn follow(&mut self, game: Game, update: &Update) {
        self.chain = chain_of(game, &self.view, update);
        self.best_chain = self.best_chain.max(self.chain);
        self.best_tile = self.best_tile.max(highest(update));
        self.moves += u32::from(update.played.is_some());
        for event in &update.events {
            match *event {
                Event::Attack { amount, arrives_at } => {
                    self.sent = self.sent.saturating_add(weight(game, amount, arrives_at.saturating_add(HIT_DELAY)));
                }
                Event::Blocked { amount } => {
                    self.cancelled = self.cancelled.saturating_add(weight(game, amount, update.at));
                }
                Event::Made { .. } => self.specials_made += 1,
                Event::Blast { kind, .. } if kind.is_combination() => self.combinations += 1,
                _ => {}
            }
        }
        if let Some(merging) = game.merging() {
            self.jams.extend(self.stones.follow(merging, &self.view, update));
        }
        self.view = update.clone();
    }
}

#[derive(Clone)]
pub(crate) struct Story {
    pub game: Game,
    pub sides: Sides<SideStory>,
}

impl Story {
    /// A story from these views on. It does not know where the stones in them came from.
    pub fn new(game: Game, views: Sides<Update>) -> Story {
        Story { game, sides: Sides(views.0.map(SideStory::new)) }
    }

    /// The story of a replay's updates, which begin with the two openings.
    pub fn of(game: Game, updates: &[Update]) -> Option<Story> {
        let ([first, second], rest) = updates.split_first_chunk()?;
        let mut story = Story::new(game, Sides([first.clone(), second.clone()]));
        for update in rest {
            story.follow(update);
        }
        Some(story)
    }

    pub fn follow(&mut self, update: &Update) {
        self.sides[update.side].follow(self.game, update);
        for event in &update.events {
            if let Event::Attack { amount, arrives_at } = *event {
                self.sides[update.side.other()].stones.expect(amount, arrives_at);
            }
        }
    }

    /// For how long the match ran.
    pub fn length(&self) -> u32 {
        self.sides[Side::First].view.at.max(self.sides[Side::Second].view.at)
    }
}

/// An amount from an update as the screen gives it: stones, or the damage that points do when they land `at` that time.
pub(crate) fn weight(game: Game, amount: u32, at: u32) -> u32 {
    match game.family() {
        Family::Tiles(_) => amount,
        Family::Gems(clearing) => gem_numbers(clearing).damage(amount, at),
    }
}

fn highest(view: &Update) -> u32 {
    if let Board::Tiles(grid) = view.board { grid.highest() } else { 0 }
}

/// Whether `after` is the slide of `before` that it names, with no update skipped between them.
pub(crate) fn is_next_slide(game: Game, before: &Update, after: &Update) -> bool {
    let (Board::Tiles(grid), Some(Move::Slide(direction)), Some(merging)) =
        (before.board, after.played, game.merging())
    else {
        return false;
    };
    grid.slide(merging, direction).is_some_and(|(_, points)| before.score.checked_add(points) == Some(after.score))
}

pub(crate) fn chain_of(game: Game, before: &Update, after: &Update) -> u32 {
    match (before.board, after.played, after.events.first(), game.merging()) {
        (_, _, Some(Event::Cascade { steps }), _) => steps.len() as u32,
        (Board::Tiles(grid), Some(Move::Slide(direction)), _, Some(merging)) if is_next_slide(game, before, after) => {
            let paths = grid.paths(merging, direction);
            let merges = paths.iter().map(|path| paths.iter().filter(|other| other.to == path.to).count() - 1);
            merges.max().unwrap_or(0) as u32
        }
        _ => 0,
    }
}
