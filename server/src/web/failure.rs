//! Why a request gets no answer. It goes out as JSON, or for a browser as a page.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use tileduel_shared::protocol::ErrorCode;
use tileduel_shared::{Invalid, Text};

use crate::storage::Unreachable;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    pub code: ErrorCode,
    /// The cause, in words.
    pub message: Text,
    #[serde(skip)]
    retry_after_s: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ErrorBody {
    error: Failure,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl AsRef<str>) -> Failure {
        Failure { code, message: Text::new(message), retry_after_s: None }
    }

    pub fn not_found(message: impl AsRef<str>) -> Failure {
        Failure::new(ErrorCode::NotFound, message)
    }

    pub fn unavailable(message: impl AsRef<str>) -> Failure {
        Failure::new(ErrorCode::Unavailable, message)
    }

    pub fn too_fast(what: &str, wait_ms: u64) -> Failure {
        let seconds = wait_ms.div_ceil(1000);
        let failure = Failure::new(ErrorCode::TooFast, format!("{what}; try again in {seconds} s"));
        Failure { retry_after_s: Some(seconds), ..failure }
    }

    fn status(&self) -> StatusCode {
        match self.code {
            ErrorCode::Malformed => StatusCode::BAD_REQUEST,
            ErrorCode::Password => StatusCode::UNAUTHORIZED,
            ErrorCode::NotFound => StatusCode::NOT_FOUND,
            ErrorCode::OutOfPlace => StatusCode::CONFLICT,
            ErrorCode::TooFast => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl From<Invalid> for Failure {
    fn from(cause: Invalid) -> Failure {
        Failure::new(ErrorCode::Malformed, cause.to_string())
    }
}

impl From<Unreachable> for Failure {
    fn from(_: Unreachable) -> Failure {
        Failure::unavailable("the server cannot reach its database; try again soon")
    }
}

/// The failure stays with its answer, so that the gate can put a page in place of the JSON.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status(), axum::Json(ErrorBody { error: self.clone() })).into_response();
        if let Some(seconds) = self.retry_after_s {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.code == ErrorCode::Password {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}
