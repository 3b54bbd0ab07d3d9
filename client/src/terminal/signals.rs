//! The signals by which the system ends, stops and resumes a process.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};

pub(super) enum ProcessSignal {
    Stop,
    /// The process was stopped, and runs again.
    #[cfg(unix)]
    Resumed,
}

#[cfg(unix)]
pub(super) struct Signals {
    stops: [unix::Signal; 4],
    resumed: unix::Signal,
}

#[cfg(unix)]
impl Signals {
    pub fn new() -> io::Result<Signals> {
        let kinds = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit()];
        let [terminate, hangup, interrupt, quit] = kinds.map(unix::signal);
        let resumed = unix::signal(SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()))?;
        Ok(Signals { stops: [terminate?, hangup?, interrupt?, quit?], resumed })
    }

    pub async fn next(&mut self) -> io::Result<ProcessSignal> {
        let stop = futures::future::select_all(self.stops.iter_mut().map(|signal| Box::pin(signal.recv())));
        tokio::select! {
            _ = stop => Ok(ProcessSignal::Stop),
            _ = self.resumed.recv() => Ok(ProcessSignal::Resumed),
        }
    }
}

#[cfg(not(unix))]
pub(super) struct Signals;

#[cfg(not(unix))]
impl Signals {
    pub fn new() -> io::Result<Signals> {
        Ok(Signals)
    }

    pub async fn next(&mut self) -> io::Result<ProcessSignal> {
        tokio::signal::ctrl_c().await.map(|()| ProcessSignal::Stop)
    }
}
