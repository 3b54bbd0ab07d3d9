//! Play over SSH, with the real OpenSSH client.

use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::json;

use crate::playing::play_up_to;
use crate::rig::{Home, Host, Tty, databases, eventually};

pub struct SshHost {
    pub host: Host,
    pub port: String,
}

impl SshHost {
    /// `None` on a machine with no OpenSSH, except in CI, where that is a failure.
    pub fn new() -> Option<SshHost> {
        SshHost::with(&[])
    }

    pub fn with(flags: &[&str]) -> Option<SshHost> {
        SshHost::in_home(Home::new(), flags)
    }

    pub fn in_home(home: Home, flags: &[&str]) -> Option<SshHost> {
        if Command::new("ssh").arg("-V").output().is_err() && std::env::var_os("CI").is_none() {
            eprintln!("skipped: there is no ssh here");
            return None;
        }
        let port = Host::port().to_string();
        Some(SshHost { host: Host::in_home(home, &[&["--ssh", &format!("127.0.0.1:{port}")], flags].concat()), port })
    }

    /// The file has the name given, whose first word is the kind of key.
    pub fn make_key(&self, file: &str) {
        let kind = file.split('-').next().unwrap_or(file);
        let made = Command::new("ssh-keygen")
            .args(["-q", "-N", "", "-t", kind, "-f", file])
            .current_dir(self.host.home.path())
            .status();
        assert!(made.expect("ssh-keygen runs").success());
    }

