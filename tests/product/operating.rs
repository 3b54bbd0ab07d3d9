//! Running a server: its settings, its web routes, its log, and the host's commands.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;
use tileduel_server::{Server, Settings};
use tileduel_shared::protocol::{ErrorCode, ServerMessage};

use crate::rig::{Home, Host, Peer, Seated, awaited};

#[tokio::test]
async fn a_command_finds_the_server_before_it_says_that_it_has_started() {
    let data = tempfile::tempdir().unwrap();
    let mut settings = Settings::default();
    settings.data = Some(data.path().into());
    let _opened = Server::open(settings).await.unwrap();
    assert!(tokio::net::UnixStream::connect(data.path().join("admin.sock")).await.is_ok());
}

#[tokio::test]
async fn the_web_routes_answer_and_names_on_the_page_stay_text() {
    let host = Host::new(&["--motd", "<b>hi</b>"]);
    assert!(host.greeting.contains(&format!("tileduel play {}", host.address)));
    let _players = Seated::pair([host.join("<script>&\"").await, host.join("bo").await], "2048", "race").await;
    let page = host.get("/", "").await;
    assert!(page.contains("&lt;script&gt;&amp;&quot;") && page.contains("tileduel play ws://example.org"), "{page}");
    assert!(!page.contains("<script>") && !page.contains("<b>hi"));
    for (path, headers, status) in [
        ("/healthz", "", 200),
        ("/metrics", "", 200),
        ("/metrics", "X-Forwarded-For: 192.0.2.9\r\n", 403),
        ("/x", "", 404),
    ] {
        assert!(host.get(path, headers).await.starts_with(&format!("HTTP/1.1 {status}")), "{path} {headers}");
    }
    let open = Host::new(&["--open-metrics"]);
    assert!(open.get("/metrics", "X-Forwarded-For: 192.0.2.9\r\n").await.contains("tileduel_players"));
}

#[test]
fn flags_come_before_the_environment_and_that_before_the_file() {
    // Each source gives a proxy that is no address, so the error tells which one was used.
    let home = Home::new();
    home.write("server.toml", "\u{feff}listen = \"127.0.0.1:0\"\r\ntrusted_proxies = [\"file\"]\r\n");
    for (flag, variable, used) in [
        (None, None, "file"),
        (None, Some("variable"), "variable"),
        (Some("--trusted-proxies=flag"), Some("variable"), "flag"),
    ] {
        let mut command = home.command(&["serve", "--config", "server.toml"]);
        let output =
            command.args(flag).envs(variable.map(|value| ("TILEDUEL_TRUSTED_PROXIES", value))).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("\"{used}\"")), "{output:?}");
    }
}

#[test]
fn an_unknown_key_is_an_error_that_names_it_and_its_line() {
    let home = Home::new();
    for (file, parts) in [
        ("motd = 'x'\npasword = 'hunter2'", ["line 2", "pasword"]),
        ("[limits]\n\nconections = 1", ["line 3", "conections"]),
    ] {
        home.write("server.toml", file);
        let (status, output) = home.run(&["serve", "--config", "server.toml"], "");
        assert!(
            status == 1 && parts.iter().all(|part| output.contains(part)) && !output.contains("hunter2"),
            "{output}"
        );
    }
    assert!(home.run(&["serve", "--limit", "conections=1"], "").1.contains("unknown field `conections`"));
    home.write("server.toml", "[limits]\nconnections = 0");
    for args in [["serve", "--config", "server.toml"], ["serve", "--limit", "connections=0"]] {
        let output = home.run(&args, "").1;
        assert!(output.contains("must be a whole number from 1") && !output.contains("u32"), "{output}");
    }
}

#[test]
fn a_port_or_a_data_directory_in_use_is_refused_in_one_line() {
    let host = Host::new(&[]);
    for (listen, data, cause) in
        [(host.address.as_str(), "other", "already in use"), ("127.0.0.1:0", "data", "another server")]
    {
        let (status, output) = host.home.run(&["serve", "--listen", listen, "--data", data], "");
        assert!(status == 1 && output.contains(cause) && output.lines().count() == 1, "{output}");
    }
}

#[tokio::test]
async fn the_log_can_be_json_and_holds_no_secret() {
    let home = Home::new();
    home.write("server.toml", "password = 'hunter2'\nmotd = 'Be kind.'\nlog_json = true");
    let mut host = Host::in_home(home, &["--config", "server.toml"]);
    let mut peer = Peer::dial(&host.address, &[]).await.unwrap();
    peer.hello(json!({"name": "ana", "password": "hunter2"}));
    let welcome = awaited!(peer, ServerMessage::Welcome(welcome) => welcome);
    assert_eq!(welcome.motd.as_deref(), Some("Be kind."));
    peer.send(json!({"challenge": {"game": "2048", "mode": "race", "level": 1}}));
    peer.send(json!("abort"));
    peer.end().await;
    assert!(host.stop(Signal::TERM).success());
    let log = host.log();
    assert!(
        log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()) && log.contains("match ended"),
        "{log}"
    );
    let stored = String::from_utf8_lossy(&std::fs::read(host.data().join("tileduel.db")).unwrap()).into_owned();
    assert!([log, stored].iter().all(|text| !text.contains("hunter2") && !text.contains(welcome.token.reveal())));
}

#[tokio::test]
async fn the_host_lists_mutes_announces_kicks_and_bans_for_good() {
    let mut host = Host::new(&["--trusted-proxies", "127.0.0.1"]);
    let from_afar = async |host: &Host| Peer::dial(&host.address, &[("x-forwarded-for", "192.0.2.9")]).await.unwrap();
    let [mut ana, mut bo] = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    let mut cy = from_afar(&host).await.named("cy").await;
    assert_eq!(host.data().join("admin.sock").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(host.admin(&["players"]).1.contains("cy\t192.0.2.9\tin the lobby"));
    assert!(host.admin(&["matches"]).1.contains(&ana.start.id.to_string()));
    assert_eq!(host.admin(&["kick", "nobody"]).0, 1);

    host.admin(&["mute", "CY"]);
    cy.send(json!({"chat": {"text": "hi"}}));
    assert_eq!(cy.error().await.0, ErrorCode::Muted);
    host.admin(&["announce", "back", "in", "five"]);
    assert!(awaited!(ana.peer, ServerMessage::Notice { text } => text).contains("back in five"));
    host.admin(&["kick", "bo"]);
    assert_eq!(bo.peer.error().await.0, ErrorCode::Kicked);
    ana.peer.end().await;

    host.admin(&["ban", "cy"]);
    assert_eq!(cy.error().await.0, ErrorCode::Banned);
    host.stop(Signal::KILL);
    host.start();
    let attempts = [
        (from_afar(&host).await, json!({"name": "other"})),
        (Peer::dial(&host.address, &[]).await.unwrap(), json!({"name": "cy", "token": cy.token})),
    ];
    for (mut peer, hello) in attempts {
        peer.hello(hello);
        assert_eq!(peer.error().await.0, ErrorCode::Banned);
    }
    assert_eq!(host.admin(&["unban", "cy"]).0, 0);
    from_afar(&host).await.with_hello(json!({"name": "cy", "token": cy.token})).await;
}
