//! The host's bans and mutes, and who may chat or take a name.

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::protocol::ErrorCode;

use super::{behind_a_proxy, execute, is_banned, leave, notice, refusal, say, with_config};
use crate::daily::{enter, rows, today, try_at};
use crate::records::leaderboard;
use crate::rig::{Seated, eventually};

const OFFICE: &str = "192.0.2.55";
const ELSEWHERE: &str = "198.51.100.1";

#[tokio::test]
async fn a_troll_who_has_gone_is_banned_by_their_last_address_on_every_connection_and_for_good() {
    behind_a_proxy("ban_gone", async |mut host, _| {
        let eve = host.join_from(OFFICE, "eve").await;
        let token = eve.token.clone();
        let mut second_window = host.join_from(OFFICE, "eve2").await;
        leave(&host, eve, "eve").await;
        host.stop(Signal::TERM);
        host.start();
        second_window =
            host.dial_from(OFFICE).await.with_hello(json!({"name": "x", "token": second_window.token})).await;

        let report = host.order(&["ban", "EVE", "--reason", "spam"]);
        assert!(report.starts_with("banned eve and 192.0.2.55: spam\nit also holds for eve2"), "{report}");
        assert_eq!(
            second_window.error().await,
            (ErrorCode::Banned, "your address is banned from this server: spam".into())
        );
        host.stop(Signal::KILL);
        host.start();
        let told = refusal(&host, ELSEWHERE, json!({"name": "x", "token": token, "guest": true})).await;
        assert_eq!(told, Some((ErrorCode::Banned, "you are banned from this server: spam".into())));
        assert!(is_banned(&host, OFFICE, json!({"name": "fresh"})).await);
        host.assert_refuses(&["whois", "fresh"], "nobody has the name");
        assert_eq!(host.order(&["bans"]), "eve\t192.0.2.55\treason: spam\n");

        assert!(host.order(&["unban", OFFICE]).contains("the name eve stays banned"));
        assert!(!is_banned(&host, OFFICE, json!({"name": "fresh"})).await);
        assert!(is_banned(&host, OFFICE, json!({"name": "eve", "token": token})).await);
        host.order(&["unban", "eve"]);
        assert!(!is_banned(&host, OFFICE, json!({"name": "eve", "token": token})).await);
        host.assert_refuses(&["unban", "eve"], "not on the list");
    })
    .await;
}

#[tokio::test]
async fn a_ban_can_spare_the_office_and_takes_the_name_off_the_leaderboards_while_it_lasts() {
    behind_a_proxy("ban_spare", async |host, _| {
        let pair = [host.join_from(OFFICE, "eve").await, host.join_from(OFFICE, "ana").await];
        let mut players = Seated::pair(pair, "2048", "race").await;
        Seated::first_wins(&mut players).await;
        let [mut eve, mut ana] = players.map(|player| player.peer);
        enter(&eve, &try_at(today(), 9));
        rows(&mut eve).await;

        assert_eq!(host.order(&["ban", "eve", "--spare-address", "--for", "2 Hours"]), "banned eve for 2 h\n");
        assert_eq!(eve.error().await.1, "you are banned from this server for 2 h");
        assert!(!is_banned(&host, OFFICE, json!({"name": "colleague"})).await);
        assert_eq!(leaderboard(&mut ana, false).await, [("ana".into(), true)]);
        enter(&ana, &try_at(today(), 1));
        assert!(matches!(&rows(&mut ana).await[..], [(1, name, _)] if name == "ana"));
        for path in ["/", "/api/leaderboard/2048", "/api/daily/match3"] {
            assert!(!host.get(path, "").await.contains("eve\""), "{path}");
        }

        host.order(&["ban", "eve", "--spare-address", "--for", "1s"]);
        eventually("the ban is over", async || (leaderboard(&mut ana, false).await.len() == 2).then_some(())).await;
        assert!(!is_banned(&host, OFFICE, json!({"name": "eve", "token": eve.token})).await);
        assert_eq!(host.order(&["bans"]), "nobody is banned\n");
    })
    .await;
}

