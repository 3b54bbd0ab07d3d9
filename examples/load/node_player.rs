//! A player on the Node relay or on Colyseus, whose move is 24 bytes that come back to the whole room.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Instant;

use serde::Deserialize;

use crate::connection::Connection;
use crate::counters::Counters;
use crate::schedule::Schedule;
use crate::script::{Client, Script};
use crate::{Result, http};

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

struct NodePlayer {
    /// Every move is the same frame, which ends in the player's number.
    frame: Vec<u8>,
    unanswered: VecDeque<Instant>,
}

impl NodePlayer {
    fn new(header: &[u8], player: usize) -> NodePlayer {
        let padded_number = format!("{player:MOVE_BYTES$}");
        NodePlayer { frame: [header, padded_number.as_bytes()].concat(), unanswered: VecDeque::new() }
    }
}

impl Script for NodePlayer {
    fn on_frame(&mut self, frame: &[u8], arrived: Instant, counters: &mut Counters) -> Result<Option<Vec<u8>>> {
        if frame.len() != self.frame.len() {
            return Err(format!("the server sent {:?}, which is no move", String::from_utf8_lossy(frame)).into());
        }
        counters.note_update(frame.len());
        if let Some(sent) = self.unanswered.pop_front_if(|_| frame == self.frame) {
            counters.note_answer(sent, arrived);
            counters.effective += 1;
        }
        Ok(None)
    }

    fn on_schedule(&mut self, counters: &mut Counters) -> Vec<Vec<u8>> {
        counters.moves += 1;
        self.unanswered.push_back(Instant::now());
        vec![self.frame.clone()]
    }
}

pub async fn enter_relay(address: SocketAddr, room: usize) -> Result<Connection> {
    Connection::open(address, &format!("/{room}")).await
}

pub async fn play_on_relay(address: SocketAddr, player: usize, room: usize, schedule: Schedule) -> Result<Client> {
    let connection = enter_relay(address, room).await?;
    Ok(Client::acting(connection, NodePlayer::new(&[], player), schedule))
}

pub async fn play_on_colyseus(address: SocketAddr, player: usize, room: usize, schedule: Schedule) -> Result<Client> {
    let answer = http::request(address, "POST /matchmake/joinOrCreate/duel", &format!(r#"{{"room":{room}}}"#)).await?;
    let Reservation { process_id, room_id, session_id } = serde_json::from_str(&answer)?;
    let mut connection = Connection::open(address, &format!("/{process_id}/{room_id}?sessionId={session_id}")).await?;
    let (greeting, _) = connection.receive().await?;
    if greeting.first() != Some(&JOIN_ROOM) {
        return Err("Colyseus refused a seat that it had reserved".into());
    }
    connection.send(vec![JOIN_ROOM]).await?;
    Ok(Client::acting(connection, NodePlayer::new(&BYTE_MESSAGE, player), schedule))
}
