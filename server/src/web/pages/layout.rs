//! What every page has around its content.

use maud::{DOCTYPE, Markup, html};
use tileduel_shared::link::PLAY_PATH;

use crate::web::assets;
use crate::web::visit::Visit;

const ABOUT: &str = "Head-to-head 2048 and match-3. Big merges throw stones at your opponent.";

pub(super) struct Layout {
    title: String,
    /// What a chat shows under the title of a link.
    summary: String,
    script: Option<&'static str>,
}

impl Layout {
    pub fn new(title: impl Into<String>) -> Layout {
        Layout { title: title.into(), summary: ABOUT.into(), script: None }
    }

    pub fn summary(self, summary: impl Into<String>) -> Layout {
        Layout { summary: summary.into(), ..self }
    }

    pub fn script(self, script: &'static str) -> Layout {
        Layout { script: Some(script), ..self }
    }

    pub fn render(self, visit: &Visit, content: Markup) -> Markup {
        let asset = |name| visit.to(assets::path(name));
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · tileduel" }
                    meta name="description" content=(self.summary);
                    meta property="og:title" content=(self.title);
                    meta property="og:description" content=(self.summary);
                    meta property="og:site_name" content="tileduel";
                    // A private match must not turn up in a search, and a page does not know whether it is of one.
                    @if !visit.is_at_front { meta name="robots" content="noindex"; }
                    link rel="icon" href=(asset("icon.svg"));
                    link rel="stylesheet" href=(asset("site.css"));
                    @if let Some(script) = self.script {
                        @for module in assets::modules_of(script) {
                            link rel="modulepreload" href=(asset(module));
                            @if let Some(sheet) = assets::sheet_of(module) { link rel="stylesheet" href=(asset(sheet)); }
                        }
                        script type="module" src=(asset(script)) {}
                    }
                }
                body data-root=(visit.to("")) data-site=(visit.site) data-cookie=(visit.cookie) {
                    header.top {
                        a.brand href=(visit.to("")) { img src=(asset("icon.svg")) alt="" width="28" height="28"; "tileduel" }
                        nav aria-label="Site" {
                            a href=(visit.to(PLAY_PATH)) { "Play" }
                            a href=(visit.to("tv")) { "TV" }
                            a href=(visit.to("leaderboard/2048")) { "Leaders" }
                        }
                    }
                    main {
                        @if self.script.is_some() {
                            noscript { p.problem { "This page needs JavaScript for what moves." } }
                            div.notices { p #link-state role="status" {} p #notice role="status" {} }
                        }
                        (content)
                    }
                }
            }
        }
    }
}
