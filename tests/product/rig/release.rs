//! The first release's own programs, as `scripts/first-release/build` leaves them.

use std::io::Write;
use std::process::Command;
use std::sync::Once;

use tileduel_shared::protocol::Encoding;

use super::home::run_with_input;

pub struct FirstRelease {
    directory: String,
}

impl FirstRelease {
    /// `None` unless `TILEDUEL_TEST_RELEASE` names the directory.
    pub fn find() -> Option<FirstRelease> {
        let Ok(directory) = std::env::var("TILEDUEL_TEST_RELEASE") else {
            static SAID: Once = Once::new();
            // The harness hides a passing test's `eprintln!`, and .ci/run looks for these words.
            let note = "passed over: the tests that need the first release; see scripts/first-release/build";
            SAID.call_once(|| writeln!(std::io::stderr(), "{note}").expect("it can be written"));
            return None;
        };
        let directory = std::fs::canonicalize(directory).expect("TILEDUEL_TEST_RELEASE names a directory");
        Some(FirstRelease { directory: directory.display().to_string() })
    }

    pub fn binary(&self) -> String {
        format!("{}/tileduel", self.directory)
    }

    /// What the release's types make of a server's frame: the message in JSON, or why they refuse it.
    pub fn decode(&self, frame: &[u8], encoding: Encoding) -> Result<String, String> {
        let mut decoder = Command::new(format!("{}/decode", self.directory));
        decoder.arg(match encoding {
            Encoding::Binary => "binary",
            Encoding::Json => "json",
        });
        let output = run_with_input(&mut decoder, frame);
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }
}
