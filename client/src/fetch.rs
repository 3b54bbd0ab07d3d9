//! Fetching a finished match's replay from a server, with no screen.

use tileduel_shared::replay::Replay;
use tileduel_shared::{MatchId, Name, Secret};
use tokio::time::{Duration, Instant};

use crate::online::{Credentials, Links, Query, Session, SessionEvent, Target};
use crate::{Address, Error, Network};

/// The server holds back the replay of a match that is about to end.
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn fetch_replay(
    server: Address,
    id: MatchId,
    password: Option<Secret>,
    network: Network,
) -> Result<Replay, Error> {
    let credentials = Credentials { guest: true, password, ..Credentials::new(Name::fitting("guest")) };
    let mut session = Session::new(Target::Remote(server.clone()), credentials);
    session.set_lobby_in_view(false);
    let mut links = Links::new(network);
    let started = Instant::now();
    loop {
        for command in session.take_commands() {
            links.run(command);
        }
        let event = tokio::time::timeout_at(started + PATIENCE, links.next()).await;
        let event =
            event.map_err(|_| Error::new(format!("{server} has not sent the replay; the match may still be on")))?;
        session.on_link(event, started.elapsed().as_millis() as u64);
        while let Some(event) = session.next_event() {
            match event {
                SessionEvent::Welcomed => {
                    session.query(Query::Replay { id });
                }
                SessionEvent::Replay { replay, .. } => return Ok(*replay),
                SessionEvent::ReplayRefused(cause) => return Err(Error::new(&*cause)),
                SessionEvent::NeedsPassword(cause) => {
                    return Err(Error::new(format!("{cause}; give it with --password")));
                }
                SessionEvent::Failed(cause) => return Err(cause),
                _ => {}
            }
        }
    }
}
