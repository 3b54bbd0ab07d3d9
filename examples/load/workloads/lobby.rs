//! What people who sit in the lobby cost, and whether that grows in line with their number and not with its square.

use tokio::runtime::Handle;

use crate::Result;
use crate::figure::Figure;
use crate::group::Group;
use crate::harness::Harness;
use crate::idler::{Idler, PING_EVERY};
use crate::options::Options;
use crate::player::hello;
use crate::rounds::Round;
use crate::schedule::Schedule;
use crate::server::Kind;

const FEW: usize = 1_000;
const MANY: usize = 10_000;
/// This many say a line with each ping, in a lobby of any size.
const CHATTING: usize = 10;

/// What one lobby costs, as the medians of its rounds.
struct Cost {
    server_percent: f64,
    bytes_a_player_second: f64,
    kib_a_player: f64,
    generator_percent: f64,
}

impl Cost {
    fn figures(&self, case: &str, baseline: Option<(&str, &Cost)>) -> [Figure; 4] {
        let figure = |name: &str, unit, of: fn(&Cost) -> f64| {
            let figure = Figure::new(format!("{case}: {name}"), of(self), unit);
            match baseline {
                Some((baseline, theirs)) => figure.against(baseline, of(theirs)),
                None => figure,
            }
        };
        [
            figure("server's core in use", "%", |cost| cost.server_percent),
            figure("traffic to a player", "B/s", |cost| cost.bytes_a_player_second),
            figure("memory a player", "KiB", |cost| cost.kib_a_player),
            figure("generator's core in use", "%", |cost| cost.generator_percent),
        ]
    }
}

pub fn seconds(options: &Options) -> u64 {
    let servers = if options.against.is_some() { 5 } else { 3 };
    servers * options.seconds_a_server(options.seconds)
}

pub async fn run(harness: &Harness) -> Result<Vec<Figure>> {
    let few = harness.options.scaled(FEW);
    let many = harness.options.scaled(MANY);
    let mut figures = vec![Figure::new("Players", many as f64, "")];

    let idle = sit(harness, Kind::Tileduel, many, 0).await?;
    if harness.options.against.is_some() {
        let theirs = sit(harness, Kind::OtherBuild, many, 0).await?;
        figures.extend(idle.figures("Idle", Some((Kind::OtherBuild.name(), &theirs))));
    } else {
        figures.extend(idle.figures("Idle", None));
    }

    let case = format!("{CHATTING} chatting");
    let chatting = sit(harness, Kind::Tileduel, many, CHATTING).await?;
    if harness.options.against.is_some() {
        let theirs = sit(harness, Kind::OtherBuild, many, CHATTING).await?;
        figures.extend(chatting.figures(&case, Some((Kind::OtherBuild.name(), &theirs))));
    }
    let small = sit(harness, Kind::Tileduel, few, CHATTING).await?;
    figures.extend(chatting.figures(&case, Some((&format!("{few} players"), &small))));
    Ok(figures)
}

async fn sit(harness: &Harness, kind: Kind, players: usize, chatting: usize) -> Result<Cost> {
    let server = harness.start(kind, &format!("{players} in the lobby, {chatting} chatting")).await?;
    let endpoint = server.endpoint()?;
    let schedule = Schedule::every(PING_EVERY);
    let join = |number: usize| {
        let chats = chatting > 0 && number.is_multiple_of(players.div_ceil(chatting));
        Idler::join(endpoint, hello("idler", number), chats, schedule.staggered(number, players))
    };
    let idlers = Group::connect(&Handle::current(), players, &harness.bar, join).await?;
    let rounds = harness.measure(server, harness.options.seconds, idlers, Group::default()).await?;
    Ok(Cost {
        server_percent: rounds.median(Round::server_percent),
        bytes_a_player_second: rounds.median(|round| round.timed.bytes as f64 / round.seconds) / players as f64,
        kib_a_player: rounds.median(|round| round.grown_kib) / players as f64,
        generator_percent: rounds.median(Round::generator_percent),
    })
}
