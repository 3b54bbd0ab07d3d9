//! The test bench: it starts a server on its own core, seats clients on it, and measures rounds.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use tempfile::TempDir;
use tileduel_shared::protocol::ClientMessage;
use tokio::runtime::Handle;

use crate::child::{self, Child};
use crate::cpu_time::CpuTime;
use crate::group::Group;
use crate::player::{self, Player, SEEK};
use crate::rounds::{Round, Rounds};
use crate::script::Schedule;
use crate::{Options, Result, kernel, node_player};

pub const ROUNDS: u64 = 3;
/// A server gets this long to finish starting before its idle memory is read.
const SETTLE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tileduel,
    Relay,
    Colyseus,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Tileduel => "tileduel",
            Kind::Relay => "Node relay",
            Kind::Colyseus => "Colyseus",
        }
    }
}

pub struct Server {
    kind: Kind,
    child: Child,
    idle_kib: f64,
    /// Fields drop in order, so the directory outlives the process.
    _data: TempDir,
}

impl Server {
    pub fn address(&self) -> SocketAddr {
        self.child.address
    }

    pub fn pid(&self) -> u32 {
        self.child.process.0.id()
    }
}

pub struct Harness {
    pub options: Options,
    pub tileduel: PathBuf,
    /// Runs clients only while the timed players have nothing to do.
    pub background: Handle,
    /// Counts the seconds of warming up and measuring.
    pub bar: ProgressBar,
}

impl Harness {
    pub async fn start(&self, kind: Kind, purpose: &str) -> Result<Server> {
        self.bar.set_prefix(format!("{purpose}, {}", kind.name()));
        self.bar.set_message("starting");
        let (core, data) = (self.options.server_core, tempfile::tempdir()?);
        let node = |script| -> Result<_> {
            let peers = Path::new(env!("CARGO_MANIFEST_DIR")).join("bench");
            if !peers.join("node_modules").is_dir() {
                return Err(format!("the peers are not installed; run \"npm install\" in {}", peers.display()).into());
            }
            let mut command = kernel::on_core(core, &self.options.node);
            command.arg(peers.join(script)).env("NODE_ENV", "production");
            Ok(command)
        };
        let command = match kind {
            Kind::Tileduel => child::serving(kernel::on_core(core, &self.tileduel), data.path()),
            Kind::Relay => node("relay.js")?,
            Kind::Colyseus => node("colyseus.js")?,
        };
        let child = Child::start(command).await?;
        tokio::time::sleep(SETTLE).await;
        Ok(Server { kind, idle_kib: kernel::resident_kib(child.process.0.id())?, child, _data: data })
    }

    /// Fills `matches` rooms with two players each. On tileduel they send `again` when a match ends.
    pub async fn seat(
        &self,
        server: &Server,
        matches: usize,
        schedule: Schedule,
        again: &ClientMessage,
    ) -> Result<Group> {
        let (kind, address) = (server.kind, server.address());
        let join = |player: usize| {
            // Neighbours share a room, and move half a period apart so that no write carries two updates.
            let (room, requests) = (player / 2, [SEEK, again.clone()]);
            let schedule = schedule.share(room + player % 2 * matches, 2 * matches);
            async move {
                match kind {
                    Kind::Tileduel => Player::join(address, player::hello("player", player), requests, schedule).await,
                    Kind::Relay => node_player::play_on_relay(address, player, room, schedule).await,
                    Kind::Colyseus => node_player::play_on_colyseus(address, player, room, schedule).await,
                }
            }
        };
        Group::connect(&Handle::current(), 2 * matches, &self.bar, join).await
    }

    /// Warms up, and measures rounds of `seconds` with the `timed` clients while `others` add their load.
    pub async fn measure(&self, server: Server, seconds: u64, mut timed: Group, mut others: Group) -> Result<Rounds> {
        self.pass(self.options.warm_up, "warming up").await;
        let mut rounds = Vec::new();
        for number in 1..=ROUNDS {
            let (server_before, own_before) = (CpuTime::of(server.pid())?, CpuTime::of(std::process::id())?);
            drop((timed.counters.take(), others.counters.take()));
            let began = Instant::now();
            self.pass(seconds, &format!("round {number} of {ROUNDS}")).await;
            timed.check().and(others.check())?;
            rounds.push(Round {
                seconds: began.elapsed().as_secs_f64(),
                server_micros: CpuTime::of(server.pid())?.micros_since(&server_before),
                generator_micros: CpuTime::of(std::process::id())?.micros_since(&own_before),
                grown_kib: kernel::resident_kib(server.pid())? - server.idle_kib,
                timed: timed.counters.take(),
                others: others.counters.take(),
            });
        }
        Ok(Rounds(rounds))
    }

    /// Lets time go by on the progress bar.
    pub async fn pass(&self, seconds: u64, doing: &str) {
        self.bar.set_message(doing.to_owned());
        for _ in 0..seconds {
            tokio::time::sleep(Duration::from_secs(1)).await;
            self.bar.inc(1);
        }
    }
}
