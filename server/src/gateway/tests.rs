//! The gateway with no lobby and no rooms, and the step down to older versions.

use std::net::Ipv4Addr;

use serde_json::json;
use tileduel_shared::protocol::{Hello, LobbyChanges};
use tileduel_shared::{Game, Name, Side};

use super::*;
use crate::events::{Addressees, ServerId, Vocabulary, WayIn};

const ROOM: RoomId = RoomId(1);

struct Front {
    gateway: Gateway,
    out: Outbox,
}

impl Front {
    /// Peer 1 speaks version 1, and peer 2 version 2.
    fn new() -> Front {
        let gateway = Gateway::new(&Settings::default(), false, SecretRng::new([0; 32]));
        let mut front = Front { gateway, out: Outbox::default() };
        for protocol in [1, 2] {
            let peer = PeerId(protocol.into());
            let hello = ClientMessage::Hello(Hello { protocol, ..Hello::new("ana") });
            for event in
                [SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket), SocketEvent::Message(hello)]
            {
                front.gateway.on_socket(peer, event, &mut front.out);
            }
            let sent = front.lobby(LobbyToGateway::Admit {
                admission: 1,
                peer,
                name: Name::fitting("ana"),
                has_account: true,
                in_match: false,
                route: Route::Lobby,
            });
            assert!(matches!(&sent[..], [(_, ServerMessage::Welcome(welcome))] if welcome.protocol == protocol));
        }
        front
    }

    fn lobby(&mut self, command: LobbyToGateway) -> Vec<(u64, ServerMessage)> {
        self.gateway.on_lobby(command, &mut self.out);
        self.sent()
    }

    fn room(&mut self, room: RoomId, event: RoomToGateway) -> Vec<(u64, ServerMessage)> {
        self.gateway.on_room(room, event, &mut self.out);
        self.sent()
    }

    fn sent(&mut self) -> Vec<(u64, ServerMessage)> {
        let mut sent = Vec::new();
        for effect in self.out.effects.drain(..) {
            let (peers, message) = match effect {
                Effect::Send(Recipients::Few(peers), message) => (peers.into_iter().flatten().collect(), message),
                Effect::Send(Recipients::Crowd(peers), message) => (peers, message),
                _ => continue,
            };
            sent.extend(peers.into_iter().map(|peer| (peer.0, message.clone())));
        }
        sent
    }
}

fn news() -> ServerMessage {
    ServerMessage::Spectators { count: 7 }
}

#[test]
fn each_peer_is_sent_only_what_its_version_knows() {
    let mut front = Front::new();
    let changes = ServerMessage::LobbyChanged(LobbyChanges::default());
    for to in [Addressees::Lobby, Addressees::Many(vec![PeerId(1), PeerId(2)])] {
        assert_eq!(front.lobby(LobbyToGateway::Send(to, changes.clone())), [(2, changes.clone())]);
    }
    assert_eq!(front.lobby(LobbyToGateway::Send(Addressees::One(PeerId(1)), changes)), []);
    assert_eq!(front.lobby(LobbyToGateway::Send(Addressees::Everyone, news())).len(), 2);
}

#[test]
fn a_game_that_a_client_lacks_is_taken_out_of_whatever_holds_it() {
    let player = json!({"name": "bo", "bot": false, "rating": null});
    let for_both = |make: &dyn Fn(&str) -> serde_json::Value| json!([make("chain"), make("2048")]);
    let live = for_both(
        &|game| json!({"id": "x", "game": game, "mode": "race", "players": [player, player], "scores": [0, 0], "clock_ms": 0, "spectators": 0}),
    );
    let waiting = for_both(&|game| json!({"player": player, "game": game, "mode": "race"}));
    let ratings =
        for_both(&|game| json!({"game": game, "rating": 1500, "matches": 1, "provisional": true, "chart": []}));
    let history = for_both(
        &|game| json!({"id": "x", "game": game, "mode": "race", "opponent": "cy", "verdict": "won", "reason": "time", "played_at": 0, "rating": null}),
    );
    let lists = json!({"live": live, "waiting": waiting, "online": [], "live_count": 2, "online_count": 5});
    for (message, kept) in [
        (json!({"matches": lists}), 2),
        (json!({"lobby_changed": lists}), 2),
        (
            json!({"profile": {"name": "bo", "bot": false, "ratings": ratings, "head_to_head": [], "history": history}}),
            2,
        ),
        (json!({"leaderboard": {"game": "chain", "bots": false, "standings": []}}), 0),
        (json!({"seeking": {"game": "chain", "mode": "race"}}), 0),
    ] {
        let message = serde_json::from_value(message).unwrap();
        let stepped = step_down(&message, &Vocabulary::knowing(&[Game::Classic])).unwrap();
        let text = serde_json::to_string(&stepped).unwrap();
        assert_eq!((text.matches("\"chain\"").count(), text.matches("\"2048\"").count()), (0, kept), "{text}");
    }
}

