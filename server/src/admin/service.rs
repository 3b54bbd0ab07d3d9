//! The thread that serves the host's commands and tidies the database, so that neither delays a move.

use std::time::Duration;

use tokio::sync::oneshot;

use super::{Context, Socket};
use crate::Error;

/// The first time waits for the rush that follows a start.
const FIRST_TIDY_AFTER: Duration = Duration::from_secs(300);
const TIDY_EVERY: Duration = Duration::from_secs(3_600);
const STOP_WITHIN: Duration = Duration::from_millis(300);

pub(crate) struct Service {
    stop: oneshot::Sender<()>,
    stopped: oneshot::Receiver<()>,
}

impl Service {
    pub fn start(socket: Option<Socket>, context: Context) -> Result<Service, Error> {
        let failed = |cause| Error(format!("cannot start the thread for the host's commands: {cause}"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let ((stop, stopping), (has_stopped, stopped)) = (oneshot::channel(), oneshot::channel());
        let serve = move || {
            runtime.block_on(async {
                tokio::select! {
                    _ = stopping => {}
                    _ = futures::future::join(serve_commands(socket, &context), keep_tidy(&context)) => {}
                }
            });
            let _ = has_stopped.send(());
        };
        std::thread::Builder::new().name("admin".into()).spawn(serve).map_err(failed)?;
        Ok(Service { stop, stopped })
    }

    /// A command that is under way is given up. A change of name is finished at the next start.
    pub async fn stop(self) {
        drop(self.stop);
        let _ = tokio::time::timeout(STOP_WITHIN, self.stopped).await;
    }

    pub fn warn_of_no_socket(cause: std::io::Error) {
        tracing::warn!(%cause, "\"tileduel admin\" cannot reach this server");
    }
}

async fn serve_commands(socket: Option<Socket>, context: &Context) {
    if let Some(socket) = socket {
        socket.serve(context).await.unwrap_or_else(Service::warn_of_no_socket);
    }
}

/// Every hour, and after each reload, which may have shortened the time for which addresses are kept.
async fn keep_tidy(context: &Context) {
    let (mut site, mut wait) = (context.site.0.clone(), FIRST_TIDY_AFTER);
    loop {
        tokio::select! {
            () = tokio::time::sleep(wait) => wait = TIDY_EVERY,
            Ok(()) = site.changed() => {}
        }
        context.tidy().await;
    }
}
