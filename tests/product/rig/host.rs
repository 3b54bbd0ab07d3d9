//! The real binary as a server, and the databases that it runs on.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tileduel_shared::protocol::VERSION;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Home, Peer, eventually};

pub struct Host {
    pub home: Home,
    pub address: String,
    pub greeting: String,
    args: Vec<String>,
    child: Option<Child>,
}

impl Host {
    /// A free port below those that the system hands out, so that it is still free after a restart.
    pub fn port() -> u16 {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let candidates = std::iter::repeat_with(|| {
            10_000 + (std::process::id() * 200 + NEXT.fetch_add(1, Ordering::Relaxed)) % 20_000
        });
        candidates
            .map(|port| port as u16)
            .find(|&port| std::net::TcpListener::bind(("127.0.0.1", port)).is_ok())
            .expect("it is endless")
    }

    pub fn new(args: &[&str]) -> Host {
        Host::in_home(Home::new(), args)
    }

    pub fn in_home(home: Home, args: &[&str]) -> Host {
        let address = format!("127.0.0.1:{}", Host::port());
        let args =
            ["serve", "--listen", &address, "--data", "data"].iter().chain(args).map(|arg| arg.to_string()).collect();
        let mut host = Host { home, address, greeting: String::new(), args, child: None };
        host.start();
        host
    }

    /// A server on the PostgreSQL database at this URL, or else on SQLite.
    pub fn on(database: &Option<String>) -> Host {
        Host::new(&Vec::from_iter(database.iter().flat_map(|url| ["--database", url])))
    }

    pub fn start(&mut self) {
        let log =
            std::fs::File::options().create(true).append(true).open(self.home.path().join("log")).expect("a log file");
        let command = &mut self.home.command(&Vec::from_iter(self.args.iter().map(String::as_str)));
        let child = self.child.insert(command.stdout(Stdio::piped()).stderr(log).spawn().expect("it starts"));
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
        self.greeting = lines.by_ref().take_while(|line| !line.contains("To watch")).collect::<Vec<_>>().join("\n");
        assert!(self.greeting.contains(&self.address), "the server did not start: {}", self.log());
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(self.child.as_ref().expect("it runs"))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).expect("it is ours");
    }

    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.take().expect("it runs").wait().expect("it ends")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.home.path().join("log")).unwrap_or_default()
    }

    pub fn data(&self) -> PathBuf {
        self.home.path().join("data")
    }

    pub fn admin(&self, args: &[&str]) -> (i32, String) {
        self.home.run(&[&["admin", "--data", "data"], args].concat(), "")
    }

    /// A command that must succeed. Gives what it has printed.
    #[track_caller]
    pub fn order(&self, args: &[&str]) -> String {
        let (status, output) = self.admin(args);
        assert_eq!(status, 0, "{args:?}: {output}");
        output
    }

    /// A command that must fail with these words.
    #[track_caller]
    pub fn assert_refuses(&self, args: &[&str], words: &str) {
        let (status, output) = self.admin(args);
        assert!(status != 0 && output.contains(words), "{args:?}: {output}");
    }

    /// Waits for a line of the log that has all of these.
    pub async fn until_logged(&self, parts: &[&str]) -> String {
        let has_all = |line: &&str| parts.iter().all(|part| line.contains(part));
        eventually(&format!("the log has {parts:?}"), async || self.log().lines().find(has_all).map(String::from)).await
    }

    /// As a trusted proxy would pass it on from this address.
    pub async fn dial_from(&self, address: &str) -> Peer {
        Peer::dial(&self.address, &[("x-forwarded-for", address)]).await.expect("it is let in")
    }

    pub async fn join_from(&self, address: &str, name: &str) -> Peer {
        self.dial_from(address).await.with_hello(json!({ "name": name, "protocol": VERSION })).await
    }

    /// In protocol version 1.
    pub async fn join(&self, name: &str) -> Peer {
        self.join_with(json!({ "name": name })).await
    }

    pub async fn join_newest(&self, name: &str) -> Peer {
        self.join_with(json!({ "name": name, "protocol": VERSION })).await
    }

    /// Connects again with a peer's token, in the newest protocol version.
    pub async fn return_as(&self, peer: &Peer) -> Peer {
        self.join_with(json!({ "name": "x", "token": peer.token, "protocol": VERSION })).await
    }

    async fn join_with(&self, hello: Value) -> Peer {
        Peer::dial(&self.address, &[]).await.expect("it is let in").with_hello(hello).await
    }

    /// The whole answer to a GET.
    pub async fn get(&self, path: &str, headers: &str) -> String {
        let mut stream = tokio::net::TcpStream::connect(&self.address).await.expect("it listens");
        let request = format!("GET {path} HTTP/1.1\r\nHost: example.org\r\n{headers}\r\n");
        stream.write_all(request.as_bytes()).await.expect("it reads");
        // A refusal may end in a reset, on which `read_to_string` would drop what it had read.
        let mut answer = Vec::new();
        let _ = stream.read_to_end(&mut answer).await;
        String::from_utf8_lossy(&answer).into_owned()
    }

    pub async fn until_healthy(&self, is_healthy: bool) {
        let status = if is_healthy { "HTTP/1.1 200" } else { "HTTP/1.1 503" };
        eventually(status, async || self.get("/healthz", "").await.starts_with(status).then_some(())).await;
    }

    pub async fn metric(&self, name: &str) -> u64 {
        let metrics = self.get("/metrics", "").await;
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&format!("tileduel_{name} "))?.parse().ok())
            .unwrap_or_default()
    }

    pub async fn refusals(&self, limit: &str) -> u64 {
        self.metric(&format!("refusals_total{{limit=\"{limit}\"}}")).await
    }

    pub async fn until_next_journal_row(&self, database: &Option<String>) {
        let mut db = self.connect_to_database(database).await;
        let mut rows = async || -> Vec<Vec<u8>> {
            sqlx::query_scalar("SELECT body FROM journal ORDER BY number").fetch_all(&mut db).await.expect("a table")
        };
        let before = rows().await;
        eventually("the journal was written", async || (rows().await != before).then_some(())).await;
    }

    pub async fn connect_to_database(&self, database: &Option<String>) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let url = database.clone().unwrap_or_else(|| format!("sqlite:{}", self.data().join("tileduel.db").display()));
        AnyConnection::connect(&url).await.expect("the database opens")
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.child.is_some() {
            self.stop(Signal::KILL);
        }
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

/// `None` for SQLite and, where `TILEDUEL_TEST_POSTGRES` names a server, the URL of an empty database on it.
pub async fn databases(test: &str) -> Vec<Option<String>> {
    let Ok(url) = std::env::var("TILEDUEL_TEST_POSTGRES") else { return vec![None] };
    sqlx::any::install_default_drivers();
    let mut server = AnyConnection::connect(&url).await.expect("TILEDUEL_TEST_POSTGRES answers");
    for sql in [format!("DROP DATABASE IF EXISTS tileduel_{test}"), format!("CREATE DATABASE tileduel_{test}")] {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut server).await.expect("it may make databases");
    }
    vec![None, Some(format!("{}/tileduel_{test}", url.rsplit_once('/').expect("the URL names a database").0))]
}

/// The URL of an empty PostgreSQL database, if there is a server to make it on.
pub async fn postgres(test: &str) -> Option<String> {
    databases(test).await.pop().flatten()
}
