//! The routes of the game's port that a monitor asks for. Every other goes to the web site.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};

use crate::metrics::{self, Metrics};
use crate::site::{Caller, CurrentSite, is_forwarded};
use crate::web::WebHandle;

#[derive(Clone)]
struct Shared {
    site: CurrentSite,
    metrics: Arc<Metrics>,
}

pub(super) fn routes(site: CurrentSite, metrics: Arc<Metrics>, web: WebHandle) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics_page))
        .fallback(async move |request: Request| web.answer(request).await)
        .layer(middleware::from_fn(only_reading))
        .with_state(Shared { site, metrics })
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
    let health = shared.metrics.health();
    plain(if health.is_good { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, &health.line)
}

async fn metrics_page(
    State(shared): State<Shared>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Response {
    let site = shared.site.get();
    // A proxy on this machine that is not trusted would make the whole internet look like loopback.
    let local = caller.address.is_loopback() && (!is_forwarded(&headers) || site.is_proxy(caller.from));
    if local || site.settings.open_metrics {
        ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], shared.metrics.render()).into_response()
    } else {
        plain(StatusCode::FORBIDDEN, "metrics are served to loopback only; the host can set open_metrics")
    }
}
