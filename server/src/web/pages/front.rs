//! The front page, and the whole list of what is on.

use axum::extract::State;
use maud::{Markup, html};
use tileduel_shared::link::{LIVE_PATH, PLAY_PATH, Page};
use tileduel_shared::protocol::{ListedTournament, Phase, Standing};
use tileduel_shared::{Game, Name, Side};

use super::Facts;
use super::layout::Layout;
use super::parts::{self, count, name};
use crate::clock::unix_time;
use crate::listings::Live;
use crate::web::failure::Failure;
use crate::web::source::{Source, today};
use crate::web::visit::Visit;

/// Of each list of what is on, and of each game's table.
const LISTED: usize = 8;
const LEADERS: usize = 3;

/// For each game, the first few names with their numbers.
type Tops = Vec<(Game, Vec<(Name, String)>)>;

pub(super) async fn page(State(source): Facts, visit: Visit) -> Result<Markup, Failure> {
    let (live, _) = source.live(0).await?;
    let tables = tables(&source).await;
    let content = html! {
        div.hero {
            section.pitch {
                h1 { "2048 and match-3, head to head" }
                p.lead { "Big merges throw stones at your opponent, in a duel or a Royale of up to 16. There is no sign-up." }
                (parts::motd(&visit))
                p.actions { a.button.primary.big href=(visit.to(PLAY_PATH)) { "Play here" } a.button.big href=(visit.to("tv")) { "Watch TV" } }
            }
            section.card.preview aria-label="A live match" {
                div.stage #stage {}
                p.caption { a #caption href=(visit.to("tv")) { "Watch the best live match" } }
            }
            section.ways { (parts::terminal_ways(&visit)) }
        }
        div #lists {
            (what_is_on(&visit, &live, LISTED))
            @match &tables {
                Ok((daily, leaders)) => {
                    (top_cards(&visit, "Today's puzzle", "daily", daily, "No entry yet. It is played in the terminal."))
                    (top_cards(&visit, "Leaders", "leaderboard", leaders, "No person has a rating yet."))
                }
                Err(failure) => p.dim { "There are no tables to show: " (&*failure.message) "." },
            }
        }
        footer { a href=(visit.to("api/openapi.json")) { "API" } " · tileduel " (env!("CARGO_PKG_VERSION")) }
    };
    Ok(Layout::new("Play and watch").script("page-front.js").render(&visit, content))
}

pub(super) async fn live_page(State(source): Facts, visit: Visit) -> Result<Markup, Failure> {
    let page = visit.page()?;
    let (live, has_more) = source.live(page).await?;
    let content = html! {
        h1 { "What is on" }
        (what_is_on(&visit, &live, usize::MAX))
        (parts::pager("?", page, has_more))
    };
    Ok(Layout::new("What is on").render(&visit, content))
}

async fn tables(source: &Source) -> Result<(Tops, Tops), Failure> {
    let (mut daily, mut leaders) = (Tops::new(), Tops::new());
    for &game in Game::ALL {
        let entries = source.archive()?.daily(game, today(), 0).await?.entries.into_iter().take(LEADERS);
        daily.push((game, entries.map(|entry| (entry.name, entry.score.to_string())).collect()));
        let ranked = source.archive()?.leaderboard(game, false, 0).await?.entries.into_iter().take(LEADERS);
        let row = |Standing { name, rating, provisional, .. }| (name, parts::rating(rating, provisional));
        leaders.push((game, ranked.map(|ranked| row(ranked.standing)).collect()));
    }
    Ok((daily, leaders))
}

fn top_cards(visit: &Visit, title: &str, path: &str, tops: &Tops, when_empty: &str) -> Markup {
    html! {
        h2 { (title) }
        div.cards.four {
            @for (game, rows) in tops {
                section.card {
                    h3 { a href=(visit.to(format!("{path}/{}", game.key()))) { (game) } }
                    @if rows.is_empty() { p.dim { (when_empty) } }
                    ol.rows { @for (player, number) in rows { li { (parts::player_link(visit, player)) b { (number) } } } }
                }
            }
        }
    }
}

fn what_is_on(visit: &Visit, live: &Live, most: usize) -> Markup {
    let lengths = [live.matches.len(), live.royales.len(), live.parties.len(), live.tournaments.len()];
    html! {
        div.cards {
            section.card {
                h2 { "Live matches " span.dim { (live.online_count) " online" } }
                @if live.matches.is_empty() && live.royales.is_empty() { p.dim { "No match is on." } }
                ul.rows.links {
                    @for royale in live.royales.iter().take(most) {
                        (row(visit.to(Page::Match(royale.id)),
                            html! { (name(&royale.first)) " and " (royale.players - 1) " others" },
                            format!("{} {} Royale", royale.game, royale.mode)))
                    }
                    @for duel in live.matches.iter().take(most) {
                        @let [first, second] = Side::BOTH.map(|side| name(&duel.players[side].name));
                        (row(visit.to(Page::Match(duel.id)), html! { (first) " v " (second) },
                            format!("{} {} · {} to {}", duel.game, duel.mode, duel.scores[Side::First], duel.scores[Side::Second])))
                    }
                }
            }
            section.card {
                h2 { "Open parties" }
                @if live.parties.is_empty() { p.dim { "None is open to everyone." } }
                ul.rows.links {
                    @for party in live.parties.iter().take(most) {
                        (row(visit.to(Page::Party(party.code.clone())), html! { (name(&party.host)) "'s party" },
                            format!("{} {} · {} here", party.game, party.mode, party.members)))
                    }
                }
            }
            section.card {
                h2 { "Tournaments" }
                @if live.tournaments.is_empty() { p.dim { "None is on or planned." } }
                ul.rows.links {
                    @for listed in live.tournaments.iter().take(most) {
                        (row(visit.to(Page::Tournament(listed.id)), html! { bdi { (&*listed.name) } },
                            format!("{} {} · {} · {}", listed.game, listed.mode, when(listed), count(listed.entrants, "entrant"))))
                    }
                }
            }
        }
        @if lengths.iter().any(|&length| length > most) {
            p.actions { a.button href=(visit.to(LIVE_PATH)) { "All that is on" } }
        }
    }
}

fn row(link: String, title: Markup, detail: String) -> Markup {
    html! { li { a href=(link) { b { (title) } " " span.dim { (detail) } } } }
}

fn when(listed: &ListedTournament) -> String {
    match (listed.phase, listed.starts_at.saturating_sub(unix_time()).div_ceil(60)) {
        (Phase::Upcoming, minutes @ ..120) => format!("in {minutes} min"),
        (Phase::Upcoming, minutes) => format!("in {} h", minutes / 60),
        (phase, _) if phase.is_over() => "finished".into(),
        _ => "on now".into(),
    }
}
