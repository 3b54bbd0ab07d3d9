//! A home directory in which to run the real binary's commands.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use super::{BINARY, Tty};

pub struct Home {
    directory: TempDir,
    /// The tileduel that is installed here.
    pub binary: String,
}

impl Home {
    pub fn new() -> Home {
        Home::with_binary(BINARY)
    }

    pub fn with_binary(binary: &str) -> Home {
        Home { directory: tempfile::tempdir().expect("a temporary directory"), binary: binary.into() }
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().expect("it is inside")).expect(name);
        std::fs::write(path, content).expect(name);
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(args).env_clear().env("HOME", self.path()).env("USER", "ana").current_dir(self.path());
        command
    }

    /// Runs a command to its end, and gives its exit status and all that it wrote.
    pub fn run(&self, args: &[&str], input: impl AsRef<[u8]>) -> (i32, String) {
        let output = run_with_input(&mut self.command(args), input.as_ref());
        let written = [output.stdout, output.stderr].concat();
        (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&written).into())
    }

    pub fn tty(&self, args: &[&str]) -> Tty {
        Tty::start(&self.binary, args, self.path(), &[])
    }
}

pub(super) fn run_with_input(command: &mut Command, input: &[u8]) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("it starts");
    // A command that reads nothing may be gone already.
    let _ = child.stdin.take().expect("it is piped").write_all(input);
    child.wait_with_output().expect("it ends")
}
