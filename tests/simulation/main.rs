//! The real gateway, lobby and rooms with the real client sessions, run from a seed on a network that fails in every way.
//!
//! `TILEDUEL_SEEDS=50000 cargo test --release --test simulation` runs more than the usual few hundred seeds,
//! from `TILEDUEL_FIRST_SEED` on.
//! `TILEDUEL_TRACE=16` runs that seed alone, and prints all that crosses its links.

mod agenda;
mod agreement;
mod blocks;
mod bus;
mod checks;
mod database;
mod ending;
mod entrant;
mod faults;
mod friend;
mod leases;
mod mishaps;
mod network;
mod parties;
mod server;
mod tally;
mod tournaments;
mod traffic;
mod visitor;
mod world;

use tally::{Count, Tally};
use tileduel_shared::Game;
use world::Company::{Entrants, Friends, Strangers};
use world::{Company, Conditions, World};

/// A cluster's worlds take several times as long, so fewer are usual.
fn seeds(machines: usize) -> u64 {
    let usual = if machines == 1 { 300 } else { 30 };
    std::env::var("TILEDUEL_SEEDS").map_or(usual, |seeds| seeds.parse().expect("TILEDUEL_SEEDS is a number"))
}

/// Runs hostile worlds, of which each hundred must hold more than so many of each thing.
fn run_hostile(company: Company, machines: usize, seeds: u64, least_in_100: &[(Count, u64)]) {
    if let Ok(seed) = std::env::var("TILEDUEL_TRACE") {
        let world = World::new(seed.parse().expect("TILEDUEL_TRACE is a seed"), company, Conditions::Hostile, machines);
        return println!("{:#?}", world.traced().run().expect("the seed passes"));
    }
    let first =
        std::env::var("TILEDUEL_FIRST_SEED").map_or(0, |seed| seed.parse().expect("TILEDUEL_FIRST_SEED is a seed"));
    let mut all = Tally::default();
    let mut faulty = Vec::new();
    for seed in first..first + seeds {
        match World::new(seed, company, Conditions::Hostile, machines).run() {
            Ok(tally) => all.add(&tally),
            Err(fault) => {
                println!("seed {seed}: {fault}");
                faulty.push(seed);
            }
        }
    }
    println!("{seeds} seeds: {all:#?}");
    assert!(faulty.is_empty(), "these seeds fail: {faulty:?}");
    for &(count, least) in least_in_100 {
        assert!(all.of(count) * 100 > least * seeds, "too few {count:?}");
    }
}

fn first_fault(company: Company, conditions: Conditions, machines: usize) -> String {
    (0..300)
        .find_map(|seed| World::new(seed, company, conditions, machines).run().err())
        .expect("the planted bug is found")
}

#[test]
fn every_match_has_one_result_that_all_agree_on_and_nothing_is_left_behind() {
    use Count::*;
    let matches = [(Duels, 200), (Resumed, 25), (Stalls, 25), (LateEnds, 5), (ByInvite, 10), (AcrossVersions, 50)];
    let lobby = [(Renamed, 2), (ChatLines, 1_000), (LobbyChanges, 1_000), (Delayed, 10_000)];
    run_hostile(Strangers, 1, seeds(1), &[&matches[..], &lobby].concat());
}

#[test]
fn parties_royales_challenges_and_blocks_hold_through_every_fault() {
    use Count::*;
    let royales = [(Royales, 50), (RoyalesWithSleeper, 10), (RoyalesResumed, 50), (RoyalesOnTv, 5)];
    let parties = [(PartyMatches, 50), (PartiesRestored, 50), (MembersCompared, 100)];
    let people = [(ChallengesAccepted, 10), (Blocks, 10), (FollowedMatches, 20)];
    run_hostile(Friends, 1, seeds(1) / 3, &[&royales[..], &parties, &people].concat());
}

