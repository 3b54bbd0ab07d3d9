//! What Linux knows of a process, and how it is told where and when to run one.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use crate::Result;

fn field(file: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(file)?;
    let line = text.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'));
    let (_, value) = line.ok_or_else(|| format!("{file} has no {name}"))?;
    Ok(value.trim().into())
}

pub fn resident_kib(pid: u32) -> Result<f64> {
    let resident = field(&format!("/proc/{pid}/status"), "VmRSS")?;
    Ok(resident.trim_end_matches(" kB").parse()?)
}

pub fn descriptors(pid: u32) -> Result<usize> {
    Ok(fs::read_dir(format!("/proc/{pid}/fd"))?.count())
}

pub fn processor() -> Option<String> {
    field("/proc/cpuinfo", "model name").ok()
}

/// `taskset` becomes the program that it runs, so the child's id is the program's.
pub fn on_core(core: usize, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.arg("--cpu-list").arg(core.to_string()).arg(program);
    command
}

/// Pins this thread, and all that it starts from here on.
pub fn stay_on_core(core: usize) -> Result {
    schedule_this_thread("taskset", ["--cpu-list", "--pid", &core.to_string()])
}

/// Lets any other thread take the core from this one at once.
pub fn lower_priority() -> Result {
    schedule_this_thread("chrt", ["--idle", "--pid", "0"])
}

fn schedule_this_thread(tool: &str, arguments: [&str; 3]) -> Result {
    let thread = fs::read_link("/proc/thread-self").map_err(|_| "the load generator needs Linux and its /proc")?;
    let ran = Command::new(tool).args(arguments).args(thread.file_name()).output();
    let output = ran.map_err(|cause| format!("cannot run {tool} ({cause}); install util-linux"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    Ok(())
}

/// The servers inherit the limit. One that stays too low shows as a connection that fails.
pub fn allow_all_descriptors() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum;
        let _ = setrlimit(Resource::Nofile, limit);
    }
}
