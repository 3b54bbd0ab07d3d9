//! The lobby with no gateway and no rooms, so that their events can come in any order.

use std::net::Ipv4Addr;

use super::*;
use crate::Limits;
use crate::events::{
    Addressees, Arrival, Doing, Effect, Envelope, Job, LobbyToRoom, MatchEnd, Memo, PeerReport, Route, Seat, ServerId,
    Vocabulary, WayIn,
};
use crate::testing::{identity, token};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, End};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Name, Side, Sides};

const ROOM: RoomId = RoomId(1);
const SEEK: ClientMessage = ClientMessage::Seek { game: Game::Match3, mode: Mode::Race };

struct Desk {
    lobby: Lobby,
    out: Outbox,
}

impl Desk {
    fn new(limits: Limits) -> Desk {
        Desk {
            lobby: Lobby::new(&Settings { limits, ..Settings::default() }, true, 0, SecretRng::new([0; 32])),
            out: Outbox::default(),
        }
    }

    /// The first two people, paired in a room that has not said that it is open.
    fn with_a_pair() -> Desk {
        let mut desk = Desk::new(Limits::default());
        for number in [1, 2] {
            desk.enter(number, number.into(), Game::ALL);
            desk.ask(number.into(), SEEK, None);
        }
        desk
    }

    /// Gives all that follows.
    fn gateway(&mut self, peer: u64, event: GatewayToLobby) -> Vec<Envelope> {
        self.lobby.on_gateway(PeerId(peer), event, &mut self.out);
        self.out.envelopes.drain(..).collect()
    }

    fn room(&mut self, event: RoomToLobby) -> Vec<Envelope> {
        self.lobby.on_room(ROOM, event, &mut self.out);
        self.out.envelopes.drain(..).collect()
    }

    fn enter(&mut self, number: u8, peer: u64, games: &[Game]) -> Vec<Envelope> {
        let (claim, address) = (Claim::Stored(identity(number)), Ipv4Addr::LOCALHOST.into());
        self.gateway(peer, GatewayToLobby::Enter { token: token(number), claim, arrival: arrival(address, games) })
    }

    fn ask(&mut self, peer: u64, message: ClientMessage, finished_in: Option<RoomId>) -> Vec<Envelope> {
        self.gateway(peer, GatewayToLobby::Request { message, finished_in })
    }
}

fn arrival(address: std::net::IpAddr, games: &[Game]) -> Arrival {
    Arrival { address, way: WayIn::Ssh, known: Vocabulary::knowing(games), connected_at: 0 }
}

fn end() -> End {
    let (id, none) = ("m1".parse().unwrap(), Sides::default());
    End { id, winner: None, reason: Reason::Time, scores: none, tally: none, ratings: None, unsaved: false }
}

fn ended() -> RoomToLobby {
    RoomToLobby::Ended(MatchEnd::Duel(end()))
}

fn route(peer: u64, route: Route) -> Envelope {
    Envelope::LobbyToGateway(LobbyToGateway::Route(PeerId(peer), route))
}

fn to_room(command: LobbyToRoom) -> Envelope {
    Envelope::LobbyToRoom(ROOM, command)
}

fn refusal(envelopes: &[Envelope]) -> Option<ErrorCode> {
    envelopes.iter().find_map(|envelope| match envelope {
        Envelope::LobbyToGateway(LobbyToGateway::Send(Addressees::One(_), ServerMessage::Error { code, .. })) => {
            Some(*code)
        }
        _ => None,
    })
}

fn opened_game(envelopes: &[Envelope]) -> Option<Game> {
    envelopes.iter().find_map(|envelope| match envelope {
        Envelope::LobbyToRoom(_, LobbyToRoom::Open(opening, _)) => Some(opening.info.setup.game),
        _ => None,
    })
}

#[test]
fn players_are_routed_once_their_room_has_opened_and_by_their_newest_connection() {
    let mut desk = Desk::with_a_pair();
    let admitted = desk.enter(2, 7, Game::ALL).pop();
    assert!(matches!(
        admitted,
        Some(Envelope::LobbyToGateway(LobbyToGateway::Admit { in_match: true, route: Route::Lobby, .. }))
    ));
    let routes =
        [route(1, Route::Seat(ROOM, Seat::Duel(Side::First))), route(7, Route::Seat(ROOM, Seat::Duel(Side::Second)))];
    assert_eq!(desk.room(RoomToLobby::Opened), routes);
}

