//! Every message in both encodings: pinned by golden bytes, read back whole, and never a cause of panic.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tileduel_shared::protocol::{ClientMessage, Encoding, ServerMessage, decode, encode, hello_version, json_schema};
use tileduel_shared::replay::Replay;

/// Each line is a message in JSON, a tab, and its binary form in hexadecimal. Each version has files of its own,
/// and a released file never changes.
const FROM_CLIENT: &str = concat!(include_str!("golden/client.tsv"), include_str!("golden/client-2.tsv"));
const FROM_SERVER: &str = concat!(include_str!("golden/server.tsv"), include_str!("golden/server-2.tsv"));

fn golden(file: &str) -> impl Iterator<Item = (&str, Vec<u8>)> {
    file.lines().map(|line| {
        let (json, hex) = line.split_once('\t').expect("a tab parts the two forms");
        (
            json,
            (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).expect("it is hexadecimal"))
                .collect(),
        )
    })
}

fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(file: &str, name: &str) {
    let mut variants = Vec::new();
    for (json, bytes) in golden(file) {
        let message: T = decode(json.as_bytes(), Encoding::Json).expect(json);
        assert_eq!(String::from_utf8_lossy(&encode(&message, Encoding::Json)), json);
        assert_eq!(encode(&message, Encoding::Binary), bytes, "{json}");
        assert_eq!(decode(&bytes, Encoding::Binary), Ok(message));
        variants.push(bytes[0]);
    }
    variants.sort_unstable();
    variants.dedup();
    let schema: serde_json::Value = serde_json::from_str(&json_schema()).expect("the schema is JSON");
    let cases = schema["$defs"][name]["oneOf"].as_array().expect("it lists its variants");
    let count: usize = cases.iter().map(|case| case["enum"].as_array().map_or(1, Vec::len)).sum();
    assert_eq!(variants, Vec::from_iter(0..count as u8), "every variant of {name} has a golden line");
}

#[test]
fn every_message_survives_both_encodings_with_its_golden_bytes() {
    check::<ClientMessage>(FROM_CLIENT, "ClientMessage");
    check::<ServerMessage>(FROM_SERVER, "ServerMessage");
}

#[test]
fn a_message_knows_its_name_in_json() {
    for (json, bytes) in golden(FROM_CLIENT) {
        assert_eq!(Some(decode::<ClientMessage>(&bytes, Encoding::Binary).unwrap().name()), json.split('"').nth(1));
    }
}

#[test]
fn what_is_optional_may_be_left_out_of_json() {
    for short in [
        r#"{"hello":{"protocol":1,"name":"ana"}}"#,
        r#"{"play":{"seq":2,"move":{"swap":[[3,4],[3,5]]}}}"#,
        r#"{"tv":{}}"#,
        r#"{"open_party":{"game":"2048","mode":"battle"}}"#,
        r#"{"people":{}}"#,
    ] {
        assert!(decode::<ClientMessage>(short.as_bytes(), Encoding::Json).is_ok(), "{short}");
    }
}

#[test]
fn the_version_is_read_from_a_hello_of_any_shape() {
    assert_eq!(hello_version(br#"{"hello":{"protocol":7,"who":[]}}"#, Encoding::Json), Some(7));
    assert_eq!(hello_version(&[0, 7, 255, 255], Encoding::Binary), Some(7));
}

#[test]
fn a_length_that_lies_and_bytes_that_trail_are_refused() {
    assert!(decode::<ClientMessage>(&[0, 1, 253, 255, 255, 255, 255, 255, 255, 255, 127], Encoding::Binary).is_err());
    assert!(decode::<ClientMessage>(&[3, 0], Encoding::Binary).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_bytes_make_a_decoder_panic(pick: prop::sample::Index, edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6)) {
        let samples = golden(FROM_CLIENT).chain(golden(FROM_SERVER)).flat_map(|(json, bytes)| [json.into(), bytes]);
        let mut bytes = pick.get(&samples.collect::<Vec<Vec<u8>>>()).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        prop_assert!(Replay::from_bytes(&[b"TDRP", bytes.as_slice()].concat()).is_err());
        for encoding in [Encoding::Binary, Encoding::Json] {
            if let Ok(message) = decode::<ClientMessage>(&bytes, encoding) {
                prop_assert_eq!(decode(&encode(&message, encoding), encoding), Ok(message));
            }
            if let Ok(message) = decode::<ServerMessage>(&bytes, encoding) {
                prop_assert_eq!(decode(&encode(&message, encoding), encoding), Ok(message));
            }
        }
    }
}
