//! A player's page: ratings, matches, rivals and podiums.

use axum::extract::State;
use maud::{Markup, html};
use tileduel_shared::Name;
use tileduel_shared::link::Page;
use tileduel_shared::protocol::Rating;

use super::layout::Layout;
use super::{Facts, parts};
use crate::listings::{Part, Played};
use crate::storage::Career;
use crate::web::failure::Failure;
use crate::web::visit::{Named, Visit};

pub(super) async fn page(State(source): Facts, Named(name): Named<Name>, visit: Visit) -> Result<Markup, Failure> {
    let career = source.career(name.clone()).await?;
    let history = source.history(name, visit.counting_number("before")?).await?;
    let content = html! {
        h1 { (parts::name(&career.name)) @if career.bot { span.dim { " (bot)" } } }
        @if career.ratings.is_empty() { p.dim { "No rated match yet." } }
        div.cards.four { @for rating in &career.ratings { (rating_card(&visit, rating)) } }
        div.split {
            (matches(&visit, &history))
            div { (rivals_and_podiums(&visit, &career)) }
        }
    };
    let summary = format!("The ratings and matches of {}.", career.name);
    Ok(Layout::new(&*career.name).summary(summary).render(&visit, content))
}

fn rating_card(visit: &Visit, rating: &Rating) -> Markup {
    let (lowest, highest) = (rating.chart.iter().min().unwrap_or(&0), rating.chart.iter().max().unwrap_or(&0));
    let points = rating.chart.iter().enumerate().map(|(number, value)| format!("{number},{} ", highest - value));
    html! {
        section.card {
            h2.small { a href=(visit.to(format!("leaderboard/{}", rating.game.key()))) { (rating.game) } }
            p.figure { (parts::rating(rating.rating, rating.provisional)) }
            p.dim { (rating.matches) " rated" @if rating.provisional { ", provisional" } }
            @if rating.chart.len() > 1 {
                svg.trend viewBox={ "0 0 " (rating.chart.len() - 1) " " ((highest - lowest).max(1)) } preserveAspectRatio="none"
                    role="img" aria-label={ "Lately between " (lowest) " and " (highest) } {
                    polyline points=(String::from_iter(points)) {}
                }
            }
        }
    }
}

fn matches(visit: &Visit, history: &Part<Played>) -> Markup {
    html! {
        section.card {
            h2 { "Matches" }
            @if history.entries.is_empty() { p.dim { "No public duel yet." } }
            ul.rows.links {
                @for Played { past, score, opponent_score, length_ms, .. } in &history.entries {
                    li { a href=(visit.to(Page::Match(past.id))) {
                        span {
                            (parts::verdict(past.verdict)) " against " b { (parts::name(&past.opponent)) }
                            @if let Some(change) = past.rating { " " span.dim { (format!("{:+}", change.after - change.before)) } }
                        }
                        " "
                        span.dim {
                            (past.game) " " (past.mode)
                            @if let (Some(own), Some(other), Some(length)) = (score, opponent_score, length_ms) {
                                " · " (own) " to " (other) " · " (parts::clock(*length))
                            }
                            " · " (parts::date(past.played_at))
                        }
                    } }
                }
            }
            @if let Some(last) = history.entries.last().filter(|_| history.has_more) {
                p.actions { a.button rel="next" href={ "?before=" (last.number) } { "Earlier matches" } }
            }
        }
    }
}

fn rivals_and_podiums(visit: &Visit, career: &Career) -> Markup {
    html! {
        @if !career.podiums.is_empty() {
            section.card {
                h2 { "Podiums" }
                ul.rows {
                    @for podium in &career.podiums {
                        li {
                            a href=[podium.id.map(|id| visit.to(Page::Tournament(id)))] { bdi { (&*podium.name) } }
                            b { "Place " (podium.place) " of " (podium.entrants) }
                        }
                    }
                }
            }
        }
        @if !career.head_to_head.is_empty() {
            section.card {
                h2 { "Rivals" }
                table {
                    thead { tr { th { "Against" } th.number { "Won" } th.number { "Drew" } th.number { "Lost" } } }
                    tbody {
                        @for rival in &career.head_to_head {
                            tr {
                                td { (parts::player_link(visit, &rival.opponent)) }
                                @for number in [rival.wins, rival.draws, rival.losses] { td.number { (number) } }
                            }
                        }
                    }
                }
            }
        }
    }
}
