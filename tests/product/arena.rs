//! Tournaments through real sockets: a whole one with a crash in it, and the host's, a bot's and a projector's commands.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::{Value, json};
use tileduel_shared::protocol::{EntrantState, Phase, ServerMessage, Tournament};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, MatchId, Move, Side};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use crate::rig::{Home, Host, Peer, awaited, databases};

/// The stronger wins, since the weaker resigns. So the first player's wins count double soon.
const BY_STRENGTH: [&str; 5] = ["ana", "bo", "cy", "di", "sleeper"];
const RESIGNS_AFTER_MOVES: u32 = 12;
const DOWN: Duration = Duration::from_secs(10);

/// A match as its player was told of it.
#[derive(Debug)]
struct Told {
    id: MatchId,
    opponent: String,
    /// Before any doubling.
    points: u32,
}

struct Entrant {
    name: &'static str,
    peer: Peer,
    told: Vec<Told>,
    /// The match, the side and the opponent.
    playing: Option<(MatchId, Side, String)>,
    seq: u32,
    moves: u32,
    latest: Option<Tournament>,
}

impl Entrant {
    async fn arrive(host: &Host, name: &'static str) -> Entrant {
        Entrant {
            name,
            peer: host.join_newest(name).await,
            told: Vec::new(),
            playing: None,
            seq: 0,
            moves: 0,
            latest: None,
        }
    }

    fn rank(name: &str) -> Option<usize> {
        BY_STRENGTH.iter().position(|known| *known == name)
    }

    fn hear(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::Start(start) => {
                let you = start.you.expect("nobody is made to watch");
                (self.seq, self.moves) = (start.sides[you].seq, 0);
                self.playing = Some((start.id, you, start.sides[you.other()].name.to_string()));
            }
            ServerMessage::Update(update) if self.playing.as_ref().is_some_and(|(_, you, _)| *you == update.side) => {
                self.moves += u32::from(update.played.is_some());
            }
            ServerMessage::End(end) => {
                let Some((id, you, opponent)) = self.playing.take_if(|(id, ..)| *id == end.id) else { return };
                let points = match end.winner {
                    None if end.reason == Reason::Aborted => 2 * u32::from(opponent == "sleeper"),
                    None => panic!("{end:?} has no winner"),
                    Some(winner) => 2 * u32::from(winner == you),
                };
                self.told.push(Told { id, opponent, points });
            }
            ServerMessage::Tournament(tournament) => self.latest = Some(*tournament),
            _ => {}
        }
    }

    fn act(&mut self) {
        let Some((_, _, opponent)) = self.playing.as_ref().filter(|_| self.name != "sleeper") else { return };
        if self.moves >= RESIGNS_AFTER_MOVES && Entrant::rank(self.name) > Entrant::rank(opponent) {
            return self.peer.send(json!("resign"));
        }
        self.seq += 1;
        self.peer.send(json!({"play": {"seq": self.seq, "move": Move::Slide(Direction::ALL[self.seq as usize % 4])}}));
    }

    /// Plays until told to stop, or until the server has gone.
    async fn play(&mut self, stop: &watch::Sender<bool>, has_come: impl Fn(&Entrant) -> bool) {
        let mut act_at = Instant::now();
        while !*stop.borrow() {
            match timeout(Duration::from_millis(100), self.peer.next()).await {
                Ok(Some(message)) => self.hear(message),
                Ok(None) => return,
                Err(_) => {}
            }
            if Instant::now() >= act_at {
                act_at = Instant::now() + Duration::from_millis(400);
                self.act();
            }
            if has_come(self) {
                stop.send_replace(true);
            }
        }
    }

    fn state(&self) -> Option<EntrantState> {
        Some(self.latest.as_ref()?.you.as_ref()?.state)
    }

    fn points(&self) -> u32 {
        let is_doubled =
            |number: usize| number >= 2 && self.told[number - 2..number].iter().all(|told| told.points == 2);
        self.told.iter().enumerate().map(|(number, told)| told.points << u32::from(is_doubled(number))).sum()
    }
}

/// Everyone plays until something has come about for the one of this name.
async fn play_until(entrants: &mut [Entrant], name: &str, has_come: impl Fn(&Entrant) -> bool) {
    let (stop, has_come) = (watch::Sender::new(false), |entrant: &Entrant| entrant.name == name && has_come(entrant));
    let playing = join_all(entrants.iter_mut().map(|entrant| entrant.play(&stop, has_come)));
    timeout(Duration::from_secs(600), playing).await.expect("it comes about");
    assert!(*stop.borrow(), "the server has gone");
}

