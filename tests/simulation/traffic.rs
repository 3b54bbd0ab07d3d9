//! What must hold of every message that the server sends, given what that link has said and been sent before.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tileduel_server::internals::SocketEvent;
use tileduel_shared::protocol::{Audience, ClientMessage, Encoding, LiveMatch, ServerMessage, Start, encode};
use tileduel_shared::versus::rules;
use tileduel_shared::{MatchId, Text};

/// A binary frame starts with the number of its kind, and version 1 has this many.
const KINDS_IN_VERSION_1: u8 = 19;

#[derive(Default)]
struct LinkRecord {
    version: u32,
    welcomed: bool,
    in_view: Option<MatchId>,
    /// It has a seat, and has not been told the result.
    playing: bool,
    chat: BTreeSet<String>,
    lists_asked: u32,
}

#[derive(Default)]
pub struct Traffic {
    links: BTreeMap<usize, LinkRecord>,
    /// When the server first told anyone of each match.
    pub begun: BTreeMap<MatchId, u64>,
    /// How long it had run by then, with its countdown. Its players may have been slow to arrive.
    age_when_begun: BTreeMap<MatchId, u32>,
    pub by_invite: BTreeSet<MatchId>,
    listed: BTreeSet<MatchId>,
    /// The versions that each match's players spoke.
    versions: BTreeMap<MatchId, BTreeSet<u32>>,
    pub chat_lines: u64,
    pub lobby_changes: u64,
    pub late_ends: u64,
    pub renamed: u64,
    /// When the server stood still, and when its database did.
    pub stalls: Vec<Range<u64>>,
    pub outages: Vec<Range<u64>>,
    /// A replay does not say that its result is unsaved, as an `end` does.
    pub replayed_in_outage: BTreeSet<MatchId>,
}

impl Traffic {
    pub fn note_up(&mut self, link: usize, event: &SocketEvent) {
        let record = self.links.entry(link).or_default();
        match event {
            SocketEvent::Message(ClientMessage::Hello(hello)) => record.version = hello.protocol,
            SocketEvent::Message(ClientMessage::List) => record.lists_asked += 1,
            _ => {}
        }
    }

    pub fn lists_asked(&self, link: usize) -> u32 {
        self.links.get(&link).map_or(0, |record| record.lists_asked)
    }

    pub fn troubled_ms(&self, time: Range<u64>) -> u64 {
        overlap(&self.stalls, &time) + overlap(&self.outages, &time)
    }

    pub fn across_versions(&self) -> u64 {
        self.versions.values().filter(|versions| versions.len() > 1).count() as u64
    }

    pub fn check_down(&mut self, link: usize, message: &ServerMessage, now: u64) -> Result<(), String> {
        self.check(link, message, now).map_err(|fault| format!("link {link} was sent {fault}: {message:?}"))?;
        match self.by_invite.intersection(&self.listed).next() {
            Some(id) => Err(format!("{id} began by invite, and was listed")),
            None => Ok(()),
        }
    }

    fn check(&mut self, link: usize, message: &ServerMessage, now: u64) -> Result<(), &'static str> {
        let record = self.links.entry(link).or_default();
        if record.version < 2 && encode(message, Encoding::Binary)[0] >= KINDS_IN_VERSION_1 {
            return Err("what its version does not know");
        }
        match message {
            ServerMessage::Error { .. } => {}
            ServerMessage::Welcome(welcome) if welcome.protocol != record.version => return Err("another version"),
            ServerMessage::Welcome(_) => record.welcomed = true,
            _ if !record.welcomed => return Err("this before its welcome"),
            ServerMessage::Start(start) => return self.check_start(link, start, now),

            ServerMessage::Update(update) => {
                let Some(id) = record.in_view else { return Err("an update before any start") };
                let time = self.begun[&id]..now;
                let run_ms = u64::from(self.age_when_begun[&id]) + now - time.start - overlap(&self.stalls, &time);
                if u64::from(update.at) > run_ms {
                    return Err("a match time that ran on while the server stood still");
                }
            }
            ServerMessage::End(_) if record.in_view.is_none() => self.late_ends += 1,
            ServerMessage::Replay { id, .. } if self.outages.iter().any(|outage| outage.contains(&now)) => {
                self.replayed_in_outage.insert(*id);
            }
            ServerMessage::Renamed { .. } => self.renamed += 1,
            ServerMessage::End(end) if record.in_view != Some(end.id) => return Err("the end of another match"),
            ServerMessage::End(_) | ServerMessage::Left { .. } => record.playing = false,
            ServerMessage::Chat { from, text, audience } => {
                self.chat_lines += 1;
                return check_chat(record, from, text, *audience);
            }
            ServerMessage::Matches(lobby) => self.note_listed(&lobby.live),
            ServerMessage::LobbyChanged(changes) => {
                self.lobby_changes += 1;
                self.note_listed(changes.live.as_deref().unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    }

    fn check_start(&mut self, link: usize, start: &Start, now: u64) -> Result<(), &'static str> {
        let record = self.links.entry(link).or_default();
        record.in_view = Some(start.id);
        record.playing = start.you.is_some();
        self.begun.entry(start.id).or_insert(now);
        self.age_when_begun.entry(start.id).or_insert(start.clock_ms + rules::COUNTDOWN - start.starts_in_ms);
        if record.playing {
            self.versions.entry(start.id).or_default().insert(record.version);
        }
        // Only an invite leaves a match between two players with accounts unrated.
        if !start.rated && start.sides.iter().all(|seat| !seat.bot && !seat.name.starts_with("guest-")) {
            self.by_invite.insert(start.id);
            if !record.playing {
                return Err("a private match to watch");
            }
        }
        Ok(())
    }

    fn note_listed(&mut self, live: &[LiveMatch]) {
        self.listed.extend(live.iter().map(|live| live.id));
    }
}

fn overlap(spans: &[Range<u64>], time: &Range<u64>) -> u64 {
    spans.iter().map(|span| span.end.min(time.end).saturating_sub(span.start.max(time.start))).sum()
}

/// Each line that a visitor says is unlike any other, and starts with the name that they asked for.
fn check_chat(record: &mut LinkRecord, from: &str, text: &Text, audience: Audience) -> Result<(), &'static str> {
    if !text.starts_with(from) && !from.starts_with("guest-") {
        return Err("words under another's name");
    }
    if record.playing && audience != Audience::Match {
        return Err("outside chat in the middle of its match");
    }
    // A spectator's line is kept for the players until the end, and so is heard twice by one who has become a player.
    if !record.chat.insert(text.to_string()) && audience != Audience::Spectators {
        return Err("a line for the second time");
    }
    Ok(())
}
