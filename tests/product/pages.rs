//! The web site's pages as the server renders them, and the links that lead to them. `tests/browser` runs their scripts.

use serde_json::json;
use tileduel_shared::protocol::ServerMessage;

use crate::rig::{Answer, Host, Peer, Seated, awaited};

const RUDE: &str = "<img src=x>\"&";

async fn page(host: &Host, path: &str) -> String {
    let answer = Answer::to(host, path, "").await;
    assert_eq!((answer.status, answer.header("content-type")), (200, Some("text/html; charset=utf-8")), "{path}");
    answer.body
}

#[tokio::test]
async fn a_matchs_link_names_its_players_while_it_is_on_and_afterwards_and_every_name_stays_text() {
    let host = Host::new(&[]);
    let mut players = Seated::pair([host.join(RUDE).await, host.join("..").await], "chain", "race").await;
    let link = format!("/m/{}", players[0].start.id);
    let title = "property=\"og:title\" content=\"&lt;img src=x&gt;&quot;&amp; v ..: Chain Race\"";
    let live = page(&host, &link).await;
    assert!(live.contains(title) && live.contains("data-live"), "{live}");
    Seated::first_wins(&mut players).await;
    let replay = page(&host, &link).await;
    assert!(replay.contains(title) && !replay.contains("data-live") && replay.contains("won in 0:"), "{replay}");

    for path in ["/", &link, "/leaderboard/chain", "/p/%3Cimg%20src%3Dx%3E%22%26", "/p/%2E%2E%20"] {
        let shown = page(&host, path).await;
        assert!(shown.contains("&lt;img src=x&gt;") && !shown.contains("<img src=x"), "{path}");
    }
    for path in ["/p/%3Cimg%20src%3Dy%3E", "/leaderboard/%3Cimg%20src%3Dy%3E", "/j/%22%3E%3Cimg%20src%3Dy%3E"] {
        assert!(!host.get(path, "").await.contains("<img src=y"), "{path}");
    }
}

#[tokio::test]
async fn what_is_private_is_listed_nowhere_and_opens_by_its_own_link() {
    let host = Host::new(&[]);
    let (mut ana, bo) = (host.join_newest("ana").await, host.join_newest("bo").await);
    let plan = json!({"name": "Secret cup", "game": "2048", "mode": "race", "minutes": 5, "private": true});
    ana.send(json!({ "open_tournament": plan }));
    let cup = awaited!(ana, ServerMessage::Tournament(cup) => cup);
    ana.send(json!({"open_party": {"game": "2048", "mode": "race"}}));
    let code = awaited!(ana, ServerMessage::Party(party) => party.code);
    bo.send(json!({"join": {"code": code}}));
    bo.send(json!("ready"));
    ana.send(json!("ready"));
    let mut players = [ana.seated().await, bo.seated().await];
    let id = players[0].start.id;

    let secrets = [id.to_string(), code.to_string(), cup.id.to_string(), cup.code.to_string(), "Secret cup".into()];
    let assert_hidden = async || {
        for path in ["/", "/live/all", "/p/ana", "/api/live", "/api/players/ana", "/api/players/ana/matches"] {
            let answer = Answer::to(&host, path, "").await;
            assert!(answer.status == 200 && !secrets.iter().any(|secret| answer.body.contains(secret)), "{path}");
        }
        assert!(page(&host, &format!("/m/{id}")).await.contains("ana v bo"));
    };
    assert_hidden().await;
    Seated::first_wins(&mut players).await;
    assert_hidden().await;
    assert!(page(&host, &format!("/t/{}", cup.id)).await.contains("Secret cup"));

    // Codes are few enough to try them all, so no page may tell a right one from a wrong one.
    let wrong = page(&host, "/j/apple-apple-1").await.replace("apple-apple-1", &code.to_string());
    assert_eq!(page(&host, &format!("/j/{code}")).await, wrong);
    assert_eq!(Answer::to(&host, &format!("/t/{}", cup.code), "").await.status, 404);
}

#[tokio::test]
async fn a_password_guards_every_page_and_the_api_and_its_guesses_are_counted() {
    let host = Host::new(&["--password", "sé same;", "--limit", "guesses_per_minute=2"]);
    for path in ["/tv", "/live", "/play", "/m/a", "/j/a", "/t/a", "/t/a/qr.svg", "/p/a", "/daily/2048", "/nowhere"] {
        let answer = Answer::to(&host, path, "").await;
        assert!(answer.status == 401 && answer.body.contains("needs a password"), "{path}");
    }
    let front = page(&host, "/").await;
    assert!(front.contains("needs a password") && front.contains("tileduel play") && !front.contains("Live matches"));
    for path in ["/api/live", "/api/openapi.json", "/api/players/ana"] {
        assert_eq!(Answer::to(&host, path, "").await.json()["error"]["code"], "password");
    }

    let status = async |header: &str| Answer::to(&host, "/api/live", &format!("{header}\r\n")).await.status;
    let right = [
        "Authorization: bearer sé same;",
        "Authorization: Basic OnPDqSBzYW1lOw==",
        "Cookie: a=b; tileduel=s%C3%A9%20same%3B",
    ];
    for header in right {
        assert_eq!(status(header).await, 200, "{header}");
    }
    assert_eq!(
        [status("Cookie: tileduel=a").await, status("Authorization: Bearer b").await, status(right[0]).await],
        [401, 401, 429]
    );
}

