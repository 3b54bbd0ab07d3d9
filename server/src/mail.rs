//! What other tasks bring to the event loop.

use tileduel_shared::Name;

use tokio::sync::{mpsc, oneshot};

use crate::events::{Answer, BotJob, HostRequest, NameStanding};
use crate::identity::TokenHash;
use crate::listings::{Glance, Snapshot};
use crate::settings::Settings;

pub(crate) enum Mail {
    Storage(Box<Answer>),
    Bot(Box<BotJob>),
    /// From the web site.
    Glance(Glance, oneshot::Sender<Snapshot>),
    Host(HostRequest, oneshot::Sender<Result<String, String>>),
    /// Answered once the database has all that has happened so far, and dropped if it fails.
    Flush(oneshot::Sender<()>),
    Reload(Box<Settings>, oneshot::Sender<()>),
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
