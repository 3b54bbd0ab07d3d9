//! The host's channel to a running server: a Unix socket in the data directory, which only its owner can open.
//!
//! A command is JSON, and its answer one line of JSON. If that gives a file's size, the file follows.

mod commands;
mod servers;
mod service;
#[cfg_attr(not(unix), path = "no_socket.rs")]
mod socket;

use std::fs;
use std::io::Write;
use std::path::Path;

use tileduel_shared::Name;

pub(crate) use commands::Context;
pub(crate) use service::Service;
pub(crate) use socket::Socket;

pub use crate::events::Command;
use crate::{Error, data_directory};

/// Has the server that uses `data` carry out a command, and gives its report. A backup is written by the caller.
pub async fn send(data: &Path, command: &Command) -> Result<String, Error> {
    match command {
        Command::Backup(path) => back_up(data, path).await,
        command => socket::send(data, command).await,
    }
}

/// Writes all that is kept about a player, as JSON.
#[doc(hidden)]
pub async fn export(data: &Path, name: Name, to: &mut impl Write) -> Result<std::io::Result<()>, Error> {
    socket::fetch(data, &Command::SendExport(name), to).await
}

/// The file gets its name only once it is whole.
async fn back_up(data: &Path, path: &Path) -> Result<String, Error> {
    if path.exists() {
        return Err(Error(format!("{} exists already; choose a new name", path.display())));
    }
    let unwritable = |cause| Error(format!("cannot write {} ({cause})", path.display()));
    let draft = path.with_added_extension("part");
    let _ = fs::remove_file(&draft);
    let mut file = data_directory::create_secret(&draft).map_err(unwritable)?;
    let fetched = socket::fetch(data, &Command::SendBackup, &mut file).await;
    let kept = fetched.and_then(|written| {
        written.and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path)).map_err(unwritable)
    });
    let _ = fs::remove_file(draft);
    kept.map(|()| format!("wrote {}", path.display()))
}
