//! The processor time of another process, from `/proc`.

use std::collections::HashMap;
use std::{fs, io};

/// The nanoseconds that each thread of a process has spent on a core.
pub struct CpuTime(HashMap<std::ffi::OsString, u64>);

impl CpuTime {
    pub fn of(pid: u32) -> io::Result<CpuTime> {
        let threads = fs::read_dir(format!("/proc/{pid}/task"))?.flatten().filter_map(|thread| {
            let statistics = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), statistics.split(' ').next()?.parse().ok()?))
        });
        let threads: HashMap<_, _> = threads.collect();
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
