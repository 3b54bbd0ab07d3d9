//! A tileduel player who makes valid moves in Battles, one match after another.

use std::time::Instant;

use tileduel_shared::protocol::{self, ClientMessage, Encoding, Hello, ServerMessage};
use tileduel_shared::versus::royale::MOST_PLAYERS;
use tileduel_shared::{Game, InviteCode, Mode, Secret, Update};
use tokio::sync::OnceCell;

use crate::Result;
use crate::connection::{decode, encode, unless_refused};
use crate::counters::Counters;
use crate::endpoint::Endpoint;
use crate::schedule::Schedule;
use crate::script::{Client, Script};
use crate::seat::Seat;

pub const SEEK: ClientMessage = ClientMessage::Seek { game: Game::Classic, mode: Mode::Battle };

/// The same name always comes with the same token, so its player can return.
pub fn hello(kind: &str, number: usize) -> Hello {
    let name = format!("{kind}-{number:05}");
    Hello { token: Some(Secret::new(format!("{name:.>32}"))), ..Hello::new(name) }
}

pub struct Player {
    /// What it sends when a match ends.
    again: ClientMessage,
    seat: Option<Seat>,
    /// Its party is not full yet.
    is_gathering: bool,
    is_host: bool,
}

impl Player {
    pub fn new(again: ClientMessage) -> Player {
        Player { again, seat: None, is_gathering: false, is_host: false }
    }

    /// Logs in, and asks for a match with `first` unless the player is in one.
    pub async fn join(
        endpoint: Endpoint,
        hello: Hello,
        [first, again]: [ClientMessage; 2],
        schedule: Schedule,
    ) -> Result<Client> {
        let (mut connection, in_match) = endpoint.log_in(hello).await?;
        if !in_match {
            connection.send(encode(&first)).await?;
        }
        Ok(Client::acting(connection, Player::new(again), schedule))
    }

    /// Logs in, and joins the party of this code. The first to come opens it.
    pub async fn join_party(
        endpoint: Endpoint,
        hello: Hello,
        game: Game,
        code: &OnceCell<InviteCode>,
        schedule: Schedule,
    ) -> Result<Client> {
        let (mut connection, _) = endpoint.log_in(hello).await?;
        let mut is_host = false;
        let opening = code.get_or_try_init(|| async {
            is_host = true;
            match connection.ask(&ClientMessage::OpenParty { game, mode: Mode::Battle, public: false }).await? {
                ServerMessage::Party(party) => Result::Ok(party.code),
                other => Err(format!("{other:?} is no party").into()),
            }
        });
        let code = opening.await?.clone();
        if !is_host {
            connection.send(encode(&ClientMessage::Join { code })).await?;
        }
        let player = Player { again: ClientMessage::Ready, seat: None, is_gathering: true, is_host };
        Ok(Client::acting(connection, player, schedule))
    }

    fn on_update(&mut self, side: usize, update: Update, bytes: usize, arrived: Instant, counters: &mut Counters) {
        let Some(seat) = &mut self.seat else { return };
        counters.note_update(bytes);
        if side == seat.side {
            seat.on_own_update(update, arrived, counters);
        }
    }
}

impl Script for Player {
    fn on_frame(&mut self, frame: &[u8], arrived: Instant, counters: &mut Counters) -> Result<Option<Vec<u8>>> {
        let message = unless_refused(decode(frame)?)?;
        counters.framed_bytes += framed(frame);
        if self.is_host {
            counters.hosts_json_bytes += framed(&protocol::encode(&message, Encoding::Json));
        }
        if let Some(seat) = &mut self.seat {
            seat.note_traffic(framed(frame), arrived, counters);
        }
        match message {
            ServerMessage::Start(start) => self.seat = Seat::in_duel(&start),
            ServerMessage::Royale(start) => self.seat = Seat::in_royale(&start),
            ServerMessage::Update(update) => {
                self.on_update(update.side as usize, update, frame.len(), arrived, counters)
            }
            ServerMessage::RoyaleUpdate(update) => {
                self.on_update(update.side.into(), update.into_update(), frame.len(), arrived, counters);
            }
            ServerMessage::End(_) | ServerMessage::RoyaleEnd(_) => {
                self.seat = None;
                return Ok(Some(encode(&self.again)));
            }
            ServerMessage::Party(party) if self.is_gathering && party.members.len() == MOST_PLAYERS => {
                self.is_gathering = false;
                return Ok(Some(encode(&ClientMessage::Ready)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn on_schedule(&mut self, counters: &mut Counters) -> Vec<Vec<u8>> {
        let Some(play) = self.seat.as_mut().and_then(Seat::play) else { return Vec::new() };
        counters.moves += 1;
        vec![encode(&play)]
    }
}

/// The size of a message with the header of its WebSocket frame.
fn framed(message: &[u8]) -> u64 {
    message.len() as u64 + if message.len() < 126 { 2 } else { 4 }
}