#[test]
fn a_player_may_move_on_as_soon_as_the_gateway_knows_that_they_have_finished() {
    let mut desk = Desk::with_a_pair();
    assert_eq!(refusal(&desk.ask(1, SEEK, None)), Some(ErrorCode::OutOfPlace));
    assert_eq!(refusal(&desk.ask(1, SEEK, Some(RoomId(9)))), Some(ErrorCode::OutOfPlace));
    assert!(desk.ask(1, SEEK, Some(ROOM)).contains(&to_room(LobbyToRoom::ReleaseSeat(Seat::Duel(Side::First)))));
}

#[test]
fn seats_wait_for_dropped_players_until_the_match_ends_and_then_nothing_is_left() {
    let mut desk = Desk::with_a_pair();
    for peer in [1, 2] {
        assert_eq!(desk.gateway(peer, GatewayToLobby::Disconnected), []);
    }
    let closing = [
        LobbyToRoom::ReleaseSeat(Seat::Duel(Side::First)),
        LobbyToRoom::ReleaseSeat(Seat::Duel(Side::Second)),
        LobbyToRoom::Close,
    ];
    assert_eq!(desk.room(ended()), closing.map(to_room));
    assert!(desk.lobby.is_empty());
}

#[test]
fn no_rematch_is_dealt_to_a_player_who_has_left_since_agreeing() {
    for (leaves, dealt) in [(false, 1), (true, 0)] {
        let mut desk = Desk::with_a_pair();
        desk.room(ended());
        if leaves {
            desk.ask(2, ClientMessage::Leave, Some(ROOM));
        }
        assert_eq!(desk.room(RoomToLobby::RematchAgreed { tally: Sides([1, 0]) }).len(), dealt);
    }
}

#[test]
fn a_refused_request_leaves_a_seek_standing() {
    let mut desk = Desk::new(Limits::default());
    desk.enter(1, 1, Game::ALL);
    desk.ask(1, SEEK, None);
    assert_eq!(
        refusal(&desk.ask(1, ClientMessage::Follow { name: Name::fitting("nobody") }, None)),
        Some(ErrorCode::NotFound)
    );
    assert_eq!(desk.lobby.lists(0).waiting.len(), 1);
}

#[test]
fn a_client_is_kept_out_of_every_match_of_a_game_that_it_lacks() {
    let mut desk = Desk::with_a_pair();
    desk.enter(3, 3, &[Game::Chain]);
    let id = desk.lobby.lists(0).live[0].id;
    for message in [SEEK, ClientMessage::Watch { id }, ClientMessage::Follow { name: identity(1).name }] {
        assert_eq!(refusal(&desk.ask(3, message, None)), Some(ErrorCode::NotFound));
    }
    assert_eq!(opened_game(&desk.ask(3, ClientMessage::Tv { step: 0 }, None)), Some(Game::Chain));
}

#[test]
fn a_player_who_has_the_last_bot_can_swap_it_for_another() {
    let mut desk = Desk::new(Limits { bot_matches: 1.try_into().unwrap(), ..Limits::default() });
    let challenge = ClientMessage::Challenge { game: Game::Chain, mode: Mode::Race, level: Level::ALL[0] };
    for number in [1, 2] {
        desk.enter(number, number.into(), Game::ALL);
    }
    desk.ask(1, challenge.clone(), None);
    assert_eq!(refusal(&desk.ask(2, challenge.clone(), None)), Some(ErrorCode::Full));
    desk.room(ended());
    assert_eq!(opened_game(&desk.ask(1, challenge, Some(ROOM))), Some(Game::Chain));
}

#[test]
fn a_failed_room_takes_its_people_with_it_and_leaves_nothing() {
    let mut desk = Desk::with_a_pair();
    desk.enter(3, 3, Game::ALL);
    desk.ask(3, ClientMessage::Tv { step: 0 }, None);
    desk.gateway(2, GatewayToLobby::Disconnected);
    let envelopes = desk.room(RoomToLobby::Failed);
    use {Envelope::LobbyToGateway as To, LobbyToGateway::Dismiss};
    assert!(matches!(envelopes[..], [To(Dismiss(PeerId(1), _)), To(Dismiss(PeerId(3), _))]));
    assert!(desk.lobby.is_empty());
}

