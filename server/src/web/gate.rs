//! What every page and API request passes first: the rate limit, the password, and who else may read the answer.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tileduel_shared::protocol::ErrorCode;

use super::failure::Failure;
use super::visit::Visit;
use super::{pages, password};

use crate::identity::TokenHash;
use crate::limits::{AddressBuckets, Limit, Rate};
use crate::metrics::Metrics;
use crate::network::network_of;
use crate::settings::Settings;
use crate::site::{Caller, CurrentSite};

/// A request that has a whole match played through counts as this many.
const REPLAY_COST: u64 = 5;

pub(super) struct Gate {
    site: CurrentSite,
    requests: Mutex<AddressBuckets>,
    guesses: Mutex<AddressBuckets>,
    started: Instant,
    metrics: Arc<Metrics>,
}

impl Gate {
    pub fn new(site: CurrentSite, metrics: Arc<Metrics>) -> Gate {
        let limits = site.get().settings.limits;
        Gate {
            requests: Mutex::new(AddressBuckets::new(Rate::of(limits.requests_per_minute, 60_000))),
            guesses: Mutex::new(AddressBuckets::new(Rate::of(limits.guesses_per_minute, 60_000))),
            started: Instant::now(),
            metrics,
            site,
        }
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    fn check_rate(&self, settings: &Settings, network: IpAddr, path: &str) -> Result<(), Failure> {
        if network.is_loopback() {
            return Ok(());
        }
        let cost = if path.ends_with("/updates") || path.ends_with("/chances") { REPLAY_COST } else { 1 };
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        let limit = settings.limits.requests_per_minute;
        requests.set_rate(Rate::of(limit, 60_000));
        requests.take_many(network, self.now(), cost).map_err(|wait_ms| {
            self.metrics.refuse(Limit::Requests, Some(network));
            Failure::too_fast(&format!("your address is over {limit} requests a minute"), wait_ms)
        })
    }

    /// An address that has run out of guesses learns nothing, even when it is right.
    fn check_password(
        &self,
        settings: &Settings,
        network: IpAddr,
        headers: &HeaderMap,
        visit: &Visit,
    ) -> Result<(), Failure> {
        let Some(password) = settings.password.as_ref().map(TokenHash::of) else { return Ok(()) };
        let Some(given) = password::given(headers, &visit.cookie) else {
            return Err(Failure::new(ErrorCode::Password, "this server needs a password"));
        };
        let mut guesses = self.guesses.lock().unwrap_or_else(PoisonError::into_inner);
        guesses.set_rate(Rate::of(settings.limits.guesses_per_minute, 60_000));
        guesses.take(network, self.now()).map_err(|wait_ms| {
            self.metrics.refuse(Limit::Guesses, Some(network));
            Failure::too_fast("too many wrong guesses", wait_ms)
        })?;
        if TokenHash::of(&given) != password {
            return Err(Failure::new(ErrorCode::Password, "that is not this server's password"));
        }
        guesses.refund(network);
        Ok(())
    }
}

pub(super) async fn guard(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    mut request: Request,
    next: Next,
) -> Response {
    let site = gate.site.get();
    let settings = &site.settings;
    let (headers, path) = (request.headers(), request.uri().path());
    let is_api = path == "/api" || path.starts_with("/api/");
    let reader = headers.get(header::ORIGIN).filter(|_| is_api && site.allows_origin(headers)).cloned();
    let network = network_of(caller.address);
    let visit = Visit::new(&request, settings, &site.address);
    let admitted =
        gate.check_rate(settings, network, path).and_then(|()| gate.check_password(settings, network, headers, &visit));
    request.extensions_mut().insert(visit.clone());
    let mut response = match admitted {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };

    if is_api {
        response.headers_mut().append(header::VARY, HeaderValue::from_static("origin"));
        if let Some(origin) = reader {
            response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        }
    } else if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        // The front page tells everyone how to connect, and monitors count on its status.
        let status =
            if visit.is_at_front && failure.code == ErrorCode::Password { StatusCode::OK } else { response.status() };
        let mut headers = std::mem::take(response.headers_mut());
        headers.remove(header::CONTENT_TYPE);
        headers.remove(header::CONTENT_LENGTH);
        response = (status, headers, pages::refusal(&visit, &failure)).into_response();
    }
    response
}
