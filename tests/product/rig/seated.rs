//! A peer in a match, and the moves that tests have it make.

use std::time::Duration;

use serde_json::json;
use tileduel_shared::protocol::{End, ErrorCode, ServerMessage, Start};
use tileduel_shared::{Board, Direction, Move, Side, Update};

use super::{Peer, awaited};

pub struct Seated {
    pub peer: Peer,
    pub start: Start,
    pub you: Side,
    pub view: Update,
}

impl Seated {
    pub async fn pair(peers: [Peer; 2], game: &str, mode: &str) -> [Seated; 2] {
        let [mut first, second] = peers;
        first.send(json!({"seek": {"game": game, "mode": mode}}));
        awaited!(first, ServerMessage::Seeking { .. } => ());
        second.send(json!({"seek": {"game": game, "mode": mode}}));
        [first.seated().await, second.seated().await]
    }

    /// Sends a move, and waits for its answer.
    pub async fn send_move(&mut self, played: Move) -> &Update {
        let (seq, you) = (self.view.seq + 1, self.you);
        self.peer.send(json!({"play": {"seq": seq, "move": played}}));
        let answer = |message| match message {
            ServerMessage::Update(update) if (update.side, update.seq) == (you, seq) => Some(update),
            ServerMessage::Error { code: ErrorCode::SeqGap, message, .. } => panic!("{message}"),
            _ => None,
        };
        self.view = self.peer.until(answer).await;
        &self.view
    }

    /// Tries moves until one takes effect, so it outlasts a countdown.
    pub async fn make_a_move(&mut self) {
        loop {
            let played = match self.view.board {
                Board::Gems(grid) => grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).next().expect("a legal swap"),
                _ => Move::Slide(Direction::ALL[self.view.seq as usize % 4]),
            };
            if self.send_move(played).await.played.is_some() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Both move, and then the second resigns.
    pub async fn first_wins([first, second]: &mut [Seated; 2]) -> End {
        first.make_a_move().await;
        second.make_a_move().await;
        second.peer.send(json!("resign"));
        let end = first.peer.end().await;
        assert_eq!(second.peer.end().await, end);
        end
    }

    pub async fn rematch([first, second]: [Seated; 2]) -> [Seated; 2] {
        first.peer.send(json!("rematch"));
        second.peer.send(json!("rematch"));
        [first.peer.seated().await, second.peer.seated().await]
    }
}
