//! Bots think here, one at a time and away from the network thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tileduel_shared::bots::Bot;
use tileduel_shared::{MatchId, Move, Update};
use tokio::sync::mpsc;

use crate::net::Mail;

/// A bot on its way to choose a move, or back. A seat has at most one, which bounds their queue.
#[derive(Debug)]
pub struct Thought {
    pub(crate) id: MatchId,
    pub(crate) bot: Box<Bot>,
    pub(crate) view: Update,
    pub(crate) choice: Option<Move>,
}

impl Thought {
    /// A bot that panics makes no move, and the other bots think on.
    pub fn think(mut self) -> Thought {
        self.choice = catch_unwind(AssertUnwindSafe(|| self.bot.choose(&self.view))).ok().flatten();
        self
    }
}

/// On Linux each thread has a priority of its own, so on a shared core a move can come before a bot's thinking.
fn think_meekly(thought: Thought) -> Thought {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
    thought.think()
}

pub(crate) async fn run(mut thoughts: mpsc::UnboundedReceiver<Thought>, mail: mpsc::Sender<Mail>) {
    while let Some(thought) = thoughts.recv().await {
        if let Ok(thought) = tokio::task::spawn_blocking(|| think_meekly(thought)).await {
            let _ = mail.send(Mail::Thought(Box::new(thought))).await;
        }
    }
}
