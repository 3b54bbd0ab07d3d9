//! Decodes a server's frame with the first release's types. `build` compiles this inside that release's own source.
//!
//! `decode json` or `decode binary` reads one frame from standard input, and writes the message in JSON.

use std::io::{Read, Write};
use std::process::ExitCode;

use tileduel_shared::protocol::{Encoding, ServerMessage, VERSION, decode, encode};

const _: () = assert!(VERSION == 1, "this must be built against the first release");

fn main() -> std::io::Result<ExitCode> {
    let encoding = match std::env::args().nth(1).as_deref() {
        Some("json") => Encoding::Json,
        Some("binary") => Encoding::Binary,
        _ => {
            eprintln!("usage: decode json|binary <FRAME");
            return Ok(ExitCode::from(2));
        }
    };
    let mut frame = Vec::new();
    std::io::stdin().read_to_end(&mut frame)?;
    match decode::<ServerMessage>(&frame, encoding) {
        Ok(message) => {
            std::io::stdout().write_all(&encode(&message, Encoding::Json))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(cause) => {
            eprintln!("{cause}");
            Ok(ExitCode::FAILURE)
        }
    }
}
