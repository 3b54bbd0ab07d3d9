//! HTTP on the game's port: its methods, its limits, its headers and the metrics' names.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::Host;

/// Sends bytes, closes its own half as `nc` does, and gives all that comes back.
async fn exchange(host: &Host, request: &[u8]) -> String {
    let mut stream = TcpStream::connect(&host.address).await.expect("it listens");
    stream.write_all(request).await.expect("it reads");
    stream.shutdown().await.expect("it is open");
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).await.expect("it is closed cleanly");
    String::from_utf8_lossy(&answer).into()
}

#[tokio::test]
async fn each_kind_of_request_gets_its_status() {
    let host = Host::new(&[]);
    let padded = |bytes| format!("GET /healthz HTTP/1.1\r\nCookie: {}\r\n\r\n", "x".repeat(bytes));
    for (request, status) in [
        ("GET /healthz?from=monitor HTTP/1.0\r\n\r\n".to_string(), "200"),
        ("POST /healthz HTTP/1.1\r\n\r\n".into(), "405"),
        ("DELETE /nowhere HTTP/1.1\r\n\r\n".into(), "405"),
        ("GET / HTTP/1.1\r\nUpgrade: websocket\r\n\r\n".into(), "400"),
        ("SSH-2.0-OpenSSH_9.2\r\n".into(), "400"),
        (padded(30_000), "200"),
        (padded(100_000), "431"),
        (format!("GET /healthz HTTP/1.1\r\n{}\r\n", "A: b\r\n".repeat(101)), "431"),
    ] {
        let answer = exchange(&host, request.as_bytes()).await;
        assert_eq!(answer.split(' ').nth(1), Some(status), "{request:.60}");
    }
}

#[tokio::test]
async fn an_answer_has_its_guarding_headers_and_head_gets_no_body() {
    let answer = exchange(&Host::new(&[]), b"HEAD /healthz HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\n\r\n").await;
    let (head, rest) = answer.split_once("\r\n\r\n").unwrap();
    for header in ["Content-Length: 3", "Connection: close", "no-store", "nosniff", "default-src 'none'"] {
        assert!(head.contains(header), "{header} is not in {head}");
    }
    assert_eq!(rest, "");
}

#[tokio::test]
async fn a_frame_that_comes_with_the_handshake_is_not_lost() {
    let handshake = "GET /any/path HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                     Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";
    // A text frame of six bytes, under a mask of zeros.
    let frame = b"\x81\x86\0\0\0\0\"list\"";
    let answer = exchange(&Host::new(&[]), &[handshake.as_bytes(), frame].concat()).await;
    assert!(answer.contains("s3pPLMBiTxaQ9kYGzzhZRbK+xOo=") && answer.contains("must be hello"), "{answer}");
}

#[tokio::test]
async fn bytes_that_are_no_text_do_not_hide_the_address_that_a_proxy_adds() {
    let host = Host::new(&["--trusted-proxies", "127.0.0.1"]);
    let answer = exchange(&host, b"GET /metrics HTTP/1.1\r\nX-Forwarded-For: \xff, 192.0.2.9\r\n\r\n").await;
    assert!(answer.starts_with("HTTP/1.1 403"), "{answer}");
}

#[tokio::test]
async fn the_metrics_keep_their_names() {
    let metrics = Host::new(&[]).get("/metrics", "").await;
    let names = "connections players rooms tasks storage_up unsaved_results moves_total matches_total room_faults_total \
                 sent_bytes_total refusals_total{limit=\"connections\"} refusals_total{limit=\"unsaved_results\"}";
    for name in names.split(' ') {
        let value = metrics.lines().find_map(|line| line.strip_prefix(&format!("tileduel_{name} ")));
        assert!(value.is_some_and(|value| value.parse::<u64>().is_ok()), "{name} is not in {metrics}");
    }
}

#[tokio::test]
async fn a_refusal_says_what_would_do() {
    let host = Host::new(&[]);
    let old_version =
        "GET / HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 8\r\nSec-WebSocket-Key: x\r\n\r\n";
    for (request, header) in
        [("PUT / HTTP/1.1\r\n\r\n", "allow: get, head\r"), (old_version, "sec-websocket-version: 13\r")]
    {
        let answer = exchange(&host, request.as_bytes()).await;
        assert!(answer.to_lowercase().contains(header), "{answer}");
    }
}

#[tokio::test]
async fn no_header_of_a_trusted_proxys_lets_a_stranger_pass_for_loopback() {
    let host = Host::new(&["--trusted-proxies", "127.0.0.1"]);
    for header in ["X-Real-IP: 192.0.2.9", "Forwarded: for=192.0.2.9", "X-Forwarded-For: unknown"] {
        assert!(host.get("/metrics", &format!("{header}\r\n")).await.starts_with("HTTP/1.1 403"), "{header}");
    }
}

#[tokio::test]
async fn a_public_url_with_no_scheme_gets_the_one_that_works_and_a_warning() {
    for (typed, told) in [("example.org/tileduel", "wss://example.org/tileduel"), ("example.org:99", "example.org:99")]
    {
        let host = Host::new(&["--public-url", typed]);
        assert!(host.greeting.contains(&format!("tileduel play {told}")), "{}", host.greeting);
        assert!(host.log().contains("public_url has no scheme"));
    }
}
