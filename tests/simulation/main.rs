//! The real hub and the real client sessions, run from a seed on a network that fails in every way.
//!
//! `TILEDUEL_SEEDS=100000 cargo test --release --test simulation` runs more than the usual few hundred seeds.

mod database;
mod visitor;
mod world;

use world::{Conditions, World};

#[test]
fn every_match_has_one_result_that_all_agree_on_and_nothing_is_left_behind() {
    let seeds = std::env::var("TILEDUEL_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let (mut matches, mut resumed) = (0, 0);
    for seed in 0..seeds {
        let tally = World::new(seed, Conditions::Hostile).run().unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        (matches, resumed) = (matches + tally.matches, resumed + tally.resumed);
    }
    println!("{seeds} seeds: {matches} matches, resumed {resumed} times");
    assert!(matches > 2 * seeds && resumed > seeds / 4);
}

#[test]
fn it_catches_a_database_that_confirms_before_it_has_written() {
    let fault = (0..300).find_map(|seed| World::new(seed, Conditions::HastyDatabase).run().err()).unwrap();
    assert!(fault.contains("was told"), "{fault}");
}

#[test]
fn at_300_ms_with_jitter_fewer_than_one_move_in_200_is_corrected() {
    let tallies = (0..12).map(|seed| World::new(seed, Conditions::Distant).run().unwrap());
    let (moves, corrections) =
        tallies.fold((0, 0), |(moves, corrections), tally| (moves + tally.moves, corrections + tally.corrections));
    let is_counted = (0..50).any(|seed| World::new(seed, Conditions::Hostile).run().unwrap().corrections > 0);
    assert!(is_counted, "stalls must cause corrections, or the count proves nothing");
    assert!(moves > 5_000 && corrections * 200 < moves, "{corrections} of {moves}");
}
