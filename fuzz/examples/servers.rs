//! What servers write for servers: a cluster's packets, and the rows from which a restart resumes matches and parties.
#![no_main]

use tileduel_server::Settings;
use tileduel_server::internals::{
    Cluster, Envelope, LeaseAnswer, Outbox, Remembered, Roster, Router, ServerId, decode_journal_row, decode_party_row,
};
use tileduel_shared::protocol::{Encoding, decode, encode};

/// Stands between two packets of one input.
const SEPARATOR: u8 = 0xfd;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_packets(bytes);
    for format in [1, 2] {
        if let Ok(entries) = decode_journal_row(format, 1, bytes) {
            let mut remembered = Remembered::default();
            for entry in entries {
                remembered.journal.add(entry);
            }
            restart(remembered);
        }
    }
    if let Ok(text) = str::from_utf8(bytes)
        && let Ok(party) = decode_party_row("otter-lemon-47".to_string().into(), text)
    {
        let mut remembered = Remembered::default();
        remembered.parties.push(party);
        restart(remembered);
    }
});

/// The envelopes are read and not obeyed, since a server trusts what the others mean.
fn read_packets(bytes: &[u8]) {
    let (mut cluster, mut out) = (Cluster::default(), Outbox::default());
    let roster = Roster { version: 2, servers: vec![ServerId(1), ServerId(2)] };
    cluster.on_lease(LeaseAnswer::Joined(ServerId(1), roster), &mut out);
    for packet in bytes.split(|&byte| byte == SEPARATOR).take(8) {
        for envelope in cluster.on_packet(packet, &mut out) {
            let written = encode(&envelope, Encoding::Binary);
            assert!(decode::<Envelope>(&written, Encoding::Binary).is_ok());
            cluster.send(ServerId(2), &envelope);
        }
        cluster.advance(&mut out);
        out.now += 200;
    }
}

/// Runs until the players who do not come back have been given up.
fn restart(remembered: Remembered) {
    let mut router = Router::new(&Settings::default(), [0; 32], 1_800_000_000, Some(remembered));
    for second in 1..=120 {
        router.set_clock(second * 1_000);
        router.advance();
    }
    router.lists();
    router.save();
}
