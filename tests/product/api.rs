//! The HTTP API, on each database. Every answer here is held to the OpenAPI description.

use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::{Value, json};
use tileduel_shared::protocol::ServerMessage;
use tileduel_shared::{Direction, Update};

use crate::records::on_each_database;
use crate::rig::{Answer, Api, Host, Peer, Seated, awaited, eventually};

async fn enter_tournament(peer: &mut Peer, id: &Value) {
    peer.send(json!({"enter_tournament": {"id": id}}));
    peer.json("tournament").await;
}

#[tokio::test]
async fn every_path_answers_as_described_through_a_tournaments_match_and_after_a_restart() {
    on_each_database("api", async |mut host, _| {
        let api = Api::of(&host).await;
        let (mut ana, mut bo) = (host.join_newest("ana").await, host.join_newest("Bo Li/?").await);
        ana.send(
            json!({"open_tournament": {"name": "Cup", "game": "blast", "mode": "battle", "minutes": 5, "rated": true}}),
        );
        let cup = ana.json("tournament").await["id"].clone();
        enter_tournament(&mut ana, &cup).await;
        enter_tournament(&mut bo, &cup).await;
        let mut players = [ana.seated().await, bo.seated().await];
        let (id, winner) = (players[0].start.id, players[0].you as usize);

        let live = api.get("/live").await;
        assert_eq!([&live["matches"][0]["id"], &live["tournaments"][0]["id"]], [&json!(id), &cup]);
        assert_eq!(api.get(&format!("/matches/{id}")).await["live"], true);
        assert_eq!(api.ask(&format!("/matches/{id}/updates")).await.0, 409);

        let end = Seated::first_wins(&mut players).await;
        let facts = api.get(&format!("/matches/{}", id.to_string().to_uppercase())).await;
        assert_eq!(
            [&facts["winner"], &facts["scores"], &facts["reason"]],
            [&json!(winner), &json!(end.scores), &json!("resigned")]
        );
        let updates = api.get(&format!("/matches/{id}/updates")).await;
        // A replay has no moves that were ignored, so its `seq` does not count them.
        assert!(updates.as_array().unwrap().contains(&json!(Update { seq: 1, ..players[0].view.clone() })));
        let chances = api.get(&format!("/matches/{id}/chances")).await;
        assert_eq!(chances.as_array().unwrap().last().unwrap()["percent"], [100, 0][winner]);

        assert_eq!(api.get("/leaderboard/blast").await["standings"][0]["name"], "ana");
        assert_eq!(api.get("/daily/chain?date=20240229").await["entries"], json!([]));
        assert_eq!(api.get("/players/ANA").await["head_to_head"][0]["wins"], 1);
        let played = &api.get("/players/Bo%20Li%2F%3F/matches").await["matches"][0];
        assert_eq!(
            [&played["score"], &played["opponent_score"]],
            [&facts["scores"][1 - winner], &facts["scores"][winner]]
        );
        assert_eq!([&played["verdict"], &played["length_ms"]], [&json!("lost"), &facts["length_ms"]]);

        let path = format!("/tournaments/{}", cup.as_str().unwrap());
        let has_points = |shown: &Value| shown["standings"][0]["points"] == 2;
        let on = eventually("the result counts", async || Some(api.get(&path).await).filter(has_points)).await;
        assert_eq!([&on["standings"][0]["name"], &on["pairings"][0]["id"]], [&json!("ana"), &json!(id)]);
        assert_eq!(api.unanswered_paths(), Vec::<&String>::new());

        assert_eq!(host.admin(&["tournament", "cancel", cup.as_str().unwrap()]).0, 0);
        host.stop(Signal::TERM);
        host.start();
        let past = Api::of(&host).await.get(&path).await;
        assert!(has_points(&past) && past["phase"] == "cancelled" && past["pairings"] == on["pairings"], "{past}");
    })
    .await;
}

