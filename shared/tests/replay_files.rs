//! The replay file: its bytes, and the versions that it names.

use tileduel_shared::protocol::{Encoding, decode, encode};
use tileduel_shared::replay::{Replay, SoloReplay, VersusReplay};
use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Direction, Game, Mode, Move, Name, Side, Sides};

/// Each line is a replay of [`replays`] in JSON, a tab, and its file in hexadecimal, as the first release wrote it.
const GOLDEN: &str = include_str!("golden/replays.tsv");
const FORMAT_AT: usize = 4;
const RULES_AT: usize = 6;

fn versus() -> Replay {
    let mut played = Match::new(Setup { game: Game::Classic, mode: Mode::Race, seed: 9 });
    for (turn, direction) in (1..).zip(Direction::ALL) {
        played.apply(Side::First, 200 * turn, Input::Move(Move::Slide(direction)), &mut Vec::new());
    }
    played.apply(Side::Second, 900, Input::Move(Move::Slide(Direction::Up)), &mut Vec::new());
    played.apply(Side::First, 1_000, Input::Leave, &mut Vec::new());
    played.advance(Sides([1_100; 2]), &mut Vec::new());
    let id = "k3x9q2".parse().expect("an id");
    let names = Sides(["ana", "bo"].map(Name::fitting));
    let outcome = played.outcome().expect("it has ended");
    Replay::Versus(VersusReplay::new(id, 1_800_000_000, names, &played, outcome))
}

fn solo() -> Replay {
    let settings = Settings { game: Game::Chain, fours: 40, start_tiles: 5, winning_tile: 64, swaps: Some(7) };
    let mut played = Solo::new(settings, 9);
    for direction in Direction::ALL {
        played.play(Move::Slide(direction), 200);
    }
    Replay::Solo(SoloReplay::new(&played, 1_800_000_000, true, false))
}

fn replays() -> [Replay; 2] {
    [versus(), solo()]
}

/// The file with another version in its header, and a checksum that fits.
fn with_version(replay: &Replay, at: usize, version: u16) -> Vec<u8> {
    let mut bytes = replay.to_bytes();
    bytes.truncate(bytes.len() - 4);
    bytes[at..at + 2].copy_from_slice(&version.to_le_bytes());
    let checksum = crc32fast::hash(&bytes);
    bytes.extend(checksum.to_le_bytes());
    bytes
}

#[test]
fn a_replay_is_written_as_the_first_release_wrote_it_and_read_back_whole() {
    assert_eq!(replays().len(), GOLDEN.lines().count());
    for (replay, line) in replays().into_iter().zip(GOLDEN.lines()) {
        let (json, hex) = line.split_once('\t').unwrap();
        let file = replay.to_bytes();
        assert_eq!(file.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), hex);
        assert_eq!(Replay::from_bytes(&file).as_ref(), Ok(&replay));
        assert_eq!(String::from_utf8_lossy(&encode(&replay, Encoding::Json)), json);
    }
}

#[test]
fn a_replay_keeps_its_rules_version_through_serde() {
    for replay in replays() {
        for encoding in [Encoding::Binary, Encoding::Json] {
            assert_eq!(decode::<Replay>(&encode(&replay, encoding), encoding).as_ref(), Ok(&replay));
        }
    }
}

#[test]
fn only_a_known_version_is_played() {
    for replay in replays() {
        for (name, at, next) in [("format", FORMAT_AT, 3), ("rules", RULES_AT, 2)] {
            let read = |version| Replay::from_bytes(&with_version(&replay, at, version));
            assert!(read(1).unwrap().play().is_ok());
            for (version, advice) in [(0, "no tileduel writes"), (next, "install a newer"), (256, "install a newer")] {
                let refusal = read(version).unwrap_err().to_string();
                assert!(
                    refusal.contains(&format!("{name} version {version}")) && refusal.contains(advice),
                    "{refusal}"
                );
            }
        }
    }
}
