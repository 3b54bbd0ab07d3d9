//! What other tasks bring to the event loop.

use tileduel_shared::protocol::Lobby;
use tokio::sync::oneshot;

use crate::events::{AdminReport, Answer, BotJob, Command};

pub(crate) enum Mail {
    Storage(Box<Answer>),
    Bot(Box<BotJob>),
    /// The web page asks who is here.
    Lists(oneshot::Sender<Lobby>),
    Admin(Command, oneshot::Sender<Result<AdminReport, String>>),
}
