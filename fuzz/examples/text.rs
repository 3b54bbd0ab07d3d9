//! What players and hosts type, and what a web request brings: addresses, links, codes, schedules, headers and frames.
#![no_main]

use std::io::{ErrorKind, Read, Write};
use std::net::Ipv4Addr;

use http::{HeaderName, HeaderValue, Request};
use serde_json::json;
use tileduel_client::Address;
use tileduel_server::internals::{FrameCounter, Site, Target, Visit, given_password};
use tileduel_server::{Repeating, Server, Settings};
use tileduel_shared::protocol::parse_command;
use tileduel_shared::{Game, InviteCode, Mode, Secret, Text, TournamentId, link};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Error, Message};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    count_frames(bytes);
    share_reader(bytes);
    read_request(bytes);
    if let Ok(typed) = str::from_utf8(bytes) {
        read_as_player(typed);
        read_as_host(typed);
    }
});

/// The count is the same wherever the packets are cut.
fn count_frames(bytes: &[u8]) {
    let mut cut = FrameCounter::default();
    assert_eq!(FrameCounter::default().count(bytes), bytes.chunks(3).map(|packet| cut.count(packet)).sum::<u32>());
}

/// A reader that is said to hold nothing of these bytes gives the next peer only what is theirs, and sends them nothing.
fn share_reader(bytes: &[u8]) {
    let mut counter = FrameCounter::default();
    counter.count(bytes);
    let mut reader = WebSocketContext::new(
        Role::Server,
        Some(WebSocketConfig::default().read_buffer_size(256).max_frame_size(Some(4096))),
    );
    let mut socket = StuckSocket(bytes);
    let stop = std::iter::repeat_with(|| reader.read(&mut socket)).find_map(Result::err);
    if matches!(stop, Some(Error::Io(_))) && counter.leaves_nothing() {
        let mut next = StuckSocket(&[0x81, 0x81, 0, 0, 0, 0, b'z']);
        assert_eq!(reader.read(&mut next).ok(), Some(Message::text("z")));
        assert!(reader.flush(&mut next).is_ok());
    }
}

/// It has these bytes to read, and takes none.
struct StuckSocket<'a>(&'a [u8]);

impl Read for StuckSocket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.0.is_empty() { Err(ErrorKind::WouldBlock.into()) } else { self.0.read(buffer) }
    }
}

impl Write for StuckSocket<'_> {
    fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The first line is the path, and each other line a header.
fn read_request(bytes: &[u8]) -> Option<()> {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let mut request = Request::get(lines.next()?).body(Default::default()).ok()?;
    for line in lines {
        let (name, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
        let value = HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?;
        request.headers_mut().append(HeaderName::from_bytes(name).ok()?, value);
    }
    let mut settings = Settings::default();
    settings.trusted_proxies = vec!["10.0.0.0/8".into()];
    settings.allowed_origins = vec!["example.org".into(), "https://example.net:443/".into()];
    settings.ssh_port = Some(2222);
    let site = Site::new(&settings).expect("the settings are good");
    let (proxy, stranger) = (Ipv4Addr::new(10, 0, 0, 1).into(), Ipv4Addr::new(192, 0, 2, 1).into());
    site.client_address(proxy, request.headers());
    assert_eq!(site.client_address(stranger, request.headers()), stranger);
    site.allows_origin(request.headers());
    let visit = Visit::new(&request, &settings, &site.address);
    let _ = (visit.page(), visit.wants_bots(), visit.day());
    given_password(request.headers(), &visit.cookie);
    Some(())
}

/// What is read is also shown and stored, so it must read back the same.
fn read_as_player(typed: &str) {
    if let Ok(address) = link::server_of(typed).parse::<Address>() {
        assert_eq!(address.to_string().parse(), Ok(address));
    }
    if let Some((_, page)) = link::split(typed)
        && page != link::Page::Party(String::new().into())
    {
        assert_eq!(link::split(&format!("example.org/{page}")), Some(("example.org".into(), page)));
    }
    let code = InviteCode::from(typed.to_string());
    assert_eq!(InviteCode::from(code.to_string()), code);
    if let Ok(id) = typed.parse::<TournamentId>() {
        id.as_code();
        assert_eq!(id.to_string().parse(), Ok(id));
    }
    parse_command(typed, Game::Classic, Mode::Battle);
}

fn read_as_host(typed: &str) {
    if let Ok(network @ Target::Network(_)) = typed.parse() {
        assert_eq!(network.to_string().parse(), Ok(network));
    }
    if let Some((every, at)) = typed.split_once('\n') {
        let written = json!({"name": "Cup", "game": "2048", "minutes": 30, "every": every, "at": at});
        let _ = serde_json::from_value::<Repeating>(written);
    }
    // A check reads the URLs, and connects to nothing.
    let changes: [fn(&mut Settings, &str); 4] = [
        |settings, typed| settings.trusted_proxies = vec![typed.into()],
        |settings, typed| settings.public_url = Some(Text::new(typed)),
        |settings, typed| settings.database = Some(Secret::new(typed)),
        |settings, typed| settings.nats = Some(Secret::new(typed)),
    ];
    for change in changes {
        let mut settings = Settings::default();
        settings.data = Some("data".into());
        change(&mut settings, typed);
        if settings.nats.is_some() {
            settings.database = Some(Secret::new("postgres://ana:secret@example.org/tileduel"));
        }
        let _ = Server::check(&settings);
    }
}
