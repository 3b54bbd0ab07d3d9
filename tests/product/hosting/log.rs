//! Knowing what has happened: the log, `whois` and the metrics.

use rustix::process::Signal;
use serde_json::json;

use super::{behind_a_proxy, execute, leave, say, tables_with, with_config};
use crate::rig::{Host, Peer, Seated, eventually};
use crate::ssh::SshHost;

#[tokio::test]
async fn the_log_tells_who_came_played_was_refused_and_was_dealt_with_but_not_what_they_said() {
    behind_a_proxy("log", async |mut host, _| {
        let forger = r#"e" way=ssh"#;
        let pair = [host.join_from("192.0.2.1", "ana").await, host.join_from("2001:db8::7", forger).await];
        let mut players = Seated::pair(pair, "2048", "race").await;
        let id = Seated::first_wins(&mut players).await.id.to_string();
        let headers = [("origin", &*format!("http://{}", host.address)), ("x-forwarded-for", "192.0.2.3")];
        let mut eve = Peer::dial(&host.address, &headers).await.unwrap().named("eve").await;
        for _ in 0..60 {
            eve.send(json!({"chat": {"text": "a secret"}}));
        }
        eve.drain().await;
        host.order(&["ban", "eve", "--for", "2h", "--reason", "flooding"]);
        host.order(&["tournament", "open", "Cup"]);
        assert!(host.stop(Signal::TERM).success());

        let log = host.log();
        for line in [
            "arrived name=ana address=192.0.2.1 way=websocket",
            r#"arrived name="e\" way=ssh" address=2001:db8::7 way=websocket"#,
            &format!(r#"match started id={id} game=2048 mode=race players="ana, e\" way=ssh" rated=true"#),
            &format!("match ended id={id}"),
            "left name=eve address=192.0.2.3 way=browser seconds=",
            r#"host done="banned eve and 192.0.2.3 for 2 h: flooding""#,
            r#"host done="opened Cup"#,
        ] {
            assert!(log.contains(line), "{line}");
        }
        let flood = Vec::from_iter(log.lines().filter(|line| line.contains("name=eve") && line.contains("too fast")));
        assert!(
            matches!(flood[..], [first, rest] if first.contains("192.0.2.3") && rest.contains("times=")),
            "{flood:?}"
        );
        for unwanted in ["a secret", "Some(", "Name(", "Text(", " { ", "\\u{"] {
            assert!(!log.contains(unwanted), "{unwanted}");
        }
    })
    .await;
}

#[tokio::test]
async fn chat_is_logged_if_the_host_says_so_and_a_level_keeps_out_what_is_below_it() {
    let [chatty, mut quiet] = [Host::new(&["--log-chat"]), Host::new(&["--log-chat", "--log-level", "WARN"])];
    for host in [&chatty, &quiet] {
        assert_eq!(say(&mut host.join("ana").await, "good game").await, None);
        host.dial_from("192.0.2.1").await;
    }
    chatty.until_logged(&[r#"chat name=ana place=lobby text="good game""#]).await;
    quiet.stop(Signal::TERM);
    assert!(matches!(Vec::from_iter(quiet.log().lines())[..], [line] if line.contains("WARN")), "{}", quiet.log());
}

#[tokio::test]
async fn a_proxy_that_is_not_trusted_is_warned_of_once_and_a_ban_says_that_it_misses_the_address() {
    let mut host = Host::new(&[]);
    let _players = [host.join_from("192.0.2.1", "ana").await, host.join_from("192.0.2.2", "eve").await];
    assert!(host.order(&["ban", "eve"]).contains("set trusted_proxies"));
    assert!(host.order(&["players"]).contains("ana\t"));
    host.stop(Signal::TERM);
    assert_eq!(host.log().matches("add it to trusted_proxies address=127.0.0.1").count(), 1);
}

#[tokio::test]
async fn whois_gives_when_and_where_a_name_was_seen_until_its_addresses_are_too_old() {
    with_config("whois", "address_days = 7", async |mut host, database| {
        let eve = host.join_from("192.0.2.1", "Eve").await;
        let token = eve.token.clone();
        leave(&host, eve, "Eve").await;
        let _eve = host.dial_from("2001:db8::7").await.with_hello(json!({"name": "x", "token": token})).await;
        let _others = [host.join_from("192.0.2.1", "mallory").await, host.join_from("192.0.2.2", "ana").await];
        let _guest = host.dial_from("2001:db8::8").await.with_hello(json!({"name": "x", "guest": true})).await;
        let whois = host.order(&["whois", "eve"]);
        let expected = [
            "name\tEve",
            "now\tin the lobby",
            "first seen\t20",
            "last seen\t20",
            "address\t2001:db8::/64\twebsocket\tfrom 20",
            "also there\tguest-",
            "address\t192.0.2.1\twebsocket",
            "also there\tmallory",
        ];
        assert!(
            whois.lines().count() == 8 && whois.lines().zip(expected).all(|(line, start)| line.starts_with(start)),
            "{whois}"
        );
        let guest = whois.split_whitespace().find(|word| word.starts_with("guest-")).unwrap();
        assert!(host.order(&["whois", guest]).contains("also there\tEve"));
        let there = host.order(&["whois", "192.0.2.0/24"]);
        assert!(there.lines().count() == 3 && there.contains("mallory\t"), "{there}");
        assert!(host.order(&["whois", "192.0.2.2"]).starts_with("ana\t192.0.2.2\tlast at 20"));
        host.assert_refuses(&["whois", "nobody"], "nobody has the name");

        host.stop(Signal::TERM);
        let age = |days, network| {
            format!("UPDATE addresses SET last_ms = last_ms - {days} * 86400000 WHERE network = '{network}';")
        };
        execute(&host, database, &(age(8, "192.0.2.1") + &age(6, "2001:db8::/64"))).await;
        host.start();
        assert!(host.order(&["whois", "eve"]).contains("2001:db8::/64"));
        assert!(tables_with(&host, database, b"192.0.2.1").await.is_empty());

        host.home.write("server.toml", "address_days = 0");
        host.order(&["reload"]);
        let _late = host.join_from("192.0.2.4", "cy").await;
        assert!(host.order(&["whois", "cy"]).contains("none is known"));
        let has_none = async || tables_with(&host, database, b"2001:db8").await.is_empty().then_some(());
        eventually("the addresses are gone", has_none).await;
        assert!(host.order(&["whois", "eve"]).contains("first seen"));
    })
    .await;
}

#[tokio::test]
async fn the_metrics_count_by_game_and_way_in_and_are_all_in_the_manual() {
    let Some(server) = SshHost::new() else { return };
    let host = &server.host;
    let mut guest = server.ssh(&["guest@127.0.0.1"], "xterm");
    guest.see("Play online").press("s\r").see("Lobby");
    host.until_logged(&["arrived name=guest-", "way=ssh"]).await;
    Seated::first_wins(&mut Seated::pair([host.join("ana").await, host.join("bo").await], "chain", "race").await).await;
    eventually("both have left", async || (host.metric("players").await == 1).then_some(())).await;
    for (name, count) in [
        (concat!("build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"}"), 1),
        (r#"players_by_way{way="ssh"}"#, 1),
        (r#"players_by_way{way="websocket"}"#, 0),
        (r#"arrivals_total{way="websocket"}"#, 2),
        (r#"matches_started_total{game="chain"}"#, 1),
        (r#"matches_ended_total{game="chain"}"#, 1),
        (r#"matches_ended_total{game="2048"}"#, 0),
        ("move_seconds_count", host.metric("moves_total").await),
    ] {
        assert_eq!(host.metric(name).await, count, "{name}");
    }
    for name in ["move_seconds_count", "storage_read_seconds_count", "storage_write_seconds_count"] {
        assert!(host.metric(name).await > 0, "{name}");
    }
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/hosting.md")).unwrap();
    let page = host.get("/metrics", "").await;
    for (name, kind) in page.lines().filter_map(|line| line.strip_prefix("# TYPE tileduel_")?.split_once(' ')) {
        let ending =
            [("counter", "_total"), ("info", "_info")].iter().find(|known| known.0 == kind).map_or("", |known| known.1);
        assert!(manual.contains(&format!("`{name}{ending}`")), "the manual lacks {name}{ending}");
    }
}
