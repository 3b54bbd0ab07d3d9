//! The little HTTP that the game's port speaks: one request, and one answer or an upgrade.

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::http::StatusCode;

const MAX_HEAD_BYTES: usize = 32 * 1024;
const MAX_HEADERS: usize = 100;

pub(super) struct Request {
    pub method: String,
    /// Without its query.
    pub path: String,
    headers: Vec<(String, String)>,
    /// What was read beyond the head.
    pub rest: Vec<u8>,
}

impl Request {
    pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> std::io::Result<Result<Request, Response>> {
        let mut bytes = Vec::with_capacity(512);
        while bytes.len() < MAX_HEAD_BYTES {
            if stream.read_buf(&mut bytes).await? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(parsed) = Request::parse(&bytes).transpose() {
                return Ok(parsed.map_err(|cause| Response::text(400, &format!("that is not HTTP: {cause}"))));
            }
        }
        Ok(Err(Response::text(431, "the request's headers are over 32 KiB")))
    }

    fn parse(bytes: &[u8]) -> Result<Option<Request>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = head.parse(bytes)? else { return Ok(None) };
        let owned =
            |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into());
        Ok(Some(Request {
            method: head.method.unwrap_or_default().into(),
            path: head.path.and_then(|path| path.split('?').next()).unwrap_or_default().into(),
            headers: head.headers.iter().map(owned).collect(),
            rest: bytes[length..].to_vec(),
        }))
    }

    /// Every value of a header, in order, with comma-separated lists taken apart. The name is in small letters.
    pub fn values(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.headers.iter().filter(move |(own, _)| own == name).flat_map(|(_, value)| value.split(',').map(str::trim))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn is_upgrade(&self) -> bool {
        self.values("upgrade").any(|protocol| protocol.eq_ignore_ascii_case("websocket"))
    }

    /// The answer that turns the connection into a WebSocket.
    pub fn accept_upgrade(&self) -> Result<String, Response> {
        match (self.method.as_str(), self.header("sec-websocket-version"), self.header("sec-websocket-key")) {
            ("GET", Some("13"), Some(key)) => Ok(format!(
                "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: {}\r\n\r\n",
                derive_accept_key(key.as_bytes())
            )),
            _ => Err(Response::text(400, "a WebSocket needs GET, Sec-WebSocket-Version 13 and a Sec-WebSocket-Key")),
        }
    }
}

pub(super) struct Response {
    status: u16,
    content_type: &'static str,
    body: String,
    head_only: bool,
}

impl Response {
    pub fn new(status: u16, content_type: &'static str, body: String) -> Response {
        Response { status, content_type, body, head_only: false }
    }

    pub fn text(status: u16, line: &str) -> Response {
        Response::new(status, "text/plain; charset=utf-8", format!("{line}\n"))
    }

    pub fn for_method(self, method: &str) -> Response {
        Response { head_only: method == "HEAD", ..self }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let Response { status, content_type, body, head_only } = self;
        let reason = StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason()).unwrap_or_default();
        let head = format!(
            "HTTP/1.1 {status} {reason}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close\r\n\
             Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
             Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n\r\n",
            body.len()
        );
        (head + if head_only { "" } else { &body }).into_bytes()
    }
}
