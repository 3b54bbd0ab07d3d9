//! What each client must believe once the faults are over, and the news has had time to reach it.

use tileduel_client::internals::{Activity, Session};
use tileduel_shared::MatchId;

use crate::server::Servers;
use crate::visitor::Visitor;

/// Fails with the first thing that a client and the server, or two clients, see differently.
pub fn check(servers: &Servers, visitors: &[Visitor]) -> Result<(), String> {
    for visitor in visitors {
        check_visitor(visitor, servers, visitors).map_err(|fault| format!("{} {fault}", visitor.name()))?;
    }
    Ok(())
}

fn check_visitor(visitor: &Visitor, servers: &Servers, visitors: &[Visitor]) -> Result<(), String> {
    let session = &visitor.session;
    let link = visitor.link.filter(|_| session.is_up()).and_then(|link| servers.traffic.link(link));
    let Some(link) = link else { return Err("has no link".into()) };
    let session_of = |name| visitors.iter().map(|other| &other.session).find(|other| other.name() == Some(name));
    let in_view = session.view().map(|view| view.id());

    if session.party() != link.party.as_ref() {
        return Err(format!("is in {:?}, and for the server in {:?}", session.party(), link.party));
    }
    if let Some(party) = session.party() {
        for member in &party.members {
            if member.away || session_of(&member.name).and_then(|other| other.party()) != Some(party) {
                return Err(format!("and {} differ over {party:?}", member.name));
            }
        }
        if party.live.is_some() && in_view != party.live {
            return Err(format!("sees {in_view:?} in {party:?}"));
        }
    }
    if link.playing && in_view != link.in_view {
        return Err(format!("sees {in_view:?}, and has a seat in {:?}", link.in_view));
    }
    // One whose result was announced unsaved is played again, if its server and the lobby were both lost.
    let may_be_replayed = |id| servers.traffic.faults.lobby_moves > 0 && servers.database.announced.contains_key(&id);
    let has_ended = |id| servers.database.results.contains_key(&id) && !may_be_replayed(id);
    // Whoever has lost their seat unseen gets the replay once the others have finished.
    let is_played_on = |id| visitors.iter().filter_map(|other| live_match(&other.session)).any(|live| live == id);
    if let Some(id) = in_view.filter(|_| session.view().is_some_and(|view| !view.is_over()))
        && (link.in_view != in_view || has_ended(id))
        && !(live_match(session).is_none() && !has_ended(id) && is_played_on(id))
    {
        return Err(format!("waits for {id} to go on"));
    }
    if session.view().is_some_and(|view| view.timeline().is_held && !view.is_over()) {
        return Err(format!("still takes {in_view:?} to be held"));
    }
    if let Some(name) = session.activity().followed()
        && let Some(theirs) = session_of(name).filter(|other| other.is_at_stake()).and_then(|other| other.view())
        && servers.traffic.listed.contains(&theirs.id())
        && in_view != Some(theirs.id())
    {
        return Err(format!("follows {name}, and does not see {}", theirs.id()));
    }
    let social = session.social();
    let stored = servers.database.contacts.get(visitor.name()).cloned().unwrap_or_default();
    if social.contacts != stored || social.sent.is_some() || !social.received.is_empty() {
        return Err(format!("has {social:?}, where every challenge has lapsed and the database has {stored:?}"));
    }
    if session.awaits_answer() {
        return Err("still waits for an answer".into());
    }
    Ok(())
}

fn live_match(session: &Session) -> Option<MatchId> {
    match session.activity() {
        Activity::Playing(view) | Activity::Watching(view, _) if !view.is_over() => Some(view.id()),
        _ => None,
    }
}
