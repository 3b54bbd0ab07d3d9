//! Letting moves come first on a core that the event loop shares with the bots or the web site.

use std::io::Write;

/// How much of a long answer is written or compressed in one go.
pub(crate) const BYTES_A_TURN: usize = 4 * 1024;

/// Of this thread. On Linux each has a priority of its own.
pub(crate) fn lower() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
}

/// However low its priority, a thread keeps its core until the kernel's next tick, which may be 4 ms away. So long work
/// calls this between its steps.
pub(crate) fn give_way() {
    std::thread::yield_now();
}

/// A buffer that gives way as it fills.
#[derive(Default)]
pub(crate) struct YieldingBuffer(pub Vec<u8>);

impl Write for YieldingBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() % BYTES_A_TURN + bytes.len() >= BYTES_A_TURN {
            give_way();
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
