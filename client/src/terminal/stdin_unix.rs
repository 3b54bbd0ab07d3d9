//! The local terminal's input on Unix: its bytes, through the same decoder as an SSH guest's.

use std::io;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;

use super::keyboard::Keyboard;
use super::local_size;
use crate::input::Input;

/// Long enough for a sequence that was cut on its way through tmux or ssh, and short enough not to be felt.
const ESCAPE_WAIT: Duration = Duration::from_millis(100);

pub(super) struct Stdin {
    keyboard: Keyboard,
    bytes: mpsc::Receiver<Vec<u8>>,
    resized: Signal,
    /// Dropping it ends the reading thread, which would otherwise take keys from whatever runs next.
    _stop: UnixStream,
}

impl Stdin {
    pub fn new() -> io::Result<Stdin> {
        let (sender, bytes) = mpsc::channel(16);
        let (stop, stopped) = UnixStream::pair()?;
        std::thread::spawn(move || read_until_stopped(&sender, &stopped));
        let resized = signal(SignalKind::window_change())?;
        Ok(Stdin { keyboard: Keyboard::new(ESCAPE_WAIT), bytes, resized, _stop: stop })
    }

    /// It is safe to cancel.
    pub async fn next(&mut self) -> io::Result<Input> {
        loop {
            if let Some(input) = self.keyboard.inputs.pop_front() {
                return Ok(input);
            }
            tokio::select! {
                biased;
                _ = self.resized.recv() => return Ok(Input::Resize(local_size())),
                // A terminal can vanish with no SIGHUP.
                bytes = self.bytes.recv() => self.keyboard.feed(&bytes.ok_or_else(|| io::Error::other("it hung up"))?),
                () = self.keyboard.decide() => {}
            }
        }
    }
}

fn read_until_stopped(sender: &mpsc::Sender<Vec<u8>>, stopped: &UnixStream) {
    let stdin = io::stdin();
    let mut bytes = [0; 1024];
    loop {
        let mut watched = [PollFd::new(&stdin, PollFlags::IN), PollFd::new(stopped, PollFlags::IN)];
        let read = match poll(&mut watched, None) {
            Ok(_) if !watched[1].revents().is_empty() => return,
            Ok(_) => rustix::io::read(&stdin, &mut bytes),
            Err(error) => Err(error),
        };
        match read {
            Ok(count @ 1..) if sender.blocking_send(bytes[..count].to_vec()).is_ok() => {}
            Err(Errno::INTR | Errno::AGAIN) => {}
            _ => return,
        }
    }
}
