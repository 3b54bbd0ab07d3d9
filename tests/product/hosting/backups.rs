//! Backing up either database with the SSH host key, and restoring that.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use rustix::process::Signal;

use super::with_config;
use crate::records::profile;
use crate::rig::{Home, Host, Seated, postgres};

const KEY: &str = "ssh_host_ed25519_key";

#[tokio::test]
async fn a_backup_of_either_database_brings_back_the_players_and_the_host_key_on_a_new_machine() {
    let empty = postgres("restored").await;
    with_config("backup", "ssh = '127.0.0.1:0'", async |host, database| {
        let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
        Seated::first_wins(&mut players).await;
        let bo = profile(&mut players[0].peer, "bo").await;
        host.order(&["ban", "192.0.2.0/24"]);
        let new_machine = Home::new();
        let file = new_machine.path().join("copy.db");
        host.order(&["backup", file.to_str().unwrap()]);
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        host.assert_refuses(&["backup", file.to_str().unwrap()], "exists already");
        host.assert_refuses(&["backup", "no/such/place"], "cannot write");
        host.assert_refuses(&["restore", file.to_str().unwrap()], "stop it first");

        let (status, output) = new_machine.run(&["admin", "--data", "data", "restore", "copy.db"], "");
        assert!(status == 0 && output.contains("and the SSH host key"), "{output}");
        let mut args = Vec::new();
        if let Some(url) = database.as_ref().and(empty.as_deref()) {
            assert_eq!(new_machine.run(&["migrate", "--data", "data", "--to", url], "").0, 0);
            args.extend(["--database", url]);
        }
        let restored = Host::in_home(new_machine, &args);
        assert_eq!(profile(&mut restored.return_as(&players[0].peer).await, "bo").await, bo);
        assert_eq!(restored.order(&["bans"]), "192.0.2.0/24\n");
        let [old, new] = [&host, &restored].map(|host| std::fs::read(host.data().join(KEY)).unwrap());
        assert_eq!(old, new);
    })
    .await;
}

#[tokio::test]
async fn a_restore_keeps_what_it_replaces_refuses_what_is_no_backup_and_gives_the_files_to_the_directorys_owner() {
    let mut host = Host::new(&["--ssh", "127.0.0.1:0"]);
    host.join("ana").await;
    host.order(&["backup", "copy.db"]);
    host.join("later").await;
    host.stop(Signal::KILL);
    let whole = std::fs::read(host.home.path().join("copy.db")).unwrap();
    for bad in [&whole[..whole.len() / 2], b"", b"no database at all"] {
        host.home.write("bad.db", bad);
        host.assert_refuses(&["restore", "bad.db"], "nothing has changed");
    }
    // Only root can give a directory away.
    let _ = chown(host.data(), Some(61_234), Some(61_234));
    let output = host.order(&["restore", "copy.db"]);
    let set_aside = output.split([' ', ';']).find(|word| word.contains("before-restore")).unwrap();
    assert!(host.home.path().join(set_aside).join("tileduel.db-wal").exists());
    let owner = |path: std::path::PathBuf| path.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    for name in ["tileduel.db", KEY] {
        assert_eq!(owner(host.data().join(name)), owner(host.data()));
    }
    host.start();
    assert_eq!([host.admin(&["whois", "ana"]).0, host.admin(&["whois", "later"]).0], [0, 1]);

    host.stop(Signal::TERM);
    host.home.write("release.db", include_bytes!("../../fixtures/v1/tileduel.db"));
    assert!(host.order(&["restore", "release.db"]).contains("no SSH host key"));
    host.start();
    assert!(host.order(&["bans"]).contains("mallory") && host.data().join(KEY).exists());
}

/// The server is given no path, so one that only the command can see, as under systemd, is as good as any.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_command_writes_the_backup_itself() {
    let host = Host::new(&[]);
    let (elsewhere, data) = (Home::new(), host.data());
    let args = ["admin", "--data", data.to_str().unwrap(), "backup", "/proc/self/cwd/own.db"];
    assert_eq!(elsewhere.run(&args, "").0, 0);
    assert!(elsewhere.path().join("own.db").exists() && !host.home.path().join("own.db").exists());
}
