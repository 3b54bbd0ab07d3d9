//! One HTTP request to a server.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::Result;

const ANSWER_WITHIN: Duration = Duration::from_secs(60);

/// Gives the body of a 200 answer to a `line` such as `GET /healthz`. HTTP/1.0 keeps it from coming in chunks.
pub async fn request(address: SocketAddr, line: &str, json: &str) -> Result<String> {
    let headers = format!("Host: {address}\r\nContent-Type: application/json\r\nContent-Length: {}", json.len());
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("{line} HTTP/1.0\r\n{headers}\r\n\r\n{json}").as_bytes()).await?;
    let mut answer = String::new();
    timeout(ANSWER_WITHIN, stream.read_to_string(&mut answer)).await??;
    match answer.split_once("\r\n\r\n") {
        Some((head, body)) if head.split(' ').nth(1) == Some("200") => Ok(body.into()),
        _ => Err(format!("{line} was answered with {answer:?}").into()),
    }
}
