//! The real gateway, lobby and rooms with the real client sessions, run from a seed on a network that fails in every way.
//!
//! `TILEDUEL_SEEDS=50000 cargo test --release --test simulation` runs more than the usual few hundred seeds.

mod agenda;
mod checks;
mod database;
mod network;
mod server;
mod traffic;
mod visitor;
mod world;

use checks::Tally;
use tileduel_shared::Game;
use world::{Conditions, World};

#[test]
fn every_match_has_one_result_that_all_agree_on_and_nothing_is_left_behind() {
    let seeds = std::env::var("TILEDUEL_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut all = Tally::default();
    for seed in 0..seeds {
        all.add(World::new(seed, Conditions::Hostile).run().unwrap_or_else(|fault| panic!("seed {seed}: {fault}")));
    }
    println!("{seeds} seeds: {all:#?}");
    assert!(all.matches > 2 * seeds && all.resumed > seeds / 4);
    assert!(all.stalls > seeds / 4 && all.late_ends > seeds / 20 && all.renamed > seeds / 50);
    assert!(all.by_invite > seeds / 10 && all.across_versions > seeds / 2);
    assert!(all.chat_lines > 10 * seeds && all.lobby_changes > 10 * seeds && all.delayed > 100 * seeds);
}

#[test]
fn it_catches_a_database_that_confirms_before_it_has_written() {
    let fault = (0..300).find_map(|seed| World::new(seed, Conditions::HastyDatabase).run().err()).unwrap();
    assert!(fault.contains("was told"), "{fault}");
}

#[test]
fn it_catches_parts_that_hear_each_other_out_of_order() {
    assert!((0..300).any(|seed| World::new(seed, Conditions::Disordered).run().is_err()));
}

#[test]
fn at_300_ms_with_jitter_fewer_than_one_move_in_200_is_corrected() {
    for &game in Game::ALL {
        let mut all = Tally::default();
        let matches = if game.merging().is_some() { 8 } else { 20 };
        for seed in (0..).filter(|&seed| World::game_of(seed) == game).take(matches) {
            all.add(World::new(seed, Conditions::Distant).run().unwrap());
        }
        assert!(all.moves > 2_000 && all.corrections * 200 < all.moves, "{game}: {} of {}", all.corrections, all.moves);
    }
    let is_counted = (0..50).any(|seed| World::new(seed, Conditions::Hostile).run().unwrap().corrections > 0);
    assert!(is_counted, "stalls must cause corrections, or the count proves nothing");
}
