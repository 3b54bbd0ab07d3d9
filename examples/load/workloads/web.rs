//! Whether requests for pages and the API slow the matches on the same core.
//!
//! Ten routes are asked in equal shares, over 20,000 stored matches. One request in ten plays a match through.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::task::JoinSet;

use super::FIVE_A_SECOND;
use super::comparison::Comparison;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::options::Options;
use crate::player::SEEK;
use crate::rounds::Rounds;
use crate::schedule::Schedule;
use crate::server::{Kind, Server};
use crate::{Result, fill, http};

const MATCHES: usize = 1_000;
const STORED_MATCHES: i64 = 20_000;
const REQUESTS_A_SECOND: u32 = 200;
const TURNS: u64 = 3;
const MOST_SLOWING: f64 = 1.5;

/// How long each request took. `None` for one that failed.
type Answers = Arc<Mutex<Vec<Option<Duration>>>>;

pub fn seconds(options: &Options) -> u64 {
    2 * TURNS * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let history = tempfile::tempdir()?;
    // The server makes the schema.
    drop(Server::start_in(Kind::Tileduel, &harness.options, history.path()).await?);
    fill::fill(&format!("sqlite:{}", history.path().join("tileduel.db").display()), STORED_MATCHES).await?;

    let (mut ours, mut theirs) = (Rounds(Vec::new()), Rounds(Vec::new()));
    let answers = Answers::default();
    for _ in 0..TURNS {
        theirs.0.extend(play(harness, history.path(), None).await?.0);
        ours.0.extend(play(harness, history.path(), Some(answers.clone())).await?.0);
    }

    let answers = std::mem::take(&mut *answers.lock().unwrap_or_else(PoisonError::into_inner));
    let mut times = Vec::from_iter(answers.iter().flatten().map(|time| time.as_secs_f64() * 1000.0));
    times.sort_by(f64::total_cmp);
    let percentile = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or(f64::NAN);
    let both = Comparison { ours: &ours, name: "no requests", theirs: &theirs };
    let mut figures = vec![
        both.p99_latency().target(MOST_SLOWING, 1.1),
        both.arrival(99),
        both.median_latency(),
        Figure::new("Requests answered a second", times.len() as f64 / (seconds(&harness.options) / 2) as f64, ""),
        Figure::new("Requests that failed", (answers.len() - times.len()) as f64, "").at_most(0.0),
        Figure::new("Request to answer, median", percentile(50), "ms"),
        Figure::new("Request to answer, p99", percentile(99), "ms"),
    ];
    figures.extend(both.moves());
    figures.extend(both.cores());
    Ok(figures)
}

/// Measures a fresh server that has the stored matches. With `answers`, it is asked for pages meanwhile.
async fn play(harness: &Harness, history: &Path, answers: Option<Answers>) -> Result<Rounds> {
    let matches = harness.options.scaled(MATCHES);
    let data = tempfile::tempdir()?;
    std::fs::copy(history.join("tileduel.db"), data.path().join("tileduel.db"))?;
    harness
        .bar
        .set_prefix(format!("{matches} matches, {} requests", if answers.is_some() { "with" } else { "without" }));
    let server = Server::start_in(Kind::Tileduel, &harness.options, data.path()).await?;
    let players = harness.seat(&server, matches, Schedule::every(FIVE_A_SECOND), &SEEK).await?;
    let mut browsing = JoinSet::new();
    if let Some(answers) = answers {
        browsing.spawn_on(browse(server.address(), paths(server.address()).await?, answers), &harness.background);
    }
    // The server is kept until the requests have stopped, so that its end fails none of them.
    let rounds = harness.measure_on(&server, harness.options.seconds, players, Group::default()).await;
    browsing.shutdown().await;
    rounds
}

/// Every kind of request in equal shares. One in ten has a whole match played through.
async fn paths(address: SocketAddr) -> Result<Vec<String>> {
    let player = fill::name(fill::BUSIEST);
    let first_id = async |path: &str| -> Result<String> {
        let list: Value = serde_json::from_str(&http::request(address, &format!("GET {path}"), "").await?)?;
        Ok(list["matches"][0]["id"].as_str().ok_or_else(|| format!("{path} lists no match"))?.into())
    };
    let (live, stored) = (first_id("/api/live").await?, first_id(&format!("/api/players/{player}/matches")).await?);
    Ok(vec![
        "/".into(),
        "/api/live".into(),
        "/api/live?page=10".into(),
        format!("/m/{live}"),
        format!("/api/matches/{stored}"),
        format!("/api/matches/{stored}/updates"),
        "/api/leaderboard/2048?page=3".into(),
        format!("/api/players/{player}"),
        format!("/api/players/{player}/matches"),
        format!("/p/{player}"),
    ])
}

/// Asks on a fixed schedule, whether or not the answers have come.
async fn browse(address: SocketAddr, paths: Vec<String>, answers: Answers) {
    let mut schedule = tokio::time::interval(Duration::from_secs(1) / REQUESTS_A_SECOND);
    let mut requests = JoinSet::new();
    for path in paths.iter().cycle() {
        schedule.tick().await;
        while requests.try_join_next().is_some() {}
        let (line, answers) = (format!("GET {path}"), answers.clone());
        requests.spawn(async move {
            let began = Instant::now();
            let answer = http::exchange(address, &line, "Accept-Encoding: gzip", "").await;
            answers.lock().unwrap_or_else(PoisonError::into_inner).push(answer.ok().map(|_| began.elapsed()));
        });
    }
}
