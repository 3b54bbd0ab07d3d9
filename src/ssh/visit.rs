//! Running the client for a guest who is in, and seeing them out.

use std::time::Duration;

use russh::ChannelWriteHalf;
use russh::server::Msg;
use tileduel_client::{Error, Network, Options, Remote, RemoteInput};
use tileduel_server::Pass;
use tokio::sync::{mpsc, watch};

/// How long a guest gets to take the last words and hang up.
pub const LINGER: Duration = Duration::from_secs(2);

/// A guest who has asked for a shell, and gets the game.
pub struct Arrival {
    pub channel: ChannelWriteHalf<Msg>,
    pub options: Options,
    pub size: (u32, u32),
}

pub async fn play(
    arrival: Arrival,
    mut typed: mpsc::Receiver<RemoteInput>,
    pass: Pass,
    mut stop: watch::Receiver<bool>,
) {
    let Arrival { channel, options, size: (columns, rows) } = arrival;
    let network = Network::new(move || {
        let pass = pass.clone();
        async move { pass.connect().await.map_err(|cause| Error::new(cause.to_string())) }
    });
    // The client ends, and restores the terminal, when its input does.
    let (forward, input) = mpsc::channel(1);
    let stopping = stop.clone();
    let pump = async move {
        let relay = async {
            while let Some(input) = typed.recv().await
                && forward.send(input).await.is_ok()
            {}
        };
        tokio::select! {
            () = relay => drop(forward),
            _ = stop.wait_for(|&stop| stop) => drop(forward),
        }
        std::future::pending::<()>().await;
    };
    let ending = tokio::select! {
        ending = tileduel_client::run_remote(options, network, Remote::new(input, Box::pin(channel.make_writer()), columns, rows)) => ending,
        () = pump => Ok(()),
    };
    let restarting = *stopping.borrow();
    let goodbye = async {
        if restarting {
            channel.data_bytes("The server is restarting; connect again in a moment.\r\n").await?;
        }
        channel.exit_status(ending.is_err().into()).await?;
        channel.close().await
    };
    let _ = tokio::time::timeout(LINGER, goodbye).await;
}