#[test]
fn a_crowd_of_tv_viewers_moves_on_in_parts() {
    let mut desk = Desk::new(Limits::default());
    for peer in 10..610 {
        let token = TokenHash::of(&tileduel_shared::Secret::new(peer.to_string()));
        let (claim, address) = (Claim::Guest { bot: false }, Ipv4Addr::LOCALHOST.into());
        desk.gateway(peer, GatewayToLobby::Enter { token, claim, arrival: arrival(address, Game::ALL) });
        desk.ask(peer, ClientMessage::Tv { step: 0 }, None);
    }
    for number in [1, 2] {
        desk.enter(number, number.into(), Game::ALL);
        desk.ask(number.into(), SEEK, None);
    }
    let watching = [500, 510, 520].map(|now| {
        desk.out.now = now;
        desk.lobby.advance(&mut desk.out);
        desk.lobby.placement.seating.rooms.listed().next().unwrap().1.spectators.len()
    });
    assert_eq!(watching, [250, 500, 600]);
}

#[test]
fn a_result_on_screen_holds_no_bot_and_its_rematch_needs_a_free_one() {
    let mut desk = Desk::new(Limits { bot_matches: 1.try_into().unwrap(), ..Limits::default() });
    let challenge = ClientMessage::Challenge { game: Game::Chain, mode: Mode::Race, level: Level::ALL[0] };
    for number in [1, 2] {
        desk.enter(number, number.into(), Game::ALL);
    }
    desk.ask(1, challenge.clone(), None);
    desk.room(ended());
    assert_eq!(opened_game(&desk.ask(2, challenge, None)), Some(Game::Chain));
    let answer = desk.room(RoomToLobby::RematchAgreed { tally: Sides([1, 0]) });
    assert_eq!((&answer[0], refusal(&answer)), (&to_room(LobbyToRoom::NoRematch), Some(ErrorCode::Full)));
}

#[test]
fn a_replay_that_is_lost_with_its_server_is_refused_and_not_waited_for() {
    let mut desk = Desk::new(Limits::default());
    desk.out.members.own = ServerId(1);
    desk.out.members.all = [1, 2, 3].map(ServerId).into();
    for number in [2, 3] {
        let peer = ServerId(number.into()).id(1);
        desk.enter(number, peer, Game::ALL);
        desk.ask(peer, SEEK, None);
    }
    let (room, id) = desk
        .lobby
        .placement
        .seating
        .rooms
        .listed()
        .next()
        .map(|(room, entry)| (room, entry.opening().info.id))
        .unwrap();
    desk.lobby.on_room(room, RoomToLobby::Ended(MatchEnd::Duel(End { id, unsaved: true, ..end() })), &mut desk.out);
    desk.enter(1, ServerId(1).id(1), Game::ALL);
    assert_eq!(refusal(&desk.ask(ServerId(1).id(1), ClientMessage::Replay { id }, None)), None);

    desk.out.members.all.retain(|&server| server != room.server());
    desk.lobby.on_server_gone(&mut desk.out);
    desk.lobby.on_recalled(Some(&Remembered::default()), &mut desk.out);
    assert_eq!(refusal(desk.out.envelopes.make_contiguous()), Some(ErrorCode::Unavailable));
}

#[test]
fn a_new_lobby_asks_the_database_for_a_tournament_that_someone_is_shown_and_it_lacks() {
    let mut desk = Desk::new(Limits::default());
    let id = "w7dq2m9xkc".parse().unwrap();
    let memo = Memo {
        token: token(1),
        identity: identity(1),
        doing: Doing::Nothing,
        channel: None,
        party: None,
        tournament: Some(id),
        contacts: None,
    };
    let arrival = arrival(Ipv4Addr::LOCALHOST.into(), Game::ALL);
    let peers = vec![PeerReport { peer: PeerId(1), arrival, admission: 1, route: Route::Lobby, memo }];
    desk.lobby.rebuild(Remembered::default(), Reports { peers, ..Reports::default() }, &mut desk.out);
    let is_asked = |effect: &Effect| matches!(effect, Effect::Store(Job::Query { query: Query::Tournament { id: asked, .. }, .. }) if *asked == id);
    assert!(desk.out.effects.iter().any(is_asked));
}
