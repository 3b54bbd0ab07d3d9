//! Seeded properties of the engines, the match machine and replays.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tileduel_shared::protocol::{Encoding, ServerMessage, decode, encode};
use tileduel_shared::replay::{Replay, SoloReplay, VersusReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::tiles::Merging;
use tileduel_shared::versus::{Input, Match, Setup, rules};
use tileduel_shared::{Board, Cell, Direction, Game, MatchId, Mode, Move, Name, Rng, Side, Sides, Update, gems, tiles};

fn tile_grid() -> impl Strategy<Value = tiles::Grid> {
    let cell = prop_oneof![3 => Just(0), 1 => Just(-1), 6 => (1..5u32).prop_map(|p| 1i64 << p), 2 => (14..18u32).prop_map(|p| 1i64 << p)];
    prop::collection::vec(prop::collection::vec(cell, 4), 4).prop_map(|rows| {
        match Board::from_rows(Game::Classic, &rows) {
            Ok(Board::Tiles(grid)) => grid,
            other => panic!("{other:?} is no grid of tiles"),
        }
    })
}

fn setup() -> impl Strategy<Value = Setup> {
    let games = prop::sample::select(Game::ALL);
    let modes = prop::sample::select(Mode::ALL);
    (games, modes, any::<u64>()).prop_map(|(game, mode, seed)| Setup { game, mode, seed })
}

fn some_move(board: &Board, rng: &mut Rng) -> Move {
    match board {
        Board::Gems(grid) if rng.chance(85) => {
            let swaps: Vec<_> = grid.legal_swaps().collect();
            rng.pick(&swaps).map(|(a, b)| Move::Swap(a, b)).expect("a board in play has a legal swap")
        }
        Board::Gems(_) => Move::Swap(Cell(2, 3), Cell(2, 4)),
        _ => Move::Slide(Direction::ALL[rng.below(4) as usize]),
    }
}

/// Plays a match of random inputs, with each side's times lagging by up to the allowance.
fn random_match(setup: Setup, inputs: u64) -> (Match, Vec<Update>) {
    let mut game = Match::new(setup);
    let mut updates = Vec::new();
    let mut rng = Rng::new(inputs);
    let mut now = 0;
    let pace = 20 << rng.below(7);
    while game.outcome().is_none() {
        now += 1 + rng.below(pace);
        assert!(now < rules::time_limit(setup.mode) + 5_000, "the match outlived its clock");
        let side = Side::BOTH[rng.below(2) as usize];
        let input = match rng.below(3000) {
            0 => Input::Leave,
            1..20 => Input::Away,
            20..300 => Input::Back,
            _ => Input::Move(some_move(&game.lanes()[side].view().board, &mut rng)),
        };
        game.apply(side, now.saturating_sub(rng.below(rules::LAG_ALLOWANCE)), input, &mut updates);
        if rng.chance(20) {
            game.advance(Sides([now.saturating_sub(rules::LAG_ALLOWANCE); 2]), &mut updates);
        }
    }
    (game, updates)
}

fn replay_of(game: &Match) -> Replay {
    let names = Sides(["ana", "bo"].map(Name::fitting));
    Replay::Versus(VersusReplay::new(
        MatchId::random(&mut Rng::new(1)),
        0,
        names,
        game,
        game.outcome().expect("it has ended"),
    ))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_slide_keeps_the_tile_sum_and_its_paths_explain_it(grid in tile_grid(), chain: bool, way in 0..4usize) {
        let (merging, direction) = (if chain { Merging::Chain } else { Merging::Once }, Direction::ALL[way]);
        let after = grid.slide(merging, direction).map_or(grid, |(after, _)| after);
        prop_assert_eq!(after.values().iter().sum::<i64>(), grid.values().iter().sum::<i64>());
        let mut traced = [0; 16];
        for path in grid.paths(merging, direction) {
            traced[path.to.index(4)] += grid.values()[path.from.index(4)];
        }
        prop_assert_eq!(traced, after.values());
        prop_assert_eq!(grid.can_move(), Direction::ALL.iter().any(|&way| grid.slide(merging, way).is_some()));
    }

    #[test]
    fn a_move_that_changes_nothing_changes_no_state(setup in setup()) {
        let mut solo = Solo::new(Settings::standard(setup.game), setup.seed);
        let mut rng = Rng::new(setup.seed);
        for _ in 0..60 {
            let before = solo.clone();
            let played = some_move(&solo.latest().board, &mut rng);
            prop_assert_eq!(solo.play(played, 100), solo != before);
        }
        let mut busy = Match::new(setup);
        let mut calm = Match::new(setup);
        let unseen = &mut Vec::new();
        for at in (0..40).map(|step| step * 50) {
            let input = Input::Move(some_move(&busy.lanes()[Side::First].view().board, &mut rng));
            busy.apply(Side::First, at, input, unseen);
            if unseen.last().is_some_and(|update| update.played.is_some()) {
                calm.apply(Side::First, at, input, unseen);
            }
        }
        prop_assert_eq!(busy.lanes()[Side::First].view().board, calm.lanes()[Side::First].view().board);
        prop_assert_eq!(busy.log(), calm.log());
    }

    #[test]
    fn a_settled_board_has_no_run_and_has_a_legal_swap(seed: u64, mode in prop::sample::select(Mode::ALL)) {
        let matches = [Game::Match3, Game::Blast].map(|game| random_match(Setup { game, mode, seed }, seed).1);
        for update in matches.iter().flatten().step_by(5) {
            let Board::Gems(mut grid) = update.board else { panic!("both games have gems") };
            prop_assert!(grid.legal_swaps().next().is_some());
            prop_assert!(grid.values().iter().filter(|&&cell| cell < 0).count() <= 12);
            prop_assert_eq!(grid.clear().points, 0);
        }
        let mut grid = gems::Grid::random(&mut Rng::new(seed));
        grid.settle(&mut Rng::new(!seed));
        prop_assert_eq!(grid.clear().points, 0);
    }

    #[test]
    fn every_match_ends_and_its_seed_and_inputs_give_it_again(setup in setup(), inputs: u64) {
        let (game, _) = random_match(setup, inputs);
        let again = Match::replay(setup, game.log(), game.lanes().map(|lane| lane.clock()), &mut Vec::new());
        prop_assert_eq!(again.outcome(), game.outcome());
        let state = |game: &Match| game.lanes().map(|lane| Update { seq: 0, ..lane.view() });
        prop_assert_eq!(state(&again), state(&game));
        let replay = replay_of(&game);
        prop_assert!(replay.play().is_ok());
        prop_assert_eq!(Replay::from_bytes(&replay.to_bytes()), Ok(replay));
    }

    #[test]
    fn a_copy_of_a_lane_keeps_up_from_updates_alone(setup in setup(), inputs: u64) {
        let mut copies = Match::new(setup).lanes().clone();
        for update in random_match(setup, inputs).1.iter().filter(|update| !update.status.done) {
            prop_assert!(copies[update.side].follow(update));
            prop_assert_eq!(&copies[update.side].view().status, &update.status);
            prop_assert!(update.events.ends_with(&copies[update.side].view().events));
            copies[update.side.other()].hear(update);
        }
    }

    #[test]
    fn every_update_of_a_match_survives_both_encodings(setup in setup(), inputs: u64) {
        for message in random_match(setup, inputs).1.into_iter().step_by(7).map(ServerMessage::Update) {
            for encoding in [Encoding::Binary, Encoding::Json] {
                prop_assert_eq!(&decode::<ServerMessage>(&encode(&message, encoding), encoding)?, &message);
            }
        }
    }

    #[test]
    fn a_replay_that_is_cut_or_altered_is_refused(setup in setup(), place: prop::sample::Index, bit in 0..8u8) {
        let mut bytes = replay_of(&random_match(setup, 1).0).to_bytes();
        let place = place.index(bytes.len());
        prop_assert!(Replay::from_bytes(&bytes[..place]).is_err());
        bytes[place] ^= 1u8 << bit;
        prop_assert!(Replay::from_bytes(&bytes).is_err());
    }

    #[test]
    fn undo_returns_to_the_game_before_and_a_save_resumes_it(setup in setup()) {
        let mut solo = Solo::new(Settings::standard(setup.game), setup.seed);
        let mut rng = Rng::new(setup.seed);
        for _ in 0..8 {
            let before = solo.clone();
            let played = some_move(&solo.latest().board, &mut rng);
            if solo.play(played, 70) {
                let mut undone = solo.clone();
                prop_assert!(undone.undo());
                prop_assert_eq!((undone.latest().board, undone.latest().score), (before.latest().board, before.latest().score));
            }
        }
        prop_assert_eq!(SoloReplay::new(&solo, 0, false, false).resume(), solo);
    }
}

#[test]
fn a_replay_whose_result_was_changed_does_not_play_through() {
    let Replay::Versus(mut versus) =
        replay_of(&random_match(Setup { game: Game::Chain, mode: Mode::Battle, seed: 1 }, 1).0)
    else {
        panic!("it is a match")
    };
    versus.scores[Side::First] += 4;
    assert!(Replay::Versus(versus).play().unwrap_err().to_string().contains("do not lead to the result"));
}

#[test]
fn solo_settings_shape_the_game() {
    let settings = Settings { fours: 0, start_tiles: 16, winning_tile: 8, ..Settings::standard(Game::Chain) };
    let mut solo = Solo::new(settings, 1);
    assert_eq!((solo.latest().board.rows().concat(), solo.has_won()), (vec![2; 16], false));
    solo.play(Move::Slide(Direction::Left), 0);
    assert_eq!((solo.latest().score, solo.has_won(), solo.is_over()), (64, true, false));
}
