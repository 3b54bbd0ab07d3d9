//! Opening a WebSocket, with a plain word on whatever stands in the way.

use std::path::Path;

use std::time::Duration;

use tileduel_shared::protocol;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::{WebSocketStream, tungstenite};

use super::dial::dial;
use super::tls::secure;
use super::{Address, Network, Target};
use crate::Error;

const CONNECT_WITHIN: Duration = Duration::from_secs(8);

pub(super) trait Transport: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Transport for T {}

type Socket = WebSocketStream<Box<dyn Transport>>;

fn config() -> Option<WebSocketConfig> {
    let largest = Some(protocol::MAX_SERVER_MESSAGE_BYTES);
    Some(WebSocketConfig::default().read_buffer_size(4096).max_message_size(largest).max_frame_size(largest))
}

pub(super) async fn connect(network: &Network, target: &Target) -> Result<Socket, Error> {
    let Target::Remote(address) = target else {
        let stream: Box<dyn Transport> = Box::new((network.in_process)().await?);
        return Ok(WebSocketStream::from_raw_socket(stream, Role::Client, config()).await);
    };
    let opened = tokio::time::timeout(CONNECT_WITHIN, open_websocket(address, network.ca.as_deref())).await;
    opened.unwrap_or_else(|_| {
        Err(Error::new(format!("{address} does not answer; check the address, and the host's firewall")))
    })
}

/// Opens a TCP connection to the address's port or, where it names none, to the web's if the game's is not open.
async fn reach(address: &Address) -> Result<(TcpStream, Address), Error> {
    let attempt = async |address: Address| Ok::<_, Error>((dial(&address).await?, address));
    if !address.or_web_port {
        return attempt(address.clone()).await;
    }
    let mut web = address.clone();
    web.port = address.web_port();
    // `wss://host` is usually a proxy, and `ws://host` usually the game itself.
    let [likely, other] = if address.secure { [web, address.clone()] } else { [address.clone(), web] };
    match tokio::time::timeout(CONNECT_WITHIN / 2, attempt(likely)).await {
        Ok(Ok(reached)) => Ok(reached),
        Ok(Err(first)) => attempt(other).await.map_err(|_| first),
        Err(_) => attempt(other).await,
    }
}

async fn open_websocket(address: &Address, ca: Option<&Path>) -> Result<Socket, Error> {
    let (tcp, reached) = reach(address).await?;
    let _ = tcp.set_nodelay(true);
    let stream: Box<dyn Transport> =
        if address.secure { Box::new(secure(tcp, address, ca).await?) } else { Box::new(tcp) };
    match tokio_tungstenite::client_async_with_config(reached.url(), stream, config()).await {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::Error::Http(response)) => {
            let body = String::from_utf8_lossy(response.body().as_deref().unwrap_or_default());
            let said = body.lines().next().filter(|line| (1..200).contains(&line.len()) && !line.starts_with('<'));
            let said = said.unwrap_or("check the address and its path");
            Err(Error::new(format!("{address} answered {}: {said}", response.status())))
        }
        Err(_) => {
            Err(Error::new(format!("what answers at {} is no tileduel server; check the port", reached.authority())))
        }
    }
}
