use super::*;
use crate::{Board, Cell, Direction, Event, Move, bots};

const A: Side = Side::First;
const B: Side = Side::Second;

/// A match, and everything that it has reported.
struct Recording {
    versus: Match,
    updates: Vec<Update>,
}

impl Recording {
    fn new(game: Game, mode: Mode) -> Recording {
        Recording { versus: Match::new(Setup { game, mode, seed: 7 }), updates: Vec::new() }
    }

    fn view(&self, side: Side) -> Update {
        self.versus.lanes()[side].view()
    }

    fn apply(&mut self, side: Side, at: u32, input: Input) {
        self.versus.apply(side, at, input, &mut self.updates);
    }

    /// Makes the best move, and gives its update.
    fn play(&mut self, side: Side, at: u32) -> Update {
        self.advance(at.saturating_sub(1));
        let played = bots::best_move(self.versus.setup().game, &self.view(side).board).unwrap();
        self.apply(side, at, Input::Move(played));
        self.updates.last().unwrap().clone()
    }

    fn begin(mut self) -> Recording {
        self.play(A, 0);
        self.play(B, 0);
        self
    }

    fn advance(&mut self, to: u32) {
        self.versus.advance(Sides([to; 2]), &mut self.updates);
    }

    fn attack(&mut self, side: Side, amount: u32, arrives_at: u32) {
        let update = Update { events: vec![Event::Attack { amount, arrives_at }], ..self.view(side.other()) };
        self.versus.lanes[side].hear(&update);
    }

    fn times(&self, side: Side, wanted: impl Fn(&Event) -> bool) -> Vec<u32> {
        let own = self.updates.iter().filter(|update| update.side == side);
        own.flat_map(|update| update.events.iter().filter(|event| wanted(event)).map(|_| update.at)).collect()
    }

    fn result(&self) -> Option<(Option<Side>, Reason)> {
        self.versus.outcome().map(|outcome| (outcome.winner, outcome.reason))
    }
}

fn is_stone(event: &Event) -> bool {
    matches!(event, Event::Stone { .. })
}

#[test]
fn idle_stones_and_the_clocks_stone_land_on_time() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.advance(8_000);
    assert_eq!(duel.times(A, is_stone), [5_000, 6_000, 7_000, 7_500, 8_000]);
}

#[test]
fn a_queue_holds_four_and_drops_one_every_two_and_a_half_seconds() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.attack(A, 9, 1_000);
    duel.advance(1_000);
    assert_eq!(duel.view(A).status.queue[0].amount, 4);
    for at in [3_000, 5_900] {
        duel.play(A, at);
    }
    duel.advance(8_600);
    assert_eq!(duel.times(A, is_stone), [3_500, 6_000, 8_500]);
}

#[test]
fn a_stone_crumbles_on_the_twelfth_move() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.advance(5_000);
    let counts: Vec<_> = (1..=12).map(|step| duel.play(A, 5_000 + step * 100).status.stones.first().copied()).collect();
    assert_eq!(counts, (1..=11).rev().map(Some).chain([None]).collect::<Vec<_>>());
}

#[test]
fn each_big_merge_cancels_first_and_sends_the_rest() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    let (mut blocked, mut sent) = (0, 0);
    for at in (1..300).map(|step| step * 100) {
        duel.advance(at);
        let before = duel.view(A);
        let update = duel.play(A, at);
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
        blocked += cancelled;
        sent += stones - cancelled;
        duel.play(B, at);
    }
    assert!(blocked > 0 && sent > 0);
}

#[test]
fn a_jam_costs_a_life_and_pauses_a_fresh_board() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.advance(20_000);
    let jam = duel.updates.iter().find(|update| update.side == A && update.events.contains(&Event::Jammed)).unwrap();
    assert_eq!((jam.status.health, jam.locked_ms, jam.status.queue.len()), (2, 2_000, 0));
    assert_eq!(jam.board.rows().concat().iter().filter(|&&cell| cell != 0).count(), 2);
}

#[test]
fn the_bucket_gives_six_moves_at_once_and_then_twelve_a_second() {
    let mut duel = Recording::new(Game::Classic, Mode::Race);
    let taken = [0, 0, 0, 0, 0, 0, 0, 83, 84].map(|at| duel.play(A, at).played.is_some());
    assert_eq!(taken, [true, true, true, true, true, true, false, false, true]);
    assert_eq!(duel.view(A).seq, 9);
}

#[test]
fn a_wrong_swap_locks_for_a_second_and_a_cascade_for_its_steps() {
    let mut duel = Recording::new(Game::Match3, Mode::Race);
    let Board::Gems(grid) = duel.view(A).board else { panic!("match-3 has gems") };
    let column = (0..7).find(|&column| !grid.is_legal(Cell(0, column), Cell(0, column + 1))).unwrap();
    duel.apply(A, 0, Input::Move(Move::Swap(Cell(0, column), Cell(0, column + 1))));
    assert_eq!((duel.view(A).board, duel.view(A).locked_ms), (Board::Gems(grid), 1_000));
    assert_eq!(duel.play(A, 999).played, None);
    let update = duel.play(A, 1_000);
    let Event::Cascade { steps } = &update.events[0] else { panic!("a legal swap clears") };
    assert_eq!(update.locked_ms, 250 * steps.len() as u32);
}