    pub fn args<'a>(&'a self, more: &[&'a str]) -> Vec<&'a str> {
        let own = [
            "-F",
            "none",
            "-oUserKnownHostsFile=known",
            "-oStrictHostKeyChecking=accept-new",
            "-oIdentitiesOnly=yes",
            "-p",
            &self.port,
        ];
        [&own, more].concat()
    }

    pub fn ssh(&self, more: &[&str], term: &str) -> Tty {
        Tty::start("ssh", &self.args(more), self.host.home.path(), &[("TERM", term)])
    }
}

#[tokio::test]
async fn a_key_is_an_identity_that_plays_in_the_same_lobby_and_outlasts_a_restart() {
    let Some(mut server) = SshHost::new() else { return };
    server.make_key("ed25519");
    let mut guest = server.ssh(&["-i", "ed25519", "zoe@127.0.0.1"], "xterm-256color");
    assert!(!guest.see("Play online").text().contains("Host a game"));
    // An arrow key, in as many packets as it has bytes.
    guest.press("\x1b").press("[").press("B").press("\r").see("Lobby · zoe").press("\r").see("Waiting for an opponent");
    let bo = server.host.join("bo").await;
    bo.send(json!({"seek": {"game": "2048", "mode": "battle"}}));
    let mut bo = bo.seated().await;
    assert!(bo.start.rated && &*bo.start.sides[bo.you.other()].name == "zoe");
    bo.make_a_move().await;
    bo.peer.send(json!("resign"));
    bo.peer.end().await;
    guest
        .see("You win!")
        .press("x")
        .see("needs tileduel on your own machine")
        .resize(60, 20)
        .see("needs 80x24")
        .resize(80, 24);
    assert!(guest.see("leave").raw().contains(";48;5;"));

    let mut keyless = server.ssh(&["guest@127.0.0.1"], "xterm");
    keyless.see("Play online");
    server.host.stop(Signal::TERM);
    guest.see("The server is restarting; connect again").see("Play online leads back to a match").finish();
    keyless.see("you come back as a new guest").finish();
    server.host.start();
    let mut again = server.ssh(&["-i", "ed25519", "-oStrictHostKeyChecking=yes", "other@127.0.0.1"], "xterm");
    assert!(!again.see("Play online").press("s\r").see("Lobby · zoe").raw().contains(";48;"));
    assert_eq!(again.press("q").finish(), 0);
}

#[tokio::test]
async fn a_key_gets_its_settings_and_its_game_back_after_a_restart_and_another_key_does_not() {
    for database in databases("ssh_files").await {
        let flags = Vec::from_iter(database.iter().flat_map(|url| ["--database", url]));
        let Some(mut server) = SshHost::with(&flags) else { return };
        server.make_key("ed25519");
        server.make_key("ed25519-other");
        let mut guest = server.ssh(&["-i", "ed25519", "zoe@127.0.0.1"], "xterm-256color");
        guest.see("New here?").press("nsssss\r").see("Theme").press("ss\r\x1b").see("Daily puzzle").press("www\r\r");
        let board = |screen: &vt100::Screen| Tty::tiles(screen, 9, 2);
        guest.see("Score").press("asdwasdw").press("iy").see("Hint:");
        let before = guest.until("the board", |screen| Some(board(screen)));
        assert!(before.iter().sum::<u32>() > 8);
        server.host.stop(Signal::TERM);
        guest.see("The server is restarting").finish();
        server.host.start();

        let mut again = server.ssh(&["-i", "ed25519", "zoe@127.0.0.1"], "xterm-256color");
        assert!(!again.see("Learn to play").see("quit").text().contains("New here?"));
        again.press("ss\r\r").see("With undo or help").until("it", |screen| (board(screen) == before).then_some(()));
        server.ssh(&["-i", "ed25519-other", "yan@127.0.0.1"], "xterm-256color").see("New here?");
    }
}

#[test]
fn an_rsa_key_is_an_identity_too_and_a_guest_without_a_key_plays_unrated() {
    let Some(server) = SshHost::new() else { return };
    server.make_key("rsa");
    let mut keyed = server.ssh(&["-i", "rsa", "zoe@127.0.0.1"], "xterm");
    keyed.see("Play online").press("s\r").see("Lobby · zoe").press("\r").see("Waiting for an opponent");
    let mut keyless = server.ssh(&["-oPubkeyAuthentication=no", "zoe@127.0.0.1"], "xterm");
    keyless.see("Play online").press("s\r").see("Lobby · guest-").press("\r").see("Starting in");
    assert!(!keyless.text().contains("rated"));
    play_up_to(&mut keyless, "asdw", 12);
}

#[test]
fn words_lead_straight_to_tv_and_a_wrong_code_is_named() {
    let Some(server) = SshHost::new() else { return };
    server.ssh(&["-t", "guest@127.0.0.1", "watch", "--tv"], "xterm").see("· TV");
    assert_eq!(
        server.ssh(&["-t", "guest@127.0.0.1", "join", "otter-otter-1"], "xterm").see("has the code").finish(),
        1
    );
}

#[test]
fn it_offers_no_command_file_transfer_or_forwarding() {
    let Some(server) = SshHost::new() else { return };
    let own_port = &server.host.address;
    for (more, cause) in [
        (&["guest@127.0.0.1", "touch pwned"][..], "only the game"),
        (&["-tt", "guest@127.0.0.1", "watch --tv; touch pwned"], "only the game"),
        (&["guest@127.0.0.1", "watch --tv"], "needs a terminal"),
        (&["-T", "guest@127.0.0.1"], "needs a terminal"),
        (&["-s", "guest@127.0.0.1", "sftp"], "subsystem request failed"),
        (&["-W", own_port, "guest@127.0.0.1"], "open failed"),
        (&["-N", "-oExitOnForwardFailure=yes", "-R", &format!("0:{own_port}"), "guest@127.0.0.1"], "forwarding failed"),
    ] {
        let output = Command::new("ssh")
            .args(server.args(more))
            .current_dir(server.host.home.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{more:?}: {output:?}"
        );
    }
    assert!(!server.host.home.path().join("pwned").exists());
}

#[tokio::test]
async fn a_silent_connection_and_a_stalled_guest_are_dropped() {
    let Some(server) = SshHost::new() else { return };
    let _silent = std::net::TcpStream::connect(format!("127.0.0.1:{}", server.port)).unwrap();
    let mut guest = server.ssh(&["guest@127.0.0.1"], "xterm-256color");
    guest
        .resize(300, 100)
        .see("Play online")
        .press("s\r")
        .see("Watch TV")
        .press("sssssss\r")
        .see("· TV")
        .signal(Signal::STOP);

    // The one connection that is left asks for the metrics.
    eventually("both were dropped", async || (server.host.metric("connections").await == 1).then_some(())).await;
    assert_eq!(server.host.refusals("handshake_seconds").await, 1);
}
