//! Filling the server's tables with a made-up history, in bulk SQL that SQLite and PostgreSQL both run.

use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use sqlx::{AnyConnection, Connection};
use tileduel_shared::replay::{Replay, VersusReplay};
use tileduel_shared::versus::{Input, Match, Setup};
use tileduel_shared::{Direction, Game, MatchId, Mode, Move, Name, Rng, Side, Sides};

use crate::Result;

/// The player who is in every thirtieth match.
pub const BUSIEST: i64 = 1;
const MATCHES_A_PLAYER: i64 = 50;

/// Squaring modulo a prime stands in for chance, which the two databases spell differently. `$1` is the number of
/// matches, `$2` the number of players and `$3` the busiest. The others follow it, and nobody meets themselves.
const DRAW: &str = "
    INSERT INTO drawn
    WITH RECURSIVE counted (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counted WHERE n < $1),
    once AS (SELECT n, (n + 99991) * (n + 99991) % 2147483647 * 48271 % 2147483647 AS a FROM counted),
    twice AS (SELECT n, a, a * a % 2147483647 AS b FROM once)
    SELECT n, CAST(n * 2654435761 % 9999999967 AS TEXT),
        CASE WHEN n % 30 = 0 THEN $3 ELSE $3 + 1 + a % ($2 - 1) END,
        $3 + 1 + (a + 1 + b % ($2 - 2)) % ($2 - 1),
        CASE a / 1024 % 5 WHEN 0 THEN 'chain' WHEN 1 THEN 'match3' ELSE '2048' END,
        CASE WHEN b / 1024 % 50 > 0 THEN b / 65536 % 2 END
    FROM twice";

const MATCHES: &str = "
    INSERT INTO matches
    SELECT id, game, CASE WHEN n % 4 = 0 THEN 'race' ELSE 'battle' END, winner,
        CASE WHEN winner IS NULL THEN 'time' ELSE 'knocked_out' END, 1700000000 + n * 5, $1
    FROM drawn";

/// Each step with what it makes. They follow from `drawn`, so the tables agree with each other.
const DERIVED: [(&str, &str); 4] = [
    (
        "both sides of each match",
        "CREATE TEMPORARY TABLE sides AS
         SELECT n, id, game, player, opponent, ROW_NUMBER() OVER (PARTITION BY player ORDER BY n) AS number,
             CASE WHEN winner IS NULL THEN 'drew' WHEN winner = side THEN 'won' ELSE 'lost' END AS verdict
         FROM (SELECT n, id, game, winner, 0 AS side, one AS player, other AS opponent FROM drawn
               UNION ALL SELECT n, id, game, winner, 1, other, one FROM drawn) AS seats",
    ),
    (
        "results",
        "INSERT INTO results
         SELECT player, number, sides.id, game, name, verdict,
             1100 + player * 7919 % 800 + (number - 1) * 37 % 60, 1100 + player * 7919 % 800 + number * 37 % 60, 0
         FROM sides JOIN players ON players.id = opponent",
    ),
    (
        "pairs",
        "INSERT INTO pairs
         SELECT player, opponent, COUNT(*) FILTER (WHERE verdict = 'won'), COUNT(*) FILTER (WHERE verdict = 'drew'),
             COUNT(*) FILTER (WHERE verdict = 'lost'), (1700000000 + MAX(n) * 5) / 86400, 1
         FROM sides GROUP BY player, opponent",
    ),
    (
        "ratings",
        "INSERT INTO ratings
         SELECT player, game, 1100 + player * 7919 % 800 + MAX(number) * 37 % 60, 80, 0.06, COUNT(*), 0, 0, 0
         FROM sides GROUP BY player, game",
    ),
];

pub fn name(player: i64) -> Name {
    Name::fitting(&format!("player-{player}"))
}

/// Gives the number of the busiest player's matches.
pub async fn fill(url: &str, matches: i64) -> Result<i64> {
    sqlx::any::install_default_drivers();
    let mut db = AnyConnection::connect(url).await?;
    if sqlx::query("SELECT 1 FROM players LIMIT 1").fetch_optional(&mut db).await?.is_some() {
        return Err("that database has players in it; give an empty one".into());
    }
    // SQLite fills without a journal, and is left as the server leaves it. PostgreSQL would soon analyse by itself.
    let (before, after) = if url.starts_with("sqlite:") {
        ("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000", "PRAGMA journal_mode = WAL")
    } else {
        ("SET work_mem = '256MB'", "ANALYZE")
    };
    let bar = ProgressBar::new(3 + DERIVED.len() as u64).with_style(ProgressStyle::with_template("{bar:30} {msg}")?);
    let show_step = |making: &'static str| {
        bar.set_message(making);
        bar.inc(1);
    };
    sqlx::raw_sql(before).execute(&mut db).await?;
    let mut transaction = db.begin().await?;

    show_step("players");
    let players = matches / MATCHES_A_PLAYER;
    for player in BUSIEST..BUSIEST + players {
        let name = name(player);
        let [small, capital] = name.looks();
        let token_hash = Sha256::digest(name.as_bytes()).to_vec();
        let insert = sqlx::query("INSERT INTO players VALUES ($1, $2, $3, $4, $5, 0)").bind(player);
        insert.bind(name.to_string()).bind(small).bind(capital).bind(token_hash).execute(&mut *transaction).await?;
    }
    show_step("pairings");
    let drawn = "CREATE TEMPORARY TABLE drawn (n BIGINT, id TEXT, one BIGINT, other BIGINT, game TEXT, winner BIGINT)";
    sqlx::query(drawn).execute(&mut *transaction).await?;
    sqlx::query(DRAW).bind(matches).bind(players).bind(BUSIEST).execute(&mut *transaction).await?;
    show_step("matches");
    sqlx::query(MATCHES).bind(sample_replay()).execute(&mut *transaction).await?;
    for (making, statement) in DERIVED {
        show_step(making);
        sqlx::query(statement).execute(&mut *transaction).await?;
    }

    // Everyone has just played, so that the leaderboards are full.
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed()?.as_secs() as i64;
    sqlx::query("UPDATE ratings SET played_at = $1").bind(now).execute(&mut *transaction).await?;
    transaction.commit().await?;
    sqlx::raw_sql(after).execute(&mut db).await?;
    let count = sqlx::query_scalar("SELECT COUNT(*) FROM results WHERE player = $1").bind(BUSIEST);
    let busiest = count.fetch_one(&mut db).await?;
    db.close().await?;
    bar.finish_and_clear();
    Ok(busiest)
}

/// One whole Battle of random moves. Every row holds it, so that the rows have a true size.
fn sample_replay() -> Vec<u8> {
    let mut rng = Rng::new(1);
    let mut game = Match::new(Setup { game: Game::Classic, mode: Mode::Battle, seed: rng.next_u64() });
    let mut at = 0;
    loop {
        if let Some(outcome) = game.outcome() {
            let names = Sides([name(BUSIEST), name(BUSIEST + 1)]);
            let replay = VersusReplay::new(MatchId::random(&mut rng), 0, names, &game, outcome);
            return Replay::Versus(replay).to_bytes();
        }
        for side in Side::BOTH {
            at += 100 + rng.below(100);
            let slide = Move::Slide(Direction::ALL[rng.below(4) as usize]);
            game.apply(side, at, Input::Move(slide), &mut Vec::new());
        }
    }
}
