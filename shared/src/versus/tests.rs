use super::*;
use crate::{Board, Cell, Direction, Event, bots};

const A: Side = Side::First;
const B: Side = Side::Second;

/// A match, and everything that it has reported.
struct Table(Match, Vec<Update>);

impl Table {
    fn new(game: Game, mode: Mode) -> Table {
        Table(Match::new(Setup { game, mode, seed: 7 }), Vec::new())
    }

    fn view(&self, side: Side) -> Update {
        self.0.lanes()[side].view()
    }

    fn apply(&mut self, side: Side, at: u32, input: Input) {
        self.0.apply(side, at, input, &mut self.1);
    }

    /// Makes the best move, and gives its update.
    fn play(&mut self, side: Side, at: u32) -> Update {
        self.advance(at.saturating_sub(1));
        let played = bots::best_move(self.0.setup().game, &self.view(side).board).unwrap();
        self.apply(side, at, Input::Move(played));
        self.1.last().unwrap().clone()
    }

    fn begin(mut self) -> Table {
        self.play(A, 0);
        self.play(B, 0);
        self
    }

    fn advance(&mut self, to: u32) {
        self.0.advance(Sides([to; 2]), &mut self.1);
    }

    fn attack(&mut self, side: Side, amount: u32, arrives_at: u32) {
        let update = Update { events: vec![Event::Attack { amount, arrives_at }], ..self.view(side.other()) };
        self.0.lanes[side].hear(&update);
    }

    fn times(&self, side: Side, wanted: impl Fn(&Event) -> bool) -> Vec<u32> {
        let own = self.1.iter().filter(|update| update.side == side);
        own.flat_map(|update| update.events.iter().filter(|event| wanted(event)).map(|_| update.at)).collect()
    }

    fn result(&self) -> Option<(Option<Side>, Reason)> {
        self.0.outcome().map(|outcome| (outcome.winner, outcome.reason))
    }
}

fn is_stone(event: &Event) -> bool {
    matches!(event, Event::Stone { .. })
}

#[test]
fn idle_stones_and_the_clocks_stone_land_on_time() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.advance(8_000);
    assert_eq!(table.times(A, is_stone), [5_000, 6_000, 7_000, 7_500, 8_000]);
}

#[test]
fn a_queue_holds_four_and_drops_one_every_two_and_a_half_seconds() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.attack(A, 9, 1_000);
    table.advance(1_000);
    assert_eq!(table.view(A).status.queue[0].amount, 4);
    for at in [3_000, 5_900] {
        table.play(A, at);
    }
    table.advance(8_600);
    assert_eq!(table.times(A, is_stone), [3_500, 6_000, 8_500]);
}

#[test]
fn a_stone_crumbles_on_the_twelfth_move() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.advance(5_000);
    let counts: Vec<_> =
        (1..=12).map(|step| table.play(A, 5_000 + step * 100).status.stones.first().copied()).collect();
    assert_eq!(counts, (1..=11).rev().map(Some).chain([None]).collect::<Vec<_>>());
}

#[test]
fn each_big_merge_cancels_first_and_sends_the_rest() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    let (mut blocked, mut sent) = (0, 0);
    for at in (1..300).map(|step| step * 100) {
        table.advance(at);
        let before = table.view(A);
        let update = table.play(A, at);
        let (Board::Tiles(grid), Some(Move::Slide(direction))) = (before.board, update.played) else { continue };
        let after = grid.slide(crate::tiles::Merging::Once, direction).unwrap().0.values();
        let merged = grid.paths(crate::tiles::Merging::Once, direction).into_iter().filter(|path| path.merges);
        let stones = merged.map(|path| after[path.to.index(4)].ilog2().saturating_sub(5)).sum::<u32>() / 2;
        let cancelled = stones.min(before.status.queue.first().map_or(0, |waiting| waiting.amount));
        assert_eq!(update.events.contains(&Event::Blocked { amount: cancelled }), cancelled > 0);
        assert_eq!(
            update.events.contains(&Event::Attack { amount: stones - cancelled, arrives_at: at + 500 }),
            stones > cancelled
        );
        (blocked, sent) = (blocked + cancelled, sent + stones - cancelled);
        table.play(B, at);
    }
    assert!(blocked > 0 && sent > 0);
}

#[test]
fn a_jam_costs_a_life_and_pauses_a_fresh_board() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.advance(20_000);
    let jam = table.1.iter().find(|update| update.side == A && update.events.contains(&Event::Jammed)).unwrap();
    assert_eq!((jam.status.health, jam.locked_ms, jam.status.queue.len()), (2, 2_000, 0));
    assert_eq!(jam.board.rows().concat().iter().filter(|&&cell| cell != 0).count(), 2);
}

#[test]
fn the_bucket_gives_six_moves_at_once_and_then_twelve_a_second() {
    let mut table = Table::new(Game::Classic, Mode::Race);
    let taken = [0, 0, 0, 0, 0, 0, 0, 83, 84].map(|at| table.play(A, at).played.is_some());
    assert_eq!(taken, [true, true, true, true, true, true, false, false, true]);
    assert_eq!(table.view(A).seq, 9);
}

#[test]
fn a_wrong_swap_locks_for_a_second_and_a_cascade_for_its_steps() {
    let mut table = Table::new(Game::Match3, Mode::Race);
    let Board::Gems(grid) = table.view(A).board else { panic!("match-3 has gems") };
    let column = (0..7).find(|&column| !grid.is_legal(Cell(0, column), Cell(0, column + 1))).unwrap();
    table.apply(A, 0, Input::Move(Move::Swap(Cell(0, column), Cell(0, column + 1))));
    assert_eq!((table.view(A).board, table.view(A).locked_ms), (Board::Gems(grid), 1_000));
    assert_eq!(table.play(A, 999).played, None);
    let update = table.play(A, 1_000);
    let Event::Cascade { steps } = &update.events[0] else { panic!("a legal swap clears") };
    assert_eq!(update.locked_ms, 250 * steps.len() as u32);
}

