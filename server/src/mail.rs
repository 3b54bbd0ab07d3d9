//! What other tasks bring to the event loop.

use tileduel_shared::Name;

use tokio::sync::{mpsc, oneshot};

use crate::events::{AdminReport, Answer, BotJob, Command, NameStanding};
use crate::identity::TokenHash;
use crate::listings::{Glance, Snapshot};

pub(crate) enum Mail {
    Storage(Box<Answer>),
    Bot(Box<BotJob>),
    /// From the web site.
    Glance(Glance, oneshot::Sender<Snapshot>),
    Admin(Command, oneshot::Sender<Result<AdminReport, String>>),
    Name(NameQuestion),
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
