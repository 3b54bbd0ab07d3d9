//! What other tasks bring to the event loop.

use std::time::Duration;

use tileduel_shared::Name;
use tokio::sync::{mpsc, oneshot};

use crate::events::{Answer, BotJob, NameStanding, Question, Reply, Stop, Ticket};
use crate::identity::TokenHash;
use crate::settings::Settings;

/// A reply is lost with the server that owes it.
const REPLY_WITHIN: Duration = Duration::from_secs(10);

pub(crate) enum Mail {
    Storage(Box<Answer>),
    Bot(Box<BotJob>),
    /// From the web site or the host.
    Question(Box<Question>, oneshot::Sender<Reply>),
    ErrandDone(Ticket, Result<String, String>),
    Reload(Box<Settings>, oneshot::Sender<()>),
    Name(NameQuestion),
    Packet(Vec<u8>),
    /// Whether there is a connection to NATS.
    Nats(bool),
    Stop(Stop),
}

/// From an SSH login, which must choose among its guest's keys.
pub(crate) struct NameQuestion {
    pub name: Name,
    pub token: TokenHash,
    pub reply: oneshot::Sender<NameStanding>,
}

/// An event loop that has ended needs no answer.
pub(crate) async fn post_answer(mail: &mpsc::Sender<Mail>, answer: Answer) {
    let _ = mail.send(Mail::Storage(Box::new(answer))).await;
}

/// Fails with words for whoever has asked.
pub(crate) async fn ask(mail: &mpsc::Sender<Mail>, question: Question) -> Result<Reply, &'static str> {
    let (reply, answer) = oneshot::channel();
    let _ = mail.send(Mail::Question(Box::new(question), reply)).await;
    match tokio::time::timeout(REPLY_WITHIN, answer).await {
        Ok(Ok(Reply::Unreachable)) | Err(_) => Err("a server is out of reach; try again soon"),
        Ok(Ok(reply)) => Ok(reply),
        Ok(Err(_)) => Err("the server is stopping"),
    }
}
