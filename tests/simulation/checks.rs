//! What must hold once the world has come to rest.

use std::collections::BTreeMap;

use tileduel_shared::MatchId;
use tileduel_shared::versus::Reason;

use crate::ending::{Ending, Verdict};
use crate::server::Servers;
use crate::tally::{Count, Tally};
use crate::visitor::{Told, Visitor};

pub fn check(servers: &Servers, visitors: &[Visitor]) -> Result<Tally, String> {
    let mut tally = servers.traffic.tally();
    let mut stored = BTreeMap::new();
    for (&id, file) in &servers.database.results {
        let ending = Ending::of_file(file).map_err(|cause| format!("the replay of {id} fails: {cause}"))?;
        check_verdict(&ending.verdict, &mut tally)?;
        stored.insert(id, ending);
    }
    for visitor in visitors {
        check_visitor(visitor, servers, &stored)?;
        tally.add(&visitor.tally);
    }
    tally.note(Count::Delayed, servers.delayed);
    tally.note(Count::LeasesLost, servers.database.leases.lost);
    tally.note(Count::LobbyMoves, servers.traffic.faults.lobby_moves);
    tally.note(Count::FencedWrites, servers.fenced_writes);
    tally.note(Count::PacketsLost, servers.bus.as_ref().map_or(0, |bus| bus.lost));
    Ok(tally)
}

fn check_verdict(verdict: &Verdict, tally: &mut Tally) -> Result<(), String> {
    let Verdict::Royale { reason, exits, .. } = verdict else {
        tally.note(Count::Duels, true);
        return Ok(());
    };
    let sleepers = exits.0.iter().flatten().filter(|exit| exit.reason == Reason::Aborted).count();
    if *reason == Reason::Fault || (*reason == Reason::Aborted && sleepers + exits.still_in() < exits.0.len()) {
        return Err(format!("a Royale failed, or was aborted for players who had moved: {verdict:?}"));
    }
    tally.note(Count::Royales, true);
    tally.note(Count::RoyalesWithSleeper, sleepers > 0 && !reason.is_abort());
    Ok(())
}

fn check_visitor(visitor: &Visitor, servers: &Servers, stored: &BTreeMap<MatchId, Ending>) -> Result<(), String> {
    let Servers { traffic, .. } = servers;
    if visitor.was_replaced {
        return Err(format!("{} was put out by a connection that they had given up", visitor.name()));
    }
    for (id, &is_exhibition) in &visitor.seen {
        if !is_exhibition && !traffic.faults.may_have_lost(traffic.begun[id]) && !stored.contains_key(id) {
            return Err(format!("{id} has no result"));
        }
    }
    // Until that server is back, its spool has the only copy.
    let was_with_lost_server =
        |id: &MatchId| servers.database.announced.contains_key(id) && !traffic.faults.kills.is_empty();
    if let Some(id) = visitor.missed.iter().find(|id| stored.contains_key(id) && !was_with_lost_server(id)) {
        return Err(format!("a client was told that {id} was gone, and yet it went on to a result"));
    }
    for Told { id, ending } in &visitor.told {
        let was_unsaved = traffic.told_unsaved.contains(id) || servers.database.announced.contains_key(id);
        let may_be_lost = was_unsaved && !traffic.faults.kills.is_empty();
        // The last boards that a player has missed come with the replay, which the database may lack so far.
        let may_lack_boards = servers.database.announced.contains_key(id);
        let is_same = |stored: &Ending| {
            (&stored.verdict, &stored.scores) == (&ending.verdict, &ending.scores)
                && (may_lack_boards || stored.boards == ending.boards)
        };
        if !visitor.seen[id] && !may_be_lost && !stored.get(id).is_some_and(is_same) {
            return Err(format!(
                "{} was told {ending:?} of {id}, and the database has {:?}",
                visitor.name(),
                stored.get(id)
            ));
        }
    }
    Ok(())
}
