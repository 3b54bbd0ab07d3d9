//! The HTTP answer that turns a connection into a WebSocket.

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::routes::plain;
use crate::site::{first_value, values};

pub(super) fn is_wanted(request: &Request) -> bool {
    values(request.headers(), "upgrade").any(|protocol| protocol.eq_ignore_ascii_case("websocket"))
}

pub(super) fn answer(request: &Request) -> Response {
    let version = first_value(request.headers(), "sec-websocket-version");
    let key = first_value(request.headers(), "sec-websocket-key");
    let (&Method::GET, Some("13"), Some(key)) = (request.method(), version, key) else {
        let refusal =
            plain(StatusCode::BAD_REQUEST, "a WebSocket needs GET, Sec-WebSocket-Version 13 and a Sec-WebSocket-Key");
        return ([(header::SEC_WEBSOCKET_VERSION, "13")], refusal).into_response();
    };
    let accept = derive_accept_key(key.as_bytes());
    let headers =
        [(header::CONNECTION, "Upgrade"), (header::UPGRADE, "websocket"), (header::SEC_WEBSOCKET_ACCEPT, &accept)];
    (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
}
