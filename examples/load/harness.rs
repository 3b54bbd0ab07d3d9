//! The steps that workloads share: starting a server, seating players on it, and measuring rounds.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use tileduel_shared::protocol::ClientMessage;
use tokio::runtime::Handle;

use crate::cpu_time::CpuTime;
use crate::group::Group;
use crate::options::Options;
use crate::player::{self, Player, SEEK};
use crate::rounds::{Round, Rounds};
use crate::schedule::Schedule;
use crate::server::{Kind, Server};
use crate::{Result, node_player};

pub const ROUNDS: u64 = 3;

pub struct Harness {
    pub options: Options,
    /// Runs clients only while the timed ones have nothing to do.
    pub background: Handle,
    /// Counts the seconds of warming up and measuring.
    pub bar: ProgressBar,
}

impl Harness {
    pub async fn start(&self, kind: Kind, purpose: &str) -> Result<Server> {
        self.announce(kind, purpose);
        Server::start(kind, &self.options).await
    }

    pub async fn start_with_ssh(&self, kind: Kind, purpose: &str) -> Result<(Server, SocketAddr)> {
        self.announce(kind, purpose);
        Server::start_with_ssh(kind, &self.options).await
    }

    fn announce(&self, kind: Kind, purpose: &str) {
        self.bar.set_prefix(format!("{purpose}, {}", kind.name()));
        self.bar.set_message("starting");
    }

    /// Fills `matches` rooms with two players each. On tileduel they send `again` when a match ends.
    pub async fn seat(&self, server: &Server, matches: usize, moves: Schedule, again: &ClientMessage) -> Result<Group> {
        let kind = server.kind;
        let address = server.address();
        let join = |number: usize| {
            // Neighbours share a room, and move half a period apart so that no write carries two updates.
            let room = number / 2;
            let side = number % 2;
            let schedule = moves.staggered(room + side * matches, 2 * matches);
            let endpoint = server.endpoint();
            let requests = [SEEK, again.clone()];
            async move {
                match kind {
                    Kind::Tileduel | Kind::OtherBuild => {
                        Player::join(endpoint?, player::hello("player", number), requests, schedule).await
                    }
                    Kind::Relay => node_player::play_on_relay(address, number, room, schedule).await,
                    Kind::Colyseus => node_player::play_on_colyseus(address, number, room, schedule).await,
                }
            }
        };
        Group::connect(&Handle::current(), 2 * matches, &self.bar, join).await
    }

    /// Warms up, and measures rounds of `seconds` with the `timed` clients while `others` add their load.
    pub async fn measure(&self, server: Server, seconds: u64, timed: Group, others: Group) -> Result<Rounds> {
        self.measure_on(&server, seconds, timed, others).await
    }

    /// The same, and the server stays up.
    pub async fn measure_on(&self, server: &Server, seconds: u64, timed: Group, others: Group) -> Result<Rounds> {
        self.warm_up().await;
        self.measure_rounds(server, seconds, timed, others).await
    }

    pub async fn warm_up(&self) {
        self.wait(self.options.warm_up, "warming up").await;
    }

    /// The clients leave after the last round.
    pub async fn measure_rounds(&self, server: &Server, seconds: u64, timed: Group, others: Group) -> Result<Rounds> {
        self.measure_with_helpers(server, &[], seconds, timed, others).await
    }

    /// The CPU of the `helpers`' processes counts as the server's.
    pub async fn measure_with_helpers(
        &self,
        server: &Server,
        helpers: &[u32],
        seconds: u64,
        mut timed: Group,
        mut others: Group,
    ) -> Result<Rounds> {
        let pids = [&[server.pid()], helpers].concat();
        let cpu_times = || pids.iter().map(|&pid| CpuTime::of(pid)).collect::<std::io::Result<Vec<_>>>();
        let mut rounds = Vec::new();
        for number in 1..=ROUNDS {
            let before = cpu_times()?;
            let generator_before = CpuTime::of(std::process::id())?;
            timed.counters.reset();
            others.counters.reset();
            let began = Instant::now();
            self.wait(seconds, &format!("round {number} of {ROUNDS}")).await;
            timed.check()?;
            others.check()?;
            rounds.push(Round {
                seconds: began.elapsed().as_secs_f64(),
                server_micros: cpu_times()?.iter().zip(&before).map(|(now, before)| now.micros_since(before)).sum(),
                generator_micros: CpuTime::of(std::process::id())?.micros_since(&generator_before),
                grown_kib: server.grown_kib()?,
                timed: timed.counters.take(),
                others: others.counters.take(),
            });
        }
        Ok(Rounds(rounds))
    }

    /// Lets time go by on the progress bar.
    pub async fn wait(&self, seconds: u64, doing: &str) {
        self.bar.set_message(doing.to_owned());
        for _ in 0..seconds {
            tokio::time::sleep(Duration::from_secs(1)).await;
            self.bar.inc(1);
        }
    }
}
