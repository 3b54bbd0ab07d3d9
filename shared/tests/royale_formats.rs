//! A Royale's replay, pinned by golden bytes. That pins its rules too, as it must still play through.

use tileduel_shared::protocol::{Encoding, encode};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Reason::{Goal, KnockedOut};
use tileduel_shared::versus::rules::pressure;
use tileduel_shared::{Game, Mode, Rng};

/// Each line is a replay in JSON, a tab, and its file in hexadecimal.
const GOLDEN: &str = include_str!("golden/royale.tsv");

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).expect("it is hexadecimal")).collect()
}

#[test]
fn a_stored_royale_is_written_back_the_same_and_plays_through_to_its_places() {
    let mut played = Vec::new();
    for line in GOLDEN.lines() {
        let (json, hex) = line.split_once('\t').unwrap();
        let file = bytes(hex);
        let replay = Replay::from_bytes(&file).unwrap();
        assert_eq!(file[4..8], [2, 0, 1, 0], "it has format 2, which the first release takes for newer");
        assert_eq!((replay.to_bytes(), encode(&replay, Encoding::Json)), (file, json.into()));

        let Replay::Royale(royale) = replay else { panic!("{json} is no Royale") };
        let (game, _) = royale.play().unwrap();
        assert!(game.lanes().iter().any(|lane| pressure(lane.clock()) > 1), "it lasts until the clock presses");
        played.push((royale.setup.game, royale.setup.mode, royale.reason));
    }
    let battles = [Game::Classic, Game::Match3, Game::Blast].map(|game| (game, Mode::Battle, KnockedOut));
    assert_eq!(played, [&battles[..], &[(Game::Match3, Mode::Race, Goal)]].concat());
}

#[test]
fn an_altered_royale_with_a_right_checksum_is_refused_or_plays_through_to_the_scores_that_it_states() {
    let mut rng = Rng::new(2048);
    let mut refused = 0;
    for line in GOLDEN.lines().cycle().take(2_000) {
        let mut file = bytes(line.split_once('\t').unwrap().1);
        file.truncate(file.len() - 4);
        // Half of the changes fall on the setup and the result, which come first.
        let within = if rng.below(2) == 0 { 80 } else { file.len() as u32 };
        file[rng.below(within) as usize] = rng.below(256) as u8;
        file.extend(crc32fast::hash(&file).to_le_bytes());
        let Ok(Replay::Royale(royale)) = Replay::from_bytes(&file) else { continue };
        match royale.play() {
            Ok((game, _)) => assert_eq!(Vec::from_iter(game.lanes().iter().map(|lane| lane.score())), royale.scores),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 200, "only {refused} were refused in playing");
}
