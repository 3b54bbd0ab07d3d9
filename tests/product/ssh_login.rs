//! Logging in over SSH: the time for it, the algorithms, and which key gives the name.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::rig::Tty;
use crate::ssh::SshHost;

/// Logs in, and leaves again once the lobby has shown the name and whatever else is `expected`.
fn visit(server: &SshHost, args: &[&str], name: &str, expected: &str) {
    let mut guest = server.ssh(args, "xterm");
    guest.see("Play online").press("s\r").see(&format!("Lobby · {name} ")).see(expected);
    assert_eq!(guest.press("q").finish(), 0);
}

#[test]
fn the_key_that_has_the_name_is_waited_for_and_every_key_keeps_the_name_that_it_has() {
    let Some(server) = SshHost::new() else { return };
    for file in ["ed25519-mine", "ed25519-other", "ed25519-third", "ecdsa"] {
        server.make_key(file);
    }
    visit(&server, &["-i", "ed25519-mine", "eve@127.0.0.1"], "eve", "");
    visit(&server, &["-i", "ed25519-other", "-i", "ed25519-mine", "eve@127.0.0.1"], "eve", "");
    visit(&server, &["-i", "ed25519-other", "-i", "ed25519-third", "eve@127.0.0.1"], "eve-2", "eve is taken");
    visit(&server, &["-i", "ed25519-other", "-oBatchMode=yes", "eve@127.0.0.1"], "eve-2", "this SSH key keeps");
    visit(&server, &["-i", "ed25519-third", "-i", "ed25519-other", "eve@127.0.0.1"], "eve-2", "");
    visit(&server, &["-i", "ed25519-other", "-i", "ed25519-mine", "eve@127.0.0.1"], "eve", "");
    visit(&server, &["-i", "ecdsa", "-i", "ed25519-mine", "someone@127.0.0.1"], "eve", "");
    visit(&server, &["-i", "ecdsa", "zoe@127.0.0.1"], "zoe", "");
}

#[test]
fn a_client_with_only_aes_and_a_nist_curve_gets_in_and_is_told_how_a_friend_joins() {
    let Some(server) = SshHost::new() else { return };
    for cipher in ["aes128-ctr", "aes256-gcm@openssh.com"] {
        let mut guest = server.ssh(&["-c", cipher, "-oKexAlgorithms=ecdh-sha2-nistp256", "guest@127.0.0.1"], "xterm");
        guest.see("Play online").press("s\r").see("Invite a friend").press("sssss\r").see("in the lobby, and type");
        assert!(!guest.text().contains("--join"));
    }
}

/// Says that it is a client, and gives the server's first words: its algorithms.
fn begin_login(server: &SshHost) -> (TcpStream, String) {
    let mut stream = TcpStream::connect(format!("127.0.0.1:{}", server.port)).expect("it listens");
    let _ = stream.write_all(b"SSH-2.0-test\r\n");
    let (mut heard, mut bytes) = (String::new(), [0; 4096]);
    while !heard.contains("ssh-ed25519")
        && let Ok(count @ 1..) = stream.read(&mut bytes)
    {
        heard += &String::from_utf8_lossy(&bytes[..count]);
    }
    (stream, heard)
}

#[tokio::test]
async fn a_post_quantum_exchange_is_offered_and_unfinished_logins_are_bounded_in_number_and_time() {
    let Some(server) = SshHost::with(&["--limit", "ssh_logins=1", "--limit", "ssh_login_seconds=5"]) else { return };
    let (mut unfinished, offer) = begin_login(&server);
    assert!(offer.contains("mlkem768x25519-sha256"), "{offer}");
    let (mut newer, _) = begin_login(&server);
    let _ = unfinished.read_to_end(&mut Vec::new());
    assert_eq!(server.host.refusals("ssh_logins").await, 1);
    let _ = newer.read_to_end(&mut Vec::new());
    assert_eq!(server.host.refusals("ssh_login_seconds").await, 1);
}

#[tokio::test]
async fn the_question_about_the_host_key_may_take_longer_than_a_handshake() {
    let Some(server) = SshHost::with(&["--limit", "handshake_seconds=9"]) else { return };
    let args = [&["-oStrictHostKeyChecking=ask"], &server.args(&["guest@127.0.0.1"])[..]].concat();
    let mut guest = Tty::start("ssh", &args, server.host.home.path(), &[]);
    guest.see("fingerprint");
    let mut silent = TcpStream::connect(format!("127.0.0.1:{}", server.port)).unwrap();
    silent.read_to_end(&mut Vec::new()).unwrap();
    guest.press("yes\r").see("Play online");
}
