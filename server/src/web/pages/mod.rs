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
use axum::routing::get;
use maud::{Markup, html};
use tileduel_shared::protocol::ErrorCode;

use super::failure::Failure;
use super::source::Source;
use super::visit::Visit;
use layout::Layout;

type Facts = State<Arc<Source>>;

pub(super) fn routes() -> Router<Arc<Source>> {
    Router::new()
        .route("/", get(front::page))
        .route("/live", get(front::live_page))
        .route("/tv", get(watch::tv_page))
        .route("/m/{id}", get(watch::match_page))
        .route("/play", get(play::page))
        .route("/j/{code}", get(play::party_page))
        .route("/j/{code}/qr.svg", get(qr::of_party))
        .route("/t/{id}", get(tournament::page))
        .route("/t/{id}/enter", get(play::entry_page))
        .route("/t/{id}/qr.svg", get(qr::of_tournament))
        .route("/p/{name}", get(player::page))
        .route("/leaderboard/{game}", get(tables::leaderboard_page))
        .route("/daily/{game}", get(tables::daily_page))
        .fallback(async || Failure::not_found("nothing is at this address; check the link"))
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
