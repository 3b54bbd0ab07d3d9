//! What the system tells a process about its life: signals, and a terminal that hangs up.

use std::io;

#[cfg(unix)]
use rustix::event::{PollFd, PollFlags, poll};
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
    hung_up: tokio::sync::mpsc::Receiver<()>,
}

#[cfg(unix)]
impl Signals {
    pub fn new() -> io::Result<Signals> {
        let (report, hung_up) = tokio::sync::mpsc::channel(1);
        // A terminal can vanish with no SIGHUP, and crossterm would then read its end of file for ever.
        std::thread::spawn(move || {
            let stdin = io::stdin();
            let mut watched = [PollFd::new(&stdin, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
                let _ = report.try_send(());
            }
        });
        let kinds = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit()];
        let [terminate, hangup, interrupt, quit] = kinds.map(unix::signal);
        let resumed = unix::signal(SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()))?;
        Ok(Signals { stops: [terminate?, hangup?, interrupt?, quit?], resumed, hung_up })
    }

    pub async fn next(&mut self) -> io::Result<ProcessSignal> {
        let stop = futures::future::select_all(self.stops.iter_mut().map(|signal| Box::pin(signal.recv())));
        tokio::select! {
            _ = stop => Ok(ProcessSignal::Stop),
            _ = self.resumed.recv() => Ok(ProcessSignal::Resumed),
            Some(()) = self.hung_up.recv() => Err(io::Error::other("it hung up")),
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
