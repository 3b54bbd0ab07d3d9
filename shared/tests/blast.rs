//! The rules of Blast on set boards, and its numbers in a match.

use tileduel_shared::gems::{BlastKind, Clearing, Grid, Special, Step};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Board, Cell, Event, Game, Mode, Move, Side, Sides, Update, Waiting};

type Set = &'static [(u8, u8, i64)];

/// A board of colours 2 to 6 that has no run and no legal swap, but for the cells that are set.
fn board(set: Set) -> Board {
    let mut rows: Vec<Vec<i64>> = (0..8).map(|row| (0..8).map(|column| 2 + (2 * row + column) % 5).collect()).collect();
    for &(row, column, value) in set {
        rows[usize::from(row)][usize::from(column)] = value;
    }
    Board::from_rows(Game::Blast, &rows).expect("it is a board")
}

fn grid(board: Board) -> Grid {
    let Board::Gems(grid) = board else { panic!("Blast has gems") };
    grid
}

const SWAP: (Cell, Cell) = (Cell(4, 3), Cell(4, 4));

fn step_after_swap(set: Set) -> (Step, Vec<Event>) {
    let before = grid(board(set));
    assert!(before.is_legal(SWAP.0, SWAP.1));
    Clearing::Blast.step(&mut before.swapped(SWAP.0, SWAP.1).expect("both are gems"), 0, Some(SWAP))
}

fn blasts(events: &[Event]) -> Vec<(BlastKind, usize)> {
    let blast =
        |event: &Event| if let Event::Blast { kind, hit, .. } = event { Some((*kind, hit.len())) } else { None };
    events.iter().filter_map(blast).collect()
}

/// How many cells of each column a step has emptied.
fn gaps(step: &Step) -> [usize; 8] {
    std::array::from_fn(|column| step.board.rows().iter().filter(|row| row[column] == 0).count())
}

#[test]
fn a_group_leaves_its_special_gem_on_the_swapped_cell_in_its_colour() {
    let cases: [(Set, Special, i64); 5] = [
        (&[(4, 3, 1), (2, 4, 1), (3, 4, 1), (5, 4, 1)], Special::Row, 11),
        (&[(4, 3, 1), (2, 4, 1), (3, 4, 1), (4, 5, 1), (4, 6, 1)], Special::Bomb, 31),
        (&[(4, 3, 1), (2, 4, 1), (3, 4, 1), (5, 4, 1), (4, 5, 1), (4, 6, 1)], Special::Bomb, 31),
        (&[(4, 3, 1), (2, 4, 1), (3, 4, 1), (5, 4, 1), (6, 4, 1)], Special::Prism, 40),
        (&[(4, 3, 1), (2, 4, 1), (3, 4, 1), (5, 4, 1), (6, 4, 1), (4, 5, 1), (4, 6, 1)], Special::Prism, 40),
    ];
    for (set, gem, value) in cases {
        let (step, events) = step_after_swap(set);
        assert_eq!(events, [Event::Made { step: 0, cell: Cell(4, 4), gem }]);
        assert_eq!(gaps(&step).iter().sum::<usize>(), set.len() - 1);
        assert_eq!(step.board.rows().iter().filter(|row| row[4] == value).count(), 1);
    }
    assert_eq!(step_after_swap(&[(4, 3, 1), (3, 4, 1), (5, 4, 1)]).1, []);
}

#[test]
fn in_a_cascade_it_appears_where_the_runs_cross_or_in_the_middle() {
    let made = |set| Clearing::Blast.step(&mut grid(board(set)), 1, None).1;
    let four = made(&[(7, 1, 1), (7, 2, 1), (7, 3, 1), (7, 4, 1)]);
    assert_eq!(four, [Event::Made { step: 1, cell: Cell(7, 3), gem: Special::Column }]);
    let tee = made(&[(0, 0, 1), (0, 1, 1), (0, 2, 1), (1, 1, 1), (2, 1, 1)]);
    assert_eq!(tee, [Event::Made { step: 1, cell: Cell(0, 1), gem: Special::Bomb }]);
}

