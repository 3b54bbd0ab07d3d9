//! Both message decoders, and then a client's session, which must bear whatever a server says.
#![no_main]

use tileduel_client::internals::{Credentials, LinkEvent, Session, Target};
use tileduel_shared::protocol::{
    ClientMessage, Encoding, ServerMessage, VERSION, Welcome, decode, encode, hello_version,
};
use tileduel_shared::{Cell, Direction, Move, Name, Secret, Text};

libfuzzer_sys::fuzz_target!(|frame: &[u8]| {
    for encoding in [Encoding::Binary, Encoding::Json] {
        hello_version(frame, encoding);
        if let Ok(message) = decode::<ClientMessage>(frame, encoding) {
            assert_eq!(decode(&encode(&message, encoding), encoding), Ok(message));
        }
        if let Ok(message) = decode::<ServerMessage>(frame, encoding) {
            assert_eq!(decode(&encode(&message, encoding), encoding).as_ref(), Ok(&message));
            give_to_session(message);
        }
    }
});

fn give_to_session(message: ServerMessage) {
    let name = Name::fitting("ana");
    let mut session = Session::new(Target::InProcess, Credentials::new(name.clone()));
    let welcome =
        Welcome { protocol: VERSION, name, token: Secret::new(""), motd: Some(Text::default()), in_match: true };
    for message in [ServerMessage::Welcome(welcome), message] {
        session.on_link(LinkEvent::Message(Box::new(message)), 0);
    }
    for now in [10, 3_500, 9_000, 400_000] {
        session.play(Move::Slide(Direction::Left), now);
        session.play_or_hold(Move::Swap(Cell(3, 3), Cell(3, 4)), now);
        session.tick(now);
        session.wake_at(now);
    }
}
