//! A way to a server that counts connections, since a client that drops its link comes back too quickly to be seen.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::net::{TcpListener, TcpStream};

/// It runs until the test's runtime ends. A test that waits on a terminal needs a runtime with threads of its own.
pub struct Relay {
    pub address: String,
    connections: Arc<AtomicU32>,
}

impl Relay {
    pub async fn to(server: &str) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("it is bound").to_string();
        let connections = Arc::default();
        tokio::spawn(forward(listener, server.into(), Arc::clone(&connections)));
        Relay { address, connections }
    }

    /// How many there have been.
    pub fn connections(&self) -> u32 {
        self.connections.load(Ordering::SeqCst)
    }
}

async fn forward(listener: TcpListener, server: String, connections: Arc<AtomicU32>) {
    while let Ok((mut client, _)) = listener.accept().await {
        connections.fetch_add(1, Ordering::SeqCst);
        let mut server = TcpStream::connect(&server).await.expect("it listens");
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
    }
}
