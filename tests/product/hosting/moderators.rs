//! Moderators, by their messages and in the terminal.

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::protocol::ErrorCode;

use super::{behind_a_proxy, is_banned, leave, notice, say};
use crate::rig::{Host, Peer};

fn moderate(moderator: &Peer, action: &str, name: &str) {
    moderator.send(json!({"moderate": {"name": name, "action": action, "reason": "rude", "minutes": 60}}));
}

#[tokio::test]
async fn a_moderator_mutes_kicks_and_bans_but_sees_no_address_and_cannot_overrule_the_host() {
    behind_a_proxy("moderators", async |mut host, _| {
        let mut mo = host.join_from("192.0.2.1", "mo").await;
        let _other = host.join_from("192.0.2.2", "other").await;
        moderate(&mo, "kick", "other");
        assert_eq!(mo.error().await.1, "only a moderator can do that");
        for name in ["mo", "other"] {
            host.order(&["moderator", "add", name]);
        }
        assert_eq!(mo.json("role").await["moderator"], true);
        host.stop(Signal::KILL);
        host.start();
        let mut mo =
            host.dial_from("192.0.2.1").await.with_hello(json!({"name": "mo", "token": mo.token, "protocol": 2})).await;
        assert_eq!(mo.json("role").await["moderator"], true);

        let mut eve = host.join_from("192.0.2.1", "eve").await;
        moderate(&mo, "mute", "eve");
        assert_eq!(notice(&mut mo, "have muted").await, "You have muted eve and their address for 1 h: rude");
        assert_eq!(say(&mut eve, "hi").await.unwrap(), "you are muted for 1 h: rude");
        assert_eq!(say(&mut mo, "enough").await, None);
        moderate(&mo, "kick", "eve");
        assert_eq!(eve.error().await, (ErrorCode::Kicked, "a moderator has removed you from the server: rude".into()));
        moderate(&mo, "ban", "eve");
        notice(&mut mo, "You have banned eve and their address").await;
        assert!(is_banned(&host, "192.0.2.1", json!({"name": "fresh"})).await);
        assert!(host.order(&["bans"]).contains("\tby mo\treason: rude"));
        host.until_logged(&[r#"moderator by=mo done="banned eve and 192.0.2.1 for 1 h: rude""#]).await;
        moderate(&mo, "unban", "eve");
        notice(&mut mo, "You have unbanned eve").await;

        host.order(&["ban", "eve", "--spare-address"]);
        for (action, name, words) in [
            ("unban", "eve", "only the host can change it"),
            ("ban", "eve", "only the host can change it"),
            ("ban", "other", "other is a moderator"),
            ("mute", "nobody", "nobody is called nobody"),
        ] {
            moderate(&mo, action, name);
            assert!(mo.error().await.1.contains(words), "{action} {name}");
        }
        host.order(&["moderator", "remove", "mo"]);
        assert_eq!(mo.json("role").await["moderator"], false);
        moderate(&mo, "unmute", "eve");
        assert_eq!(mo.error().await.1, "only a moderator can do that");
        host.order(&["free", "other"]);
        assert_eq!(host.order(&["moderator", "list"]), "there is no moderator\n");
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn in_the_terminal_a_moderator_finds_someone_who_has_gone_and_bans_them_with_a_reason() {
    let host = Host::new(&["--trusted-proxies", "127.0.0.1"]);
    leave(&host, host.join_from("192.0.2.9", "eve").await, "eve").await;
    let mut tty = host.home.tty(&["play", &host.address]);
    tty.see("Lobby · ana");
    host.order(&["moderator", "add", "ana"]);
    tty.see("You are a moderator").press("e").see("Who may challenge me").press("/eve\r").see("▸ eve").press("ws\r");
    tty.see("mute, kick or ban")
        .press("w\r")
        .see("Mute eve")
        .press("dd")
        .see("Ban eve")
        .press("sdss\r")
        .press("spam\r");
    tty.see("They are told: spam").press("s\r").see("You have banned eve and their address for 24 h: spam");
    assert!(is_banned(&host, "192.0.2.9", json!({"name": "fresh"})).await);
}
