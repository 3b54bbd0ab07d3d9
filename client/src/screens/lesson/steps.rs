//! What the lessons say and set up.

use tileduel_shared::gems::{Clearing, Special};
use tileduel_shared::{Cell, Family, Game};

use super::stage::{Opening, Pieces, Step, Task};

const PLAIN: Opening = Opening { pieces: Pieces::Gems(&[]), seed: 1, queue: 0, charges: None, their_health: None };

pub(super) fn of(game: Game) -> &'static [Step] {
    course(game).1
}

/// What a game's lesson is remembered as.
pub(super) fn name_of(game: Game) -> &'static str {
    course(game).0
}

fn course(game: Game) -> (&'static str, &'static [Step]) {
    match game.family() {
        Family::Tiles(_) => ("tiles", TILES),
        Family::Gems(Clearing::Plain) => ("gems", GEMS),
        Family::Gems(Clearing::Blast) => ("blast", BLAST),
    }
}

const fn gems(set: &'static [(Cell, i64)], seed: u64) -> Opening {
    Opening { pieces: Pieces::Gems(set), seed, ..PLAIN }
}

const TILES: &[Step] = &[
    Step {
        name: "attack",
        opening: Opening {
            pieces: Pieces::Tiles([[0, 0, 0, 0], [0, 0, 0, 2], [4, 8, 0, 0], [32, 32, 16, 2]]),
            ..PLAIN
        },
        task: Task::Attack,
        ask: "Merge the two 32s. Making 64 or more is an attack.",
        told: "Your stone waited in the bar by their board, their queue, and then dropped. A 128 sends two.",
    },
    Step {
        name: "cancel",
        opening: Opening {
            pieces: Pieces::Tiles([[0, 0, 0, 0], [2, 0, 0, 0], [32, 4, 0, 0], [32, 16, 8, 0]]),
            queue: 1,
            ..PLAIN
        },
        task: Task::Cancel,
        ask: "A stone waits in your queue, the bar by your board. Make 64 to cancel it.",
        told: "An attack first cancels the stones in your own queue. Only what is left over is sent.",
    },
    Step {
        name: "outlast a stone",
        opening: Opening { pieces: Pieces::Tiles([[0, 0, 0, 0], [0, 2, 0, 0], [4, -1, 0, 0], [16, 8, 4, 2]]), ..PLAIN },
        task: Task::Outlast,
        ask: "A stone slides, but never merges. It counts down your moves: keep moving until it is gone.",
        told: "A new stone lasts 12 moves, or 24 once a match is past 2:00. You can wear it away if you have room.",
    },
    Step {
        name: "the clock, and idling",
        opening: Opening { pieces: Pieces::Tiles([[0, 0, 0, 0], [0, 0, 0, 0], [4, 2, 0, 0], [16, 8, 4, 0]]), ..PLAIN },
        task: Task::Watch { from: 2_000, ms: 5_900 },
        ask: "Hands off, and watch: not every stone comes from your opponent.",
        told: "The clock queues a stone for both every 5 s. Idling for 5 s drops one at once. Each says where it came from.",
    },
    Step {
        name: "a jam",
        opening: Opening {
            pieces: Pieces::Tiles([[8, 16, -1, 128], [16, -1, 16, 32], [32, 64, 128, 64], [8, 16, 8, 0]]),
            ..PLAIN
        },
        task: Task::Jam,
        ask: "Stones have clogged this board. Make any move, and see what a jam costs.",
        told: "A jam costs one of your three lives ♥. The last player with a life wins, or at 5:00 the one with more, whatever the score.",
    },
];

