//! Running the client in place of a guest's shell, and closing the channel when it ends.

use std::time::Duration;

use russh::ChannelWriteHalf;
use russh::server::Msg;
use tileduel_client::{Error, Network, Options, Remote, RemoteInput};
use tileduel_server::Pass;
use tileduel_server::internals::WayIn;
use tokio::sync::{mpsc, watch};

use super::liveness::Liveness;
use super::memory::Memory;

/// How long a guest gets to take the last words and hang up.
pub const LINGER: Duration = Duration::from_secs(2);
const FORGETFUL: &str = "The server's database is down, so your settings and games are missing for this visit.";
const RESTARTING: &str = "The server is restarting; connect again in a moment.";

/// A guest's request for a shell, which is answered with the game.
pub struct Shell {
    pub channel: ChannelWriteHalf<Msg>,
    pub options: Options,
    pub size: (u32, u32),
}

pub async fn play(
    shell: Shell,
    memory: Option<&Memory>,
    typed: mpsc::Receiver<RemoteInput>,
    pass: Pass,
    liveness: Liveness,
    stop: watch::Receiver<bool>,
) {
    let Shell { channel, mut options, size: (columns, rows) } = shell;
    let way_back = match options.token {
        Some(_) => "Play online leads back to a match.",
        None => "With no SSH key, you come back as a new guest.",
    };
    let mut visit = None;
    if let (Some(memory), Some(token)) = (memory, options.token.clone()) {
        visit = memory.visit(token, stop.clone()).await;
        options.files = visit.as_ref().map(|visit| visit.files.clone());
        options.config.warning = visit.is_none().then(|| FORGETFUL.into());
    }
    let network = Network::new(move || {
        let (pass, liveness) = (pass.clone(), liveness.clone());
        async move {
            let server = pass.connect_by(WayIn::Ssh).await.map_err(|cause| Error::new(cause.to_string()))?;
            Ok(liveness.guard(server))
        }
    });
    let (to_client, input) = mpsc::channel(1);
    let terminal = Remote::new(input, Box::pin(channel.make_writer()), columns, rows);
    let forwarding = async {
        forward_input(typed, to_client, stop.clone()).await;
        // The client ends, and restores the terminal, when its input does.
        std::future::pending::<()>().await;
    };
    let ending = tokio::select! {
        ending = tileduel_client::run_remote(options, network, terminal) => ending,
        () = forwarding => Ok(()),
    };
    drop(visit);
    let restarting = *stop.borrow();
    let goodbye = async {
        if restarting {
            channel.data_bytes(format!("{RESTARTING}\r\n{way_back}\r\n")).await?;
        }
        channel.exit_status(ending.is_err().into()).await?;
        channel.close().await
    };
    let _ = tokio::time::timeout(LINGER, goodbye).await;
}

/// Returns, and so closes the client's input, when the guest's input ends or the server stops.
async fn forward_input(
    mut typed: mpsc::Receiver<RemoteInput>,
    to_client: mpsc::Sender<RemoteInput>,
    mut stop: watch::Receiver<bool>,
) {
    let forwarding = async {
        while let Some(input) = typed.recv().await {
            if to_client.send(input).await.is_err() {
                break;
            }
        }
    };
    tokio::select! {
        () = forwarding => {}
        _ = stop.wait_for(|&stop| stop) => {}
    }
}
