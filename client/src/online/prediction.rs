//! The player's own board, ahead of the server: what it has confirmed, with the unanswered moves on top.

use std::collections::VecDeque;

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::versus::{Input, Lane};
use tileduel_shared::{Move, Update};

const MAX_UNANSWERED: usize = 64;

#[derive(Debug)]
struct SentMove {
    seq: u32,
    at: u32,
    played: Move,
}

#[derive(Debug)]
pub(super) struct Prediction {
    confirmed: Lane,
    unanswered: VecDeque<SentMove>,
    pub shown: Lane,
}

impl Prediction {
    pub fn new(snapshot: Lane) -> Prediction {
        Prediction { confirmed: snapshot.clone(), unanswered: VecDeque::new(), shown: snapshot }
    }

    pub fn has_unanswered_moves(&self) -> bool {
        !self.unanswered.is_empty()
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
        let seq = self.shown.seq();
        let at = self.shown.clock();
        self.unanswered.push_back(SentMove { seq, at, played });
        Some(ClientMessage::Play { seq, played, at: Some(at) })
    }

    /// Takes the server's word on our own side, and says whether the confirmed copy still agrees with it.
    pub fn confirm(&mut self, update: &Update) -> bool {
        self.unanswered.retain(|sent| sent.seq > update.seq);
        self.confirmed.follow(update)
    }

    /// Plays the unanswered moves again on what is confirmed now, once that has been told any news.
    pub fn rebuild(&mut self, tell: impl FnOnce(&mut Lane)) {
        tell(&mut self.confirmed);
        let mut lane = self.confirmed.clone();
        let mut unseen = Vec::new();
        for sent in &self.unanswered {
            lane.apply(sent.at, Input::Move(sent.played), &mut unseen);
        }
        lane.advance(self.shown.clock(), &mut unseen);
        self.shown = lane;
    }
}

#[cfg(test)]
mod tests {
    use tileduel_shared::versus::{Match, Setup};
    use tileduel_shared::{Direction, Event, Game, Mode, Side, bots};

    use super::*;

    /// The server's match, and a prediction of its first side.
    fn new_match() -> (Match, Prediction) {
        let server = Match::new(Setup { game: Game::Classic, mode: Mode::Battle, seed: 5 });
        let prediction = Prediction::new(server.lanes()[Side::First].clone());
        (server, prediction)
    }

    fn good_move(prediction: &Prediction) -> Move {
        bots::best_move(Game::Classic, &prediction.shown.view().board).unwrap()
    }

    fn play(prediction: &mut Prediction, at: u32) -> Move {
        let played = good_move(prediction);
        assert!(prediction.play(at, played, &mut Vec::new()).is_some());
        played
    }

    fn answer(server: &mut Match, at: u32, played: Move) -> Update {
        let mut updates = Vec::new();
        server.apply(Side::First, at, Input::Move(played), &mut updates);
        updates.pop().unwrap()
    }

    #[test]
    fn late_answers_that_agree_change_nothing_on_screen() {
        let (mut server, mut prediction) = new_match();
        let moves = [200, 400, 600].map(|at| (at, play(&mut prediction, at)));
        let shown = prediction.shown.view();
        for (at, played) in moves {
            assert!(prediction.confirm(&answer(&mut server, at, played)));
            prediction.rebuild(|_| ());
            assert_eq!(prediction.shown.view(), shown);
        }
        assert_eq!(shown, server.lanes()[Side::First].view());
    }

    #[test]
    fn a_move_that_changes_nothing_is_not_sent_and_uses_no_number() {
        let (_, mut prediction) = new_match();
        let left = Move::Slide(Direction::Left);
        let sent = (1..50).take_while(|turn| prediction.play(turn * 200, left, &mut Vec::new()).is_some()).count();
        assert!(sent < 49);
        assert_eq!(prediction.shown.seq() as usize, sent);
    }

    #[test]
    fn a_move_that_the_server_ignored_is_taken_back() {
        let (mut server, mut prediction) = new_match();
        let opening = prediction.shown.view().board;
        play(&mut prediction, 200);
        assert!(prediction.confirm(&server.skip_move(Side::First)));
        prediction.rebuild(|_| ());
        assert_eq!((prediction.shown.view().board, prediction.shown.seq()), (opening, 1));
    }

    #[test]
    fn an_answer_that_the_rules_do_not_give_is_found_out() {
        let (mut server, mut prediction) = new_match();
        let played = play(&mut prediction, 200);
        let update = answer(&mut server, 200, played);
        assert!(!prediction.confirm(&Update { score: update.score + 4, ..update }));
    }

    #[test]
    fn an_attack_that_is_heard_of_late_joins_the_queue_under_the_unanswered_moves() {
        let (server, mut prediction) = new_match();
        play(&mut prediction, 600);
        let events = vec![Event::Attack { amount: 1, arrives_at: 500 }];
        prediction.rebuild(|lane| lane.hear(&Update { events, ..server.lanes()[Side::Second].view() }));
        let shown = prediction.shown.view();
        assert_eq!((shown.seq, shown.status.queue.len()), (1, 1));
    }

    #[test]
    fn it_runs_only_so_far_ahead_of_the_server() {
        let (mut server, mut prediction) = new_match();
        let first = play(&mut prediction, 200);
        for turn in 2..=MAX_UNANSWERED as u32 {
            play(&mut prediction, turn * 200);
        }
        let one_more = good_move(&prediction);
        assert_eq!(prediction.play(14_000, one_more, &mut Vec::new()), None);
        prediction.confirm(&answer(&mut server, 200, first));
        assert!(prediction.play(14_000, one_more, &mut Vec::new()).is_some());
    }
}