const GEMS: &[Step] = &[
    Step {
        name: "attack",
        opening: Opening { seed: 8, ..PLAIN },
        task: Task::Attack,
        ask: "Line up four to attack. Pick up the gem in [ ], then press → to swap it with the marked one.",
        told: "Your damage waited in their queue, the bar by their board, then took health ♥. A plain three sends none.",
    },
    Step {
        name: "cancel",
        opening: Opening { seed: 2, queue: 10, ..PLAIN },
        task: Task::Cancel,
        ask: "Now 10 damage waits in your queue, the bar by your board. Line up any three to cancel it. One swap is marked.",
        told: "Your points first cancel the damage in your own queue. In a match you have 3 s for that.",
    },
    Step {
        name: "a hit",
        opening: Opening { seed: 3, queue: 30, ..PLAIN },
        task: Task::Watch { from: 0, ms: 3_400 },
        ask: "Hands off, and watch what happens to damage that is not cancelled.",
        told: "A hit takes health, and turns a gem to stone ░ for each 10 of its points.",
    },
    Step {
        name: "break a stone",
        opening: gems(&[(Cell(4, 3), -1)], 4),
        task: Task::BreakStone,
        ask: "A stone ░ cannot be swapped or lined up. Clear gems beside it to break it.",
        told: "Stones stay until you break them, and each one leaves you fewer swaps.",
    },
    Step {
        name: "a wrong swap",
        opening: Opening { seed: 5, ..PLAIN },
        task: Task::WrongSwap,
        ask: "Swap two gems that make no line, to see what it costs.",
        told: "A swap that makes no line freezes you for a second. Looking first is quicker than guessing.",
    },
    Step {
        name: "the knock-out",
        opening: Opening { seed: 11, their_health: Some(5), ..PLAIN },
        task: Task::Attack,
        ask: "Your opponent is ahead on score, but has 5 health left. Attack!",
        told: "The last player with health wins, or at 5:00 the one with more, whatever the score. From 2:00 all damage is doubled.",
    },
];

const BLAST: &[Step] = &[
    Step {
        name: "a line gem",
        opening: gems(&[(Cell(4, 3), 3), (Cell(2, 4), 3), (Cell(3, 4), 3), (Cell(5, 4), 3)], 7),
        task: Task::Make(Special::Row),
        ask: "Line up four, to make a special gem. Pick up the gem in [ ], then press → to swap it with the marked one.",
        told: "Four in a line leave a line gem. Its marks show what it will clear: ═ its row, or ║ its column.",
    },
    Step {
        name: "a blast",
        opening: gems(&[(Cell(4, 3), 13), (Cell(3, 4), 3), (Cell(5, 4), 3), (Cell(4, 0), -1), (Cell(4, 7), -1)], 23),
        task: Task::Blast,
        ask: "Set the line gem ═◆═ off: line it up with two more of its colour.",
        told: "A blast breaks stones ░ and sets off other special gems. Its points cancel damage that waits for you, and the rest hit your opponent.",
    },
    Step {
        name: "a bomb",
        opening: gems(&[(Cell(4, 3), 1), (Cell(2, 4), 1), (Cell(3, 4), 1), (Cell(4, 5), 1), (Cell(4, 6), 1)], 6),
        task: Task::Make(Special::Bomb),
        ask: "Make two lines that meet, in an L or a T.",
        told: "That leaves a bomb @●@. Line it up later, and it clears the 3×3 around it.",
    },
    Step {
        name: "a prism",
        opening: gems(&[(Cell(4, 3), 2), (Cell(2, 4), 2), (Cell(3, 4), 2), (Cell(5, 4), 2), (Cell(6, 4), 2)], 1),
        task: Task::Make(Special::Prism),
        ask: "Line up five.",
        told: "That leaves a prism /_\\. It has no colour, and needs no line.",
    },
    Step {
        name: "a prism's blast",
        opening: gems(&[(Cell(4, 3), 40)], 11),
        task: Task::Blast,
        ask: "Swap the prism /_\\ with any gem beside it.",
        told: "It cleared every gem of that colour.",
    },
    Step {
        name: "charges",
        opening: Opening { charges: Some(1), ..gems(&[], 2) },
        task: Task::Swap,
        ask: "Each swap spends one of the charges above your board. Spend your last on any line. One swap is marked.",
        told: "One comes back every 2.5 s, and you can save three. Hurrying gains little, so take time to plan.",
    },
    Step {
        name: "a combination",
        opening: Opening { their_health: Some(150), ..gems(&[(Cell(4, 3), 14), (Cell(4, 4), 35)], 2) },
        task: Task::Combine,
        ask: "Any two special gems can be swapped, whatever their colours. Swap these two, for the knock-out!",
        told: "Two together do far more than both would. So save them, and bring them side by side.",
    },
];
