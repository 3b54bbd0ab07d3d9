//! The player's own board, ahead of the server: what it has confirmed, with the unanswered moves on top.

use std::collections::VecDeque;

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::versus::{Input, Lane};
use tileduel_shared::{Move, Update};

const MAX_UNANSWERED: usize = 64;

#[derive(Debug)]
pub(super) struct Prediction {
    confirmed: Lane,
    /// Each move's `seq`, time and content.
    unanswered: VecDeque<(u32, u32, Move)>,
    pub shown: Lane,
}

impl Prediction {
    pub fn new(snapshot: Lane) -> Prediction {
        Prediction { confirmed: snapshot.clone(), unanswered: VecDeque::new(), shown: snapshot }
    }

    /// Plays a move at once, and gives the message for it. A move that would be ignored is not worth sending.
    pub fn play(&mut self, at: u32, played: Move, changes: &mut Vec<Update>) -> Option<ClientMessage> {
        self.shown.advance(at, changes);
        let mut trial = self.shown.clone();
        let mut updates = Vec::new();
        if self.unanswered.len() == MAX_UNANSWERED || !trial.apply(at, Input::Move(played), &mut updates) {
            return None;
        }
        self.shown = trial;
        changes.append(&mut updates);
        let (seq, at) = (self.shown.seq(), self.shown.clock());
        self.unanswered.push_back((seq, at, played));
        Some(ClientMessage::Play { seq, played, at: Some(at) })
    }

    /// Takes the server's word on our own side, and says whether the confirmed copy still agrees with it.
    pub fn confirm(&mut self, update: &Update) -> bool {
        self.unanswered.retain(|&(seq, ..)| seq > update.seq);
        self.confirmed.follow(update)
    }

    pub fn note_attacks(&mut self, opponent: &Update) {
        self.confirmed.hear(opponent);
    }

    /// Plays the unanswered moves again on what is confirmed now.
    pub fn rebuild(&mut self) {
        let mut lane = self.confirmed.clone();
        let mut unseen = Vec::new();
        for &(_, at, played) in &self.unanswered {
            lane.apply(at, Input::Move(played), &mut unseen);
        }
        lane.advance(self.shown.clock(), &mut unseen);
        self.shown = lane;
    }
}
