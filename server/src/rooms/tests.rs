//! Rooms with no lobby and no gateway: commands in, events out.

use smallvec::smallvec;
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{End, ErrorCode, RatingChange, ServerMessage, Start};
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Game, Move, Name, Side, Sides, Text};

use super::*;
use crate::events::{Contestant, Effect, Job, JournalEntry, PeerId, Policy, Progress, RoomToGateway, Seat, SeatState};
use crate::testing::{opening, outcome_of};

const ROOM: RoomId = RoomId(1);
const ANA: PeerId = PeerId(1);
const BO: PeerId = PeerId(2);

fn connect(peer: PeerId, side: Side) -> GatewayToRoom {
    GatewayToRoom::Connect { peer, seat: Seat::Duel(side), admission: peer.0, knows_result: false }
}

struct Table {
    rooms: Rooms,
    out: Outbox,
}

impl Table {
    /// A room whose countdown is over, with both players connected and nothing in the outbox.
    fn new(policy: Policy, storage: StorageHealth) -> Table {
        let mut table = Table { rooms: Rooms::new(&Limits::default(), storage), out: Outbox::default() };
        table.lobby(LobbyToRoom::Open(Box::new(opening(1, Game::Classic, policy)), None));
        table.gateway(connect(ANA, Side::First));
        table.gateway(connect(BO, Side::Second));
        table.advance(3_000);
        table.clear();
        table
    }

    fn lobby(&mut self, command: LobbyToRoom) {
        self.rooms.on_lobby(ROOM, command, &mut self.out);
    }

    fn gateway(&mut self, command: GatewayToRoom) {
        self.rooms.on_gateway(ROOM, command, &mut self.out);
    }

    fn advance(&mut self, ms: u64) {
        self.out.now += ms;
        self.rooms.advance(&mut self.out);
    }

    fn clear(&mut self) {
        self.out = Outbox { now: self.out.now, ..Outbox::default() };
    }

    fn slide_every_way(&mut self, peer: PeerId) {
        for (seq, direction) in (1..).zip(Direction::ALL) {
            self.gateway(GatewayToRoom::Play { peer, seq, played: Move::Slide(direction), at: None });
        }
    }

    fn bo_resigns(&mut self) {
        self.slide_every_way(ANA);
        self.slide_every_way(BO);
        self.gateway(GatewayToRoom::Resign(BO));
        self.advance(10);
    }

    fn save(&mut self) {
        let change = RatingChange { before: 1500, after: 1662 };
        let (id, accounts) = ("m1".parse().unwrap(), Sides::default());
        let saved = Saved {
            id,
            game: Game::Classic,
            accounts,
            ratings: Some(Sides([change; 2])),
            last_rated_today: false,
            tournament: None,
        };
        self.rooms.on_saved(ROOM, saved, &mut self.out);
    }

    fn sent_to(&self, wanted: PeerId) -> Vec<&ServerMessage> {
        let messages = self.out.envelopes.iter().filter_map(|envelope| match envelope {
            Envelope::RoomToGateway(_, RoomToGateway::Show { players, message, .. })
                if players.contains(&Some(wanted)) =>
            {
                Some(message)
            }
            Envelope::RoomToGateway(_, RoomToGateway::ShowMany { players, spared, message, .. })
                if players.contains(&wanted) && !spared.contains(&wanted) =>
            {
                Some(message)
            }
            Envelope::RoomToGateway(_, RoomToGateway::Reply(peer, message)) if *peer == wanted => Some(message),
            _ => None,
        });
        messages.collect()
    }

    fn end(&self) -> Option<&End> {
        self.sent_to(ANA).into_iter().find_map(|message| match message {
            ServerMessage::End(end) => Some(end),
            _ => None,
        })
    }

    fn lobby_heard(&self) -> Vec<&RoomToLobby> {
        let events = self.out.envelopes.iter().filter_map(|envelope| match envelope {
            Envelope::RoomToLobby(_, event) => Some(event),
            _ => None,
        });
        events.collect()
    }

    fn journaled(&self) -> Vec<&JournalEntry> {
        let rows = self.out.effects.iter().filter_map(|effect| match effect {
            Effect::Store(Job::Journal { entries, .. }) => Some(entries),
            _ => None,
        });
        rows.flatten().collect()
    }
}

#[test]
fn a_result_is_announced_once_it_is_saved_and_the_lobby_is_told_each_step() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.bo_resigns();
    assert_eq!((table.end(), table.lobby_heard()), (None, vec![&RoomToLobby::Decided { aborted_by: None }]));
    table.clear();
    table.save();
    let end = table.end().unwrap();
    assert_eq!((end.winner, end.unsaved, end.ratings.is_some()), (Some(Side::First), false, true));
    assert!(matches!(table.lobby_heard()[..], [RoomToLobby::Saved(_, [Some(ANA), Some(BO)]), RoomToLobby::Ended(_)]));
}

