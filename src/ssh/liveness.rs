//! Whether a guest is still there. Their client runs in this process, and by itself would answer every ping.

use std::time::Duration;

use russh::server::Handle;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

/// A guest's client is cut off from the server while a probe has gone unanswered for this long.
const SILENT_AFTER: Duration = Duration::from_millis(300);
/// A move needs no probe, as the key that made it came within this time.
const JUST_HEARD: Duration = Duration::from_millis(100);
/// By now the client has given its link up.
const HOLD_FOR: Duration = Duration::from_secs(5);
const PROBE_EVERY: Duration = Duration::from_secs(5);
/// With the wait for the first of them, this is the 45 s that a WebSocket gets.
const MISSED_PROBES: u32 = 8;

#[derive(Clone, Default)]
pub struct Liveness {
    /// When the guest was first asked for a sign of life, if nothing has come from them since.
    asked_at: watch::Sender<Option<Instant>>,
    heard_at: watch::Sender<Option<Instant>>,
}

impl Liveness {
    pub fn hear(&self) {
        self.heard_at.send_replace(Some(Instant::now()));
        self.asked_at.send_if_modified(|asked_at| asked_at.take().is_some());
    }

    /// Gives the time since which the guest has been asked.
    fn ask(&self) -> Instant {
        let now = Instant::now();
        self.asked_at.send_if_modified(|asked_at| *asked_at.get_or_insert(now) == now);
        self.asked_at.borrow().unwrap_or(now)
    }

    /// Asks for a sign of life, unless there has just been one.
    fn has_fallen_silent(&self) -> bool {
        let was_just_heard = self.heard_at.borrow().is_some_and(|at| at.elapsed() < JUST_HEARD);
        !was_just_heard && self.ask().elapsed() >= SILENT_AFTER
    }

    /// Sends the probes, and returns when the guest is gone. RFC 4252 allows none before the login is over.
    pub async fn watch(&self, session: Handle) {
        let probing = async {
            while self.asked_at.subscribe().wait_for(Option::is_some).await.is_ok() {
                // The handle has no ping. This does as well: RFC 4254 has a client refuse it.
                let _ = session.cancel_forward_tcpip(String::new(), 0).await;
                tokio::task::yield_now().await;
            }
        };
        // Rounds are counted in place of time, so that a stall of the server's own drops nobody.
        let counting = async {
            let mut missed = 0;
            while missed < MISSED_PROBES {
                let asked_at = self.ask();
                sleep(PROBE_EVERY).await;
                missed = if *self.asked_at.borrow() == Some(asked_at) { missed + 1 } else { 0 };
            }
        };
        tokio::select! {
            () = probing => {}
            () = counting => {}
        }
    }

    /// Gives a way to the server that carries the client's words only while the guest answers.
    pub fn guard(&self, server: DuplexStream) -> DuplexStream {
        let (near, far) = tokio::io::duplex(16 * 1024);
        tokio::spawn(self.clone().relay(far, server));
        near
    }

    async fn relay(self, client: DuplexStream, server: DuplexStream) {
        let (mut from_client, mut to_client) = tokio::io::split(client);
        let (mut from_server, mut to_server) = tokio::io::split(server);
        let upward = async {
            let mut bytes = [0; 1024];
            while let count @ 1.. = from_client.read(&mut bytes).await? {
                if self.has_fallen_silent() {
                    let _ = timeout(HOLD_FOR, self.asked_at.subscribe().wait_for(Option::is_none)).await?;
                }
                to_server.write_all(&bytes[..count]).await?;
            }
            std::io::Result::Ok(())
        };
        tokio::select! {
            _ = upward => {}
            _ = tokio::io::copy(&mut from_server, &mut to_client) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_guest_who_has_just_typed_is_not_probed_and_one_who_then_stops_answering_is_found_out() {
        let liveness = Liveness::default();
        liveness.hear();
        assert!(!liveness.has_fallen_silent());
        assert!(liveness.asked_at.borrow().is_none());

        advance(JUST_HEARD).await;
        assert!(!liveness.has_fallen_silent());
        advance(SILENT_AFTER).await;
        assert!(liveness.has_fallen_silent());

        liveness.hear();
        assert!(!liveness.has_fallen_silent());
    }
}
