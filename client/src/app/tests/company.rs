//! What the tests of parties, Royale and people begin from.

use serde_json::{Value, json};
use tileduel_shared::bots;
use tileduel_shared::protocol::{ClientMessage, Player, RoyaleEnd, RoyaleStart, Seat};
use tileduel_shared::replay::{Replay, RoyaleReplay};
use tileduel_shared::versus::royale::Royale;
use tileduel_shared::versus::{Input, Setup};
use tileduel_shared::{Game, Mode, Name};

use super::rig::Rig;
use crate::{Address, Launch};

const NAMES: &str = "ana bo cy 十文字 Зоя a-very-long-name-20c gus hal ivy jo kit lee max nia oz pat";
pub const CODE: &str = "river-queen-35";

pub fn name(side: usize) -> Name {
    Name::fitting(NAMES.split(' ').nth(side).unwrap())
}

pub fn online(name: &str, doing: &str) -> Value {
    json!({"name": name, "bot": false, "ratings": [["2048", 1612]], "doing": doing})
}

pub fn lobby_with(people: &[Value]) -> Value {
    json!({"lobby_changed": {"people": people, "live_count": 0, "online_count": people.len()}})
}

pub fn offer_from(name: &str) -> Value {
    json!({"offered": {"from": name, "to": "ana", "game": "chain", "mode": "race", "rating": 1612, "lapses_in_ms": 30_000}})
}

/// A party of the first of the names, to be changed and then sent as `{"party": …}`.
pub fn party(members: usize, host: &str) -> Value {
    let member = |side| json!({"name": name(side), "bot": false, "plays": true, "watches": false, "ready": side == 1, "away": false});
    let settings = json!({"game": "2048", "mode": "battle", "wins": 2, "bots": 0, "level": 2, "public": false});
    json!({"code": CODE, "host": host, "settings": settings, "members": Vec::from_iter((0..members).map(member)), "table": []})
}

/// A Royale after some turns, in each of which some of its sides made their best move.
pub fn royale(game: Game, mode: Mode, players: usize, turns: u32) -> Royale {
    let mut royale = Royale::new(Setup { game, mode, seed: 5 }, players);
    let pace = if game.merging().is_some() { 300 } else { 2_500 };
    for turn in 0..turns {
        for side in (0..players).filter(|&side| turn == 0 || !(turn as usize).is_multiple_of(side + 2)) {
            if let Some(best) = bots::best_move(game, &royale.lanes()[side].view().board) {
                royale.apply(side, turn * pace, Input::Move(best), &mut Vec::new());
            }
        }
    }
    royale
}

/// The same, once all but the second side have resigned, the last first.
pub fn finished(mut royale: Royale) -> Royale {
    let (players, mut at) = (royale.lanes().len(), royale.lanes()[0].clock() + 2_500);
    for side in (0..players).rev().filter(|&side| side != 1) {
        at += 100;
        royale.apply(side, at, Input::Leave, &mut Vec::new());
    }
    royale.advance(&vec![at + 1; players], &mut Vec::new());
    royale
}

pub fn royale_start(royale: &Royale, you: Option<u8>) -> Value {
    let Setup { game, mode, .. } = royale.setup();
    let seat = |side| Seat::new(Player { name: name(side), bot: false, rating: None }, royale.lanes()[side].view());
    let start = RoyaleStart {
        id: "k3x9q2".parse().unwrap(),
        game,
        mode,
        you,
        starts_in_ms: 0,
        sides: (0..royale.lanes().len()).map(seat).collect(),
        exits: royale.exits().clone(),
        clock_ms: royale.lanes().iter().map(|lane| lane.clock()).max().unwrap(),
        server_ms: 0,
        paused_ms: None,
        spectators: 2,
        seed: None,
        snapshot: you.map(|you| royale.lanes()[usize::from(you)].clone()),
    };
    json!({ "royale": start })
}

pub fn royale_end(royale: &Royale) -> Value {
    let outcome = royale.outcome().unwrap().clone();
    let end = RoyaleEnd {
        id: "k3x9q2".parse().unwrap(),
        places: outcome.places,
        reason: outcome.reason,
        scores: royale.lanes().iter().map(|lane| lane.score()).collect(),
        exits: royale.exits().clone(),
        unsaved: false,
    };
    json!({ "royale_end": end })
}

pub fn royale_replay(royale: &Royale) -> Replay {
    let names = (0..royale.lanes().len()).map(name).collect();
    Replay::Royale(RoyaleReplay::new("k3x9q2".parse().unwrap(), 0, names, royale, royale.outcome().unwrap()))
}

fn connected(wish: Option<ClientMessage>) -> Rig {
    Rig::new(Launch::Play { server: Address::default(), wish }).welcomed_in(2)
}

pub fn in_lobby() -> Rig {
    let people = [online("ana", "idle"), online("bo", "playing"), online("cy", "in_party")];
    connected(None).receive(lobby_with(&people)).afresh()
}

pub fn in_party(party: &Value) -> Rig {
    connected(Some(ClientMessage::Join { code: CODE.to_string().into() })).receive(json!({ "party": party })).afresh()
}

/// In a party's Royale.
pub fn in_royale(royale: &Royale, you: Option<u8>) -> Rig {
    in_party(&party(royale.lanes().len(), "ana")).receive(royale_start(royale, you)).afresh()
}
