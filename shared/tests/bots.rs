//! The opponents, the hints and the review of moves, through the crate's public interface.

use proptest::prelude::*;
use tileduel_shared::bots::analysis::{hint, solo_mistake};
use tileduel_shared::bots::lab::{Pairing, Positions, median_score, play_solo, random_swap};
use tileduel_shared::bots::{Bot, Level, best_move, review};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::versus::{Match, Setup};
use tileduel_shared::{Board, Cell, Direction, Game, Invalid, Mode, Move, Rng, Side, Update, Waiting, gems};

type Checked = Result<(), Invalid>;

fn board<const SIZE: usize>(game: Game, rows: [[i64; SIZE]; SIZE]) -> Result<Board, Invalid> {
    Board::from_rows(game, &rows.map(Vec::from))
}

fn opening(game: Game, mode: Mode) -> Update {
    Match::new(Setup { game, mode, seed: 1 }).lanes()[Side::First].view()
}

fn expert(game: Game, mode: Mode) -> Bot {
    Bot::new(game, mode, Level::ALL[4], 1)
}

fn legal_moves(game: Game, board: &Board) -> Vec<Move> {
    match (board, game.merging()) {
        (Board::Tiles(grid), Some(merging)) => {
            Direction::ALL.into_iter().filter(|&way| grid.slide(merging, way).is_some()).map(Move::Slide).collect()
        }
        (Board::Gems(grid), None) => grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).collect(),
        _ => Vec::new(),
    }
}

