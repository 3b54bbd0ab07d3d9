//! A real NATS, and three servers that are one on it and on PostgreSQL.

use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use sqlx::AnyConnection;

use super::{Host, Relay, eventually, postgres};

pub struct Nats {
    pub address: String,
    args: Vec<String>,
    child: Child,
}

impl Nats {
    pub async fn new(args: &[&str]) -> Nats {
        let port = Host::port().to_string();
        let args = Vec::from_iter(["-a", "127.0.0.1", "-p", &port].iter().chain(args).map(|arg| arg.to_string()));
        let address = format!("127.0.0.1:{port}");
        Nats { child: Nats::spawn(&args, &address).await, address, args }
    }

    async fn spawn(args: &[String], address: &str) -> Child {
        let spawn = |program| Command::new(program).args(args).stderr(Stdio::null()).spawn();
        // Debian's is in a directory that only root has on its path.
        let child = spawn("nats-server").or_else(|_| spawn("/usr/sbin/nats-server"));
        let child = child.expect("with TILEDUEL_TEST_POSTGRES, nats-server must be installed");
        eventually("NATS listens", async || tokio::net::TcpStream::connect(address).await.ok()).await;
        child
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.address)
    }

    pub fn kill(&mut self) {
        if self.child.try_wait().expect("it is ours").is_none() {
            kill_process(Pid::from_child(&self.child), Signal::KILL).expect("it is ours");
            self.child.wait().expect("it ends");
        }
    }

    pub async fn start(&mut self) {
        self.child = Nats::spawn(&self.args, &self.address).await;
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The first server has the lobby. Each reaches NATS and PostgreSQL through relays of its own.
pub struct Cluster {
    pub hosts: Vec<Host>,
    pub to_nats: Vec<Relay>,
    pub to_database: Vec<Relay>,
    pub nats: Nats,
    database: String,
}

impl Cluster {
    /// `None` without PostgreSQL. The test's runtime needs threads of its own, for the relays.
    pub async fn new(test: &str) -> Option<Cluster> {
        let database = postgres(test).await?;
        let nats = Nats::new(&[]).await;
        let mut cluster = Cluster { hosts: Vec::new(), to_nats: Vec::new(), to_database: Vec::new(), nats, database };
        for _ in 0..3 {
            let to_nats = Relay::to(&cluster.nats.address).await;
            let (to_database, url) = Relay::to_database(&cluster.database).await;
            let host = Host::new(&["--database", &url, "--nats", &to_nats.address]);
            host.until_healthy(true).await;
            cluster.hosts.push(host);
            cluster.to_nats.push(to_nats);
            cluster.to_database.push(to_database);
        }
        cluster.until_whole().await;
        Some(cluster)
    }

    /// Waits until each server knows and reaches all.
    pub async fn until_whole(&self) {
        for host in &self.hosts {
            let is_whole = async || host.metric("servers").await == 3 && host.metric("unreachable_servers").await == 0;
            eventually("the cluster is whole", async || is_whole().await.then_some(())).await;
            host.until_healthy(true).await;
        }
    }

    pub async fn connect_to_database(&self) -> AnyConnection {
        self.hosts[0].connect_to_database(&Some(self.database.clone())).await
    }

    /// The oldest first.
    pub async fn leases(&self) -> Vec<i64> {
        let select = sqlx::query_scalar("SELECT id FROM servers ORDER BY id");
        select.fetch_all(&mut self.connect_to_database().await).await.expect("a table")
    }

    /// Waits until the journal has all that has been played so far.
    pub async fn until_journaled(&self) {
        for _ in 0..2 {
            self.hosts[0].until_next_journal_row(&Some(self.database.clone())).await;
        }
    }
}
