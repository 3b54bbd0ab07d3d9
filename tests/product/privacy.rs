//! A private match's id is its key.

use serde_json::json;
use sqlx::Connection;
use tileduel_shared::MatchId;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use crate::records::{on_each_database, profile};
use crate::rig::{Home, Host, Seated, awaited};

#[tokio::test]
async fn only_its_players_find_a_private_matchs_id_in_a_profile() {
    on_each_database("privacy", async |host, _| {
        let (mut ana, bo, mut eve) = (host.join("ana").await, host.join("bo").await, host.join("eve").await);
        ana.send(json!({"invite": {"game": "2048", "mode": "race"}}));
        bo.send(json!({"join": {"code": awaited!(ana, ServerMessage::Invited { code, .. } => code)}}));
        let mut players = [ana.seated().await, bo.seated().await];
        let id = Seated::first_wins(&mut players).await.id;
        for player in &mut players {
            assert_eq!(profile(&mut player.peer, "ana").await.history[0].id, id);
        }
        for name in ["ana", "bo"] {
            assert_eq!(profile(&mut eve, name).await.history[0].id, MatchId::PRIVATE);
        }
        for request in ["watch", "replay"] {
            eve.send(json!({request: {"id": MatchId::PRIVATE}}));
            assert_eq!(eve.error().await.0, ErrorCode::NotFound);
        }
        let mut players = Seated::pair(players.map(|player| player.peer), "2048", "race").await;
        let id = Seated::first_wins(&mut players).await.id;
        assert_eq!(profile(&mut eve, "ana").await.history[0].id, id);
    })
    .await;
}

#[tokio::test]
async fn of_the_first_releases_matches_those_that_may_have_begun_by_invite_become_private() {
    let home = Home::new();
    home.write("data/tileduel.db", include_bytes!("../fixtures/v1/tileduel.db"));
    let url = format!("sqlite:{}", home.path().join("data/tileduel.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    let rows = "INSERT INTO players VALUES (90, 'zed', 'zed', 'ZED', NULL, 0);
        INSERT INTO matches VALUES ('a', '2048', 'race', 0, 'goal', 0, x''), ('b', '2048', 'race', 0, 'goal', 0, x''),
            ('c', '2048', 'race', 0, 'goal', 0, x'');
        INSERT INTO results VALUES (90, 1, 'a', '2048', 'bo', 'won', 1500, 1662), (90, 2, 'b', '2048', 'bo', 'won', NULL, NULL),
            (90, 3, 'c', '2048', 'Diamond (bot 5)', 'won', NULL, NULL)";
    sqlx::raw_sql(rows).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
    let host = Host::in_home(home, &[]);
    let history = profile(&mut host.join("eve").await, "zed").await.history;
    assert_eq!(Vec::from_iter(history.iter().map(|past| past.id.to_string())), ["c", "private", "a"]);
}