#[tokio::test]
async fn links_stay_under_a_proxys_path_and_no_header_sends_them_to_another_host() {
    let host = Host::new(&[]);
    assert!(page(&host, "/leaderboard/2048").await.contains("href=\"../tv\""));
    let behind = host.get("/play/here", "X-Forwarded-Proto: https\r\nX-Forwarded-Prefix: /game\r\n").await;
    assert!(behind.contains("href=\"/game/tv\"") && behind.contains("data-site=\"https://example.org/game/\""));
    assert!(host.get("/", "X-Forwarded-Prefix: //other.example\r\n").await.contains("href=\"/other.example/tv\""));
}

#[tokio::test]
async fn an_address_that_is_nearly_right_leads_on_and_never_to_another_host() {
    let host = Host::new(&[]);
    for (typed, meant) in [
        ("/play", "./play/here"),
        ("/Leaderboard/", "../leaderboard/2048"),
        ("/J/Apple-Apple-1/", "../../j/Apple-Apple-1"),
        ("//other.example/", "../../other.example"),
    ] {
        let answer = Answer::to(&host, typed, "").await;
        assert_eq!((answer.status, answer.header("location")), (307, Some(meant)));
    }
    let under_root = Answer::to(&host, "/\\other.example/", "X-Forwarded-Prefix: /\r\n").await;
    assert_eq!((under_root.status, Answer::to(&host, "/nowhere", "").await.status), (404, 404));
}

#[tokio::test]
async fn a_pages_files_come_even_to_an_address_that_has_all_its_connections() {
    let host = Host::new(&["--trusted-proxies", "127.0.0.1", "--limit", "connections_per_address=1"]);
    let script =
        page(&host, "/tv").await.split('"').find(|part| part.ends_with("page-tv.js")).unwrap()[1..].to_string();
    let _held = Peer::dial(&host.address, &[("x-forwarded-for", "192.0.2.1")]).await.unwrap();
    let answer = Answer::to(&host, &script, "X-Forwarded-For: 192.0.2.1\r\n").await;
    assert!(answer.status == 200 && answer.header("cache-control").unwrap().contains("immutable"));
    assert_eq!(Answer::to(&host, "/tv", "X-Forwarded-For: 192.0.2.1\r\n").await.status, 503);
}

#[tokio::test]
async fn play_watch_and_replay_take_the_links_that_the_terminal_shows() {
    let host = Host::new(&[]);
    let site = format!("http://{}/", host.address);
    assert!(host.greeting.contains(&site), "{}", host.greeting);
    let ana = host.home.tty(&["play", &host.address, "--invite"]);
    let word_from = |screen: &vt100::Screen| {
        screen.contents().split_whitespace().find(|word| word.starts_with(&site)).map(String::from)
    };
    let party = ana.until("a link", word_from);
    host.home.tty(&["play", &party, "--name", "bo"]).see("Tonight (2 here)");

    let mut players = Seated::pair([host.join("cy").await, host.join("di").await], "2048", "race").await;
    let id = players[0].start.id.to_string();
    for player in &mut players {
        player.make_a_move().await;
    }
    for link in [format!("{site}m/{id}"), format!("{site}p/cy"), format!("{site}tv")] {
        host.home.tty(&["watch", &link]).see("2048 Race ·").see("di");
    }
    players[1].peer.send(json!("resign"));
    players[0].peer.end().await;
    host.home.tty(&["watch", &host.address, "--match", &id]).see("Replay ·");
    drop(players);
    let link = format!("{site}m/{id}");
    host.home.tty(&["replay", &link]).see("Replay ·").see(&link);

    let (_, opened) = host.admin(&["tournament", "open", "Cup"]);
    let link = opened.split_whitespace().find(|word| word.starts_with(&site)).unwrap();
    host.home.tty(&["watch", link]).see("Join with the code").see(link);
    host.home.tty(&["play", link, "--name", "eve"]).see("You have entered").see(link);
    host.home.tty(&["play", &format!("{site}play/here"), "--name", "eve"]).see("Lobby · eve on");
    let (status, verified) = host.home.run(&["replay", &format!("{}/m/{id}", host.address), "--verify"], "");
    assert!(status == 0 && verified.contains("Verified 2 moves"), "{verified}");
}
