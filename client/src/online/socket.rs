//! Opening a WebSocket, with a plain word on whatever stands in the way.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use tileduel_shared::protocol;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::{WebSocketStream, tungstenite};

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
    let attempt = async |address: Address| {
        let unknown =
            |_| Error::new(format!("no machine is called {}; check the spelling and your network", address.host));
        let places: Vec<_> = tokio::net::lookup_host((&*address.host, address.port)).await.map_err(unknown)?.collect();
        let fix = if address.is_this_machine() {
            "start a server with \"tileduel serve\""
        } else {
            "check the address, and that its server is running"
        };
        let closed = |_| Error::new(format!("nothing answers at {}; {fix}", address.authority()));
        Ok((TcpStream::connect(places.as_slice()).await.map_err(closed)?, address))
    };
    if !address.or_web_port {
        return attempt(address.clone()).await;
    }
    let mut web = address.clone();
    web.port = if address.secure { 443 } else { 80 };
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

async fn secure(tcp: TcpStream, address: &Address, ca: Option<&Path>) -> Result<impl Transport + use<>, Error> {
    let certificates = match ca {
        None => rustls_native_certs::load_native_certs().certs,
        Some(path) => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|cause| Error::new(format!("cannot read certificates from {}: {cause}", path.display())))?,
    };
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    let failed = |cause: String| {
        let fix = if cause.contains("certificate") {
            "for a private CA, pass --ca FILE"
        } else {
            "if it has no TLS, use ws://"
        };
        Error::new(format!("no secure link to {address} ({cause}); {fix}"))
    };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds wherever Rust does")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config =
        builder.map_err(|cause| failed(cause.to_string()))?.with_root_certificates(roots).with_no_client_auth();
    let name = ServerName::try_from(address.host.clone()).map_err(|cause| failed(cause.to_string()))?;
    tokio_rustls::TlsConnector::from(Arc::new(config))
        .connect(name, tcp)
        .await
        .map_err(|cause| failed(cause.to_string()))
}
