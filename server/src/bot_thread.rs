//! Bots think here, one at a time and away from the network thread.

use tokio::sync::mpsc;

use crate::events::BotJob;
use crate::mail::Mail;
use crate::priority;

fn think_at_low_priority(mut job: Box<BotJob>) -> Box<BotJob> {
    priority::lower();
    job.think();
    job
}

pub(crate) async fn run(mut jobs: mpsc::UnboundedReceiver<Box<BotJob>>, mail: mpsc::Sender<Mail>) {
    while let Some(job) = jobs.recv().await {
        if let Ok(job) = tokio::task::spawn_blocking(|| think_at_low_priority(job)).await {
            let _ = mail.send(Mail::Bot(job)).await;
        }
    }
}