#[test]
fn each_special_gem_and_each_pair_clears_its_shape() {
    let cases: [(Set, [usize; 8], u32); 8] = [
        (&[(4, 3, 11), (3, 4, 1), (5, 4, 1)], [1, 1, 1, 1, 3, 1, 1, 1], 10 + 3 * 7),
        (&[(4, 3, 21), (3, 4, 1), (5, 4, 1)], [0, 0, 0, 0, 8, 0, 0, 0], 10 + 3 * 5),
        (&[(4, 3, 31), (3, 4, 1), (5, 4, 1)], [0, 0, 0, 3, 3, 3, 0, 0], 10 + 3 * 6),
        (&[(4, 3, 40), (4, 4, 1), (0, 0, 1), (7, 0, 1), (2, 7, 1)], [2, 0, 0, 1, 1, 0, 0, 1], 3 * 5),
        (&[(4, 3, 11), (4, 4, 11)], [1, 1, 1, 1, 8, 1, 1, 1], 75 + 3 * 15),
        (&[(4, 3, 21), (4, 4, 31)], [3, 3, 3, 8, 8, 8, 3, 3], 75 + 3 * 39),
        (&[(4, 3, 31), (4, 4, 31)], [0, 0, 5, 5, 5, 5, 5, 0], 75 + 3 * 25),
        (&[(4, 3, 40), (4, 4, 40), (0, 0, -1)], [8; 8], 75 + 3 * 63),
    ];
    for (set, emptied, points) in cases {
        let (step, _) = step_after_swap(set);
        assert_eq!((gaps(&step), step.points), (emptied, points), "{set:?}");
    }
}

#[test]
fn a_prism_gives_its_partners_kind_to_the_whole_colour() {
    let (step, events) = step_after_swap(&[(4, 3, 40), (4, 4, 21), (0, 0, 1), (7, 7, 1)]);
    assert_eq!(blasts(&events), [vec![(BlastKind::PrismStorm, 4)], vec![(BlastKind::Column, 8); 3]].concat());
    assert_eq!(gaps(&step), [8, 0, 0, 8, 1, 0, 0, 8]);
    let (step, _) = step_after_swap(&[(4, 3, 31), (4, 4, 40), (0, 0, 1)]);
    assert_eq!(gaps(&step), [2, 2, 0, 3, 3, 3, 0, 0]);
}

#[test]
fn a_blast_sets_off_what_it_hits_and_breaks_the_stones_in_its_way() {
    let (step, events) = step_after_swap(&[
        (4, 3, 11),
        (3, 4, 1),
        (5, 4, 1),
        (4, 0, 21),
        (0, 0, 31),
        (4, 7, -1),
        (3, 7, -1),
        (2, 4, -1),
    ]);
    assert_eq!(blasts(&events), [(BlastKind::Row, 8), (BlastKind::Column, 8), (BlastKind::Bomb, 4)]);
    assert_eq!(step.broken, [Cell(2, 4), Cell(4, 7)]);
}

#[test]
fn a_prism_that_is_hit_takes_the_commonest_colour_that_is_left() {
    let (step, events) =
        step_after_swap(&[(4, 3, 11), (3, 4, 1), (5, 4, 1), (4, 0, 40), (0, 0, 6), (7, 7, 6), (0, 7, 6), (7, 1, 6)]);
    assert_eq!(blasts(&events)[1].0, BlastKind::Prism);
    assert!(!step.board.rows().concat().contains(&6));
}

#[test]
fn a_new_special_gem_outlasts_the_blast_of_the_one_that_it_replaces() {
    let (step, events) = step_after_swap(&[(4, 3, 31), (2, 4, 1), (3, 4, 1), (5, 4, 1)]);
    assert_eq!(blasts(&events), [(BlastKind::Bomb, 9)]);
    assert_eq!(step.board.rows()[5][4], 11);
}

#[test]
fn each_later_step_is_worth_more() {
    let points =
        |number| Clearing::Blast.step(&mut grid(board(&[(0, 0, 1), (0, 1, 1), (0, 2, 1)])), number, None).0.points;
    assert_eq!([0, 1, 2, 3].map(points), [10, 15, 20, 25]);
}

