//! A game's leaderboard, and its daily table.

use axum::extract::State;
use maud::{Markup, html};
use tileduel_shared::Game;

use super::layout::Layout;
use super::{Facts, parts};
use crate::listings::Ranked;
use crate::web::failure::Failure;
use crate::web::source::today;
use crate::web::visit::{Named, Visit};

#[derive(Clone, Copy, PartialEq)]
enum Table {
    People,
    Bots,
    Daily,
}

impl Table {
    const ALL: [(Table, &str); 3] = [(Table::People, "Players"), (Table::Bots, "Bots"), (Table::Daily, "Daily puzzle")];

    fn path(self, game: Game) -> String {
        match self {
            Table::People => format!("leaderboard/{}", game.key()),
            Table::Bots => format!("leaderboard/{}?bots=true", game.key()),
            Table::Daily => format!("daily/{}", game.key()),
        }
    }
}

pub(super) async fn leaderboard_page(
    State(source): Facts,
    Named(game): Named<Game>,
    visit: Visit,
) -> Result<Markup, Failure> {
    let (page, bots) = (visit.page()?, visit.wants_bots()?);
    let part = source.archive()?.leaderboard(game, bots, page).await?;
    let content = html! {
        @if part.entries.is_empty() {
            p.dim { "Nobody is here yet. A match by quick pairing or by challenge is rated." }
        } @else {
            table {
                thead { tr { th.number { "#" } th { "Player" } th.number { "Rating" } th.number { "Matches" } } }
                tbody {
                    @for Ranked { place, standing } in &part.entries {
                        tr {
                            td.number { @if !standing.provisional { (place) } }
                            td { (parts::player_link(&visit, &standing.name)) }
                            td.number { b { (parts::rating(standing.rating, standing.provisional)) } }
                            td.number { (standing.matches) }
                        }
                    }
                }
            }
            @if part.entries.iter().any(|ranked| ranked.standing.provisional) { p.dim { "A rating with a ? is provisional, and has no rank." } }
        }
        (parts::pager(if bots { "?bots=true&" } else { "?" }, page, part.has_more))
    };
    let table = if bots { Table::Bots } else { Table::People };
    Ok(with_tabs(&visit, game, table, format!("{game} leaders"), content))
}

pub(super) async fn daily_page(
    State(source): Facts,
    Named(game): Named<Game>,
    visit: Visit,
) -> Result<Markup, Failure> {
    let (page, day) = (visit.page()?, visit.day()?.unwrap_or_else(today));
    let part = source.archive()?.daily(game, day, page).await?;
    let content = html! {
        @if !part.entries.is_empty() {
            table {
                thead { tr { th.number { "#" } th { "Player" } th.number { "Score" } } }
                tbody {
                    @for entry in &part.entries {
                        tr {
                            td.number { (entry.place) }
                            td { (parts::player_link(&visit, &entry.name)) @if entry.bot { span.dim { " (bot)" } } }
                            td.number { b { (entry.score) } }
                        }
                    }
                }
            }
        }
        p.dim { @if part.entries.is_empty() { "Nobody is here yet. " } "The puzzle is played in the terminal, and a name's first try counts." }
        (parts::pager(&format!("?date={}&", day.date()), page, part.has_more))
    };
    Ok(with_tabs(&visit, game, Table::Daily, format!("The {game} puzzle of {day}"), content))
}

fn with_tabs(visit: &Visit, game: Game, table: Table, title: String, content: Markup) -> Markup {
    let tab = |path, label: &str, is_current: bool| html! { a href=(visit.to(path)) aria-current=[is_current.then_some("page")] { (label) } };
    let page = html! {
        section.card.medium {
            h1 { (title) }
            nav.tabs aria-label="Game" { @for &other in Game::ALL { (tab(table.path(other), &other.to_string(), other == game)) } }
            nav.tabs aria-label="Table" { @for (other, label) in Table::ALL { (tab(other.path(game), label, other == table)) } }
            (content)
        }
    };
    Layout::new(title).render(visit, page)
}
