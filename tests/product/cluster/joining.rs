//! Who may join a cluster, and what they are told if they may not.

use rustix::process::Signal;
use serde_json::json;
use tileduel_server::internals::HOST_KEY_FILE;

use super::{race, until_resumed};
use crate::connecting::{FOR_THIS_MACHINE, NO_CA, make_certificate};
use crate::rig::{Home, Host, Nats, Seated, postgres};

#[track_caller]
fn assert_refused(home: &Home, args: &[&str], words: &str) {
    let (status, output) = home.run(&[&["serve", "--listen", "127.0.0.1:0", "--data", "data"], args].concat(), "");
    assert!(status == 1 && output.contains(words) && !output.contains("s3cr"), "{output}");
}

#[test]
fn nats_needs_postgresql_and_a_url() {
    let home = Home::new();
    assert_refused(&home, &["--nats", "localhost"], "give --database too");
    for url in ["http://u:s3cret@localhost", "nats://", "localhost,", "nats://u:s3cret@localhost:x"] {
        assert_refused(&home, &["--nats", url, "--database", "postgres://localhost/x"], "the NATS URL is malformed");
    }
    let without_its_ca =
        ["--check", "--nats", "localhost", "--nats-ca", "gone.pem", "--database", "postgres://localhost/x"];
    assert_refused(&home, &without_its_ca, "cannot read a PEM certificate from gone.pem");
}

#[tokio::test]
async fn a_server_with_another_ssh_host_key_or_without_nats_does_not_join() {
    let Some(database) = postgres("host_key").await else { return };
    let nats = Nats::new(&[]).await;
    let args = ["--database", &database, "--nats", &nats.url(), "--ssh", "127.0.0.1:0"];
    let first = Host::new(&args);
    let home = Home::new();
    assert_refused(&home, &args[..2], "only those with --nats can share it");
    assert_refused(&home, &args, "lacks the SSH host key of its cluster");
    let key_of = |host: &Host| std::fs::read(host.data().join(HOST_KEY_FILE)).unwrap();
    home.write(&format!("data/{HOST_KEY_FILE}"), key_of(&Host::new(&args[4..])));
    assert_refused(&home, &args, "host key is not its cluster's");
    home.write(&format!("data/{HOST_KEY_FILE}"), key_of(&first));
    let second = Host::in_home(home, &args);
    second.until_healthy(true).await;
    assert_eq!(second.metric("servers").await, 2);
}

#[tokio::test]
async fn two_clusters_share_a_nats_that_asks_for_tls_and_a_password() {
    let Some(databases) = postgres("shared_a").await.zip(postgres("shared_b").await) else { return };
    let files = Home::new();
    if !make_certificate(&files, "nats", &format!("{FOR_THIS_MACHINE} {NO_CA}")) {
        return;
    }
    let [certificate, key] = ["nats.pem", "nats.key"].map(|name| files.path().join(name).display().to_string());
    let nats =
        Nats::new(&["--tls", "--tlscert", &certificate, "--tlskey", &key, "--user", "u", "--pass", "s3cr@t"]).await;
    let (right, wrong) = (format!("tls://u:s3cr%40t@{}", nats.address), format!("tls://u:s3cret@{}", nats.address));
    assert_refused(&files, &["--database", &databases.0, "--nats", &wrong, "--nats-ca", &certificate], "authorization");
    assert_refused(&files, &["--database", &databases.0, "--nats", &right], "certificate");

    let mut clusters = Vec::new();
    for database in [&databases.0, &databases.1] {
        let hosts = [(); 2].map(|()| Host::new(&["--database", database, "--nats", &right, "--nats-ca", &certificate]));
        clusters.push(hosts);
    }
    let mut seekers = Vec::new();
    for [first, second] in &clusters {
        let peers = [first.join("ana").await, second.join("bo").await];
        seekers.push(Seated::pair(peers, "2048", "race").await);
    }
    assert_ne!(seekers[0][0].start.id, seekers[1][0].start.id);
    for ([ana, bo], text) in seekers.iter_mut().zip(["here", "there"]) {
        ana.peer.send(json!({"chat": {"text": text}}));
        assert_eq!(bo.peer.json("chat").await["text"], text);
    }
}

#[tokio::test]
async fn a_match_goes_from_a_server_that_is_alone_to_a_cluster_and_back() {
    let Some(database) = postgres("to_and_fro").await else { return };
    let nats = Nats::new(&[]).await;
    let args = ["--database", &database, "--nats", &nats.url()];
    let mut host = Host::new(&args[..2]);
    let mut players = race([(&host, "ana"), (&host, "bo")]).await;
    for args in [&args[..], &args[..2]] {
        assert!(host.stop(Signal::TERM).success());
        host = Host::new(args);
        for player in &mut players {
            player.peer = host.return_as(&player.peer).await;
        }
        for player in &mut players {
            until_resumed(player).await;
            player.make_a_move().await;
        }
    }
}
