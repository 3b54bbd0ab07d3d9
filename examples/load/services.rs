//! What the servers of a cluster need: a NATS of our own, and an empty database on the caller's PostgreSQL.

use std::net::{SocketAddr, TcpListener};
use std::process::Stdio;
use std::time::Duration;

use sqlx::{AnyConnection, Connection};

use crate::child::Process;
use crate::options::Options;
use crate::server::Server;
use crate::{Result, kernel};

const DATABASE: &str = "tileduel_load";

/// A cluster on an empty database.
pub struct TwoServers {
    pub servers: [Server; 2],
    pub nats: Process,
}

impl TwoServers {
    pub async fn start(options: &Options) -> Result<TwoServers> {
        let (database, address) = (empty_database(options).await?, free_address()?);
        let nats = start_nats(address, options).await?;
        let flags = ["--database", &database, "--nats", &address.to_string()];
        let servers = [Server::start_with(&flags, options).await?, Server::start_with(&flags, options).await?];
        Ok(TwoServers { servers, nats })
    }
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

/// It shares the servers' core.
pub async fn start_nats(address: SocketAddr, options: &Options) -> Result<Process> {
    let mut command = kernel::on_core(options.server_core, &options.nats_server);
    command.args(["-a", "127.0.0.1", "-p", &address.port().to_string()]).stderr(Stdio::null());
    let process = Process(command.spawn()?);
    for _ in 0..100 {
        if tokio::net::TcpStream::connect(address).await.is_ok() {
            return Ok(process);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Err("NATS did not start; install nats-server, or give --nats-server".into())
}

/// Gives its URL.
pub async fn empty_database(options: &Options) -> Result<String> {
    let url = options.database.as_deref().ok_or("give a PostgreSQL on this machine with --database")?;
    let mut server = connect(url).await?;
    for sql in [format!("DROP DATABASE IF EXISTS {DATABASE} WITH (FORCE)"), format!("CREATE DATABASE {DATABASE}")] {
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut server).await?;
    }
    Ok(format!("{}/{DATABASE}", url.rsplit_once('/').ok_or("--database names no database")?.0))
}

pub async fn connect(url: &str) -> Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    Ok(AnyConnection::connect(url).await?)
}
