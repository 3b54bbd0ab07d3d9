//! What must hold once the world has come to rest.

use std::collections::BTreeMap;

use tileduel_shared::protocol::End;
use tileduel_shared::replay::Replay;
use tileduel_shared::{Board, MatchId, Side};

use crate::server::Server;
use crate::visitor::Visitor;

/// How much of each kind of thing happened, which shows that the checks had something to check.
#[derive(Debug, Default)]
pub struct Tally {
    pub matches: u64,
    pub by_invite: u64,
    pub across_versions: u64,
    pub resumed: u64,
    pub stalls: u64,
    /// Results that were sent to a player who came back after them.
    pub late_ends: u64,
    /// Guests who got their name back.
    pub renamed: u64,
    pub moves: u64,
    pub corrections: u64,
    pub chat_lines: u64,
    pub lobby_changes: u64,
    /// Envelopes between the server's parts.
    pub delayed: u64,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.matches += other.matches;
        self.by_invite += other.by_invite;
        self.across_versions += other.across_versions;
        self.resumed += other.resumed;
        self.stalls += other.stalls;
        self.late_ends += other.late_ends;
        self.renamed += other.renamed;
        self.moves += other.moves;
        self.corrections += other.corrections;
        self.chat_lines += other.chat_lines;
        self.lobby_changes += other.lobby_changes;
        self.delayed += other.delayed;
    }
}

type LastBoards = BTreeMap<MatchId, [Option<Board>; 2]>;

pub fn check(server: &Server, visitors: &[Visitor]) -> Result<Tally, String> {
    let mut last_boards = LastBoards::new();
    for (&id, replay) in &server.database.results {
        let updates =
            Replay::Versus(replay.clone()).play().map_err(|cause| format!("the replay of {id} fails: {cause}"))?;
        let last_board = |side| updates.iter().rfind(|update| update.side == side).map(|update| update.board);
        last_boards.insert(id, Side::BOTH.map(last_board));
    }
    for visitor in visitors {
        check_visitor(visitor, server, &last_boards)?;
    }
    Ok(Tally {
        matches: server.database.results.len() as u64,
        by_invite: server.traffic.by_invite.len() as u64,
        across_versions: server.traffic.across_versions(),
        resumed: visitors.iter().map(|visitor| visitor.resumed).sum(),
        stalls: server.traffic.stalls.len() as u64,
        late_ends: server.traffic.late_ends,
        renamed: server.traffic.renamed,
        moves: visitors.iter().map(|visitor| visitor.moves).sum(),
        corrections: visitors.iter().map(|visitor| visitor.corrections).sum(),
        chat_lines: server.traffic.chat_lines,
        lobby_changes: server.traffic.lobby_changes,
        delayed: server.delayed,
    })
}

fn check_visitor(visitor: &Visitor, server: &Server, last_boards: &LastBoards) -> Result<(), String> {
    let results = &server.database.results;
    for (id, &is_exhibition) in &visitor.seen {
        // A kill may take the last 2 s in which all was well with it, and so a match that had only just begun.
        let begun = server.traffic.begun[id];
        let too_young = server
            .kills
            .iter()
            .any(|&kill| kill >= begun && kill - begun < 2_000 + server.traffic.troubled_ms(begun..kill));
        if !is_exhibition && !too_young && !results.contains_key(id) {
            return Err(format!("{id} has no result"));
        }
    }
    if let Some(id) = visitor.missed.iter().find(|id| results.contains_key(id)) {
        return Err(format!("a client was told that {id} was gone, and yet it went on to a result"));
    }
    let may_be_lost = |end: &End| {
        let may_be_unsaved = end.unsaved || server.traffic.replayed_in_outage.contains(&end.id);
        may_be_unsaved && !server.kills.is_empty()
    };
    for (end, boards) in visitor.told.iter().filter(|(end, _)| !visitor.seen[&end.id] && !may_be_lost(end)) {
        let stored = results.get(&end.id).map(|replay| (replay.outcome, replay.scores, last_boards[&end.id]));
        if stored != Some((end.outcome(), end.scores, boards.0.map(Some))) {
            return Err(format!("a client was told {end:?} {boards:?}, and the database has {stored:?}"));
        }
    }
    Ok(())
}
