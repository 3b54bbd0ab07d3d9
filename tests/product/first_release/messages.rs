//! Every kind of message that a server sends, through the step down to older protocol versions.

use tileduel_server::internals::{Vocabulary, step_down};
use tileduel_shared::protocol::{Encoding, ServerMessage, VERSION, decode, encode};

use crate::rig::FirstRelease;

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shared/tests/golden");
const ENCODINGS: [Encoding; 2] = [Encoding::Binary, Encoding::Json];

/// A line of a golden file. The shared crate's tests see to it that every variant has one.
struct Sample {
    /// The protocol version that brought it.
    version: u32,
    message: ServerMessage,
    json: String,
    hex: String,
}

/// `server.tsv` is version 1, and `server-N.tsv` what version N adds.
fn version_of(file_name: &str) -> Option<u32> {
    match file_name.strip_prefix("server")?.strip_suffix(".tsv")? {
        "" => Some(1),
        suffix => Some(suffix.trim_start_matches('-').parse().expect("a golden file is named for its version")),
    }
}

fn samples() -> Vec<Sample> {
    let mut samples = Vec::new();
    for file in std::fs::read_dir(GOLDEN).expect("the golden files are there").flatten() {
        let Some(version) = version_of(&file.file_name().to_string_lossy()) else { continue };
        for line in std::fs::read_to_string(file.path()).expect("it is text").lines() {
            let (json, hex) = line.split_once('\t').expect("a tab parts the two forms");
            let message = decode(json.as_bytes(), Encoding::Json).expect(json);
            samples.push(Sample { version, message, json: json.into(), hex: hex.into() });
        }
    }
    for version in 1..=VERSION {
        assert!(samples.iter().any(|sample| sample.version == version), "version {version} has no golden file");
    }
    samples
}

fn json(message: &ServerMessage) -> String {
    String::from_utf8_lossy(&encode(message, Encoding::Json)).into()
}

fn hex(message: &ServerMessage) -> String {
    encode(message, Encoding::Binary).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A message that version 1 has no word for.
fn lobby_changed() -> ServerMessage {
    ServerMessage::LobbyChanged(Default::default())
}

#[test]
fn a_message_keeps_its_bytes_for_its_own_version_and_every_later_one() {
    for sample in samples() {
        for version in sample.version..=VERSION {
            let Some(stepped) = step_down(&sample.message, &Vocabulary::of(version)) else {
                panic!("version {version} is not sent {}", sample.json)
            };
            assert_eq!(json(&stepped), sample.json, "version {version}");
            assert_eq!(hex(&stepped), sample.hex, "version {version}");
        }
    }
}

#[test]
fn version_1_is_sent_no_kind_of_message_that_came_later() {
    let samples = samples();
    let released = samples.iter().filter(|sample| sample.version == 1);
    let released_kinds: Vec<_> = released.map(|sample| std::mem::discriminant(&sample.message)).collect();
    for sample in &samples {
        if let Some(stepped) = step_down(&sample.message, &Vocabulary::of(1)) {
            assert!(released_kinds.contains(&std::mem::discriminant(&*stepped)), "{}", sample.json);
        }
    }
}

#[test]
fn the_release_decodes_every_message_that_is_stepped_down_to_it() {
    let Some(release) = FirstRelease::find() else { return };
    for sample in samples() {
        let Some(stepped) = step_down(&sample.message, &Vocabulary::of(1)) else { continue };
        for encoding in ENCODINGS {
            let decoded = release.decode(&encode(&stepped, encoding), encoding);
            assert_eq!(decoded, Ok(json(&stepped)), "{encoding:?}");
        }
    }
}

#[test]
fn the_release_refuses_a_newer_message_that_is_not_stepped_down() {
    let Some(release) = FirstRelease::find() else { return };
    for encoding in ENCODINGS {
        let refusal = release.decode(&encode(&lobby_changed(), encoding), encoding).unwrap_err();
        assert!(refusal.contains("variant"), "{encoding:?}: {refusal}");
    }
}
