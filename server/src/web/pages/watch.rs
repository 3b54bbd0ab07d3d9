//! The pages that show a match: TV, and one match's own, which is live and afterwards its replay.

use axum::extract::State;
use maud::{Markup, html};
use tileduel_shared::MatchId;
use tileduel_shared::link::Page;

use super::layout::Layout;
use super::{Facts, parts};
use crate::listings::MatchFacts;
use crate::web::failure::Failure;
use crate::web::visit::{Named, Visit};

/// Of a Royale's players, in its title.
const NAMED: usize = 3;
const SPEEDS: [&str; 5] = ["0.5", "1", "2", "4", "8"];

pub(super) async fn tv_page(visit: Visit) -> Markup {
    let content = html! {
        h1.unseen { "TV" }
        div.stage #stage {}
        p.actions.centred {
            button #previous { "Previous match" }
            button #next { "Next match" }
            a.button #caption href=(visit.to("tv")) { "This match's own page" }
        }
    };
    Layout::new("TV").summary("The best live match on this server.").script("page-tv.js").render(&visit, content)
}

pub(super) async fn match_page(
    State(source): Facts,
    Named(id): Named<MatchId>,
    visit: Visit,
) -> Result<Markup, Failure> {
    let facts = source.match_facts(id).await?;
    let title = title(&facts);
    let content = html! {
        h1.unseen { (title) }
        div.stage #stage data-id=(id) data-live[facts.live] {}
        section.replay #replay hidden aria-label="Replay" {
            div.timeline {
                div #chart {}
                input #position type="range" min="0" step="any" aria-label="Position in the match";
            }
            div.actions.centred {
                button.primary #toggle { "Pause" }
                button #back { "−10 s" }
                button #forward { "+10 s" }
                select #speed aria-label="Speed" {
                    @for speed in SPEEDS { option value=(speed) selected[speed == "1"] { (speed) "×" } }
                }
            }
        }
        p.actions.centred #sequel hidden { a.button.primary { "Watch their next match" } }
        section.about {
            p.dim {
                @for (side, player) in facts.names.iter().enumerate() {
                    @if side > 0 { " · " }
                    (parts::player_link(&visit, player))
                }
                " · " (parts::date(facts.played_at))
            }
            (parts::share(&visit, Some(Page::Match(id))))
        }
    };
    Ok(Layout::new(title).summary(summary(&facts)).script("page-match.js").render(&visit, content))
}

fn title(MatchFacts { names, game, mode, .. }: &MatchFacts) -> String {
    let named = Vec::from_iter(names.iter().take(NAMED).map(|name| &**name));
    match names.len() {
        2 => format!("{}: {game} {mode}", named.join(" v ")),
        ..=NAMED => format!("{}: {game} {mode} Royale", named.join(", ")),
        all => format!("{} and {} more: {game} {mode} Royale", named.join(", "), all - NAMED),
    }
}

fn summary(facts: &MatchFacts) -> String {
    match facts.winner.and_then(|side| facts.names.get(usize::from(side))).zip(facts.length_ms) {
        _ if facts.live => "Watch it live, or later as a replay.".into(),
        Some((winner, length)) => format!("{winner} won in {}. Watch the replay.", parts::clock(length)),
        None => "Watch the replay.".into(),
    }
}
