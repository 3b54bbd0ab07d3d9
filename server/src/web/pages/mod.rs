//! The pages. Each is rendered here as far as it stands still, and a script in `server/web/` brings what moves.

mod front;
mod layout;
mod parts;
mod play;
mod player;
mod qr;
mod tables;
mod tournament;
mod watch;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Redirect;
use axum::routing::get;
use maud::{Markup, html};
use tileduel_shared::Game;
use tileduel_shared::link::{LIVE_PATH, PLAY_PATH};
use tileduel_shared::protocol::ErrorCode;

use super::failure::Failure;
use super::source::Source;
use super::visit::Visit;
use layout::Layout;

type Facts = State<Arc<Source>>;

pub(super) fn routes() -> Router<Arc<Source>> {
    Router::new()
        .route("/", get(front::page))
        .route(&format!("/{LIVE_PATH}"), get(front::live_page))
        .route("/tv", get(watch::tv_page))
        .route("/m/{id}", get(watch::match_page))
        .route(&format!("/{PLAY_PATH}"), get(play::page))
        .route("/j/{code}", get(play::party_page))
        .route("/j/{code}/qr.svg", get(qr::of_party))
        .route("/t/{id}", get(tournament::page))
        .route("/t/{id}/enter", get(play::entry_page))
        .route("/t/{id}/qr.svg", get(qr::of_tournament))
        .route("/p/{name}", get(player::page))
        .route("/leaderboard/{game}", get(tables::leaderboard_page))
        .route("/daily/{game}", get(tables::daily_page))
        .fallback(near_miss)
}

/// Leads on from an address that is only short of its last part, or has a capital or a slash too many.
async fn near_miss(uri: Uri, visit: Visit) -> Result<Redirect, Failure> {
    let typed = uri.path().trim_matches('/');
    let (first, rest) = typed.split_at(typed.find('/').unwrap_or(typed.len()));
    let meant = match (first.to_lowercase().as_str(), rest) {
        ("play", "") => PLAY_PATH.into(),
        ("live", "") => LIVE_PATH.into(),
        (table @ ("leaderboard" | "daily"), "") => format!("{table}/{}", Game::Classic.key()),
        (first, rest) => format!("{first}{rest}"),
    };
    // To a browser a backslash is a slash, and two of those begin another host's name.
    if uri.path().strip_prefix('/') == Some(&meant) || meant.contains('\\') {
        return Err(Failure::not_found("nothing is at this address; check the link"));
    }
    Ok(Redirect::temporary(&visit.to(meant)))
}

pub(super) fn refusal(visit: &Visit, failure: &Failure) -> Markup {
    if failure.code == ErrorCode::Password {
        return password_form(visit);
    }
    let title = if failure.code == ErrorCode::NotFound { "Not found" } else { "That did not work" };
    Layout::new(title).render(
        visit,
        html! {
            section.card.narrow {
                h1 { (title) }
                p.sentence { (&*failure.message) "." }
                p.actions { a.button href=(visit.to("")) { "To the front page" } }
            }
        },
    )
}

fn password_form(visit: &Visit) -> Markup {
    Layout::new("Password").script("page-password.js").render(
        visit,
        html! {
            form.card.narrow #password-form {
                h1 { "This server needs a password" }
                (parts::motd(visit))
                label { "Password" input #password type="password" required autofocus autocomplete="current-password"; }
                p.problem #problem role="alert" {}
                p.actions { button.primary { "Go in" } }
            }
            section.card.narrow { (parts::terminal_ways(visit)) }
        },
    )
}
