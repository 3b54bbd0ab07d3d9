//! The scripts, styles and icon, which are compiled in. Their path changes with them, so a browser keeps them for good.
//!
//! A new file goes in the list here. A page gets `site.css`, and each sheet that has the name of one of its scripts.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::{Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;

use super::caching::{FOR_GOOD, UNTIL_CHANGED, fingerprint};
use super::failure::Failure;

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../web/", $name)))),*] };
}

/// Each file's name and text.
const FILES: &[(&str, &str)] = files![
    "icon.svg" "site.css" "grid.css" "page-play.css" "page-tournament.css" "replay.css" "side.css" "stage.css"
    "page-front.js" "page-match.js" "page-password.js" "page-play.js" "page-tournament.js" "page-tv.js"
    "chart.js" "chat.js" "controls.js" "dom.js" "entrant.js" "gems.js" "grid.js" "identity.js" "link.js" "live.js" "moves.js"
    "naming.js" "party.js" "player.js" "replay.js" "result.js" "seat.js" "side.js" "stage.js" "standings.js"
    "tiles.js" "tv.js" "wish.js" "words.js"
];

static VERSION: LazyLock<String> =
    LazyLock::new(|| fingerprint(String::from_iter(FILES.iter().map(|&(_, text)| text)).as_bytes()));

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/assets/{version}/{name}", get(asset))
}

pub(crate) fn is_asset(uri: &Uri) -> bool {
    uri.path().starts_with("/assets/")
}

/// From the site's root.
pub(super) fn path(name: &str) -> String {
    format!("assets/{}/{name}", *VERSION)
}

fn text_of(name: &str) -> Option<&'static str> {
    FILES.iter().find(|&&(known, _)| known == name).map(|&(_, text)| text)
}

/// A script and all that it leads to, so that a page can ask for them at once and not level by level.
pub(super) fn modules_of(script: &'static str) -> Vec<&'static str> {
    let mut modules = vec![script];
    let mut next = 0;
    while let Some(module) = modules.get(next) {
        let imports = text_of(module).unwrap_or_default().lines().filter(|line| line.starts_with("import "));
        for name in imports.filter_map(|line| line.split_once("\"./")?.1.strip_suffix("\";")) {
            if !modules.contains(&name) {
                modules.push(name);
            }
        }
        next += 1;
    }
    modules
}

/// The style sheet that has a script's name, which goes wherever the script does.
pub(super) fn sheet_of(script: &str) -> Option<&'static str> {
    let sheet = script.replace(".js", ".css");
    FILES.iter().map(|&(name, _)| name).find(|&name| name == sheet)
}

async fn asset(Path((version, name)): Path<(String, String)>) -> Result<impl IntoResponse, Failure> {
    let text = text_of(&name).ok_or_else(|| Failure::not_found("the site has no such file"))?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Ok((if version == *VERSION { FOR_GOOD } else { UNTIL_CHANGED }, [(header::CONTENT_TYPE, kind)], text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_a_page_leads_to_is_compiled_in_and_no_other() {
        let names = || FILES.iter().map(|&(name, _)| name);
        let mut reached = Vec::from_iter(names().filter(|name| name.starts_with("page-")).flat_map(modules_of));
        reached.extend(reached.clone().into_iter().filter_map(sheet_of).chain(["icon.svg", "site.css"]));
        let mut files = Vec::from_iter(names());
        reached.sort_unstable();
        reached.dedup();
        files.sort_unstable();
        assert_eq!(reached, files);
    }
}
