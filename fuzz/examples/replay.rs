//! The replay reader. The input is given a right checksum, so that it reaches what lies behind the check.
#![no_main]

use tileduel_shared::replay::Replay;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let body = &file[..file.len().saturating_sub(4)];
    for file in [file, &[body, &crc32fast::hash(body).to_le_bytes()].concat()] {
        if let Ok(replay) = Replay::from_bytes(file) {
            assert_eq!(Replay::from_bytes(&replay.to_bytes()).as_ref(), Ok(&replay));
            let _ = replay.play();
        }
    }
});
