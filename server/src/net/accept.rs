//! From a TCP connection to a WebSocket, or to the answer to one HTTP request.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore};

use super::descriptors::{self, Supply};
use super::door::FULL;
use super::routes::{plain, routes};
use super::stream::{Transport, boxed, linger};
use super::{Door, Pass, upgrade};
use crate::Error;
use crate::events::WayIn;
use crate::limits::{Limit, REFUSALS_IN_PROGRESS};
use crate::site::{Caller, CurrentSite};
use crate::web::{self, WebHandle};

/// Of a request's line and headers.
const MAX_HEAD_BYTES: usize = 32 * 1024;
const MAX_HEADERS: usize = 100;
/// From a request to the last byte of its answer, which may be a long replay on a slow link.
const ANSWER_WITHIN: Duration = Duration::from_secs(60);
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// On every answer but an upgrade, unless it has its own.
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONNECTION, "close"),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
    // The address of a private match is its key.
    (header::REFERRER_POLICY, "same-origin"),
];

struct Port {
    door: Door,
    site: CurrentSite,
    routes: TowerToHyperService<Router>,
}

pub(crate) async fn accept_forever(listener: TcpListener, door: Door, site: CurrentSite, web: WebHandle) {
    let routes = TowerToHyperService::new(routes(site.clone(), door.metrics.clone(), web));
    let port = Arc::new(Port { door, site, routes });
    let refusals = Arc::new(Semaphore::new(REFUSALS_IN_PROGRESS as usize));
    loop {
        let (stream, from) = port.door.accept(&listener).await;
        // A proxy speaks for many, so it counts only toward the total until it says for whom.
        let counted_as = if port.site.get().is_proxy(from) { Ipv4Addr::LOCALHOST.into() } else { from };
        let supply = descriptors::supply_after(&stream);
        let admitted = port.door.admit_with(supply, counted_as);
        // A connection that is not admitted takes one of the few places for being told why.
        let place =
            if admitted.is_err() && supply != Supply::Spent { refusals.clone().try_acquire_owned().ok() } else { None };
        if admitted.is_ok() || place.is_some() {
            let port = port.clone();
            tokio::spawn(async move {
                let _place = place;
                serve_in_time(stream, from, admitted, &port).await
            });
        } else if port.site.get().tls.is_none() {
            refuse_at_once(stream);
        }
    }
}

/// Answers without waiting for the request.
fn refuse_at_once(stream: TcpStream) {
    if let Ok(mut stream) = stream.into_std() {
        // A request that is left unread would turn the close into a reset.
        let _ = stream.read(&mut [0; 4096]);
        let head =
            format!("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: {}", FULL.len() + 1);
        let _ = stream.write(format!("{head}\r\n\r\n{FULL}\n").as_bytes());
    }
}

/// The handshake's time limit gives way to the answer's once a page has been asked for.
async fn serve_in_time(stream: TcpStream, from: IpAddr, admitted: Result<Pass, Error>, port: &Port) {
    let page_asked = Notify::new();
    let mut serving = pin!(serve(stream, from, admitted, port, &page_asked));
    let until_asked = async {
        tokio::select! {
            _ = &mut serving => false,
            () = page_asked.notified() => true,
        }
    };
    if port.door.handshake_from(Some(from), until_asked).await == Some(true) {
        let _ = tokio::time::timeout(ANSWER_WITHIN, serving).await;
    }
}

async fn serve(
    stream: TcpStream,
    from: IpAddr,
    admitted: Result<Pass, Error>,
    port: &Port,
    page_asked: &Notify,
) -> std::io::Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    let mut first = [0];
    stream.peek(&mut first).await?;
    let (mut stream, secure) = match &port.site.get().tls {
        Some(acceptor) if first == [TLS_HANDSHAKE] => (boxed(Box::pin(acceptor.accept(stream)).await?), true),
        _ => (Transport::Left(stream), false),
    };
    let exchange =
        Exchange { port, from, secure, page_asked, admitted: Mutex::new(Some(admitted)), upgraded: OnceLock::new() };
    let service = service_fn(|request| exchange.answer(request));
    let served = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .max_headers(MAX_HEADERS)
        .half_close(true)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(&mut stream), service)
        .without_shutdown()
        .await;
    // Only the bytes that came after the request are kept, so that none of hyper's buffers stays with a player.
    let already_read = served.map(|parts| parts.read_buf.to_vec());
    match (exchange.upgraded.get(), already_read) {
        (Some((pass, way)), Ok(already_read)) => {
            pass.hand_over(stream, already_read, *way).await.map_err(std::io::Error::other)
        }
        _ => {
            linger(&mut stream).await;
            Ok(())
        }
    }
}

/// A connection's one request, and what it leads to.
struct Exchange<'a> {
    port: &'a Port,
    from: IpAddr,
    secure: bool,
    page_asked: &'a Notify,
    admitted: Mutex<Option<Result<Pass, Error>>>,
    upgraded: OnceLock<(Pass, WayIn)>,
}

impl Exchange<'_> {
    async fn answer(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        let mut response = self.route(request.map(Body::new)).await;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            for (name, value) in HEADERS {
                response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
            }
        }
        Ok(response)
    }

    async fn route(&self, mut request: Request) -> Response {
        let Port { door, site, routes } = self.port;
        let site = site.get();
        if site.tls.is_some() && !self.secure {
            return plain(StatusCode::BAD_REQUEST, "this server speaks TLS; use wss:// or https://");
        }
        site.warn_of_untrusted_proxy(self.from, request.headers());
        let address = site.client_address(self.from, request.headers());
        let admitted = self.admit_as(address);
        // The metrics are needed most when the server is full. A page asks for many files at once, and needs them all.
        let is_always_served = request.uri().path() == "/metrics" || web::is_asset(request.uri());
        if !upgrade::is_wanted(&request) && (admitted.is_ok() || is_always_served) {
            if admitted.is_ok() {
                self.page_asked.notify_one();
            }
            request.extensions_mut().insert(Caller { from: self.from, address });
            let Ok(response) = routes.call(request).await;
            return response;
        }
        let pass = match admitted {
            Ok(pass) => pass,
            Err(why) => return plain(StatusCode::SERVICE_UNAVAILABLE, &why),
        };
        if !site.allows_origin(request.headers()) {
            door.metrics.refuse(Limit::Origin, Some(address));
            let why = "pages from that origin may not connect; the host can add it to allowed_origins";
            return plain(StatusCode::FORBIDDEN, why);
        }
        if !door.metrics.readiness().takes_players() {
            return plain(StatusCode::SERVICE_UNAVAILABLE, &format!("{}; try again", door.metrics.health().line));
        }
        let response = upgrade::answer(&request);
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            let way = if request.headers().contains_key(header::ORIGIN) { WayIn::Browser } else { WayIn::WebSocket };
            self.upgraded.get_or_init(|| (pass, way));
        }
        response
    }

    /// Counts the connection for the address that a proxy has named, in place of the one that it came from.
    fn admit_as(&self, address: IpAddr) -> Result<Pass, String> {
        let mut admitted = self.admitted.lock().unwrap_or_else(PoisonError::into_inner);
        // The old pass goes first, or the connection would count twice toward the total.
        if matches!(&*admitted, Some(Ok(pass)) if pass.address() != address) {
            *admitted = None;
        }
        match admitted.get_or_insert_with(|| self.port.door.admit(address)) {
            Ok(pass) => Ok(pass.clone()),
            Err(why) => Err(why.to_string()),
        }
    }
}