/// Boards that no game leads to as well: stones, huge tiles, gaps under gems, and runs.
fn any_board() -> impl Strategy<Value = (Game, Vec<i64>)> {
    let tile = prop_oneof![1 => Just(0), 1 => Just(-1), 12 => (1..=24u32).prop_map(|power| 1i64 << power)];
    let tiles = (prop_oneof![Just(Game::Classic), Just(Game::Chain)], prop::collection::vec(tile, 16));
    let gem = prop_oneof![30 => -1..=6i64, 1 => 11..=16i64, 1 => 21..=26i64, 1 => 31..=36i64, 1 => Just(40)];
    prop_oneof![
        16 => tiles,
        4 => (Just(Game::Match3), prop::collection::vec(-1..=5i64, 64)),
        1 => (Just(Game::Blast), prop::collection::vec(gem, 64)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn every_player_makes_a_legal_move_whenever_there_is_one((game, cells) in any_board(), seed: u64) {
        let rows: Vec<Vec<i64>> = cells.chunks(cells.len().isqrt()).map(Vec::from).collect();
        let board = Board::from_rows(game, &rows)?;
        let legal = legal_moves(game, &board);
        let view = Update { board, ..opening(game, Mode::Battle) };
        let opponents = Level::ALL.map(|level| Bot::new(game, Mode::Battle, level, seed).choose(&view));
        for chosen in opponents.into_iter().chain([best_move(game, &board)]) {
            prop_assert!(chosen.map_or(legal.is_empty(), |chosen| legal.contains(&chosen)), "{chosen:?}");
        }
        if let Some(mistake) = legal.first().and_then(|&played| review(game, &board, played)) {
            prop_assert!(legal[1..].contains(&mistake.better) && mistake.loss > 0.0 && mistake.loss.is_finite());
        }
    }
}

#[test]
fn a_board_of_another_game_has_no_move() {
    let tiles = opening(Game::Classic, Mode::Race);
    let gems = opening(Game::Match3, Mode::Race);
    assert_eq!([best_move(Game::Match3, &tiles.board), best_move(Game::Chain, &gems.board)], [None, None]);
    assert_eq!(expert(Game::Match3, Mode::Race).choose(&tiles), None);
    assert_eq!(review(Game::Match3, &gems.board, Move::Slide(Direction::Up)), None);
}

#[test]
fn a_seed_fixes_what_a_bot_does() {
    for &game in Game::ALL {
        let view = opening(game, Mode::Battle);
        let run = |seed| {
            let mut bot = Bot::new(game, Mode::Battle, Level::ALL[1], seed);
            (0..20).map(|_| (bot.pause_ms(), bot.choose(&view))).collect::<Vec<_>>()
        };
        assert_eq!(run(7), run(7));
        assert_ne!(run(7), run(8));
    }
}

#[test]
fn the_pace_is_uneven_and_never_inhuman() {
    for (game, floor) in [(Game::Classic, 250), (Game::Chain, 250), (Game::Match3, 2_000), (Game::Blast, 2_000)] {
        for level in Level::ALL {
            let mut bot = Bot::new(game, Mode::Battle, level, 1);
            let mut pauses: Vec<u32> = (0..1_000).map(|_| bot.pause_ms()).collect();
            pauses.sort_unstable();
            assert!(pauses[0] >= floor && pauses[999] > pauses[0] * 3 / 2, "{game} {level}");
            // Idle stones start after 5 s, and a match without a first move is aborted after 15 s.
            assert!(pauses[999] < if game.merging().is_none() { 15_000 } else { 5_000 }, "{game} {level}");
        }
    }
}

#[test]
fn a_racing_bot_makes_the_winning_tile_at_once() -> Checked {
    let board = board(Game::Classic, [[2, 0, 0, 0], [4, 512, 512, 8], [16, 64, 128, 32], [2, 4, 8, 2]])?;
    let chosen = expert(Game::Classic, Mode::Race).choose(&Update { board, ..opening(Game::Classic, Mode::Race) });
    assert!(matches!(chosen, Some(Move::Slide(Direction::Left | Direction::Right))));
    Ok(())
}

/// How many of some crowded boards get another move from the expert once `change` is made to its view.
fn changed_moves(change: impl Fn(&mut Update)) -> Result<usize, Invalid> {
    let mut rng = Rng::new(1);
    let mut changed = 0;
    for _ in 0..200 {
        let mut rows = [[(); 4]; 4].map(|row| row.map(|()| 2 << rng.below(6)));
        rows[0][0] = 0;
        rows[2][1] = -1;
        rows[3][3] = 0;
        let mut view = Update { board: board(Game::Classic, rows)?, ..opening(Game::Classic, Mode::Battle) };
        view.status.stones = vec![12];
        let before = expert(Game::Classic, Mode::Battle).choose(&view);
        change(&mut view);
        changed += usize::from(expert(Game::Classic, Mode::Battle).choose(&view) != before);
    }
    Ok(changed)
}

#[test]
fn a_bot_heeds_crumbling_and_waiting_stones() -> Checked {
    assert_eq!(changed_moves(|_| ())?, 0);
    assert!(changed_moves(|view| view.status.stones = vec![1])? > 0);
    assert!(changed_moves(|view| view.status.queue = vec![Waiting { amount: 4, in_ms: 2_000 }])? > 0);
    Ok(())
}

#[test]
fn a_review_finds_the_slide_that_jams() -> Checked {
    for game in [Game::Classic, Game::Chain] {
        // Right leaves a gap between large tiles, where any spawn ends the game.
        let board = board(game, [[8, 16, 32, 0], [64, 128, 256, 512], [8, 64, 16, 128], [16, 32, 8, 16]])?;
        let mistake = review(game, &board, Move::Slide(Direction::Right)).unwrap();
        assert_eq!(mistake.better, Move::Slide(Direction::Up));
        assert!(mistake.loss > 0.99);
        assert_eq!(review(game, &board, mistake.better), None);
        assert_eq!(review(game, &board, Move::Slide(Direction::Left)), None, "it moves nothing");
    }
    Ok(())
}

#[test]
fn a_review_takes_a_swap_either_way_round_and_marks_a_wrong_one() {
    let grid = gems::Grid::deal(&mut Rng::new(1));
    let board = Board::Gems(grid);
    let Some(Move::Swap(a, b)) = best_move(Game::Match3, &board) else { panic!("a dealt board has a swap") };
    assert_eq!(review(Game::Match3, &board, Move::Swap(b, a)), None);
    let wrong = (0..7).map(|column| (Cell(0, column), Cell(0, column + 1))).find(|&(a, b)| !grid.is_legal(a, b));
    let mistake = wrong.and_then(|(a, b)| review(Game::Match3, &board, Move::Swap(a, b))).unwrap();
    assert_eq!(mistake.better, Move::Swap(a, b));
}

#[test]
fn the_strongest_2048_player_reaches_8192() {
    for seed in 0..2 {
        let unfinished = |board: &Board| matches!(board, Board::Tiles(grid) if grid.highest() < 8192);
        let result = play_solo(Game::Classic, seed, |solo| hint(solo).filter(|_| unfinished(&solo.latest().board)));
        assert_eq!(result.highest, 8192, "seed {seed}");
    }
}

#[test]
fn the_strongest_player_of_gems_far_outscores_a_random_swap() {
    for game in [Game::Match3, Game::Blast] {
        let mut rng = Rng::new(1);
        let mut at_random = |solo: &Solo| random_swap(&solo.latest().board, &mut rng);
        let best: u32 = (0..20).map(|seed| play_solo(game, seed, hint).score).sum();
        let random: u32 = (0..20).map(|seed| play_solo(game, seed, &mut at_random).score).sum();
        assert!(best * 10 >= random * 18, "{game}: {best} against {random}");
    }
}

#[test]
fn a_hint_saves_a_prism_for_a_combination_but_not_on_the_last_swap() -> Checked {
    let mut rows: Vec<Vec<i64>> = (0..8).map(|row| (0..8).map(|column| 2 + (2 * row + column) % 5).collect()).collect();
    // Clearing three under the bomb drops it beside the prism.
    for (row, column, value) in [(5, 0, 40), (4, 1, 36), (7, 1, 1), (7, 2, 1), (7, 4, 1)] {
        rows[row][column] = value;
    }
    let board = Board::from_rows(Game::Blast, &rows)?;
    let setting_up = Move::Swap(Cell(7, 3), Cell(7, 4));
    assert_eq!(best_move(Game::Blast, &board), Some(setting_up));
    assert_eq!(solo_mistake(Game::Blast, &board, Some(2), setting_up), None);
    assert!(solo_mistake(Game::Blast, &board, Some(1), setting_up).is_some());
    Ok(())
}

#[test]
fn the_stars_of_blast_are_what_levels_3_and_5_score() {
    let needed = Solo::new(Settings::standard(Game::Blast), 0).star_scores().unwrap();
    for (needed, level) in needed.into_iter().zip([Level::ALL[2], Level::ALL[4]]) {
        let median = median_score(Game::Blast, level, 80, 0);
        assert!(median.abs_diff(needed) < needed / 10, "level {level}: {median}");
    }
    for settings in [Settings::standard(Game::Match3), Settings { swaps: None, ..Settings::standard(Game::Blast) }] {
        assert_eq!(Solo::new(settings, 0).stars(), None);
    }
}

#[test]
fn the_chance_of_winning_beats_the_score_alone_in_matches_that_it_was_not_fitted_on() {
    for &game in Game::ALL {
        let positions = Positions::play(game, Mode::Battle, Pairing::Even, 200, 3);
        let built_in = positions.check_built_in();
        // The score's weights are fitted on these very matches, which flatters it.
        let score_alone = positions.check_score_alone(&positions.fit_score_alone());
        assert!(built_in.brier < score_alone.brier && built_in.mean_gap < 0.1, "{game}: {built_in:?} {score_alone:?}");
    }
}