#[test]
fn a_room_that_a_player_has_left_is_no_longer_heard() {
    let mut front = Front::new();
    let show = RoomToGateway::Show { players: [Some(PeerId(1)), None], spectators: false, message: news() };
    front.lobby(LobbyToGateway::Route(PeerId(1), Route::Seat(ROOM, Seat::Duel(Side::First))));
    assert_eq!(front.room(ROOM, show.clone()), [(1, news())]);
    front.lobby(LobbyToGateway::Route(PeerId(1), Route::Seat(RoomId(2), Seat::Duel(Side::First))));
    assert_eq!(front.room(ROOM, show), []);
}

#[test]
fn a_player_who_leaves_is_told_so_unless_they_have_the_result() {
    for (state, told) in [(SeatState::Playing, 1), (SeatState::Finished, 1), (SeatState::Told, 0)] {
        let mut front = Front::new();
        front.lobby(LobbyToGateway::Route(PeerId(1), Route::Seat(ROOM, Seat::Duel(Side::Second))));
        front.room(ROOM, RoomToGateway::SeatChanged(PeerId(1), state));
        let sent = front.lobby(LobbyToGateway::Route(PeerId(1), Route::Lobby));
        assert_eq!(sent, vec![(1, ServerMessage::Left { side: Side::Second }); told]);
    }
}

#[test]
fn a_spectator_hears_a_room_only_from_its_introduction_until_they_leave() {
    let mut front = Front::new();
    let show = RoomToGateway::Show { players: [None; 2], spectators: true, message: news() };
    let introduction = RoomToGateway::Introduction(PeerId(2), news());
    front.lobby(LobbyToGateway::Route(PeerId(2), Route::Spectator(ROOM)));
    assert_eq!([&show, &introduction, &show].map(|event| front.room(ROOM, event.clone()).len()), [0, 1, 1]);
    front.lobby(LobbyToGateway::Route(PeerId(2), Route::Lobby));
    assert_eq!([&introduction, &show].map(|event| front.room(ROOM, event.clone()).len()), [0, 0]);
}

#[test]
fn a_server_with_neither_the_database_nor_the_other_servers_admits_nobody() {
    for (unreachable, is_refused) in [(vec![], false), (vec![ServerId(2)], true)] {
        let gateway = Gateway::new(&Settings::default(), true, SecretRng::new([0; 32]));
        let members =
            Members { all: vec![ServerId::ALONE, ServerId(2)], unreachable, has_database: false, ..Members::default() };
        let (mut front, peer) = (Front { gateway, out: Outbox { members, ..Outbox::default() } }, PeerId(1));
        let hello = SocketEvent::Message(ClientMessage::Hello(Hello::new("ana")));
        for event in [SocketEvent::Opened(Ipv4Addr::LOCALHOST.into(), WayIn::WebSocket), hello] {
            front.gateway.on_socket(peer, event, &mut front.out);
        }

        let refusal = matches!(front.sent()[..], [(1, ServerMessage::Error { code: ErrorCode::Unavailable, .. })]);
        assert_eq!(refusal, is_refused);
    }
}

#[test]
fn a_replay_that_has_not_come_is_asked_for_again_when_a_server_goes() {
    let (mut front, peer, id) = (Front::new(), PeerId(2), "m1".parse().unwrap());
    front.gateway.peers.by_id.get_mut(&peer).unwrap().custody = Some(Box::default());
    front.gateway.on_socket(peer, SocketEvent::Message(ClientMessage::Replay { id }), &mut front.out);
    let before = Members { all: vec![ServerId::ALONE, ServerId(1)], ..Members::default() };
    let asked_after_a_loss = |front: &mut Front| {
        front.gateway.peers.by_id.get_mut(&peer).unwrap().custody.as_mut().unwrap().unsettled.clear();
        front.out.envelopes.clear();
        front.gateway.on_members(&before, &mut front.out);
        front.out.envelopes.len()
    };
    assert_eq!(asked_after_a_loss(&mut front), 1);
    front.room(ROOM, RoomToGateway::Reply(peer, ServerMessage::Replay { id, file: Vec::new() }));
    assert_eq!(asked_after_a_loss(&mut front), 0);
}
