//! Measures felt lag through a delaying proxy: from a key to the screen, corrections, and the cost of sitting idle.
//!
//! `cargo build --release && cargo run --release --example lag` takes up to six minutes. It reads `/proc`.
//!
//! The proxy delays each direction by 150 ms, give or take 30. Keys go to the real client in a pseudo-terminal. Level 5
//! bots play five whole Battles of each game through the client's own prediction, and a correction is any change that
//! the server's word makes to a player's own board. Each frame is drawn whole, so its cost grows with the window.

#[cfg(unix)]
#[path = "../load/cpu_time.rs"]
mod cpu_time;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod proxy;
#[cfg(unix)]
#[path = "../../tests/product/rig/tty.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod tty;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(unix)]
    return measure::run();
    #[cfg(not(unix))]
    Err("this benchmark needs Linux".into())
}
