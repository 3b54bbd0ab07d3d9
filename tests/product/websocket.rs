//! The code and the reason with which the server closes a WebSocket.

use futures::{SinkExt, StreamExt};
use rustix::process::Signal;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use crate::rig::Host;

async fn welcomed(host: &Host, name: &str) -> WebSocketStream<TcpStream> {
    let stream = TcpStream::connect(&host.address).await.expect("it listens");
    let (mut socket, _) = tokio_tungstenite::client_async("ws://example.org/", stream).await.expect("it is let in");
    let hello = format!(r#"{{"hello":{{"protocol":1,"name":"{name}"}}}}"#);
    socket.send(Message::text(hello)).await.expect("it reads");
    socket.next().await;
    socket
}

async fn close_code(mut socket: WebSocketStream<TcpStream>) -> u16 {
    loop {
        if let Message::Close(frame) = socket.next().await.expect("a close frame comes").expect("it is well formed") {
            let frame = frame.expect("it has a code");
            assert!(!frame.reason.is_empty());
            return frame.code.into();
        }
    }
}

#[tokio::test]
async fn every_close_that_the_server_starts_has_its_code_and_a_reason() {
    let mut host = Host::new(&[]);
    let unmasked = &b"\x81\x01x"[..];
    let not_utf8 = b"\x81\x81\0\0\0\0\xff";
    let too_large = b"\x81\xfe\xff\xff\0\0\0\0";
    for (frame, code) in [(unmasked, 1002), (not_utf8, 1007), (too_large, 1009)] {
        let mut socket = welcomed(&host, &format!("p{code}")).await;
        socket.get_mut().write_all(frame).await.unwrap();
        assert_eq!(close_code(socket).await, code);
    }
    let (rude, staying) = (welcomed(&host, "eve").await, welcomed(&host, "ana").await);
    host.admin(&["kick", "eve"]);
    assert_eq!(close_code(rude).await, 1008);
    host.stop(Signal::TERM);
    assert_eq!(close_code(staying).await, 1012);
}