#[test]
fn a_result_that_the_database_is_slow_to_take_is_announced_as_unsaved_and_then_as_saved() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.bo_resigns();
    table.advance(2_999);
    assert_eq!(table.end(), None);
    table.advance(1);
    assert!(table.end().unwrap().unsaved);
    table.clear();
    table.save();
    assert!(matches!(
        table.sent_to(ANA)[..],
        [ServerMessage::Saved { ratings: Some(_), .. }, ServerMessage::Notice { .. }]
    ));
}

#[test]
fn a_replay_that_is_asked_for_while_the_match_is_ending_comes_with_the_result() {
    let (early, leaver, late) = (PeerId(7), PeerId(8), PeerId(9));
    let id = "m1".parse().unwrap();
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.slide_every_way(ANA);
    table.slide_every_way(BO);
    table.advance(100);
    table.lobby(LobbyToRoom::SendReplay(early, id));
    table.lobby(LobbyToRoom::ReleaseSeat(Seat::Duel(Side::Second)));
    assert!(table.rooms.rooms[&ROOM].room.is_live());
    table.lobby(LobbyToRoom::SendReplay(leaver, id));
    table.advance(1_000);
    assert!(!table.rooms.rooms[&ROOM].room.is_live());
    for _ in 0..50 {
        table.lobby(LobbyToRoom::SendReplay(late, id));
    }
    assert!(matches!(table.sent_to(early)[..], [ServerMessage::Error { code: ErrorCode::NotFound, .. }]));
    assert!(table.sent_to(leaver).is_empty());
    assert!(matches!(table.sent_to(late)[..], [ServerMessage::Error { .. }]), "only 50 may wait");
    table.clear();
    table.save();
    assert!(matches!(table.sent_to(leaver)[..], [ServerMessage::Replay { .. }]));
    assert_eq!(table.sent_to(late).len(), 49);
}

#[test]
fn a_room_that_is_told_of_a_failing_database_does_not_wait_for_it() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.rooms.on_storage_health(StorageHealth::Failing);
    table.bo_resigns();
    assert!(table.end().unwrap().unsaved);
}

#[test]
fn a_room_that_is_not_journaled_stores_nothing_and_one_without_rematches_refuses_them() {
    let mut table = Table::new(Policy::EXHIBITION, StorageHealth::Working);
    table.advance(500);
    table.bo_resigns();
    assert!(!table.end().unwrap().unsaved);
    assert!(!table.out.effects.iter().any(|effect| matches!(effect, Effect::Store(_))));
    table.clear();
    table.gateway(GatewayToRoom::OfferRematch(ANA));
    assert!(matches!(table.sent_to(ANA)[..], [ServerMessage::Error { code: ErrorCode::OutOfPlace, .. }]));
}

#[test]
fn a_rematch_is_agreed_once_and_played_in_the_same_room() {
    let mut table = Table::new(Policy::INVITED, StorageHealth::Absent);
    table.bo_resigns();
    table.clear();
    for peer in [ANA, ANA, BO, BO] {
        table.gateway(GatewayToRoom::OfferRematch(peer));
    }
    assert_eq!(table.sent_to(BO), [&ServerMessage::Rematch { side: Side::First }]);
    assert_eq!(table.lobby_heard(), [&RoomToLobby::RematchAgreed { tally: Sides([1, 0]) }]);
    table.clear();
    let next = opening(2, Game::Classic, Policy::INVITED);
    let info = next.info;
    table.lobby(LobbyToRoom::Rematch(Box::new(next)));
    assert!(
        matches!(table.sent_to(BO)[..], [ServerMessage::Start(start)] if (start.id, start.starts_in_ms) == (info.id, 3_000))
    );
    assert!(
        table
            .out
            .envelopes
            .contains(&Envelope::RoomToGateway(ROOM, RoomToGateway::SeatChanged(BO, SeatState::Playing)))
    );
}

#[test]
fn leaving_before_a_move_aborts_and_the_lobby_learns_who_did() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Absent);
    table.lobby(LobbyToRoom::ReleaseSeat(Seat::Duel(Side::Second)));
    assert_eq!(table.end().unwrap().reason, Reason::Aborted);
    assert_eq!(table.sent_to(ANA).last(), Some(&&ServerMessage::Left { side: Side::Second }));
    assert!(matches!(
        table.lobby_heard()[..],
        [RoomToLobby::Decided { aborted_by: Some(Sides([false, true])) }, RoomToLobby::Ended(_)]
    ));
}

