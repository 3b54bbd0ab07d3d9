//! A TCP proxy on loopback that delays everything, and keeps its order.

use std::net::SocketAddr;
use std::time::Duration;

use tileduel_shared::Rng;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::Instant;

/// Each way takes 150 ms, give or take 30, so a round trip takes 300 ms on average.
const ONE_WAY_MS: u32 = 150;
const JITTER_MS: u32 = 30;

pub async fn start(server: SocketAddr) -> std::io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        let mut rng = Rng::new(1);
        while let (Ok((near, _)), Ok(far)) = (listener.accept().await, TcpStream::connect(server).await) {
            let _ = near.set_nodelay(true);
            let _ = far.set_nodelay(true);
            let (near_in, near_out) = near.into_split();
            let (far_in, far_out) = far.into_split();
            tokio::spawn(delay(near_in, far_out, rng.fork()));
            tokio::spawn(delay(far_in, near_out, rng.fork()));
        }
    });
    Ok(address)
}

async fn delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, mut rng: Rng) {
    let (post, mut in_flight) = mpsc::channel::<(Instant, Vec<u8>)>(4096);
    let read = async move {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = from.read(&mut bytes).await {
            let wait = Duration::from_millis((ONE_WAY_MS - JITTER_MS + rng.below(2 * JITTER_MS + 1)).into());
            let _ = post.send((Instant::now() + wait, bytes[..count].to_vec())).await;
        }
    };
    let write = async move {
        while let Some((due, bytes)) = in_flight.recv().await {
            tokio::time::sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(read, write);
}
