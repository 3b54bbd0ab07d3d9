//! The gateway: what the server knows of each connection.

mod versions;

pub use versions::{Vocabulary, step_down};