#[test]
fn match_3_takes_nothing_that_only_blast_has() {
    for value in [6, 11, 40] {
        let mut rows = vec![vec![1; 8]; 8];
        rows[0][0] = value;
        assert!(Board::from_rows(Game::Match3, &rows).unwrap_err().to_string().contains("use 1 to 5, 0"));
    }
    for value in [7, 10, 17, 30, 41, 262, -2] {
        assert!(Board::from_rows(Game::Blast, &vec![vec![value; 8]; 8]).unwrap_err().to_string().contains("is no gem"));
    }
}

const BATTLE: Setup = Setup { game: Game::Blast, mode: Mode::Battle, seed: 3 };

fn view(versus: &Match) -> Update {
    versus.lanes()[Side::First].view()
}

/// Tries the first legal swap, and gives the answer.
fn swap_at(versus: &mut Match, at: u32) -> Update {
    let (a, b) = grid(view(versus).board).legal_swaps().next().expect("a board in play has a swap");
    let mut updates = Vec::new();
    versus.apply(Side::First, at, Input::Move(Move::Swap(a, b)), &mut updates);
    updates.pop().expect("a move is answered")
}

#[test]
fn three_charges_are_saved_and_one_comes_back_every_two_and_a_half_seconds() {
    let mut versus = Match::new(BATTLE);
    let charges = |update: Update| (update.played.is_some(), update.events.last().cloned());
    let told = |played, ready, next_in_ms| (played, Some(Event::Charges { ready, next_in_ms }));
    assert_eq!(charges(swap_at(&mut versus, 10_000)), told(true, 2, 2_500));
    assert_eq!(charges(swap_at(&mut versus, 10_800)), told(true, 1, 1_700));
    let last = swap_at(&mut versus, 11_600);
    assert_eq!((last.locked_ms, charges(last)), (900, told(true, 0, 900)));
    assert_eq!(charges(swap_at(&mut versus, 12_499)), told(false, 0, 1));
    assert_eq!(charges(swap_at(&mut versus, 12_500)), told(true, 0, 2_500));
    versus.advance(Sides([14_000, 0]), &mut Vec::new());
    assert_eq!(charges(view(&versus)), told(false, 0, 1_000));
}

#[test]
fn a_wrong_swap_freezes_the_board_and_spends_no_charge() {
    let mut versus = set_up(&[], 0, 0);
    versus.apply(Side::First, 0, Input::Move(Move::Swap(SWAP.0, SWAP.1)), &mut Vec::new());
    let view = view(&versus);
    assert_eq!((view.locked_ms, view.events), (1_000, vec![Event::Charges { ready: 3, next_in_ms: 0 }]));
}

/// A Battle at a time, with a hit of these points due on the first side.
fn set_up(set: Set, at: u32, points: u32) -> Match {
    let mut views = Match::new(BATTLE).lanes().map(|lane| Update { at, ..lane.view() });
    views[Side::First].board = board(set);
    views[Side::First].status.queue.extend((points > 0).then_some(Waiting { amount: points, in_ms: 0 }));
    Match::set_up(BATTLE, &views)
}

#[test]
fn a_blast_of_under_ten_points_sends_nothing() {
    let mut versus = set_up(&[(0, 0, 40), (0, 1, 1)], 0, 0);
    let update = swap_at(&mut versus, 0);
    assert_eq!(update.score, 6);
    assert!(!update.events.iter().any(|event| matches!(event, Event::Attack { .. })));
}

#[test]
fn the_late_factor_lifts_a_hit_to_400_at_most() {
    let damage = |(at, points)| {
        let mut versus = set_up(&[], at, points);
        versus.advance(Sides([at; 2]), &mut Vec::new());
        1_000 - view(&versus).status.health
    };
    assert_eq!(
        [(0, 150), (120_000, 150), (180_000, 150), (0, 450), (240_000, 450)].map(damage),
        [150, 300, 400, 450, 450]
    );
}

#[test]
fn special_gems_outlast_a_hit_and_a_new_deal() {
    let mut versus = set_up(&[(0, 0, 11), (7, 7, 31)], 0, 100);
    let mut updates = Vec::new();
    versus.advance(Sides([0; 2]), &mut updates);
    let events = &updates[0].events;
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Stone { .. })).count(), 4);
    assert!(events.contains(&Event::Redealt));
    let rows = view(&versus).board.rows();
    assert_eq!((rows[0][0], rows[7][7]), (11, 31));
}