async fn show(peer: &mut Peer, id: &Value) -> Tournament {
    peer.drain().await;
    peer.send(json!({"show_tournament": {"id": id}}));
    awaited!(peer, ServerMessage::Tournament(tournament) => *tournament)
}

/// The kill comes early in a match, when none is about to end, so that everyone is told of every result.
async fn crash(host: &mut Host, database: &Option<String>, entrants: &mut [Entrant], id: &Value) {
    let is_early = |entrant: &Entrant| entrant.playing.is_some() && (1..=3).contains(&entrant.moves);
    play_until(entrants, "ana", is_early).await;
    let mut onlooker = host.join_newest("onlooker").await;
    let mut before = show(&mut onlooker, id).await;
    for _ in 0..3 {
        host.until_next_journal_row(database).await;
        before = show(&mut onlooker, id).await;
    }
    host.stop(Signal::KILL);
    for entrant in entrants.iter_mut() {
        while let Some(message) = entrant.peer.next().await {
            entrant.hear(message);
        }
    }
    sleep(DOWN).await;
    host.start();
    let after = show(&mut host.return_as(&onlooker).await, id).await;
    assert!(after.ends_in_ms + DOWN.as_millis() as u32 > before.ends_in_ms, "the clock ran on");
    assert!(after.live.iter().any(|live| Some(live.id) == entrants[0].playing.as_ref().map(|(id, ..)| *id)));
    for entrant in entrants {
        entrant.peer = host.return_as(&entrant.peer).await;
        entrant.latest = None;
    }
}

async fn run_tournament(database: Option<String>) {
    let mut host = Host::on(&database);
    let mut entrants = Vec::new();
    for name in ["ana", "bo", "cy", "sleeper"] {
        entrants.push(Entrant::arrive(&host, name).await);
    }
    let plan = json!({"name": "Games night", "game": "2048", "mode": "race", "minutes": 5, "starts_in_s": 2});
    entrants[0].peer.send(json!({ "open_tournament": plan }));
    let id = entrants[0].peer.json("tournament").await["id"].clone();
    let [enter, pause] = ["enter_tournament", "pause_tournament"].map(|name| json!({name: {"id": id}}));
    for entrant in &mut entrants {
        entrant.peer.send(enter.clone());
        for message in entrant.peer.drain().await {
            entrant.hear(message);
        }
    }

    play_until(&mut entrants, "sleeper", |sleeper| sleeper.state() == Some(EntrantState::Paused)).await;
    entrants.push(Entrant::arrive(&host, "di").await);
    entrants[4].peer.send(enter.clone());
    play_until(&mut entrants, "di", |late| !late.told.is_empty()).await;

    entrants[1].peer.send(pause);
    play_until(&mut entrants, "bo", |bo| bo.state() == Some(EntrantState::Paused) && bo.playing.is_none()).await;
    let [played_by_ana, played_by_bo] = [0, 1].map(|number| entrants[number].told.len());
    play_until(&mut entrants, "ana", |ana| ana.told.len() > played_by_ana + 1).await;
    crash(&mut host, &database, &mut entrants, &id).await;
    play_until(&mut entrants, "bo", |bo| bo.state() == Some(EntrantState::Paused)).await;
    assert_eq!(entrants[1].told.len(), played_by_bo);
    entrants[1].peer.send(enter);

    for name in BY_STRENGTH {
        play_until(&mut entrants, name, |entrant| {
            entrant.latest.as_ref().is_some_and(|latest| latest.phase == Phase::Finished)
        })
        .await;
    }
    assert!(entrants[1].told.len() > played_by_bo && entrants[3].told.len() == 1);
    let finished = entrants[0].latest.clone().expect("it has finished");
    assert_table(&finished, &entrants);

    host.stop(Signal::TERM);
    host.start();
    let mut reader = host.join_newest("reader").await;
    let stored = show(&mut reader, &id).await;
    assert_table(&stored, &entrants);
    assert_eq!(
        Vec::from_iter(stored.podium.iter().map(|row| &row.name)),
        Vec::from_iter(finished.standings[..3].iter().map(|row| &row.name))
    );
    reader.send(json!({"profile": {"name": "ana"}}));
    let podium = &reader.json("podiums").await["podiums"][0];
    assert_eq!((&podium["id"], &podium["place"], &podium["entrants"]), (&id, &json!(1), &json!(5)));
}

