//! How long an answer may be kept, and the tag by which a client asks whether it has changed.

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};
use tileduel_shared::Secret;

use crate::site::values;

pub(super) type Lifetime = [(HeaderName, &'static str); 1];

/// Each is `private`, so that no proxy passes a private match or a guarded page to someone else.
pub(super) const UNTIL_CHANGED: Lifetime = [(header::CACHE_CONTROL, "private, no-cache")];
pub(super) const TEN_SECONDS: Lifetime = [(header::CACHE_CONTROL, "private, max-age=10")];
pub(super) const AN_HOUR: Lifetime = [(header::CACHE_CONTROL, "private, max-age=3600")];
/// For a file whose path changes with it.
pub(super) const FOR_GOOD: Lifetime = [(header::CACHE_CONTROL, "public, max-age=31536000, immutable")];

pub(super) fn fingerprint(bytes: &[u8]) -> String {
    Secret::from_bytes(&Sha256::digest(bytes)[..8]).reveal().into()
}

pub(super) async fn tag(request: Request, next: Next) -> Response {
    let known = Vec::from_iter(values(request.headers(), "if-none-match").map(String::from));
    let response = next.run(request).await;
    if response.status() != StatusCode::OK {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.expect("our own bodies are in memory");
    let tag = format!("\"{}\"", fingerprint(&bytes));
    // It is weak, because it stands for the compressed bytes too.
    head.headers.insert(header::ETAG, HeaderValue::from_str(&format!("W/{tag}")).expect("it is hexadecimal"));
    let [(name, value)] = UNTIL_CHANGED;
    head.headers.entry(name).or_insert(HeaderValue::from_static(value));
    if known.iter().any(|known| known == "*" || known.trim_start_matches("W/") == tag) {
        head.status = StatusCode::NOT_MODIFIED;
        return Response::from_parts(head, Body::empty());
    }
    Response::from_parts(head, Body::from(bytes))
}
