//! Bots think here, one at a time and away from the network thread.

use tokio::sync::mpsc;

use crate::events::BotJob;
use crate::mail::Mail;

/// On Linux each thread has a priority of its own, so on a shared core a move can come before this thread's work.
pub(crate) fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
}

fn think_at_low_priority(mut job: Box<BotJob>) -> Box<BotJob> {
    lower_priority();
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
