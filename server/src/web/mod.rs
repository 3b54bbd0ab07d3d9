//! The web site and its API. They run on a thread of their own, and ask the event loop only for snapshots.
//!
//! The scripts and styles that browsers get are in `server/web/`.

mod api;
mod assets;
mod caching;
mod failure;
mod gate;
mod pages;
mod password;
mod source;
mod visit;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tower_http::compression::{CompressionLayer, CompressionLevel};

pub(crate) use assets::is_asset;
pub use password::given as given_password;
pub use visit::Visit;

use crate::Error;
use crate::limits::Limit;
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::priority::{self, BYTES_A_TURN};
use crate::site::CurrentSite;
use crate::storage::Archive;
use failure::Failure;
use gate::Gate;
use source::Source;

const REQUESTS_AT_ONCE: usize = 1_024;
/// The answers that are larger than this share the bytes below, until they have been sent.
const SMALL_ANSWER_BYTES: usize = 64 * 1024;
const LARGE_ANSWERS_BYTES: usize = 128 << 20;
/// The usual 6 takes several times as long over a replay's updates, to save a fifth of the bytes.
const GZIP_LEVEL: CompressionLevel = CompressionLevel::Precise(2);
const CLOSE_WITHIN: Duration = Duration::from_millis(600);

pub(crate) struct Web {
    /// `None` once it has been shut down.
    runtime: Option<Runtime>,
    handle: WebHandle,
    source: Arc<Source>,
}

/// Takes requests from any thread.
#[derive(Clone)]
pub(crate) struct WebHandle {
    runtime: Handle,
    routes: TowerToHyperService<Router>,
    requests: Arc<Semaphore>,
    large_bytes: Arc<Semaphore>,
    metrics: Arc<Metrics>,
}

impl Web {
    pub fn start(
        site: CurrentSite,
        mail: mpsc::Sender<Mail>,
        archive: Option<Archive>,
        metrics: Arc<Metrics>,
    ) -> Result<Web, Error> {
        let mut builder = Builder::new_multi_thread();
        let runtime =
            builder.worker_threads(1).thread_name("web").on_thread_start(priority::lower).enable_all().build();
        let runtime = runtime.map_err(|cause| Error(format!("cannot start the web site's thread: {cause}")))?;
        let source = Arc::new(Source::new(mail, archive));
        let gate = Arc::new(Gate::new(site, metrics.clone()));
        let routes = pages::routes()
            .merge(api::routes())
            .layer(middleware::from_fn_with_state(gate, gate::guard))
            .merge(assets::routes())
            .layer(middleware::from_fn(caching::tag))
            .layer(middleware::map_response(in_turns))
            .layer(CompressionLayer::new().quality(GZIP_LEVEL))
            .with_state(source.clone());
        let handle = WebHandle {
            runtime: runtime.handle().clone(),
            routes: TowerToHyperService::new(routes),
            requests: Arc::new(Semaphore::new(REQUESTS_AT_ONCE)),
            large_bytes: Arc::new(Semaphore::new(LARGE_ANSWERS_BYTES)),
            metrics,
        };
        Ok(Web { runtime: Some(runtime), handle, source })
    }

    pub fn handle(&self) -> WebHandle {
        self.handle.clone()
    }

    pub async fn stop(self) {
        let source = self.source.clone();
        let closing = self.handle.runtime.spawn(async move { source.close().await });
        let _ = tokio::time::timeout(CLOSE_WITHIN, closing).await;
    }
}

/// A runtime that is simply dropped waits for its threads, which a task may not do.
impl Drop for Web {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl WebHandle {
    /// Gives an answer that is whole and compressed already, so that the caller has only to write it.
    pub async fn answer(&self, request: Request) -> Response {
        let Ok(place) = self.requests.clone().try_acquire_owned() else { return self.busy() };
        let web = self.clone();
        let answering = self.runtime.spawn(async move {
            let _place = place;
            let Ok(response) = web.routes.call(request).await;
            let (head, body) = response.into_parts();
            match axum::body::to_bytes(body, LARGE_ANSWERS_BYTES).await.ok().and_then(|bytes| web.count(bytes)) {
                Some(bytes) => Response::from_parts(head, Body::from(bytes)),
                None => web.busy(),
            }
        });
        answering.await.unwrap_or_else(|_| Failure::unavailable("the server failed at that request").into_response())
    }

    /// `None` if too many large answers wait to be read.
    fn count(&self, bytes: Bytes) -> Option<Bytes> {
        if bytes.len() <= SMALL_ANSWER_BYTES {
            return Some(bytes);
        }
        let _share = self.large_bytes.clone().try_acquire_many_owned(bytes.len() as u32).ok()?;
        Some(Bytes::from_owner(LargeAnswer { bytes, _share }))
    }

    fn busy(&self) -> Response {
        self.metrics.refuse(Limit::WebBusy, None);
        Failure::unavailable("the server has too many requests to answer; try again in a moment").into_response()
    }
}

/// Hands a long answer on in pieces, so that compressing it gives way to moves.
async fn in_turns(response: Response) -> Response {
    if response.body().size_hint().lower() <= BYTES_A_TURN as u64 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let mut rest = axum::body::to_bytes(body, usize::MAX).await.expect("our own bodies are in memory");
    head.headers.insert(header::CONTENT_LENGTH, rest.len().into());
    let pieces = std::iter::from_fn(move || {
        priority::give_way();
        (!rest.is_empty()).then(|| Ok::<_, Infallible>(rest.split_to(rest.len().min(BYTES_A_TURN))))
    });
    Response::from_parts(head, Body::from_stream(futures::stream::iter(pieces)))
}

struct LargeAnswer {
    bytes: Bytes,
    _share: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for LargeAnswer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