#[tokio::test]
async fn stored_lists_are_paged_to_their_end_with_no_entry_twice() {
    on_each_database("api_paging", async |host, database| {
        let counted = "WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 150)";
        let mut db = host.connect_to_database(database).await;
        for (table, row) in [
            ("players", "n, 'p' || n, 'p' || n, 'P' || n, NULL, 0"),
            ("ratings", "n, '2048', 1500 + n % 3, 80, 0.06, 9, 4000000000, 0, 0"),
            ("daily", "19782, 'chain', n, n, n / 2, BYTES"),
            ("matches", "'m' || n, '2048', 'race', 0, 'goal', n, BYTES"),
            ("results", "1, n, 'm' || n, '2048', 'p2', 'won', NULL, NULL, CASE WHEN n % 10 = 0 THEN 1 ELSE 0 END"),
            ("tournament_results", "'cup', 'm' || n, n / 7, BYTES, 'p1', 'won', BYTES, 'p2', 'lost'"),
            ("entrants", "'cup', CASE WHEN n = 1 THEN BYTES ELSE TOKEN END, n, 'p' || n, n, 0, 1500, 'active'"),
        ] {
            let [bytes, token] = match database {
                Some(_) => ["decode(repeat('00', 32), 'hex')", "sha256(int4send(n))"],
                None => ["zeroblob(32)", "randomblob(32)"],
            };
            let row = row.replace("BYTES", bytes).replace("TOKEN", token);
            let sql = format!("INSERT INTO {table} {counted} SELECT {row} FROM counted");
            sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut db).await.unwrap();
        }
        let cup = "INSERT INTO tournaments VALUES ('cup', 'a', 'Cup', '2048', 'race', 5, 0, 0, 0, 0, NULL, NULL, 0, 'finished', 0)";
        sqlx::raw_sql(cup).execute(&mut db).await.unwrap();
        let named = "UPDATE players SET name = 'zed', look_small = 'zed', look_capital = 'ZED' WHERE id = 1";
        sqlx::raw_sql(named).execute(&mut db).await.unwrap();

        let api = Api::of(&host).await;
        for (path, list, key, count) in [
            ("/leaderboard/2048", "standings", "name", 150),
            ("/daily/chain?date=2024-02-29", "entries", "name", 150),
            ("/players/zed/matches", "matches", "id", 135),
            ("/tournaments/cup", "standings", "name", 150),
            ("/tournaments/cup", "pairings", "id", 150),
        ] {
            let entries = api.all(path, list).await;
            let distinct = BTreeSet::from_iter(entries.iter().map(|entry| entry[key].to_string()));
            assert_eq!([entries.len(), distinct.len()], [count; 2], "{list} of {path}");
        }
        let places = |page: Value, list: &str| [0, 1].map(|row| page[list][row]["place"].as_u64().unwrap());
        assert_eq!(places(api.get("/leaderboard/2048?page=3").await, "standings"), [101, 102]);
        assert_eq!(places(api.get("/daily/chain?date=20240229&page=2").await, "entries"), [50, 52]);
        assert_eq!(api.get("/leaderboard/2048?page=4294967295").await["standings"], json!([]));
        assert_eq!(api.ask("/matches/m1/updates").await.0, 503);
    })
    .await;
}

#[tokio::test]
async fn the_live_matches_are_paged_to_their_end() {
    let host = Host::new(&[]);
    let mut players = Vec::new();
    for number in 0..55 {
        let mut peer = host.join_newest(&format!("p{number}")).await;
        peer.send(json!({"challenge": {"game": "2048", "mode": "race", "level": 1}}));
        peer.start().await;
        // Paused, it is not aborted however slow this machine is.
        peer.send(json!("pause"));
        players.push(peer);
    }
    assert_eq!(Api::of(&host).await.all("/live", "matches").await.len(), 55);
}

