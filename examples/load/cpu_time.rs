//! The processor time of another process, from `/proc`.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

/// The nanoseconds that each thread of a process has spent on a core.
pub struct CpuTime(HashMap<std::ffi::OsString, u64>);

impl CpuTime {
    pub fn of(pid: u32) -> io::Result<CpuTime> {
        let mut threads = HashMap::new();
        for thread in fs::read_dir(format!("/proc/{pid}/task"))?.flatten() {
            if let Some(nanos) = nanos_on_core(&thread.path()) {
                threads.insert(thread.file_name(), nanos);
            }
        }
        if threads.is_empty() {
            return Err(io::Error::other("this kernel gives no schedstat in /proc, so CPU time cannot be read"));
        }
        Ok(CpuTime(threads))
    }

    /// Goes thread by thread, so that one which has ended takes nothing off the others.
    pub fn micros_since(&self, earlier: &CpuTime) -> f64 {
        let spent = self.0.iter().map(|(thread, now)| now.saturating_sub(*earlier.0.get(thread).unwrap_or(&0)));
        spent.sum::<u64>() as f64 / 1e3
    }
}

/// A thread that has just ended has none.
fn nanos_on_core(thread: &Path) -> Option<u64> {
    let statistics = fs::read_to_string(thread.join("schedstat")).ok()?;
    statistics.split(' ').next()?.parse().ok()
}
