//! What the peers of one gateway need when another server falls silent, or takes the lobby over.

use tileduel_shared::protocol::ServerMessage;

use super::peers::{Peers, Stage};
use crate::events::{Envelope, Members, Outbox, PeerId, PeerReport, Report, Route};

pub(super) fn tell_of_silent_rooms(before: &Members, peers: &Peers, out: &mut Outbox) {
    for (&id, peer) in &peers.by_id {
        let (Route::Seat(room, _) | Route::Spectator(room)) = peer.route else { continue };
        let [was_held, is_held] = [before, &out.members].map(|members| members.unreachable.contains(&room.server()));
        // A match whose server has gone stays held, until another sends its `start`.
        if is_held != was_held && out.members.has(room.server()) {
            peers.send_one(id, ServerMessage::Held { is_held }, out);
        }
    }
}

/// Whoever asks later is told then.
pub(super) fn tell_of_silent_lobby(before: &Members, peers: &Peers, out: &mut Outbox) {
    if before.can_reach_lobby() && !out.members.can_reach_lobby() {
        for id in peers.welcomed(|peer| peer.custody.as_ref().is_some_and(|custody| !custody.unsettled.is_empty())) {
            peers.tell_of_silent_lobby(id, out);
        }
    }
}

/// The room that owed one may have gone with its server, after the lobby had closed it.
pub(super) fn ask_again_for_replays(before: &Members, peers: &mut Peers, out: &mut Outbox) {
    if before.all.iter().all(|&server| out.members.has(server)) {
        return;
    }
    for (&id, peer) in &mut peers.by_id {
        if let Some(custody) = &mut peer.custody
            && let Some(request) = custody.replay_request_with_a_room()
            && custody.note_request(&request).is_ok()
        {
            out.gateway_to_lobby(id, request);
        }
    }
}

/// Gives the peers of whom the last lobby has left no memo. They must connect again.
pub(super) fn report_peers(peers: &Peers, out: &mut Outbox) -> Vec<PeerId> {
    let mut unknown = Vec::new();
    for (&id, peer) in peers.by_id.iter().filter(|(_, peer)| matches!(peer.stage, Stage::Welcomed)) {
        let Some(memo) = peer.custody.as_ref().and_then(|custody| custody.memo.as_deref()).cloned() else {
            unknown.push(id);
            continue;
        };
        let report =
            PeerReport { peer: id, arrival: peer.arrival(), admission: peer.admission, route: peer.route, memo };
        out.envelopes.push_back(Envelope::Report(id.server(), Report::Peer(Box::new(report))));
    }
    unknown
}

/// Asks a new lobby for all that the last has left open.
pub(super) fn repeat_requests(peers: &mut Peers, out: &mut Outbox) {
    let mut endings = Vec::new();
    for (&id, peer) in &mut peers.by_id {
        if let Stage::LoggingIn(login) = &peer.stage
            && let Some(claim) = &login.claimed
        {
            out.gateway_to_lobby(id, login.entry(claim.clone(), peer.arrival()));
        }
        if let Some(custody) = &mut peer.custody {
            endings.extend(custody.end_offers().into_iter().map(|ending| (id, ending)));
            for request in custody.open_requests() {
                out.gateway_to_lobby(id, request.clone());
            }
        }
    }
    for (id, ending) in endings {
        peers.send_one(id, ending, out);
    }
}
