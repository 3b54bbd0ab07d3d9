//! The plain HTTP routes of the game's port.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::sync::{mpsc, oneshot};

use super::forwarded::is_forwarded;
use super::page::{self, Page};
use super::site::{Site, first_value};
use crate::mail::Mail;
use crate::metrics::{self, Metrics};

/// Whom a request is from.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    /// The other end of the connection.
    pub from: IpAddr,
    /// The same or, behind a trusted proxy, whom that speaks for.
    pub address: IpAddr,
}

#[derive(Clone)]
struct Shared {
    site: Arc<Site>,
    metrics: Arc<Metrics>,
    mail: mpsc::Sender<Mail>,
}

pub(super) fn routes(site: Arc<Site>, metrics: Arc<Metrics>, mail: mpsc::Sender<Mail>) -> Router {
    Router::new()
        .route("/", get(front_page))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics_page))
        .fallback(async || plain(StatusCode::NOT_FOUND, "nothing is here; the pages are /, /healthz and /metrics"))
        .layer(middleware::from_fn(only_reading))
        .with_state(Shared { site, metrics, mail })
}

/// An answer of one line.
pub(super) fn plain(status: StatusCode, line: &str) -> Response {
    (status, format!("{line}\n")).into_response()
}

async fn only_reading(request: Request, next: Next) -> Response {
    match *request.method() {
        Method::GET | Method::HEAD => next.run(request).await,
        _ => {
            let refusal = plain(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are served");
            ([(header::ALLOW, "GET, HEAD")], refusal).into_response()
        }
    }
}

async fn health(State(shared): State<Shared>) -> Response {
    if shared.metrics.storage_up.get() == 1 {
        return plain(StatusCode::OK, "ok");
    }
    let waiting = shared.metrics.unsaved_results.get();
    let line = format!("degraded: the database is failing; play goes on; unsaved results: {waiting}");
    plain(StatusCode::SERVICE_UNAVAILABLE, &line)
}

async fn metrics_page(
    State(shared): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Response {
    // A proxy on this machine that is not trusted would make the whole internet look like loopback.

    let local = caller.address.is_loopback() && (!is_forwarded(&headers) || shared.site.is_proxy(caller.from));
    if local || shared.site.settings.open_metrics {
        ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], shared.metrics.render()).into_response()
    } else {
        plain(StatusCode::FORBIDDEN, "metrics are served to loopback only; the host can set open_metrics")
    }
}

async fn front_page(
    State(shared): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Response {
    let (ask, answer) = oneshot::channel();
    let _ = shared.mail.send(Mail::Lists(ask)).await;
    let Ok(lobby) = answer.await else { return plain(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping") };

    let (site, settings) = (&shared.site, &shared.site.settings);
    let from_proxy = |name| first_value(&headers, name).filter(|_| site.is_proxy(caller.from));
    let host = shell_safe(first_value(&headers, "host").unwrap_or("localhost"));
    let secure = site.tls.is_some() || from_proxy("x-forwarded-proto") == Some("https");
    let prefix = shell_safe(from_proxy("x-forwarded-prefix").unwrap_or_default());
    let guessed = format!("{}://{host}{prefix}", if secure { "wss" } else { "ws" });
    let page = Page {
        server: settings.public_url.as_deref().unwrap_or(&guessed),
        ssh: settings.ssh_port.map(|port| (page::without_port(&host), port)),
        motd: settings.motd.as_deref(),
        lobby: settings.password.is_none().then_some(&lobby),
    };
    Html(page.render()).into_response()
}

/// Visitors paste the page's commands into a shell, so only what belongs in an address is kept.
fn shell_safe(text: &str) -> String {
    text.chars().filter(|&c| c.is_ascii_alphanumeric() || ".:-_/[]".contains(c)).collect()
}
