//! The process's file descriptors, of which some are kept back for saying "full", for the database and for the host.

use tokio::net::TcpStream;

/// No admitted connection takes one of the last this many, or of the last quarter where that is less.
const RESERVE: u64 = 96;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Supply {
    Plenty,
    /// A connection may stay for long enough to be told that the server is full.
    Low,
    /// It must be closed at once.
    Spent,
}

#[cfg(unix)]
fn limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::Nofile).current
}

#[cfg(not(unix))]
fn limit() -> Option<u64> {
    None
}

fn reserve(limit: u64) -> u64 {
    RESERVE.min(limit / 4)
}

pub(crate) fn warn_if_too_few(connections: u32) {
    if let Some(limit) = limit()
        && limit - reserve(limit) < connections.into()
    {
        let fix = "raise it with \"ulimit -n\" or LimitNOFILE, or lower the limit on connections";
        tracing::warn!(
            "the limit of {limit} open files leaves room for under {} of {connections} connections; {fix}",
            limit - reserve(limit)
        );
    }
}

/// The system gives out the lowest free number, so a new connection's number says how many are in use.
pub(super) fn supply_after(accepted: &TcpStream) -> Supply {
    #[cfg(unix)]
    let number = std::os::fd::AsRawFd::as_raw_fd(accepted) as u64;
    #[cfg(windows)]
    let number = std::os::windows::io::AsRawSocket::as_raw_socket(accepted);
    let Some(limit) = limit() else { return Supply::Plenty };
    match limit.saturating_sub(number) {
        left if left <= reserve(limit) / 3 => Supply::Spent,
        left if left <= reserve(limit) => Supply::Low,
        _ => Supply::Plenty,
    }
}
