//! The servers that can be measured, and one that is running on its own core.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::child::{self, Child};
use crate::endpoint::Endpoint;
use crate::options::Options;
use crate::{Result, kernel};

/// A server gets this long to finish starting before its idle memory is read.
const SETTLE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tileduel,
    /// The tileduel binary that `--against` names.
    OtherBuild,
    Relay,
    Colyseus,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Tileduel => "tileduel",
            Kind::OtherBuild => "other build",
            Kind::Relay => "Node relay",
            Kind::Colyseus => "Colyseus",
        }
    }

    fn command(self, options: &Options, data: &Path) -> Result<Command> {
        let tileduel = |binary: &Path| child::serving(kernel::on_core(options.server_core, binary), data);
        match self {
            Kind::Tileduel => Ok(tileduel(&child::tileduel_binary(options.server.as_deref())?)),
            Kind::OtherBuild => Ok(tileduel(options.against.as_deref().ok_or("give the other build with --against")?)),
            Kind::Relay => node_command(options, "relay.js"),
            Kind::Colyseus => node_command(options, "colyseus.js"),
        }
    }
}

fn node_command(options: &Options, script: &str) -> Result<Command> {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR")).join("bench");
    if !bench.join("node_modules").is_dir() {
        return Err(format!("the Node servers are not installed; run \"npm install\" in {}", bench.display()).into());
    }
    let mut command = kernel::on_core(options.server_core, &options.node);
    command.arg(bench.join(script)).env("NODE_ENV", "production");
    Ok(command)
}

pub struct Server {
    pub kind: Kind,
    child: Child,
    /// Only tileduel has one.
    endpoint: Option<Endpoint>,
    idle_kib: f64,
    /// Fields drop in order, so the directory outlives the process.
    _data: Option<TempDir>,
}

impl Server {
    pub async fn start(kind: Kind, options: &Options) -> Result<Server> {
        let data = tempfile::tempdir()?;
        let server = Server::start_in(kind, options, data.path()).await?;
        Ok(Server { _data: Some(data), ..server })
    }

    /// On a data directory of the caller's.
    pub async fn start_in(kind: Kind, options: &Options, data: &Path) -> Result<Server> {
        Server::settle(kind, Child::start(kind.command(options, data)?).await?).await
    }

    /// A tileduel with more flags.
    pub async fn start_with(flags: &[&str], options: &Options) -> Result<Server> {
        let data = tempfile::tempdir()?;
        let mut command = Kind::Tileduel.command(options, data.path())?;
        command.args(flags);
        let server = Server::settle(Kind::Tileduel, Child::start(command).await?).await?;
        Ok(Server { _data: Some(data), ..server })
    }

    /// A tileduel that serves SSH too, and the address for that.
    pub async fn start_with_ssh(kind: Kind, options: &Options) -> Result<(Server, SocketAddr)> {
        let data = tempfile::tempdir()?;
        let mut command = kind.command(options, data.path())?;
        command.args(["--ssh", "127.0.0.1:0"]);
        let (process, [address, ssh_address]) = child::run_server(command).await?;
        let server = Server::settle(kind, Child { process, address }).await?;
        Ok((Server { _data: Some(data), ..server }, ssh_address))
    }

    async fn settle(kind: Kind, child: Child) -> Result<Server> {
        let endpoint = match kind {
            Kind::Tileduel | Kind::OtherBuild => Some(Endpoint::negotiate(child.address).await?),
            Kind::Relay | Kind::Colyseus => None,
        };
        tokio::time::sleep(SETTLE).await;
        let idle_kib = kernel::resident_kib(child.process.0.id())?;
        Ok(Server { kind, child, endpoint, idle_kib, _data: None })
    }

    pub fn address(&self) -> SocketAddr {
        self.child.address
    }

    pub fn endpoint(&self) -> Result<Endpoint> {
        self.endpoint.ok_or_else(|| format!("{} does not speak tileduel's protocol", self.kind.name()).into())
    }

    pub fn pid(&self) -> u32 {
        self.child.process.0.id()
    }

    /// Its resident memory, less what it had before the load came.
    pub fn grown_kib(&self) -> Result<f64> {
        Ok(kernel::resident_kib(self.pid())? - self.idle_kib)
    }
}
