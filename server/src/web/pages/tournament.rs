//! A tournament's page, which is also for a projector. It shows no chat, since nobody stands by to take a line off the wall.

use axum::extract::State;
use maud::{Markup, html};
use tileduel_shared::TournamentId;
use tileduel_shared::link::Page;
use tileduel_shared::protocol::{Tournament, Verdict};

use super::layout::Layout;
use super::{Facts, parts};
use crate::listings::{Pairing, Part};
use crate::web::failure::Failure;
use crate::web::visit::{Named, Visit};

pub(super) async fn page(
    State(source): Facts,
    Named(id): Named<TournamentId>,
    visit: Visit,
) -> Result<Markup, Failure> {
    let (shown, page) = (source.tournament(id, 0).await?, visit.page()?);
    // The standings come from the lobby, so the page does without the database.
    let pairings = match source.archive() {
        Ok(archive) if shown.phase.is_over() => archive.pairings(id, page).await.ok(),
        _ => None,
    };
    let content = html! {
        div.arena #arena data-id=(id) {
            header {
                div { h1 dir="auto" { (&*shown.name) } p.dim { (terms(&shown)) } }
                p.big-clock #tournament-clock role="timer" {}
            }
            @if !shown.phase.is_over() { (invitation(&visit, &shown)) }
            ol.podium #podium hidden {}
            section.card.table aria-label="Standings" { (standings()) }
            section.card.top-match #top-match hidden aria-label="The top match" {
                div.stage #stage {}
                ul.pairs #live-pairs {}
            }
        }
        @if let Some(pairings) = pairings.filter(|pairings| !pairings.entries.is_empty()) { (past_matches(&visit, &pairings, page)) }
    };
    Ok(Layout::new(&*shown.name).summary(terms(&shown)).script("page-tournament.js").render(&visit, content))
}

pub(super) fn terms(Tournament { game, mode, minutes, rated, .. }: &Tournament) -> String {
    format!("A tournament of {game} {mode}, {minutes} minutes, {}", if *rated { "rated" } else { "unrated" })
}

/// The table that a script fills.
pub(super) fn standings() -> Markup {
    html! {
        table.standings {
            thead { tr { th.number { "#" } th { "Player" } th { "Results" } th.number { "Points" } } }
            tbody #standings {}
        }
        p.actions #standings-pages hidden { button #higher { "Higher places" } button #lower { "Lower places" } }
    }
}

fn invitation(visit: &Visit, shown: &Tournament) -> Markup {
    let own_page = Page::Tournament(shown.id);
    html! {
        section.card.invite #invitation aria-label="How to enter" {
            img.qr src=(visit.to(format!("{own_page}/qr.svg"))) alt="A QR code that enters this tournament" width="200" height="200";
            div {
                p.actions { a.button.primary.big href=(visit.to(Page::Entry(shown.id))) { "Enter this tournament" } }
                p.scan { "Scan the code, or open " b { (visit.site) (Page::Party(shown.code.clone())) } }
                pre {
                    "tileduel play " (visit.site) (own_page)
                    @if let Some((host, port)) = &visit.ssh { "\nssh -tp " (port) " " (host) " join " (shown.code) }
                }
            }
        }
    }
}

fn past_matches(visit: &Visit, pairings: &Part<Pairing>, page: u32) -> Markup {
    let side = |pairing: &Pairing, side: usize| {
        let name = parts::name(&pairing.names[side]);
        if pairing.verdicts[side] == Verdict::Won {
            html! { b { (name) } }
        } else {
            name
        }
    };
    html! {
        section.card {
            h2 { "Its matches " span.dim { "The winner is in bold" } }
            ul.pairs {
                @for pairing in &pairings.entries {
                    li { a href=(visit.to(Page::Match(pairing.id))) { (side(pairing, 0)) " v " (side(pairing, 1)) } }
                }
            }
            (parts::pager("?", page, pairings.has_more))
        }
    }
}