#[test]
fn what_arrives_late_from_a_peer_that_has_lost_its_seat_changes_nothing() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Absent);
    let newer = PeerId(3);
    table.gateway(connect(newer, Side::Second));
    table.clear();
    table.slide_every_way(BO);
    for command in [GatewayToRoom::Away(BO), GatewayToRoom::Resign(BO), GatewayToRoom::Disconnect(BO)] {
        table.gateway(command);
    }
    assert!(table.out.envelopes.is_empty());
    table.lobby(LobbyToRoom::ReleaseSeat(Seat::Duel(Side::Second)));
    table.gateway(connect(newer, Side::Second));
    assert!(table.sent_to(newer).is_empty());
}

#[test]
fn the_journal_gets_only_what_is_new_until_a_row_is_lost() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.slide_every_way(ANA);
    table.advance(500);
    table.advance(500);
    table.rooms.on_journal_lost();
    table.advance(500);
    let [moves, nothing, whole] = table.journaled()[..] else { panic!("three entries") };
    assert!(moves.opening.is_none() && !moves.inputs.is_empty());
    assert_eq!((nothing.offset as usize, nothing.inputs.len()), (moves.inputs.len(), 0));
    assert!(whole.opening.is_some() && whole.inputs == moves.inputs);
}

#[test]
fn players_get_the_last_fifty_lines_of_the_spectators_at_the_end() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Absent);
    for number in 0..60 {
        table.lobby(LobbyToRoom::Chat {
            from: Name::fitting("cy"),
            text: Text::new(number.to_string()),
            is_player: false,
            spared: Vec::new(),
            spared_sides: Sides::default(),
        });
    }
    assert!(table.sent_to(ANA).is_empty());
    table.bo_resigns();
    let lines = table.sent_to(ANA).into_iter().filter_map(|message| match message {
        ServerMessage::Chat { text, .. } => text.parse::<u32>().ok(),
        _ => None,
    });
    assert!(lines.eq(10..60));
}

#[test]
fn a_panic_in_one_room_ends_that_match_alone_and_unrated() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    let spared = RoomId(2);
    let other = opening(2, Game::Classic, Policy::PAIRED);
    assert!(other.info.rated);
    table.rooms.on_lobby(spared, LobbyToRoom::Open(Box::new(other), None), &mut table.out);
    table.clear();
    table.rooms.guarded(ROOM, &mut table.out, |_, _| panic!("a planted fault"));
    let [Effect::Count(Counted::RoomFault), Effect::Count(Counted::MatchEnded(_)), Effect::Store(Job::Record(result))] =
        &table.out.effects[..]
    else {
        panic!("one result and its counts, and nothing else")
    };
    assert_eq!((outcome_of(result).reason, outcome_of(result).winner, result.rated), (Reason::Fault, None, false));
    assert!(table.rooms.rooms[&spared].room.is_live() && !table.rooms.rooms[&ROOM].room.is_live());
}

#[test]
fn a_panic_with_no_match_left_to_end_closes_the_room() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Absent);
    table.bo_resigns();
    table.clear();
    table.rooms.guarded(ROOM, &mut table.out, |_, _| panic!("a planted fault"));
    assert_eq!((table.lobby_heard(), table.rooms.count()), (vec![&RoomToLobby::Failed], 0));
}

#[test]
fn a_match_whose_restoring_panics_gets_a_result_and_so_leaves_the_journal() {
    let mut table = Table { rooms: Rooms::new(&Limits::default(), StorageHealth::Working), out: Outbox::default() };
    let history = History {
        ending: None,
        log: Default::default(),
        progress: Progress { reached: smallvec![0; 2], left: smallvec![false; 2] },
    };
    let opening = opening(1, Game::Classic, Policy::PAIRED);
    table.rooms.restore(ROOM, opening, &history, |_, _, _, _| panic!("a planted fault"), &mut table.out);
    let Some(Effect::Store(Job::Record(result))) = table.out.effects.last() else { panic!("a result") };
    assert_eq!((outcome_of(result).reason, result.rated), (Reason::Fault, false));
}

#[test]
fn a_restart_does_not_make_a_bot_think_its_first_move_over_again() {
    let mut table = Table { rooms: Rooms::new(&Limits::default(), StorageHealth::Absent), out: Outbox::default() };
    let mut opening = opening(1, Game::Match3, Policy::AGAINST_BOT);
    opening.contestants[1] = Contestant::built_in(Level::ALL[0]);
    let progress = Progress { reached: smallvec![14_500; 2], left: smallvec![false; 2] };
    table
        .lobby(LobbyToRoom::Open(Box::new(opening), Some(History { ending: None, log: Default::default(), progress })));
    table.gateway(connect(ANA, Side::First));
    table.advance(3_100);
    assert!(table.out.effects.iter().any(|effect| matches!(effect, Effect::Think(_))));
}

