//! A way to a server, or to a database, that counts connections and can go bad.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Weather {
    #[default]
    Clear,
    /// Nothing passes, and nothing is lost.
    Held,
    /// Whatever goes to the server takes this long.
    Slow(Duration),
    /// The next connection that stores a result falls silent for good at its COMMIT: before it, or before its answer.
    SwallowCommit { arrives: bool },
}

/// It runs until the test's runtime ends. A test that waits on a terminal needs a runtime with threads of its own.
pub struct Relay {
    pub address: String,
    pub weather: watch::Sender<Weather>,
    connections: Arc<AtomicU32>,
}

impl Relay {
    pub async fn to(server: &str) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("it is bound").to_string();
        let (connections, weather) = (Arc::default(), watch::Sender::default());
        tokio::spawn(forward(listener, server.into(), weather.clone(), Arc::clone(&connections)));
        Relay { address, weather, connections }
    }

    /// Also gives the URL of the same database by way of the relay.
    pub async fn to_database(url: &str) -> (Relay, String) {
        let server = url.rsplit(['@', '/']).nth(1).expect("the URL has a host and a port");
        let relay = Relay::to(server).await;
        let relayed = format!("{}?sslmode=disable", url.replace(server, &relay.address));
        (relay, relayed)
    }

    pub fn set(&self, weather: Weather) {
        self.weather.send_replace(weather);
    }

    /// How many there have been. A client that drops its link comes back too quickly to be seen in any other way.
    pub fn connections(&self) -> u32 {
        self.connections.load(Ordering::SeqCst)
    }
}

async fn forward(listener: TcpListener, server: String, weather: watch::Sender<Weather>, connections: Arc<AtomicU32>) {
    while let Ok((client, _)) = listener.accept().await {
        connections.fetch_add(1, Ordering::SeqCst);
        if let Ok(server) = TcpStream::connect(&server).await {
            tokio::spawn(carry(client, server, weather.clone()));
        }
    }
}

async fn carry(mut client: TcpStream, mut server: TcpStream, weather: watch::Sender<Weather>) {
    for stream in [&client, &server] {
        stream.set_nodelay(true).expect("it is TCP");
    }
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let has_swallowed = tokio::select! {
        swallowed = pass_on(from_client, to_server, &weather, true) => swallowed,
        swallowed = pass_on(from_server, to_client, &weather, false) => swallowed,
    };
    if has_swallowed {
        std::future::pending().await
    }
}

/// Says whether it ended by swallowing a COMMIT.
async fn pass_on(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    weather: &watch::Sender<Weather>,
    is_upward: bool,
) -> bool {
    let mut buffer = vec![0; 16 * 1024];
    let mut holds_a_result = false;
    while let Ok(count @ 1..) = from.read(&mut buffer).await {
        let bytes = &buffer[..count];
        let has = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
        let now = *weather.subscribe().wait_for(|&now| now != Weather::Held).await.expect("we hold it");
        holds_a_result |= is_upward && has(b"TDRP");
        match now {
            Weather::Slow(delay) if is_upward => tokio::time::sleep(delay).await,
            Weather::SwallowCommit { arrives } if holds_a_result && has(b"COMMIT") => {
                weather.send_replace(Weather::Clear);
                let _ = to.write_all(if arrives { bytes } else { &[] }).await;
                return true;
            }
            _ => {}
        }
        if to.write_all(bytes).await.is_err() {
            break;
        }
    }
    false
}
