//! Which servers an envelope is for.

use crate::events::{Addressees, Envelope, LobbyToGateway, Members, PeerId, RoomId, RoomToGateway, ServerId};

/// Fills `servers`, each once. `watching` gives the servers on which a room has spectators.
pub(crate) fn find_servers<Watching: Iterator<Item = ServerId>>(
    envelope: &Envelope,
    members: &Members,
    watching: impl FnOnce(RoomId) -> Watching,
    servers: &mut Vec<ServerId>,
) {
    servers.clear();
    match envelope {
        // They would pile up, and only the newest counts.
        Envelope::Standings(_) => servers.extend(members.lobby().filter(|&lobby| members.can_reach(lobby))),
        Envelope::GatewayToLobby(..) | Envelope::RoomToLobby(..) | Envelope::Report(..) | Envelope::Question(..) => {
            servers.extend(members.lobby())
        }
        Envelope::GatewayToRoom(room, _) | Envelope::LobbyToRoom(room, _) => servers.push(room.server()),
        Envelope::Errand(server, ..) => servers.push(*server),
        Envelope::Reply(ticket, _) => servers.push(ticket.server),
        Envelope::LobbyToGateway(command) => match peers_of(command) {
            Some(peers) => servers.extend(peers.iter().map(|peer| peer.server())),
            None => servers.extend(&members.all),
        },
        Envelope::RoomToGateway(room, event) => {
            let (players, for_spectators) = audience_of(event);
            servers.extend(players.map(|peer| peer.server()));
            if for_spectators {
                servers.extend(watching(*room));
            }
        }
    }
    servers.sort_unstable();
    servers.dedup();
}

/// `None` for a message that each gateway finds the recipients of.
fn peers_of(command: &LobbyToGateway) -> Option<&[PeerId]> {
    use LobbyToGateway::*;
    match command {
        Admit { peer, .. }
        | Keep { peer, .. }
        | Unknown(peer)
        | NameTaken(peer)
        | Route(peer, _)
        | ShowLists(peer, _)
        | ConfirmResult(peer)
        | Dismiss(peer, _)
        | Send(Addressees::One(peer), _) => Some(std::slice::from_ref(peer)),
        Send(Addressees::Many(peers), _) => Some(peers),
        Send(Addressees::Lobby | Addressees::LobbyExcept(_) | Addressees::Everyone, _) => None,
    }
}

/// The peers that it names, and whether the spectators get it too.
fn audience_of(event: &RoomToGateway) -> (impl Iterator<Item = &PeerId>, bool) {
    use RoomToGateway::*;
    let (pair, list, for_spectators): (&[Option<PeerId>], &[PeerId], _) = match event {
        Show { players, spectators, .. } => (players, &[], *spectators),
        ShowMany { players, spectators, .. } => (&[], players, *spectators),
        Introduction(peer, _) | Reply(peer, _) | SeatChanged(peer, _) | RollCall(peer) => {
            (&[], std::slice::from_ref(peer), false)
        }
    };
    (pair.iter().flatten().chain(list), for_spectators)
}
