//! An SSH guest's key input, which must mean the same wherever its packets are cut.
#![no_main]

use tileduel_client::internals::Decoder;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut whole = Decoder::default();
    let mut cut = Decoder::default();
    assert_eq!(whole.feed(bytes), Vec::from_iter(bytes.chunks(3).flat_map(|packet| cut.feed(packet))));
    assert!(whole.held() < 5_000);
});
