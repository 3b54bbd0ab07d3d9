//! The `snapshot` in a `start`, pinned by golden bytes for every game and every way in which a side can stop.

use tileduel_shared::protocol::{Encoding, decode, encode};
use tileduel_shared::versus::{Input, Lane, Match, Setup};
use tileduel_shared::{Board, Direction, Game, Mode, Move, Side, Sides};

/// Each line is a lane of [`lanes`] in JSON, a tab, and its binary form in hexadecimal, as the first release wrote it.
const GOLDEN: &str = include_str!("golden/snapshots.tsv");

/// A match whose second side is the one to be sent.
struct Script {
    versus: Match,
    now: u32,
}

impl Script {
    fn new(game: Game, mode: Mode) -> Script {
        Script { versus: Match::new(Setup { game, mode, seed: 9 }), now: 0 }
    }

    fn wait(mut self, ms: u32) -> Script {
        self.now += ms;
        self.versus.advance(Sides([self.now; 2]), &mut Vec::new());
        self
    }

    fn input(mut self, input: Input) -> Script {
        self.versus.apply(Side::Second, self.now, input, &mut Vec::new());
        self
    }

    /// Each of these sides tries a move, so many times, with a pause before each.
    fn play(mut self, sides: &[Side], moves: usize, pause_ms: u32) -> Script {
        for turn in 0..moves {
            self = self.wait(pause_ms);
            for &side in sides {
                let played = match self.versus.lanes()[side].view().board {
                    Board::Gems(grid) => grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).next().expect("a swap"),
                    _ => Move::Slide([Direction::Left, Direction::Down, Direction::Right, Direction::Up][turn % 4]),
                };
                self.versus.apply(side, self.now, Input::Move(played), &mut Vec::new());
            }
        }
        self
    }
}

fn lanes() -> Vec<Lane> {
    let begun = |game, mode| Script::new(game, mode).play(&Side::BOTH, 4, 1_300);
    let scripts = [
        // Stones that wait, idle stones after a jam, and a link that is down for the second time.
        begun(Game::Chain, Mode::Battle)
            .input(Input::Away)
            .wait(700)
            .input(Input::Back)
            .wait(24_400)
            .input(Input::Away),
        // Hits in the queue and in flight.
        begun(Game::Match3, Mode::Battle).play(&[Side::First], 5, 1_300),
        // Each reason to stop, in the order of its encoding.
        begun(Game::Match3, Mode::Battle)
            .play(&[Side::First], 15, 1_300)
            .play(&Side::BOTH, 1, 1_300)
            .play(&[Side::First], 22, 1_300)
            .wait(1_500),
        begun(Game::Match3, Mode::Race).play(&Side::BOTH, 100, 1_300),
        begun(Game::Classic, Mode::Race).play(&[Side::Second], 300, 90),
        begun(Game::Classic, Mode::Race).play(&Side::BOTH, 30, 9_000),
        begun(Game::Classic, Mode::Battle).input(Input::Leave),
        begun(Game::Chain, Mode::Race).wait(31_000),
        begun(Game::Chain, Mode::Race).input(Input::Away).wait(31_000),
        Script::new(Game::Classic, Mode::Race).wait(500).input(Input::Leave),
        Script::new(Game::Match3, Mode::Race).wait(16_000),
    ];
    scripts.iter().map(|script| script.versus.lanes()[Side::Second].clone()).collect()
}

#[test]
fn a_lane_is_sent_as_the_first_release_sent_it_and_read_back_whole() {
    let lanes = lanes();
    assert_eq!(lanes.len(), GOLDEN.lines().count());
    for (lane, line) in lanes.iter().zip(GOLDEN.lines()) {
        let (json, hex) = line.split_once('\t').unwrap();
        assert_eq!(String::from_utf8_lossy(&encode(lane, Encoding::Json)), json);
        let bytes = encode(lane, Encoding::Binary);
        assert_eq!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), hex, "{json}");
        assert_eq!(decode::<Lane>(json.as_bytes(), Encoding::Json).as_ref(), Ok(lane));
        assert_eq!(decode::<Lane>(&bytes, Encoding::Binary).as_ref(), Ok(lane));
    }
}
