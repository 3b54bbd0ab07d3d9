//! The terminal that the program was started in, which it always gives back as it found it.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::signals::{ProcessSignal, Signals};
use super::stdin::Stdin;
use super::{Terminal, TerminalEvent, drive, local_size, painter};
use crate::app::App;
#[cfg(unix)]
use crate::input::Input;
use crate::{Error, Network, Options, Store};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Runs the client on this process's terminal. Gives what to print once the terminal is restored, if anything.
///
/// Call it on the main thread: a panic there restores the terminal before its message is printed.
pub async fn run_local(options: Options, network: Network, store: Store) -> Result<Option<String>, Error> {
    if !io::stdin().is_terminal()
        || !io::stdout().is_terminal()
        || std::env::var("TERM").is_ok_and(|term| term == "dumb")
    {
        return Err(Error::new(
            "this needs a terminal; for pipes and screen readers there is \"tileduel solo --plain\"",
        ));
    }

    let signals = Signals::new().map_err(lost)?;
    let owner = std::thread::current().id();
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // A server in this process outlives a panic in a room, on its own thread, and so does the screen.
        if std::thread::current().id() == owner {
            restore();
        }
        usual_hook(panic);
    }));
    let _restore = Restore;
    take_over(false).map_err(lost)?;
    let stdin = Stdin::new().map_err(lost)?;
    let app = App::new(options, store, network.host.is_some(), local_size());
    let mut terminal = Local {
        stdin,
        signals,
        #[cfg(unix)]
        mouse: false,
    };
    drive(app, network, &mut terminal).await
}

fn lost(cause: io::Error) -> Error {
    Error::new(format!("the terminal is gone ({cause})"))
}

fn write(codes: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(codes.as_bytes()).and_then(|()| out.flush())
}

fn take_over(mouse: bool) -> io::Result<()> {
    TAKEN.store(true, Ordering::SeqCst);
    crossterm::terminal::enable_raw_mode()?;
    // This also turns escape codes on.
    #[cfg(windows)]
    crossterm::ansi_support::supports_ansi();
    write(painter::ENTER)?;
    if mouse { set_mouse(true) } else { Ok(()) }
}

fn set_mouse(is_on: bool) -> io::Result<()> {
    #[cfg(windows)]
    if is_on {
        crossterm::execute!(io::stdout(), crossterm::event::EnableMouseCapture)?;
    } else {
        // It fails if the mouse was never captured.
        let _ = crossterm::execute!(io::stdout(), crossterm::event::DisableMouseCapture);
    }
    write(if is_on { painter::MOUSE } else { painter::NO_MOUSE })
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        #[cfg(windows)]
        let _ = crossterm::execute!(io::stdout(), crossterm::event::DisableMouseCapture);
        let _ = write(painter::LEAVE);
        let _ = crossterm::terminal::disable_raw_mode();
    }
}

struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        restore();
    }
}

struct Local {
    stdin: Stdin,
    signals: Signals,
    /// To take the terminal over again after a suspension.
    #[cfg(unix)]
    mouse: bool,
}

impl Terminal for Local {
    async fn next(&mut self) -> Result<TerminalEvent, Error> {
        let signal = tokio::select! {
            input = self.stdin.next() => return input.map(TerminalEvent::Input).map_err(lost),
            signal = self.signals.next() => signal.map_err(lost)?,
        };
        match signal {
            #[cfg(unix)]
            ProcessSignal::Resumed => {
                // While we were stopped, the shell had the terminal, and the window may have changed.
                restore();
                take_over(self.mouse).map_err(lost)?;
                Ok(TerminalEvent::Input(Input::Resize(local_size())))
            }
            ProcessSignal::Stop => Ok(TerminalEvent::Stop),
        }
    }

    async fn write(&mut self, codes: &str) -> Result<(), Error> {
        write(codes).map_err(lost)
    }

    async fn set_mouse(&mut self, is_on: bool) -> Result<(), Error> {
        #[cfg(unix)]
        {
            self.mouse = is_on;
        }
        set_mouse(is_on).map_err(lost)
    }

    #[cfg(unix)]
    fn suspend(&mut self) {
        restore();
        let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        let _ = take_over(self.mouse);
    }
}