#[tokio::test]
async fn a_royales_updates_name_their_sides_and_the_command_prints_the_same_from_a_file_or_a_link() {
    let host = Host::new(&[]);
    let api = Api::of(&host).await;
    let mut ana = host.join_newest("ana").await;
    ana.send(json!({"challenge_bots": {"game": "2048", "mode": "battle", "level": 1, "players": 4}}));
    let id = awaited!(ana, ServerMessage::Royale(start) => start.id);
    assert_eq!(api.get("/live").await["royales"][0]["players"], 4);
    for seq in 1.. {
        ana.send(json!({"play": {"seq": seq, "move": {"slide": Direction::ALL[seq as usize % 4]}}}));
        if awaited!(ana, ServerMessage::RoyaleUpdate(own) if (own.side, own.seq) == (0, seq) => own.played.is_some()) {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    ana.send(json!("leave"));
    let path = format!("/matches/{id}/updates");
    let updates =
        eventually("it is stored", async || Some(api.ask(&path).await).filter(|answer| answer.0 == 200)).await.1;
    let aims = Vec::from_iter((0..4).map(|side| [&updates[side]["side"], &updates[side]["target"]].map(Value::as_u64)));
    assert_eq!(aims, [[0, 1], [1, 2], [2, 3], [3, 0]].map(|pair| pair.map(Some)));
    assert_eq!(api.get(&format!("/matches/{id}")).await["places"][0], 4);

    ana.send(json!({"replay": {"id": id}}));
    host.home.write("royale.tdr", awaited!(ana, ServerMessage::Replay { file, .. } => file));
    for source in ["royale.tdr", &format!("http://{}/m/{id}", host.address)] {
        let (status, printed) = host.home.run(&["replay", source, "--json"], "");
        assert_eq!((status, serde_json::from_str::<Value>(&printed).ok()), (0, Some(updates.clone())), "{source}");
    }
    let (status, printed) = host.home.run(&["replay", &format!("http://{}/m/none", host.address), "--verify"], "");
    assert!(status == 1 && printed.contains("no finished match has the id none"), "{printed}");
}

#[tokio::test]
async fn an_error_names_its_cause() {
    let host = Host::new(&[]);
    let api = Api::of(&host).await;
    for (path, status, cause) in [
        ("/leaderboard/chess", 404, "choose 2048, chain, match3 or blast"),
        ("/leaderboard/2048?page=0", 400, "page is a whole number from 1"),
        ("/leaderboard/2048?bots=perhaps", 400, "true or false"),
        ("/daily/2048?date=20240230", 400, "a date like"),
        ("/players/nobody", 404, "nobody has no profile"),
        ("/players/%FF", 400, "UTF-8"),
        ("/players/nobody/matches?before=-1", 400, "before is a whole number"),
        ("/matches/..%2Fetc", 404, "ten letters and digits"),
        ("/matches/nothing/updates", 404, "has the id nothing"),
        ("/tournaments/nothing", 404, "no tournament has the id"),
    ] {
        let (got, body) = api.ask(path).await;
        assert!(got == status && body["error"]["message"].as_str().unwrap().contains(cause), "{path}: {got} {body}");
    }
    for path in ["/api", "/api/", "/api/nothing/at/all"] {
        let message = Answer::to(&host, path, "").await.json()["error"]["message"].to_string();
        assert!(message.contains("leaderboard/{game}"), "{path}: {message}");
    }
}

#[tokio::test]
async fn an_answer_can_be_kept_compressed_and_read_from_an_allowed_origin_alone() {
    let host = Host::new(&["--allowed-origins", "stats.example.org"]);
    let path = "/api/leaderboard/2048";
    let first = Answer::to(&host, path, "Origin: https://stats.example.org\r\n").await;
    assert_eq!(first.header("cache-control"), Some("private, max-age=10"));
    assert_eq!(first.header("access-control-allow-origin"), Some("https://stats.example.org"));
    let known = format!("If-None-Match: {}\r\nOrigin: https://other.example.org\r\n", first.header("etag").unwrap());
    let again = Answer::to(&host, path, &known).await;
    assert_eq!((again.status, again.body.as_str(), again.header("access-control-allow-origin")), (304, "", None));
    assert_eq!(Answer::to(&host, "/api/leaderboard/chain", &known).await.status, 200);
    assert_eq!(Answer::to(&host, path, "Accept-Encoding: gzip\r\n").await.header("content-encoding"), Some("gzip"));
}

#[tokio::test]
async fn each_address_has_a_rate_of_its_own_which_a_pages_files_do_not_spend() {
    let host = Host::new(&["--trusted-proxies", "127.0.0.1", "--limit", "requests_per_minute=2"]);
    let from =
        async |number: u8, path| Answer::to(&host, path, &format!("X-Forwarded-For: 192.0.2.{number}\r\n")).await;
    for path in ["/api/live", "/assets/old/site.css", "/healthz", "/tv"] {
        assert_eq!(from(1, path).await.status, 200, "{path}");
    }
    let refused = from(1, "/api/live").await;
    assert_eq!((refused.status, &refused.json()["error"]["code"]), (429, &json!("too_fast")));
    assert!((1..=30).contains(&refused.header("retry-after").unwrap().parse::<u32>().unwrap()));
    assert_eq!(from(2, "/api/live").await.status, 200);
    assert_eq!(host.refusals("requests_per_minute").await, 1);
}