#[test]
fn a_hit_lands_after_three_seconds_and_turns_gems_to_stone() {
    let mut table = Table::new(Game::Match3, Mode::Battle);
    table.attack(A, 25, 1_000);
    table.advance(3_999);
    assert_eq!(table.view(A).status.health, 300);
    table.advance(4_000);
    assert_eq!((table.view(A).status.health, table.times(A, is_stone)), (275, vec![4_000; 2]));
    assert_eq!([119_999, 120_000, 180_000, 240_000, 299_999].map(rules::damage_factor), [1, 2, 3, 4, 4]);
}

#[test]
fn points_block_before_they_attack_and_a_hit_waits_for_a_cascade() {
    let mut table = Table::new(Game::Match3, Mode::Battle);
    table.attack(A, 5_000, 0);
    let update = table.play(A, 2_999);
    assert_eq!(update.events[1..], [Event::Blocked { amount: update.score }]);
    table.advance(9_000);
    assert_eq!(table.times(A, |event| matches!(event, Event::Hit { .. })), [2_999 + update.locked_ms]);
    assert_eq!(table.result(), Some((Some(B), Reason::KnockedOut)));

    let update = Table::new(Game::Match3, Mode::Battle).play(A, 100);
    let attack = Event::Attack { amount: update.score - 10, arrives_at: 100 + update.locked_ms + 500 };
    assert_eq!(update.events[1..], [attack]);
}

#[test]
fn both_knocked_out_at_once_is_a_draw() {
    let mut table = Table::new(Game::Match3, Mode::Battle);
    Side::BOTH.into_iter().for_each(|side| table.attack(side, 300, 0));
    table.advance(3_000);
    assert_eq!(table.result(), Some((None, Reason::KnockedOut)));
}

#[test]
fn a_result_waits_for_the_slower_timeline() {
    let mut table = Table::new(Game::Classic, Mode::Race).begin();
    table.apply(A, 1_000, Input::Leave);
    assert_eq!(table.result(), None);
    table.apply(B, 900, Input::Leave);
    assert_eq!(table.result(), Some((Some(A), Reason::Resigned)));
}

#[test]
fn a_match_is_aborted_without_a_first_move() {
    let mut table = Table::new(Game::Classic, Mode::Race);
    table.play(A, 0);
    table.advance(14_999);
    assert_eq!(table.result(), None);
    table.advance(15_001);
    assert_eq!(table.result(), Some((None, Reason::Aborted)));

    let mut table = Table::new(Game::Classic, Mode::Race);
    table.apply(B, 0, Input::Leave);
    assert_eq!(table.result(), Some((None, Reason::Aborted)));
}

#[test]
fn thirty_seconds_without_a_move_forfeit_but_not_while_away() {
    let mut table = Table::new(Game::Classic, Mode::Race).begin();
    table.apply(A, 1_000, Input::Away);
    table.apply(A, 21_000, Input::Back);
    assert_eq!(table.0.lanes().map(Lane::must_move_by), Sides([Some(50_000), Some(30_000)]));
    table.advance(30_001);
    assert_eq!(table.result(), Some((Some(A), Reason::Forfeited)));
}

#[test]
fn being_away_stops_idle_stones_and_loses_after_thirty_seconds_in_all() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.apply(A, 0, Input::Away);
    (1..=9).for_each(|second| drop(table.play(B, second * 1_000)));
    assert_eq!(table.times(A, is_stone), [7_500]);
    table.apply(A, 10_000, Input::Back);
    table.apply(A, 11_000, Input::Away);
    assert_eq!(table.view(A).status.away_until, Some(31_000));
    (12..=32).for_each(|second| drop(table.play(B, second * 1_000)));
    assert_eq!(table.result(), Some((Some(B), Reason::Disconnected)));
}

#[test]
fn after_a_jam_while_away_idle_stones_start_afresh() {
    let mut table = Table::new(Game::Classic, Mode::Battle).begin();
    table.apply(A, 12_100, Input::Away);
    table.attack(A, 4, 12_200);
    (1..=6).for_each(|step| drop(table.play(B, 12_000 + step * 2_000)));
    table.apply(A, 24_000, Input::Back);
    assert!(table.times(A, |event| *event == Event::Jammed).iter().any(|at| (12_100..24_000).contains(at)));
    let before = table.times(A, is_stone).len();
    table.advance(24_001);
    assert_eq!(table.times(A, is_stone).len(), before);
}

#[test]
fn a_jammed_score_stands_in_a_race_until_it_is_passed() {
    let mut table = Table::new(Game::Classic, Mode::Race).begin();
    let mut at = 0;
    while !table.view(A).status.done {
        at += 90;
        table.apply(A, at, Input::Move(Move::Slide(Direction::ALL[at as usize / 90 % 4])));
    }
    table.apply(A, at, Input::Leave);
    while table.view(B).score <= table.view(A).score {
        assert_eq!(table.result(), None);
        at += 90;
        table.play(B, at);
    }
    assert_eq!(table.result(), Some((Some(B), Reason::Jammed)));
}

#[test]
fn the_higher_score_wins_when_time_runs_out() {
    let mut table = Table::new(Game::Classic, Mode::Race).begin();
    for at in (1..24).map(|step| step * 10_000) {
        table.play(B, at);
        table.play(B, at + 100);
        table.play(A, at + 200);
    }
    table.advance(240_000);
    assert_eq!(table.result(), Some((Some(B), Reason::Time)));
}
