//! Three servers, each with a relay of its own to NATS and to PostgreSQL, and what can befall them.

use std::net::SocketAddr;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::relay::{Relay, Weather};
use crate::child::{self, Child, Process};
use crate::options::Options;
use crate::{Result, kernel, services};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill,
    Stop,
    Freeze,
    CutFromNats,
    CutFromDatabase,
    NatsDown,
    DatabaseDown,
}

impl Fault {
    pub const ALL: [Fault; 7] = [
        Fault::Kill,
        Fault::Stop,
        Fault::Freeze,
        Fault::CutFromNats,
        Fault::CutFromDatabase,
        Fault::NatsDown,
        Fault::DatabaseDown,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Fault::Kill => "kill -9",
            Fault::Stop => "SIGTERM",
            Fault::Freeze => "One frozen",
            Fault::CutFromNats => "One without NATS",
            Fault::CutFromDatabase => "One without PostgreSQL",
            Fault::NatsDown => "NATS down",
            Fault::DatabaseDown => "PostgreSQL down",
        }
    }
}

struct Member {
    process: Option<Process>,
    address: SocketAddr,
    to_nats: Relay,
    to_database: Relay,
    database: String,
    data: TempDir,
}

impl Member {
    async fn start(&mut self, options: &Options) -> Result {
        self.process = None;
        let mut command = kernel::on_core(options.server_core, &child::tileduel_binary(options.server.as_deref())?);
        command.args(["serve", "--listen", &self.address.to_string(), "--database", &self.database]);
        command.args(["--nats", &self.to_nats.address, "--data"]).arg(self.data.path());
        self.process = Some(Child::start(command).await?.process);
        Ok(())
    }

    fn signal(&self, signal: Signal) -> Result {
        Ok(kill_process(Pid::from_child(&self.process.as_ref().ok_or("it does not run")?.0), signal)?)
    }
}

pub struct Cluster {
    members: Vec<Member>,
    nats: Option<Process>,
    nats_address: SocketAddr,
}

impl Cluster {
    pub async fn start(database: &str, options: &Options) -> Result<Cluster> {
        let nats_address = services::free_address()?;
        let nats = Some(services::start_nats(nats_address, options).await?);
        let mut members = Vec::new();
        for _ in 0..3 {
            let to_nats = Relay::to(&nats_address.to_string()).await;
            let (to_database, database) = Relay::to_database(database).await;
            let (address, data) = (services::free_address()?, tempfile::tempdir()?);
            let mut member = Member { process: None, address, to_nats, to_database, database, data };
            member.start(options).await?;
            members.push(member);
        }
        Ok(Cluster { members, nats, nats_address })
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.members.iter().map(|member| member.address).collect()
    }

    pub fn cause(&mut self, fault: Fault, server: usize) -> Result {
        match fault {
            Fault::Kill => self.members[server].signal(Signal::KILL)?,
            Fault::Stop => self.members[server].signal(Signal::TERM)?,
            Fault::Freeze => self.members[server].signal(Signal::STOP)?,
            Fault::NatsDown => self.nats = None,
            _ => self.set_weather(fault, server, Weather::Held),
        }
        Ok(())
    }

    pub async fn mend(&mut self, fault: Fault, server: usize, options: &Options) -> Result {
        match fault {
            Fault::Kill | Fault::Stop => self.members[server].start(options).await?,
            Fault::Freeze => self.members[server].signal(Signal::CONT)?,
            Fault::NatsDown => self.nats = Some(services::start_nats(self.nats_address, options).await?),
            _ => self.set_weather(fault, server, Weather::Clear),
        }
        Ok(())
    }

    fn set_weather(&self, fault: Fault, server: usize, weather: Weather) {
        match fault {
            Fault::CutFromNats => self.members[server].to_nats.set(weather),
            Fault::CutFromDatabase => self.members[server].to_database.set(weather),
            _ => {
                for member in &self.members {
                    member.to_database.set(weather);
                }
            }
        }
    }
}