#[test]
fn a_hit_lands_after_three_seconds_and_turns_gems_to_stone() {
    let mut duel = Recording::new(Game::Match3, Mode::Battle);
    duel.attack(A, 25, 1_000);
    duel.advance(3_999);
    assert_eq!(duel.view(A).status.health, 300);
    duel.advance(4_000);
    assert_eq!((duel.view(A).status.health, duel.times(A, is_stone)), (275, vec![4_000; 2]));
    assert_eq!([119_999, 120_000, 180_000, 240_000, 299_999].map(rules::damage_factor), [1, 2, 3, 4, 4]);
}

#[test]
fn points_block_before_they_attack_and_a_hit_waits_for_a_cascade() {
    let mut duel = Recording::new(Game::Match3, Mode::Battle);
    duel.attack(A, 5_000, 0);
    let update = duel.play(A, 2_999);
    assert_eq!(update.events[1..], [Event::Blocked { amount: update.score }]);
    duel.advance(9_000);
    assert_eq!(duel.times(A, |event| matches!(event, Event::Hit { .. })), [2_999 + update.locked_ms]);
    assert_eq!(duel.result(), Some((Some(B), Reason::KnockedOut)));

    let update = Recording::new(Game::Match3, Mode::Battle).play(A, 100);
    let attack = Event::Attack { amount: update.score - 10, arrives_at: 100 + update.locked_ms + 500 };
    assert_eq!(update.events[1..], [attack]);
}

#[test]
fn both_knocked_out_at_once_is_a_draw() {
    let mut duel = Recording::new(Game::Match3, Mode::Battle);
    for side in Side::BOTH {
        duel.attack(side, 300, 0);
    }
    duel.advance(3_000);
    assert_eq!(duel.result(), Some((None, Reason::KnockedOut)));
}

#[test]
fn a_result_waits_for_the_slower_timeline() {
    let mut duel = Recording::new(Game::Classic, Mode::Race).begin();
    duel.apply(A, 1_000, Input::Leave);
    assert_eq!(duel.result(), None);
    duel.apply(B, 900, Input::Leave);
    assert_eq!(duel.result(), Some((Some(A), Reason::Resigned)));
}

#[test]
fn a_match_is_aborted_without_a_first_move() {
    let mut duel = Recording::new(Game::Classic, Mode::Race);
    duel.play(A, 0);
    duel.advance(14_999);
    assert_eq!(duel.result(), None);
    duel.advance(15_001);
    assert_eq!(duel.result(), Some((None, Reason::Aborted)));

    let mut duel = Recording::new(Game::Classic, Mode::Race);
    duel.apply(B, 0, Input::Leave);
    assert_eq!(duel.result(), Some((None, Reason::Aborted)));
}

#[test]
fn thirty_seconds_without_a_move_forfeit_but_not_while_away() {
    let mut duel = Recording::new(Game::Classic, Mode::Race).begin();
    duel.apply(A, 1_000, Input::Away);
    duel.apply(A, 21_000, Input::Back);
    assert_eq!(duel.versus.lanes().map(Lane::must_move_by), Sides([Some(50_000), Some(30_000)]));
    duel.advance(30_001);
    assert_eq!(duel.result(), Some((Some(A), Reason::Forfeited)));
}

#[test]
fn being_away_stops_idle_stones_and_loses_after_thirty_seconds_in_all() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.apply(A, 0, Input::Away);
    for second in 1..=9 {
        duel.play(B, second * 1_000);
    }
    assert_eq!(duel.times(A, is_stone), [7_500]);
    duel.apply(A, 10_000, Input::Back);
    duel.apply(A, 11_000, Input::Away);
    assert_eq!(duel.view(A).status.away_until, Some(31_000));
    for second in 12..=32 {
        duel.play(B, second * 1_000);
    }
    assert_eq!(duel.result(), Some((Some(B), Reason::Disconnected)));
}

#[test]
fn after_a_jam_while_away_idle_stones_start_afresh() {
    let mut duel = Recording::new(Game::Classic, Mode::Battle).begin();
    duel.apply(A, 12_100, Input::Away);
    duel.attack(A, 4, 12_200);
    for step in 1..=6 {
        duel.play(B, 12_000 + step * 2_000);
    }
    duel.apply(A, 24_000, Input::Back);
    assert!(duel.times(A, |event| *event == Event::Jammed).iter().any(|at| (12_100..24_000).contains(at)));
    let before = duel.times(A, is_stone).len();
    duel.advance(24_001);
    assert_eq!(duel.times(A, is_stone).len(), before);
}

#[test]
fn a_jammed_score_stands_in_a_race_until_it_is_passed() {
    let mut duel = Recording::new(Game::Classic, Mode::Race).begin();
    let mut at = 0;
    while !duel.view(A).status.done {
        at += 90;
        duel.apply(A, at, Input::Move(Move::Slide(Direction::ALL[at as usize / 90 % 4])));
    }
    duel.apply(A, at, Input::Leave);
    while duel.view(B).score <= duel.view(A).score {
        assert_eq!(duel.result(), None);
        at += 90;
        duel.play(B, at);
    }
    assert_eq!(duel.result(), Some((Some(B), Reason::Jammed)));
}

#[test]
fn the_higher_score_wins_when_time_runs_out() {
    let mut duel = Recording::new(Game::Classic, Mode::Race).begin();
    for at in (1..24).map(|step| step * 10_000) {
        duel.play(B, at);
        duel.play(B, at + 100);
        duel.play(A, at + 200);
    }
    duel.advance(240_000);
    assert_eq!(duel.result(), Some((Some(B), Reason::Time)));
}
