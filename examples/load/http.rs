//! One HTTP request to a server.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::Result;

const ANSWER_WITHIN: Duration = Duration::from_secs(60);

/// Gives the body of a 200 answer to a `line` such as `GET /healthz`.
pub async fn request(address: SocketAddr, line: &str, json: &str) -> Result<String> {
    Ok(String::from_utf8(exchange(address, line, "Content-Type: application/json", json).await?)?)
}

/// The same with a header of the caller's, as bytes. HTTP/1.0 keeps them from coming in chunks.
pub async fn exchange(address: SocketAddr, line: &str, header: &str, body: &str) -> Result<Vec<u8>> {
    let headers = format!("Host: {address}\r\n{header}\r\nContent-Length: {}", body.len());
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("{line} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).await?;
    let mut answer = Vec::new();
    timeout(ANSWER_WITHIN, stream.read_to_end(&mut answer)).await??;
    let is_ok = answer.split(|&byte| byte == b' ').nth(1) == Some(b"200");
    match answer.windows(4).position(|bytes| bytes == b"\r\n\r\n") {
        Some(head) if is_ok => Ok(answer.split_off(head + 4)),
        _ => Err(format!("{line} was answered with {:?}", String::from_utf8_lossy(&answer)).into()),
    }
}
