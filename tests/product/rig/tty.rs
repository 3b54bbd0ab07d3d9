//! A program in a pseudo-terminal, and the screen that its output makes.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, SlavePty};
use rustix::process::{Pid, Signal, kill_process};

/// Far longer than anything takes. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

struct Output {
    parser: vt100::Parser,
    raw: Vec<u8>,
}

pub struct Tty {
    output: Arc<(Mutex<Output>, Condvar)>,
    keyboard: Box<dyn Write + Send>,
    master: Box<dyn MasterPty + Send>,
    /// While this is open, a read cannot report the program's end ahead of its last output.
    _slave: Box<dyn SlavePty + Send>,
    child: Box<dyn Child + Send + Sync>,
    /// The terminal's modes before the program ran.
    modes: String,
}

impl Tty {
    /// An 80×24 terminal of 256 colours, for a user called ana.
    pub fn start(program: &str, args: &[&str], home: &Path, variables: &[(&str, &str)]) -> Tty {
        let pair = portable_pty::native_pty_system().openpty(PtySize::default()).expect("a pseudo-terminal");
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.cwd(home);
        command.env_clear();
        command.env("HOME", home);
        command.env("PATH", std::env::var("PATH").unwrap_or_default());
        command.env("USER", "ana");
        command.env("TERM", "xterm-256color");
        for (name, value) in variables {
            command.env(name, value);
        }
        let modes = format!("{:?}", pair.master.get_termios());
        let child = pair.slave.spawn_command(command).expect("it starts");
        let output =
            Arc::new((Mutex::new(Output { parser: vt100::Parser::new(24, 80, 0), raw: Vec::new() }), Condvar::new()));
        let mut reader = pair.master.try_clone_reader().expect("it can be read");
        let shared = output.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 16 * 1024];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let mut output = shared.0.lock().expect("no reader panics");
                output.parser.process(&bytes[..count]);
                output.raw.extend(&bytes[..count]);
                shared.1.notify_all();
            }
        });
        Tty {
            output,
            keyboard: pair.master.take_writer().expect("it can be written"),
            master: pair.master,
            _slave: pair.slave,
            child,
            modes,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Tty {
        self.keyboard.write_all(keys.as_bytes()).expect("it takes keys");
        self
    }

    /// Looks at the screen whenever it has changed, until `found` gives something or the time is up.
    pub fn within<T>(&self, time: Duration, mut found: impl FnMut(&vt100::Screen) -> Option<T>) -> Option<T> {
        let deadline = Instant::now() + time;
        let (output, changed) = &*self.output;
        let mut output = output.lock().expect("no reader panics");
        loop {
            if let Some(found) = found(output.parser.screen()) {
                return Some(found);
            }
            let time_left = deadline.checked_duration_since(Instant::now())?;
            output = changed.wait_timeout(output, time_left).expect("no reader panics").0;
        }
    }

    pub fn until<T>(&self, what: &str, found: impl FnMut(&vt100::Screen) -> Option<T>) -> T {
        self.within(PATIENCE, found).unwrap_or_else(|| panic!("the screen never showed {what}:\n{}", self.text()))
    }

    pub fn see(&mut self, text: &str) -> &mut Tty {
        self.until(text, |screen| screen.contents().contains(text).then_some(()));
        self
    }

    pub fn text(&self) -> String {
        self.until("anything", |screen| Some(screen.contents()))
    }

    /// The values of the 2048 board whose top left corner is here.
    pub fn tiles(screen: &vt100::Screen, left: u16, top: u16) -> [u32; 16] {
        std::array::from_fn(|index| {
            let (row, column) = (top + 2 + index as u16 / 4 * 4, left + 1 + index as u16 % 4 * 9);
            screen.contents_between(row, column, row, column + 8).trim().parse().unwrap_or(0)
        })
    }

    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.output.0.lock().expect("no reader panics").raw).into()
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Tty {
        // A terminal that reports no size still has one.
        let (shown_rows, shown_cols) = if rows == 0 { (24, 80) } else { (rows, cols) };
        self.output.0.lock().expect("no reader panics").parser.screen_mut().set_size(shown_rows, shown_cols);
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).expect("it resizes");
        self
    }

    pub fn pid(&self) -> Pid {
        self.child.process_id().and_then(|id| Pid::from_raw(id as i32)).expect("it runs")
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Tty {
        kill_process(self.pid(), signal).expect("it is ours");
        self
    }

    /// Whether screen, cursor, mouse and paste are as a shell expects them.
    pub fn is_plain(screen: &vt100::Screen) -> bool {
        let taken = screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste();
        !taken && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }

    /// Waits for the program to end, checks that it gave the terminal back as it found it, and gives its exit status.
    pub fn finish(&mut self) -> u32 {
        let started = Instant::now();
        let status = loop {
            match self.child.try_wait().expect("it is ours") {
                Some(status) => break status,
                None => assert!(started.elapsed() < PATIENCE, "it never ended:\n{}", self.text()),
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        self.until("a restored terminal", |screen| Tty::is_plain(screen).then_some(()));
        assert_eq!(format!("{:?}", self.master.get_termios()), self.modes);
        status.exit_code()
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(self.pid(), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
