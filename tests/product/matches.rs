//! Matches through the real server, on a paused clock.

use std::time::Duration;

use serde_json::json;
use tileduel_shared::bots::{Bot, Level};
use tileduel_shared::protocol::{Audience, End, ErrorCode, ServerMessage};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Direction, Event, Game, Mode, Move, Side, Sides};
use tokio::time::{Instant, sleep, timeout_at};

use crate::rig::{EmbeddedServer, Peer, Seated, awaited};

async fn pair(server: &EmbeddedServer, game: &str, mode: &str) -> [Seated; 2] {
    Seated::pair([server.join("ana").await, server.join("bo").await], game, mode).await
}

async fn spectator(server: &EmbeddedServer, request: serde_json::Value) -> Peer {
    let peer = server.connect().await.with_hello(json!({"name": "", "guest": true})).await;
    peer.send(request);
    peer
}

/// Plays as an outside program would, from the boards in its updates alone.
async fn play_out(player: &mut Seated, level: usize) -> End {
    let mut bot = Bot::new(player.start.game, player.start.mode, Level::ALL[level], 1);
    let (mut seq, mut move_at) = (0, Instant::now() + Duration::from_millis(3_100));
    loop {
        match timeout_at(move_at, player.peer.next()).await {
            Ok(Some(ServerMessage::End(end))) => return end,
            Ok(Some(ServerMessage::Update(update))) if update.side == player.you => player.view = update,
            Ok(message) => assert!(!matches!(message, None | Some(ServerMessage::Error { .. })), "{message:?}"),
            Err(_) => {
                if let Some(played) = bot.choose(&player.view) {
                    seq += 1;
                    player.peer.send(json!({"play": {"seq": seq, "move": played}}));
                }
                move_at += Duration::from_millis(bot.pause_ms().into());
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_game_and_mode_is_played_to_its_natural_end() {
    for (game, mode) in Game::ALL.iter().flat_map(|game| Mode::ALL.iter().map(move |mode| (game, mode))) {
        let server = EmbeddedServer::new().await;
        let hello = |name| json!({"name": name, "protocol": game.first_protocol()});
        let peers = [
            server.connect().await.with_hello(hello("ana")).await,
            server.connect().await.with_hello(hello("bo")).await,
        ];
        let [mut ana, mut bo] = Seated::pair(peers, game.key(), mode.key()).await;
        let (end, also) = tokio::join!(play_out(&mut ana, 4), play_out(&mut bo, 2));
        assert_eq!(end, also);
        assert!(
            matches!(end.reason, Reason::KnockedOut | Reason::Goal | Reason::Jammed | Reason::Time),
            "{game} {mode}: {end:?}"
        );
        assert_eq!(end.scores, Sides([ana.view.score, bo.view.score]));
        ana.peer.send(json!({"replay": {"id": end.id}}));
        let file = awaited!(ana.peer, ServerMessage::Replay { file, .. } => file);
        let updates = Replay::from_bytes(&file).unwrap().play().unwrap();
        assert_eq!(updates.iter().rfind(|update| update.side == ana.you).unwrap().board, ana.view.board);
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeated_seq_is_answered_but_not_played_and_a_gap_is_an_error() {
    let [mut ana, _bo] = pair(&EmbeddedServer::new().await, "2048", "race").await;
    assert_eq!(ana.send_move(Move::Slide(Direction::Left)).await.played, None, "the countdown takes no move");
    ana.make_a_move().await;
    let (seq, board) = (ana.view.seq, ana.view.board);
    for direction in Direction::ALL {
        ana.peer.send(json!({"play": {"seq": seq, "move": {"slide": direction}}}));
        assert_eq!(awaited!(ana.peer, ServerMessage::Update(update) => (update.seq, update.board)), (seq, board));
    }
    ana.peer.send(json!({"play": {"seq": seq + 2, "move": {"slide": "up"}}}));
    assert_eq!(ana.peer.error().await.0, ErrorCode::SeqGap);
}

#[tokio::test(start_paused = true)]
async fn a_move_may_be_dated_back_by_the_allowance_and_never_forward() {
    let [mut ana, _bo] = pair(&EmbeddedServer::new().await, "2048", "race").await;
    sleep(Duration::from_secs(8)).await;
    for (seq, claimed, accepted) in [(1, 0, 4_750), (2, 4_900, 4_900), (3, 4_800, 4_900), (4, 9_999, 5_000)] {
        ana.peer.send(json!({"play": {"seq": seq, "move": {"slide": "up"}, "at": claimed}}));
        assert_eq!(awaited!(ana.peer, ServerMessage::Update(update) if update.seq == seq => update.at), accepted);
    }
}

#[tokio::test(start_paused = true)]
async fn rematches_keep_a_tally_and_spectators_join_mid_match_and_follow() {
    let server = EmbeddedServer::new().await;
    let mut players = pair(&server, "chain", "battle").await;
    players[0].make_a_move().await;
    let mut watcher = spectator(&server, json!("list")).await;
    let id = awaited!(watcher, ServerMessage::Matches(lobby) => lobby.live[0].id);
    watcher.send(json!({"watch": {"id": id}}));
    let start = watcher.start().await;
    assert_eq!((start.you, start.seed, start.sides[Side::First].board), (None, None, players[0].view.board));
    awaited!(players[1].peer, ServerMessage::Spectators { count: 1 } => ());
    for wins in 1..=2 {
        let end = Seated::first_wins(&mut players).await;
        assert_eq!((end.winner, end.reason, end.tally), (Some(Side::First), Reason::Resigned, Sides([wins, 0])));
        assert_eq!(watcher.end().await, end);
        players = Seated::rematch(players).await;
        assert_eq!(watcher.start().await.id, players[0].start.id);
    }
}

#[tokio::test(start_paused = true)]
async fn an_invite_is_private_and_its_code_works_in_any_case() {
    let server = EmbeddedServer::new().await;
    let [mut ana, mut bo] = [server.join("ana").await, server.join("bo").await];
    ana.send(json!({"invite": {"game": "match3", "mode": "race"}}));
    let code = awaited!(ana, ServerMessage::Invited { code, .. } => code.to_string());
    bo.send(json!({"join": {"code": "otter-otter-1"}}));
    assert_eq!(bo.error().await.0, ErrorCode::NotFound);
    bo.send(json!({"join": {"code": code.to_uppercase().replace('-', " ")}}));
    assert_eq!(ana.start().await.id, bo.start().await.id);
    assert_eq!(awaited!(spectator(&server, json!("list")).await, ServerMessage::Matches(lobby) => lobby.live), []);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_player_returns_by_token_while_the_opponent_sees_a_countdown() {
    let server = EmbeddedServer::new().await;
    let [mut ana, mut bo] = pair(&server, "2048", "race").await;
    ana.make_a_move().await;
    bo.make_a_move().await;
    let hello = json!({"name": "ana", "token": ana.peer.token});
    let view = ana.view.clone();
    drop(ana);
    let away = awaited!(bo.peer, ServerMessage::Update(update) if update.events == [Event::Away] => update);
    assert_eq!(away.status.away_until, Some(away.at + 30_000));
    sleep(Duration::from_secs(5)).await;
    let mut ana = server.connect().await.with_hello(hello.clone()).await.seated().await;
    assert_eq!((ana.view.seq, ana.view.board, ana.view.status.away_until), (view.seq, view.board, None));
    let mut again = server.connect().await.with_hello(hello).await.seated().await;
    assert_eq!(ana.peer.error().await.0, ErrorCode::Replaced);
    assert_eq!(ana.peer.next().await, None);
    again.make_a_move().await;
}

#[tokio::test(start_paused = true)]
async fn pings_find_a_dead_link_which_loses_after_thirty_seconds() {
    let [mut ana, mut bo] = pair(&EmbeddedServer::new().await, "2048", "race").await;
    bo.make_a_move().await;
    ana.make_a_move().await;
    ana.peer.reading.send_replace(false);
    let away = awaited!(bo.peer, ServerMessage::Update(update) if update.events == [Event::Away] => update);
    assert!((3_000..3_100).contains(&(away.at - ana.view.at)), "{}", away.at);
    sleep(Duration::from_secs(15)).await;
    bo.make_a_move().await;
    let end = bo.peer.end().await;
    assert_eq!((end.winner, end.reason), (Some(bo.you), Reason::Disconnected));
}

#[tokio::test(start_paused = true)]
async fn three_aborts_in_a_row_delay_seeking_by_a_minute() {
    let server = EmbeddedServer::new().await;
    let mut peers = [server.join("ana").await, server.join("bo").await];
    for _ in 0..3 {
        let [mut ana, bo] = Seated::pair(peers, "2048", "race").await;
        ana.peer.send(json!("abort"));
        assert_eq!(awaited!(ana.peer, ServerMessage::End(end) => (end.winner, end.reason)), (None, Reason::Aborted));
        peers = [ana.peer, bo.peer];
    }
    peers[0].send(json!({"seek": {"game": "2048", "mode": "race"}}));
    assert_eq!(peers[0].error().await.0, ErrorCode::TooFast);
    peers[1].send(json!({"seek": {"game": "chain", "mode": "race"}}));
    awaited!(peers[1], ServerMessage::Seeking { .. } => ());
    sleep(Duration::from_secs(60)).await;
    Seated::pair(peers, "2048", "race").await;
}

#[tokio::test(start_paused = true)]
async fn players_hear_the_spectators_only_after_the_end() {
    let server = EmbeddedServer::new().await;
    let mut players = pair(&server, "2048", "race").await;
    let mut watcher = spectator(&server, json!({"follow": {"name": "BO"}})).await;
    watcher.send(json!({"chat": {"text": "go left\u{1b}[2J"}}));
    players[1].peer.send(json!({"chat": {"text": "good luck"}}));
    awaited!(watcher, ServerMessage::Chat { audience: Audience::Spectators, .. } => ());
    let heard = |messages: Vec<_>| {
        Vec::from_iter(messages.into_iter().filter_map(|message| match message {
            ServerMessage::Chat { text, .. } => Some(text.to_string()),
            _ => None,
        }))
    };
    players[1].peer.drain().await;
    assert_eq!(heard(players[0].peer.drain().await), ["good luck"]);
    Seated::first_wins(&mut players).await;
    assert_eq!(heard(players[0].peer.drain().await), ["go left[2J"]);
}

#[tokio::test(start_paused = true)]
async fn a_spectator_who_stops_reading_delays_nobody_and_skips_to_the_newest() {
    let server = EmbeddedServer::new().await;
    let [mut ana, _bo] = pair(&server, "2048", "race").await;
    let mut watcher = spectator(&server, json!({"watch": {"id": ana.start.id}})).await;
    watcher.start().await;
    watcher.reading.send_replace(false);
    ana.make_a_move().await;
    let before = Instant::now();
    for _ in 0..400 {
        ana.send_move(Move::Slide(Direction::Left)).await;
    }
    assert_eq!(Instant::now(), before);
    watcher.reading.send_replace(true);
    let updates =
        Vec::from_iter(watcher.drain().await.into_iter().filter(|message| matches!(message, ServerMessage::Update(_))));
    assert!(updates.len() < 200);
    assert_eq!(updates.last(), Some(&ServerMessage::Update(ana.view)));
}

#[tokio::test(start_paused = true)]
async fn a_challenged_bot_is_labelled_and_beats_a_player_who_stops() {
    let ana = EmbeddedServer::new().await.join("ana").await;
    ana.send(json!({"challenge": {"game": "match3", "mode": "battle", "level": 3}}));
    let mut ana = ana.seated().await;
    assert!(ana.start.sides[Side::Second].bot && !ana.start.rated);
    ana.make_a_move().await;
    let end = ana.peer.end().await;
    assert!(end.winner == Some(Side::Second) && end.scores[Side::Second] > 0, "{end:?}");
}

#[tokio::test(start_paused = true)]
async fn tv_stages_bots_only_while_watched_and_moves_on_to_people() {
    let server = EmbeddedServer::new().await;
    let mut viewer = spectator(&server, json!({"tv": {}})).await;
    assert!(viewer.start().await.sides.iter().all(|seat| seat.bot));
    awaited!(viewer, ServerMessage::Update(update) if update.played.is_some() => ());
    let mut players = pair(&server, "2048", "race").await;
    assert_eq!(viewer.start().await.id, players[0].start.id);
    let mut others = Seated::pair([server.join("cy").await, server.join("di").await], "chain", "race").await;
    for wanted in [&others, &players] {
        viewer.send(json!({"tv": {"step": 1}}));
        assert_eq!(viewer.start().await.id, wanted[0].start.id);
    }
    Seated::first_wins(&mut others).await;
    viewer.send(json!("list"));
    assert_eq!(awaited!(viewer, ServerMessage::Matches(lobby) => lobby.live_count), 1);
    Seated::first_wins(&mut players).await;
    assert!(viewer.start().await.sides.iter().all(|seat| seat.bot));
}

#[tokio::test(start_paused = true)]
async fn an_idle_link_is_kept_by_pings_and_one_that_answers_none_is_dropped() {
    let server = EmbeddedServer::new().await;
    let [mut idle, dead] = [server.join("ana").await, server.join("bo").await];
    dead.reading.send_replace(false);
    sleep(Duration::from_secs(300)).await;
    idle.send(json!("list"));
    assert_eq!(awaited!(idle, ServerMessage::Matches(lobby) => lobby.online_count), 1);
}

#[tokio::test(start_paused = true)]
async fn a_crowd_gets_the_newest_boards_on_a_beat_and_the_last_ones_before_the_end() {
    let server = EmbeddedServer::new().await;
    let mut players = pair(&server, "2048", "race").await;
    let request = json!({"watch": {"id": players[0].start.id}});
    let mut crowd = futures::future::join_all((0..60).map(|_| spectator(&server, request.clone()))).await;
    for _ in 0..40 {
        players[0].make_a_move().await;
    }
    Seated::first_wins(&mut players).await;
    let own = |message| {
        if let ServerMessage::Update(update) = message {
            Some(update).filter(|update| update.side == Side::First)
        } else {
            None
        }
    };
    let updates = Vec::from_iter(crowd[59].drain().await.into_iter().filter_map(own));
    let beats = players[0].view.at as usize / 250 + 2;
    assert!(updates.len() <= beats && beats < players[0].view.seq as usize);
    assert_eq!(updates.last(), Some(&players[0].view));
}