/// Works the table out from the results that the players were told, and from nothing else.
fn assert_table(tournament: &Tournament, entrants: &[Entrant]) {
    let points = BTreeMap::from_iter(entrants.iter().map(|entrant| (entrant.name, entrant.points())));
    let mut expected = Vec::new();
    for entrant in entrants {
        let opposition: u32 = entrant.told.iter().map(|told| points[&*told.opponent]).sum();
        let results: String = entrant.told.iter().map(|told| if told.points == 2 { 'W' } else { 'L' }).collect();
        expected.push((entrant.points(), 100 * opposition / results.len() as u32, entrant.name, json!(results)));
        let is_mutual = |told: &Told| {
            entrants.iter().flat_map(|other| &other.told).filter(|other| other.id == told.id).count() == 2
        };
        assert!(entrant.told.iter().all(is_mutual), "{:?}", entrant.told);
    }
    expected.sort_by_key(|&(points, opposition, ..)| std::cmp::Reverse((points, opposition)));
    let standings = tournament.standings.iter().map(|row| (row.points, row.opposition, &*row.name, json!(row.results)));
    assert_eq!(Vec::from_iter(standings), expected);
    assert!(points["ana"] > 2 * entrants[0].told.len() as u32, "no win counted double");
}

/// It takes the five minutes that the shortest tournament does. Tests start in the order of their names, so this is first.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_whole_tournament_with_a_late_entrant_a_no_show_a_pause_and_a_crash_has_the_table_that_its_results_give() {
    let running = Vec::from_iter(databases("tournament").await.into_iter().map(run_tournament));
    join_all(running).await;
}

#[test]
fn the_host_opens_one_that_bots_and_a_player_enter_and_a_projector_shows() {
    let host = Host::new(&[]);
    let (status, opened) =
        host.admin(&["tournament", "open", "Games", "night", "--starts-in", "0", "--bots", "--private"]);
    assert_eq!(status, 0, "{opened}");
    assert!(opened.contains(&format!("tileduel play {} --join", host.address)), "{opened}");
    let after = |flag: &str| opened.split(flag).nth(1).unwrap().split_whitespace().next().unwrap();
    let (code, id) = (after("--join "), after("--tournament "));
    let mut projector = host.home.tty(&["watch", &host.address, "--tournament", id]);
    projector.see("Games night").see(&format!("tileduel play {} --join {code}", host.address));
    let bots = [("one", id), ("two", code)].map(|(name, named)| {
        let mut command =
            host.home.command(&["bot", &host.address, "--level", "1", "--name", name, "--tournament", named]);
        command.stdout(Stdio::piped()).spawn().unwrap()
    });
    projector.see("1st v 2nd");

    let mut ana = host.home.tty(&["play", &host.address, "--join", &code.to_uppercase()]);
    ana.see("Waiting for an opponent").see("1st v 2nd").press("thello\r").see("ana: hello");
    projector.see(" 3 ana");
    assert!(host.admin(&["tournament", "list"]).1.contains("3 entered\tby the host, private"));
    assert_eq!(host.admin(&["tournament", "remove", id, "ANA"]).0, 0);
    ana.see("You have been removed from Games night.");
    assert_eq!(host.admin(&["tournament", "cancel", code]), (0, "called off Games night\n".into()));
    ana.see("Called off");
    for bot in bots {
        let output = bot.wait_with_output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("entered Games night"));
    }
    assert_eq!(projector.press("q").finish(), 0);
    let mut mistyped = host.home.tty(&["watch", &host.address, "--tournament", "nosuchone"]);
    assert_eq!(mistyped.see("no tournament has the id nosuchone").finish(), 1);
}

#[test]
fn the_config_schedules_tournaments_and_names_a_mistake_in_one() {
    let home = Home::new();
    let hourly = "player_tournaments = false\n[[tournaments]]\nname = 'Hourly'\ngame = 'Match-3'\nminutes = 20\nevery = 'hour'\n";
    home.write("wrong.toml", format!("{hourly}at = '7pm'"));
    let (status, complaint) = home.run(&["serve", "--config", "wrong.toml"], "");
    assert!(status == 1 && complaint.contains("line 2: at must be the minute"), "{complaint}");
    home.write("wrong.toml", hourly.replace("20", "'20'"));
    assert!(home.run(&["serve", "--config", "wrong.toml"], "").1.contains("minutes must be a whole number"));
    home.write("server.toml", format!("{hourly}at = ':30'"));
    let host = Host::in_home(home, &["--config", "server.toml"]);
    let mut ana = host.home.tty(&["play", &host.address]);
    ana.see("Tournament: Hourly")
        .press("ssssssssss\r")
        .see("Open it")
        .press("\r")
        .see("only the host opens tournaments");
}
