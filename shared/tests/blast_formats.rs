//! What Blast sends and stores, pinned by golden bytes. The replay pins its rules too, as it must still play through.

use tileduel_shared::protocol::{Encoding, ServerMessage, decode, encode};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Lane;

/// An update, a lane and a replay. Each line is JSON, a tab, and the binary form or the file in hexadecimal.
const GOLDEN: &str = include_str!("golden/blast.tsv");

fn golden(line: usize) -> (&'static str, Vec<u8>) {
    let (json, hex) =
        GOLDEN.lines().nth(line).and_then(|line| line.split_once('\t')).expect("a tab parts the two forms");
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).expect("it is hexadecimal");
    (json, (0..hex.len()).step_by(2).map(byte).collect())
}

#[test]
fn a_stored_match_plays_through_to_the_same_update_and_lane() {
    let (json, file) = golden(2);
    let replay = Replay::from_bytes(&file).unwrap();
    assert_eq!((replay.to_bytes(), encode(&replay, Encoding::Json)), (file.clone(), json.into()));
    assert_eq!(file[4..8], [2, 0, 1, 0], "it has format 2, which the first release takes for newer");
    let updates = replay.play().unwrap();

    let (json, bytes) = golden(0);
    let message: ServerMessage = decode(&bytes, Encoding::Binary).unwrap();
    assert_eq!([Encoding::Json, Encoding::Binary].map(|encoding| encode(&message, encoding)), [json.into(), bytes]);
    assert!(updates.into_iter().any(|update| ServerMessage::Update(update) == message));
    assert!(["\"made\"", "\"blast\"", "\"charges\""].iter().all(|event| json.contains(event)));

    let (json, bytes) = golden(1);
    let lane: Lane = decode(json.as_bytes(), Encoding::Json).unwrap();
    assert_eq!([Encoding::Json, Encoding::Binary].map(|encoding| encode(&lane, encoding)), [json.into(), bytes]);
    let ServerMessage::Update(update) = message else { panic!("{message:?} is no update") };
    assert_eq!((lane.view().board, lane.view().events.last()), (update.board, update.events.last()));
}
