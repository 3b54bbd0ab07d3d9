//! QR codes of the links by which people join. They look nothing up.

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use maud::html;
use qrcode::{Color, QrCode};
use tileduel_shared::TournamentId;
use tileduel_shared::link::Page;
use tileduel_shared::protocol::ErrorCode;

use crate::web::failure::Failure;
use crate::web::visit::{Named, Visit};

/// The light border that the standard asks for, in modules.
const QUIET_ZONE: usize = 4;

pub(super) async fn of_party(Path(code): Path<String>, visit: Visit) -> impl IntoResponse {
    picture(&visit, Page::Party(code.into()))
}

pub(super) async fn of_tournament(Named(id): Named<TournamentId>, visit: Visit) -> impl IntoResponse {
    picture(&visit, Page::Entry(id))
}

fn picture(visit: &Visit, page: Page) -> Result<impl IntoResponse + use<>, Failure> {
    let too_long = |_| Failure::new(ErrorCode::Malformed, "that link is too long for a QR code");
    let code = QrCode::new(format!("{}{page}", visit.site)).map_err(too_long)?;
    let width = code.width();
    let dark = code.into_colors().into_iter().enumerate().filter(|&(_, colour)| colour == Color::Dark);
    let squares = dark.map(|(at, _)| format!("M{} {}h1v1h-1z", QUIET_ZONE + at % width, QUIET_ZONE + at / width));
    let size = width + 2 * QUIET_ZONE;
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (size) " " (size) } shape-rendering="crispEdges" {
            rect width=(size) height=(size) fill="#fff" {}
            path d=(String::from_iter(squares)) {}
        }
    };
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], svg.into_string()))
}