/// Ana has moved, and has paused a match against a bot at 0:01.
fn paused_by_ana() -> Table {
    let mut table = Table { rooms: Rooms::new(&Limits::default(), StorageHealth::Absent), out: Outbox::default() };
    let mut opening = opening(1, Game::Classic, Policy::AGAINST_BOT);
    opening.contestants[1] = Contestant::built_in(Level::ALL[0]);
    table.lobby(LobbyToRoom::Open(Box::new(opening), None));
    table.gateway(connect(ANA, Side::First));
    table.advance(4_000);
    table.slide_every_way(ANA);
    table.gateway(GatewayToRoom::Pause(ANA));
    table
}

fn last_start(table: &Table) -> &Start {
    let mut starts = table.sent_to(ANA).into_iter().filter_map(|message| match message {
        ServerMessage::Start(start) => Some(start),
        _ => None,
    });
    starts.next_back().unwrap()
}

fn is_refused(table: &Table, wanted: ErrorCode) -> bool {
    matches!(table.sent_to(ANA).last(), Some(ServerMessage::Error { code, .. }) if *code == wanted)
}

#[test]
fn a_players_pauses_stop_the_clock_for_fifteen_minutes_in_all() {
    let mut table = paused_by_ana();
    assert_eq!(last_start(&table).paused_ms, Some(900_000));
    table.gateway(GatewayToRoom::Away(ANA));
    table.advance(600_000);
    table.gateway(GatewayToRoom::Back(ANA));
    assert!(last_start(&table).paused_ms.is_some());
    table.gateway(GatewayToRoom::Resume(ANA));
    let start = last_start(&table);
    assert_eq!((start.paused_ms, start.starts_in_ms, start.clock_ms), (None, 3_000, 1_000));

    table.gateway(GatewayToRoom::Pause(ANA));
    assert_eq!(last_start(&table).paused_ms, Some(300_000));
    table.advance(300_000);
    assert_eq!((last_start(&table).paused_ms, table.end()), (None, None));
    table.gateway(GatewayToRoom::Pause(ANA));
    assert!(is_refused(&table, ErrorCode::TooFast));
}

#[test]
fn resigning_in_a_pause_ends_the_match_with_no_countdown() {
    let mut table = paused_by_ana();
    table.gateway(GatewayToRoom::Resign(ANA));
    table.advance(10);
    assert_eq!(table.end().map(|end| (end.winner, end.reason)), Some((Some(Side::Second), Reason::Resigned)));
}

#[test]
fn a_pause_ends_with_its_players_connection() {
    let mut table = paused_by_ana();
    table.gateway(GatewayToRoom::Disconnect(ANA));
    table.advance(34_000);
    assert!(table.lobby_heard().iter().any(|event| matches!(event, RoomToLobby::Ended(_))));
}

#[test]
fn a_match_between_people_cannot_be_paused() {
    let mut table = Table::new(Policy::INVITED, StorageHealth::Absent);
    table.gateway(GatewayToRoom::Pause(ANA));
    assert!(is_refused(&table, ErrorCode::OutOfPlace) && table.sent_to(BO).is_empty());
}

#[test]
fn no_match_begins_after_the_last_journal_of_a_stopping_server() {
    let mut table = Table { rooms: Rooms::new(&Limits::default(), StorageHealth::Working), out: Outbox::default() };
    table.rooms.is_closed = true;
    table.lobby(LobbyToRoom::Open(Box::new(opening(1, Game::Classic, Policy::PAIRED)), None));
    assert_eq!((table.rooms.count(), table.lobby_heard().len()), (0, 0));
}

#[test]
fn whoever_connects_to_a_held_match_is_told_that_it_is_held() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.gateway(GatewayToRoom::Disconnect(BO));
    table.out.members.unreachable.push(ServerId(2));
    table.rooms.on_members(&mut table.out);
    table.gateway(connect(PeerId(3), Side::Second));
    let heard = table.sent_to(PeerId(3));
    assert!(matches!(heard[..], [ServerMessage::Start(_), ServerMessage::Held { is_held: true }]), "{heard:?}");
}

#[test]
fn a_player_who_has_turned_spectator_is_shown_the_match_before_the_lobby_has_released_the_seat() {
    let mut table = Table::new(Policy::PAIRED, StorageHealth::Working);
    table.gateway(GatewayToRoom::IntroduceSpectator(BO));
    let [Envelope::RoomToGateway(_, RoomToGateway::Introduction(BO, ServerMessage::Start(start)))] =
        table.out.envelopes.make_contiguous()
    else {
        panic!("one introduction")
    };
    assert_eq!(start.you, None);
}
