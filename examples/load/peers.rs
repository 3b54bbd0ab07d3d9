//! A player on the Node relay or on Colyseus, whose move is 24 bytes that come back to the whole room.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Instant;

use serde::Deserialize;

use crate::Outcome;
use crate::script::{Beat, Client, Script};
use crate::tally::Tally;
use crate::wire::{Wire, http};

const MOVE_BYTES: usize = 24;
/// Colyseus opens with this code, and holds its messages until the client repeats it.
const JOIN_ROOM: u8 = 10;
/// Colyseus's code for a byte message, and the type that the room listens for.
const BYTE_MESSAGE: [u8; 2] = [17, 0];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    process_id: String,
    room_id: String,
    session_id: String,
}

struct Mover {
    /// Every move is the same frame, which ends in the player's number.
    frame: Vec<u8>,
    unanswered: VecDeque<Instant>,
}

impl Mover {
    fn new(header: &[u8], player: usize) -> Mover {
        Mover { frame: [header, format!("{player:MOVE_BYTES$}").as_bytes()].concat(), unanswered: VecDeque::new() }
    }
}

impl Script for Mover {
    fn hear(&mut self, frame: &[u8], arrived: Instant, tally: &mut Tally) -> Outcome<Option<Vec<u8>>> {
        if frame.len() != self.frame.len() {
            return Err(format!("a peer sent {:?}, which is no move", String::from_utf8_lossy(frame)).into());
        }
        tally.note_update(frame.len());
        if let Some(sent) = self.unanswered.pop_front_if(|_| frame == self.frame) {
            tally.note_answer(sent, arrived);
            tally.effective += 1;
        }
        Ok(None)
    }

    fn act(&mut self, tally: &mut Tally) -> Vec<Vec<u8>> {
        tally.moves += 1;
        self.unanswered.push_back(Instant::now());
        vec![self.frame.clone()]
    }
}

pub async fn enter_relay(address: SocketAddr, room: usize) -> Outcome<Wire> {
    Wire::open(address, &format!("/{room}")).await
}

pub async fn play_on_relay(address: SocketAddr, player: usize, room: usize, beat: Beat) -> Outcome<Client> {
    Ok(Client::acting(enter_relay(address, room).await?, Mover::new(&[], player), beat))
}

pub async fn play_on_colyseus(address: SocketAddr, player: usize, room: usize, beat: Beat) -> Outcome<Client> {
    let answer = http(address, "POST /matchmake/joinOrCreate/duel", &format!(r#"{{"room":{room}}}"#)).await?;
    let Reservation { process_id, room_id, session_id } = serde_json::from_str(&answer)?;
    let mut wire = Wire::open(address, &format!("/{process_id}/{room_id}?sessionId={session_id}")).await?;
    if wire.receive().await?.0.first() != Some(&JOIN_ROOM) {
        return Err("Colyseus refused a seat that it had reserved".into());
    }
    wire.send(vec![JOIN_ROOM]).await?;
    Ok(Client::acting(wire, Mover::new(&BYTE_MESSAGE, player), beat))
}
