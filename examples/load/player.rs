//! A tileduel player who makes valid moves in 2048 Battles, one match after another.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tileduel_shared::protocol::{ClientMessage, Hello, ServerMessage, Start};
use tileduel_shared::tiles::Merging;
use tileduel_shared::{Board, Direction, Game, Mode, Move, Secret, Side, Update};

use crate::Result;
use crate::connection::{decode, encode, unless_refused};
use crate::counters::Counters;
use crate::endpoint::Endpoint;
use crate::schedule::Schedule;
use crate::script::{Client, Script};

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
}

struct Seat {
    side: Side,
    /// When match time is zero.
    origin: Instant,
    latest: Update,
    /// The match time from which moves count.
    unlocked_at: u32,
    seq: u32,
    unanswered: VecDeque<(u32, Instant)>,
}

impl Player {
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
        Ok(Client::acting(connection, Player { again, seat: None }, schedule))
    }
}

impl Script for Player {
    fn on_frame(&mut self, frame: &[u8], arrived: Instant, counters: &mut Counters) -> Result<Option<Vec<u8>>> {
        match unless_refused(decode(frame)?)? {
            ServerMessage::Start(start) => self.seat = Seat::new(&start),
            ServerMessage::Update(update) => {
                if let Some(seat) = &mut self.seat {
                    counters.note_update(frame.len());
                    seat.on_update(update, arrived, counters);
                }
            }
            ServerMessage::End(_) => {
                self.seat = None;
                return Ok(Some(encode(&self.again)));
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

impl Seat {
    fn new(start: &Start) -> Option<Seat> {
        let side = start.you?;
        let latest = start.sides[side].view(side);
        let resumes = Instant::now() + Duration::from_millis(start.starts_in_ms.into());
        let origin = resumes.checked_sub(Duration::from_millis(start.clock_ms.into()))?;
        Some(Seat { side, origin, unlocked_at: start.clock_ms, seq: latest.seq, latest, unanswered: VecDeque::new() })
    }

    fn on_update(&mut self, update: Update, arrived: Instant, counters: &mut Counters) {
        if update.side != self.side {
            return;
        }
        if let Some((_, sent)) = self.unanswered.pop_front_if(|(seq, _)| *seq == update.seq) {
            counters.note_answer(sent, arrived);
            counters.effective += u64::from(update.played.is_some());
        }
        self.unlocked_at = update.at + update.locked_ms;
        self.latest = update;
    }

    /// Like a person, it sits out the countdown and the pause after a jam.
    fn play(&mut self) -> Option<ClientMessage> {
        let now = Instant::now();
        let at = now.checked_duration_since(self.origin)?.as_millis() as u32;
        if at < self.unlocked_at || self.latest.status.done {
            return None;
        }
        let played = greedy_move(self.latest.board)?;
        self.seq += 1;
        self.unanswered.push_back((self.seq, now));
        Some(ClientMessage::Play { seq: self.seq, played, at: Some(at) })
    }
}

/// The slide that scores most. It is cheap, and still builds the tiles that send stones.
fn greedy_move(board: Board) -> Option<Move> {
    let Board::Tiles(grid) = board else { return None };
    let slides = Direction::ALL.into_iter().filter_map(|direction| {
        let (_, points) = grid.slide(Merging::Once, direction)?;
        Some((direction, points))
    });
    let (best, _) = slides.max_by_key(|&(_, points)| points)?;
    Some(Move::Slide(best))
}