#[test]
fn a_tournaments_table_is_what_its_replays_give_through_every_fault() {
    use Count::*;
    let least = [(TournamentMatches, 500), (TablesCompared, 100), (NoShows, 100), (TopMatches, 100), (Resumed, 100)];
    run_hostile(Entrants, 1, seeds(1) / 10, &least);
}

#[test]
fn in_a_cluster_every_match_has_one_result_through_the_loss_of_servers_nats_and_the_database() {
    use Count::*;
    let cluster = [(LeasesLost, 50), (LobbyMoves, 25), (FencedWrites, 25), (PacketsLost, 1_000)];
    run_hostile(Strangers, 3, seeds(3), &[&cluster[..], &[(Duels, 200), (Resumed, 50), (AcrossVersions, 50)]].concat());
}

#[test]
fn in_a_cluster_parties_and_royales_go_on() {
    use Count::*;
    run_hostile(
        Friends,
        3,
        seeds(3) / 3,
        &[(Royales, 30), (PartyMatches, 30), (MembersCompared, 50), (LobbyMoves, 50)],
    );
}

#[test]
fn in_a_cluster_a_tournament_counts_each_match_once() {
    use Count::*;
    run_hostile(Entrants, 3, seeds(3) / 10, &[(TournamentMatches, 300), (TablesCompared, 50), (LobbyMoves, 50)]);
}

#[test]
fn it_catches_a_database_that_does_not_check_leases() {
    let fault = first_fault(Strangers, Conditions::UncheckedLease, 3);
    assert!(fault.contains("has two results"), "{fault}");
}

#[test]
fn it_catches_a_tournament_that_loses_a_result() {
    let fault = first_fault(Entrants, Conditions::ForgetfulDatabase, 1);
    assert!(fault.contains("a tournament's table"), "{fault}");
}

#[test]
fn it_catches_a_database_that_confirms_before_it_has_written() {
    let fault = first_fault(Strangers, Conditions::HastyDatabase, 1);
    assert!(fault.contains("was told"), "{fault}");
}

#[test]
fn it_catches_a_database_that_forgets_parties() {
    let fault = first_fault(Friends, Conditions::ForgetfulDatabase, 1);
    assert!(fault.contains("a party's code"), "{fault}");
}

#[test]
fn it_catches_parts_that_hear_each_other_out_of_order() {
    assert!((0..300).any(|seed| World::new(seed, Strangers, Conditions::Disordered, 1).run().is_err()));
}

/// Plays so many worlds of each game of slides, and of each game of swaps.
fn assert_few_corrections(company: Company, machines: usize, games: &[Game], of_slides: usize, of_swaps: usize) {
    for &game in games {
        let mut all = Tally::default();
        let worlds = if game.merging().is_some() { of_slides } else { of_swaps };
        for seed in (0..).filter(|&seed| World::game_of(seed) == game).take(worlds) {
            all.add(&World::new(seed, company, Conditions::Distant, machines).run().expect("there is no fault"));
        }
        let [moves, corrections] = [Count::Moves, Count::Corrections].map(|count| all.of(count));
        println!("{game}: {corrections} corrections in {moves} moves");
        assert!(moves > 2_000 && corrections * 200 < moves);
        assert_eq!(all.of(Count::Royales) > 0, company == Friends);
    }
}

#[test]
fn at_300_ms_with_jitter_fewer_than_one_move_in_200_is_corrected() {
    assert_few_corrections(Strangers, 1, Game::ALL, 8, 20);
    let corrections = |seed| World::new(seed, Strangers, Conditions::Hostile, 1).run().unwrap().of(Count::Corrections);
    assert!((0..50).any(|seed| corrections(seed) > 0), "stalls must cause corrections, or the count proves nothing");
}

#[test]
fn a_royale_is_predicted_as_well_as_a_duel() {
    assert_few_corrections(Friends, 1, Game::ALL, 3, 8);
}

#[test]
fn across_servers_whose_clocks_are_seconds_apart_prediction_is_as_good() {
    assert_few_corrections(Strangers, 3, &[Game::Classic, Game::Blast], 8, 20);
}
