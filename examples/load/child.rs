//! A server as a child process on loopback, which dies with its handle.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::Result;

const START_WITHIN: Duration = Duration::from_secs(30);

pub struct Child {
    pub process: Process,
    pub address: SocketAddr,
}

pub struct Process(pub std::process::Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Child {
    /// Runs a server whose first line of output ends with the address that it listens on.
    pub async fn start(command: Command) -> Result<Child> {
        let (process, [address]) = run_server(command).await?;
        Ok(Child { process, address })
    }
}

/// Runs a server whose first lines of output each end with an address that it listens on.
pub async fn run_server<const N: usize>(mut command: Command) -> Result<(Process, [SocketAddr; N])> {
    let mut log = tempfile::tempfile()?;
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn();
    let mut process = Process(spawned.map_err(|cause| format!("cannot run {:?}: {cause}", command.get_program()))?);
    let output = process.0.stdout.take().ok_or("the server has no output")?;
    let mut lines = BufReader::new(output).lines().map_while(io::Result::ok);
    let (lines_sender, first_lines) = oneshot::channel();
    std::thread::spawn(move || {
        let _ = lines_sender.send(Vec::from_iter(lines.by_ref().take(N)));
        // A full pipe would stall the server.
        for _ in lines {}
    });
    let first_lines = tokio::time::timeout(START_WITHIN, first_lines).await.unwrap_or(Ok(Vec::new()))?;
    let addresses: Vec<SocketAddr> =
        first_lines.iter().filter_map(|line| line.rsplit(' ').next()?.parse().ok()).collect();
    if let Ok(addresses) = addresses.try_into() {
        return Ok((process, addresses));
    }
    drop(process);
    let mut said = first_lines.join("\n");
    log.rewind()?;
    log.read_to_string(&mut said)?;
    Err(format!("the server did not start: {}", said.trim()).into())
}

/// The binary that was asked for, or else the one that was built in this example's profile.
pub fn tileduel_binary(chosen: Option<&Path>) -> Result<PathBuf> {
    let example = std::env::current_exe()?;
    let sibling = example.ancestors().nth(2).unwrap_or(&example).join("tileduel");
    let path = chosen.map_or(sibling, Path::to_path_buf);
    if !path.is_file() {
        return Err(format!("{} is missing; run \"cargo build --release\", or give --server", path.display()).into());
    }
    Ok(path)
}

/// Makes a command that ends in the tileduel binary serve from `data`, with the settings that it ships with.
pub fn serving(mut command: Command, data: &Path) -> Command {
    command.args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(data);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("TILEDUEL_") {
            command.env_remove(name);
        }
    }
    command
}

/// Drops `work` on Ctrl-C or SIGTERM, so that its servers and files go with it.
pub async fn until_interrupted(work: impl Future<Output = Result>) -> Result {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(not(unix))]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        result = work => result,
        _ = tokio::signal::ctrl_c() => Err("interrupted".into()),
        _ = terminate.recv() => Err("terminated".into()),
    }
}
