//! A host's tasks, through the real commands and on each database.

mod backups;
mod log;
mod moderators;
mod moving;
mod names;
mod pooling;
mod ratings;
mod reloading;
mod sanctions;

use futures::future::join_all;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Row};
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use crate::rig::{Home, Host, Peer, awaited, databases};

/// The servers trust the tests to say where they come from, and have this as their `server.toml`.
async fn with_config(name: &str, config: &str, test: impl AsyncFn(Host, &Option<String>)) {
    let start = |database: &Option<String>| {
        let home = Home::new();
        home.write("server.toml", config);
        let mut args = vec!["--config", "server.toml", "--trusted-proxies", "127.0.0.1"];
        args.extend(database.iter().flat_map(|url| ["--database", url]));
        Host::in_home(home, &args)
    };
    join_all(databases(name).await.iter().map(|database| test(start(database), database))).await;
}

async fn behind_a_proxy(name: &str, test: impl AsyncFn(Host, &Option<String>)) {
    with_config(name, "", test).await;
}

/// What a `hello` from this address is refused with, if it is.
async fn refusal(host: &Host, address: &str, hello: Value) -> Option<(ErrorCode, String)> {
    let mut peer = host.dial_from(address).await;
    peer.hello(hello);
    match peer.next().await {
        Some(ServerMessage::Error { code, message, .. }) => Some((code, message.to_string())),
        Some(ServerMessage::Welcome(_)) => None,
        other => panic!("{other:?} answers no hello"),
    }
}

async fn is_banned(host: &Host, address: &str, hello: Value) -> bool {
    refusal(host, address, hello).await.inspect(|(code, _)| assert_eq!(*code, ErrorCode::Banned)).is_some()
}

/// Says something, and gives what that is refused with, if it is.
async fn say(peer: &mut Peer, words: &str) -> Option<String> {
    peer.send(json!({"chat": {"text": words}}));
    peer.until(|message| match message {
        ServerMessage::Chat { text, .. } if &*text == words => Some(None),
        ServerMessage::Error { message, .. } => Some(Some(message.to_string())),
        _ => None,
    })
    .await
}

async fn notice(peer: &mut Peer, words: &str) -> String {
    awaited!(peer, ServerMessage::Notice { text } if text.contains(words) => text.to_string())
}

/// Closes a connection, and waits until the server knows.
async fn leave(host: &Host, peer: Peer, name: &str) {
    drop(peer);
    let is_gone = async || (!host.order(&["players"]).contains(&format!("{name}\t"))).then_some(());
    crate::rig::eventually("they have left", is_gone).await;
}

async fn execute(host: &Host, database: &Option<String>, sql: &str) {
    let mut db = host.connect_to_database(database).await;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut db).await.expect(sql);
}

/// The tables that have these bytes anywhere in them.
async fn tables_with(host: &Host, database: &Option<String>, wanted: &[u8]) -> Vec<String> {
    let mut db = host.connect_to_database(database).await;
    let list = match database {
        Some(_) => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
        None => "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1",
    };
    let mut found = Vec::new();
    for table in sqlx::query_scalar::<_, String>(list).fetch_all(&mut db).await.expect("it has tables") {
        let rows =
            sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch_all(&mut db).await.expect("a table");
        let mut cells = rows.iter().flat_map(|row| {
            (0..row.len()).filter_map(|at| row.try_get(at).map(String::into_bytes).or_else(|_| row.try_get(at)).ok())
        });
        if cells.any(|cell: Vec<u8>| holds(&cell, wanted)) {
            found.push(table);
        }
    }
    found
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted))
}
