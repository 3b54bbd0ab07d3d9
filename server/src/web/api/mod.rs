//! The read-only JSON API. Each route is added together with its description, so the two cannot part.

mod chances;
mod openapi;

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::Serialize;
use tileduel_shared::protocol::{DailyEntry, HeadToHead, Podium, Rating, STANDINGS_A_PAGE, Tournament};
use tileduel_shared::replay::Updates;
use tileduel_shared::{Game, MatchId, Name, TournamentId};

use super::caching::{AN_HOUR, TEN_SECONDS, UNTIL_CHANGED};
use super::failure::Failure;
use super::source::{Source, damaged, today};
use super::visit::{Named, Visit};
use crate::listings::{Live, MatchFacts, Pairing, Played, Ranked};
use crate::priority::YieldingBuffer;
use crate::storage::Career;
use chances::Chance;
use openapi::{Described, Parameter};

type Facts = State<Arc<Source>>;

pub(super) fn routes() -> Router<Arc<Source>> {
    use Parameter::{Before, Bots, Date, Page};
    let mut api = Described::new();
    api.add::<Paged<Live>, _, _>("/live", live, &[Page], "The public matches, parties and tournaments that are on");
    api.add::<Paged<Leaders>, _, _>("/leaderboard/{game}", leaderboard, &[Page, Bots], "Everyone with a rating");
    api.add::<Paged<Daily>, _, _>("/daily/{game}", daily, &[Page, Date], "The table of a daily puzzle");
    api.add::<MatchFacts, _, _>("/matches/{id}", match_facts, &[], "A match's players and its result");
    api.add::<Updates, _, _>("/matches/{id}/updates", updates, &[], "All updates of a finished match");
    api.add::<Vec<Chance>, _, _>("/matches/{id}/chances", chances, &[], "Who was winning a duel; empty for a Royale");
    api.add::<PlayerProfile, _, _>("/players/{name}", player, &[], "A player's ratings, rivals and podiums");
    api.add::<Paged<History>, _, _>("/players/{name}/matches", history, &[Before], "A player's public duels");
    api.add::<Paged<Arena>, _, _>("/tournaments/{id}", tournament, &[Page], "A tournament's standings and pairings");
    api.into_routes()
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
struct Paged<T> {
    #[serde(flatten)]
    lists: T,
    /// The query that gives the next page of the same path, such as `?page=2`. `null` on the last.
    next: Option<String>,
}

/// `page` is this one's, from 0.
fn next_page(has_more: bool, page: u32, other_parameters: &str) -> Option<String> {
    has_more.then(|| format!("?page={}{other_parameters}", u64::from(page) + 2))
}

async fn live(State(source): Facts, visit: Visit) -> Result<impl IntoResponse, Failure> {
    let page = visit.page()?;
    let (lists, has_more) = source.live(page).await?;
    Ok(Json(Paged { next: next_page(has_more, page, ""), lists }))
}

#[derive(Serialize, JsonSchema)]
struct Leaders {
    game: Game,
    bots: bool,
    /// Established players by rating, then provisional ones.
    standings: Vec<Ranked>,
}

async fn leaderboard(
    State(source): Facts,
    Named(game): Named<Game>,
    visit: Visit,
) -> Result<impl IntoResponse, Failure> {
    let (page, bots) = (visit.page()?, visit.wants_bots()?);
    let part = source.archive()?.leaderboard(game, bots, page).await?;
    let next = next_page(part.has_more, page, if bots { "&bots=true" } else { "" });
    Ok((TEN_SECONDS, Json(Paged { lists: Leaders { game, bots, standings: part.entries }, next })))
}

#[derive(Serialize, JsonSchema)]
struct Daily {
    game: Game,
    /// Such as 20240229.
    date: u64,
    entries: Vec<DailyEntry>,
}

async fn daily(State(source): Facts, Named(game): Named<Game>, visit: Visit) -> Result<impl IntoResponse, Failure> {
    let (page, day) = (visit.page()?, visit.day()?.unwrap_or_else(today));
    let part = source.archive()?.daily(game, day, page).await?;
    let next = next_page(part.has_more, page, &format!("&date={}", day.date()));
    Ok((TEN_SECONDS, Json(Paged { lists: Daily { game, date: day.date(), entries: part.entries }, next })))
}

async fn match_facts(State(source): Facts, Named(id): Named<MatchId>) -> Result<impl IntoResponse, Failure> {
    let facts = source.match_facts(id).await?;
    Ok((if facts.live { UNTIL_CHANGED } else { AN_HOUR }, Json(facts)))
}

async fn updates(State(source): Facts, Named(id): Named<MatchId>) -> Result<impl IntoResponse, Failure> {
    let replay = source.replay(id).await?;
    let as_json = move || {
        let mut json = YieldingBuffer::default();
        serde_json::to_writer(&mut json, &Updates::of(&replay).map_err(damaged)?).map_err(damaged)?;
        Ok::<_, Failure>(json.0)
    };
    let json = source.work(as_json).await??;
    Ok((AN_HOUR, [(header::CONTENT_TYPE, "application/json")], json))
}

async fn chances(State(source): Facts, Named(id): Named<MatchId>) -> Result<impl IntoResponse, Failure> {
    let replay = source.replay(id).await?;
    Ok((AN_HOUR, Json(source.work(move || chances::of(&replay)).await?.map_err(damaged)?)))
}

#[derive(Serialize, JsonSchema)]
struct PlayerProfile {
    name: Name,
    bot: bool,
    ratings: Vec<Rating>,
    /// The 20 most frequent opponents.
    head_to_head: Vec<HeadToHead>,
    /// Of the latest 20, those in public tournaments.
    podiums: Vec<Podium>,
}

async fn player(State(source): Facts, Named(name): Named<Name>) -> Result<impl IntoResponse, Failure> {
    let Career { name, bot, ratings, head_to_head, podiums } = source.career(name).await?;
    Ok((TEN_SECONDS, Json(PlayerProfile { name, bot, ratings, head_to_head, podiums })))
}

#[derive(Serialize, JsonSchema)]
struct History {
    /// The latest first.
    matches: Vec<Played>,
}

async fn history(State(source): Facts, Named(name): Named<Name>, visit: Visit) -> Result<impl IntoResponse, Failure> {
    let part = source.history(name, visit.counting_number("before")?).await?;
    let next = part.entries.last().filter(|_| part.has_more).map(|last| format!("?before={}", last.number));
    Ok((TEN_SECONDS, Json(Paged { lists: History { matches: part.entries }, next })))
}

/// As in the message `tournament`, whose `page` counts from 0. A page has 25 of the standings and 50 pairings.
#[derive(Serialize, JsonSchema)]
struct Arena {
    #[serde(flatten)]
    tournament: Box<Tournament>,
    /// The matches that have a result, the latest first.
    pairings: Vec<Pairing>,
}

async fn tournament(
    State(source): Facts,
    Named(id): Named<TournamentId>,
    visit: Visit,
) -> Result<impl IntoResponse, Failure> {
    let page = visit.page()?;
    let mut tournament = source.tournament(id, page).await?;
    // The message repeats its last page, but the pairings may go on beyond that.
    if tournament.page != page {
        tournament.standings.clear();
        tournament.page = page;
    }
    let pairings = source.archive()?.pairings(id, page).await?;
    let has_more_entrants = u64::from(tournament.entrants) > (u64::from(page) + 1) * STANDINGS_A_PAGE as u64;
    let next = next_page(has_more_entrants || pairings.has_more, page, "");
    Ok(Json(Paged { lists: Arena { tournament, pairings: pairings.entries }, next }))
}