#[tokio::test]
async fn an_address_or_a_network_is_banned_as_one_and_a_slip_in_it_bans_nothing() {
    behind_a_proxy("ban_network", async |host, _| {
        for (target, inside, outside) in [
            ("192.0.2.55", "192.0.2.55", "192.0.2.56"),
            ("198.51.100.7/24", "198.51.100.200", "198.51.101.1"),
            ("2001:db8:1::1", "2001:db8:1::2", "2001:db8:1:1::1"),
        ] {
            let mut there = host.dial_from(inside).await.with_hello(json!({"name": "x", "guest": true})).await;
            assert!(host.order(&["ban", target]).contains("connected from there: guest-"));
            assert_eq!(there.error().await.0, ErrorCode::Banned);
            assert!(is_banned(&host, inside, json!({"name": "x", "guest": true})).await, "{target}");
            assert!(!is_banned(&host, outside, json!({"name": "x", "guest": true})).await, "{target}");
        }
        host.assert_refuses(&["ban", "192.0.2.555"], "is no address");
        host.assert_refuses(&["ban", "198.51.100.7/2"], "much of the internet");
        host.assert_refuses(&["ban", "eve", "--for", "10"], "with its unit");
        host.assert_refuses(&["unban", "198.51.100.7"], "198.51.100.0/24 stays banned");
        assert_eq!(host.order(&["bans"]), "192.0.2.55\n198.51.100.0/24\n2001:db8:1::/64\n");
    })
    .await;
}

#[tokio::test]
async fn a_mute_outlasts_a_restart_and_a_new_name_until_it_is_lifted() {
    behind_a_proxy("mute", async |mut host, _| {
        let mut eve = host.join_from(OFFICE, "eve").await;
        host.order(&["mute", "eve", "--reason", "be kind", "--for", "3d"]);
        notice(&mut eve, "you are muted for 3 days: be kind").await;
        host.stop(Signal::KILL);
        host.start();
        let mut eve = host.dial_from(ELSEWHERE).await.with_hello(json!({"name": "eve", "token": eve.token})).await;
        let mut renamed = host.join_from(OFFICE, "not-eve").await;
        assert_eq!(say(&mut eve, "hi").await.unwrap(), "you are muted for 3 days: be kind");
        assert_eq!(say(&mut renamed, "hi").await.unwrap(), "your address is muted for 3 days: be kind");
        assert_eq!(say(&mut host.join_from(ELSEWHERE, "ana").await, "hi").await, None);
        assert!(host.order(&["mutes"]).starts_with("eve\t192.0.2.55\tuntil 20"));

        assert_eq!(host.order(&["mute", "eve", "--spare-address"]), "muted eve for 3 days: be kind\n");
        notice(&mut renamed, "no longer muted").await;
        assert!(host.order(&["mute", "eve"]).contains("that takes the place of: muted eve for 3 days: be kind"));
        host.order(&["unmute", "eve"]);
        notice(&mut eve, "no longer muted").await;
        assert_eq!(say(&mut renamed, "sorry").await, None);
    })
    .await;
}

#[tokio::test]
async fn guests_can_be_kept_from_chat_and_some_names_from_newcomers_but_not_from_their_holders() {
    with_config("name_rules", "guest_chat = false\nforbidden_words = ['spam, Troll']", async |host, database| {
        let mut guest = host.dial_from(OFFICE).await.with_hello(json!({"name": "x", "guest": true})).await;
        assert!(say(&mut guest, "hi").await.unwrap().contains("guests cannot chat"));
        let mut ana = host.join_from(OFFICE, "ana").await;
        assert_eq!(say(&mut ana, "hi").await, None);
        for (name, code) in [
            ("xX-TR0LL-Xx", ErrorCode::BadName),
            ("Admin", ErrorCode::NameTaken),
            ("host", ErrorCode::NameTaken),
            ("moderator", ErrorCode::NameTaken),
            ("Agate (bot 1)", ErrorCode::NameTaken),
        ] {
            assert_eq!(refusal(&host, OFFICE, json!({ "name": name })).await.map(|told| told.0), Some(code), "{name}");
        }
        let token = ana.token.clone();
        leave(&host, ana, "ana").await;
        execute(&host, database, "UPDATE players SET name = 'host', look_small = 'host', look_capital = 'host'").await;
        assert_eq!(refusal(&host, OFFICE, json!({"name": "host", "token": token})).await, None);
    })
    .await;
}
