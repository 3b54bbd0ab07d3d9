//! Changing the settings and the certificate of a server that runs.

use rustix::process::Signal;
use serde_json::json;
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use super::{refusal, say, with_config};
use crate::connecting::{FOR_THIS_MACHINE, NO_CA, make_certificate};
use crate::records::dial;
use crate::rig::{Home, Host, Peer, Seated, awaited, eventually};

async fn motd(host: &Host) -> String {
    let mut peer = dial(host).await;
    peer.hello(json!({"name": "x", "guest": true, "password": "sesame"}));
    awaited!(peer, ServerMessage::Welcome(welcome) => welcome.motd.unwrap_or_default().to_string())
}

#[tokio::test]
async fn a_hangup_or_a_command_takes_up_a_good_config_keeps_out_a_bad_one_and_stops_no_match() {
    with_config("reload", "motd = 'one'", async |host, _| {
        let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
        for player in &mut players {
            player.make_a_move().await;
        }
        host.home.write("server.toml", "motd = 'two'");
        host.signal(Signal::HUP);
        host.until_logged(&["INFO reloaded server.toml"]).await;
        assert_eq!(motd(&host).await, "two");

        for (bad, words) in [("motd = 'bad'\nmodt = 1", "line 2"), ("motd = 'bad'\nssh = '1:2:3'", "no address")] {
            host.home.write("server.toml", bad);
            // The command logs the same line, so it comes after the wait for the signal's.
            host.signal(Signal::HUP);
            host.until_logged(&["ERROR the old settings stay", words]).await;
            host.assert_refuses(&["reload"], "the old settings stay");
        }
        assert_eq!(motd(&host).await, "two");

        let mut guest = host.dial_from("192.0.2.2").await.with_hello(json!({"name": "x", "guest": true})).await;
        let config = "motd = 'three'\npassword = 'sesame'\nguest_chat = false\nlog_level = 'error'\nssh = '127.0.0.1:0'\n\
                      [limits]\nconnections_per_address = 1\nmessage_bytes = 5000\n\
                      [[tournaments]]\nname = 'Hourly'\ngame = '2048'\nminutes = 5\nevery = 'hour'\nat = ':00'";
        host.home.write("server.toml", config);
        assert_eq!(host.order(&["reload"]), "reloaded server.toml\nthese changes need a restart: ssh, message_bytes\n");
        assert_eq!(motd(&host).await, "three");
        assert_eq!(refusal(&host, "192.0.2.3", json!({"name": "late"})).await.unwrap().0, ErrorCode::Password);
        assert!(host.get("/api/live", "").await.starts_with("HTTP/1.1 401"));
        assert!(say(&mut guest, "hi").await.is_some());
        assert!(Peer::dial(&host.address, &[("x-forwarded-for", "192.0.2.2")]).await.is_err());
        assert!(Seated::first_wins(&mut players).await.ratings.is_some());
        let is_listed = async || host.order(&["tournament", "list"]).contains("Hourly").then_some(());
        eventually("the new schedule holds", is_listed).await;
        assert!(!host.log().contains("match ended"));
    })
    .await;
}

#[test]
fn a_renewed_certificate_is_served_after_a_reload_and_a_broken_one_is_not() {
    let home = Home::new();
    let options = format!("{FOR_THIS_MACHINE} {NO_CA}");
    if !["old", "new"].iter().all(|name| make_certificate(&home, name, &options)) {
        return;
    }
    let directory = home.path().to_owned();
    let install = |chain: &str, key: &str| {
        for (from, to) in [(chain, "served.pem"), (key, "served.key")] {
            std::fs::copy(directory.join(from), directory.join(to)).unwrap();
        }
    };
    install("old.pem", "old.key");
    let host = Host::in_home(home, &["--tls-cert", "served.pem", "--tls-key", "served.key"]);
    let serves =
        |chain| host.home.tty(&["play", &format!("wss://{}", host.address), "--ca", chain]).see("Lobby").text();
    install("new.pem", "old.key");
    host.assert_refuses(&["reload"], "not a certificate and its key");
    serves("old.pem");
    install("new.pem", "new.key");
    assert_eq!(host.order(&["reload"]), "reloaded the certificate\n");
    serves("new.pem");
}

#[test]
fn a_check_finds_what_a_start_would_refuse_and_leaves_a_running_server_and_the_disk_alone() {
    let host = Host::new(&[]);
    let shipped = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/server.toml")).unwrap();
    for (config, words) in [
        (&*shipped, "the settings are good"),
        (&format!("listen = '{}'", host.address), "the settings are good"),
        ("log_level = 'loud'", "line 1: the log's level is error, warn, info or debug"),
        ("guest_chat = no", "guest_chat must be true, false"),
        ("[limits]\nmotd = 'hi'", "does not belong to [limits] must stand above"),
        ("listen = 'a b'", "no address for --listen"),
        ("trusted_proxies = ['nginx']", "is no address"),
        ("tls_cert = 'a.pem'\ntls_key = 'a.key'", "cannot read a PEM certificate"),
        ("database = 'mysql://x'", "must start with postgres://"),
    ] {
        host.home.write("new.toml", config);
        let (status, output) = host.home.run(&["serve", "--check", "--config", "new.toml", "--data", "unmade"], "");
        assert!(output.contains(words) && (status == 0) == words.contains("good"), "{output}");
    }
    host.home.write("new.toml", "data = 'data'\nmodt = 'a slip'");
    assert_eq!(host.home.run(&["admin", "--config", "new.toml", "players"], "").0, 0);
    assert!(!host.home.path().join("unmade").exists());
}
