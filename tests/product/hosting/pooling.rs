//! PostgreSQL behind the real PgBouncer. These tests need it, and `TILEDUEL_TEST_POSTGRES`.

use std::process::{Child, Command, Stdio};

use rustix::process::Signal;
use sqlx::postgres::PgConnectOptions;

use crate::records::profile;
use crate::rig::{Home, Host, Seated, eventually, postgres};

const IGNORE_PARAMETER: &str = "ignore_startup_parameters = extra_float_digits";

struct Pooler {
    process: Child,
    url: String,
    home: Home,
}

impl Pooler {
    /// `None` without PostgreSQL or PgBouncer, except in CI, where the second is a failure.
    async fn start(test: &str, settings: &str) -> Option<Pooler> {
        let direct: PgConnectOptions = postgres(test).await?.parse().expect("it is a URL");
        let (home, port, user) = (Home::new(), Host::port(), direct.get_username());
        let target = format!("host={} port={} user={user}", direct.get_host(), direct.get_port());
        let own = format!("listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any");
        home.write("pgbouncer.ini", format!("[databases]\n* = {target}\n[pgbouncer]\n{own}\n{settings}\n"));
        let mut command = Command::new("/usr/sbin/pgbouncer");
        if rustix::process::geteuid().is_root() {
            command.args(["--user", "nobody"]);
        }
        let started = command.arg(home.path().join("pgbouncer.ini")).stderr(Stdio::null()).spawn();
        if started.is_err() && std::env::var_os("CI").is_none() {
            eprintln!("skipped: there is no PgBouncer here");
            return None;
        }
        let url = format!("postgres://{user}@127.0.0.1:{port}/{}", direct.get_database()?);
        let pooler = Pooler { process: started.expect("PgBouncer starts"), url, home };
        eventually("PgBouncer listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).ok()).await;
        Some(pooler)
    }

    fn assert_a_server_refuses_with(&self, words: &str) {
        let (status, output) = self.home.run(&["serve", "--listen", "127.0.0.1:0", "--database", &self.url], "");
        assert!(status == 1 && output.contains(words), "{output}");
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[tokio::test]
async fn in_session_mode_matches_are_stored_a_second_server_is_kept_out_and_a_crashed_one_is_not_waited_for() {
    let Some(pooler) = Pooler::start("pooled", &format!("pool_mode = session\n{IGNORE_PARAMETER}")).await else {
        return;
    };
    let mut host = Host::on(&Some(pooler.url.clone()));
    let mut players = Seated::pair([host.join("ana").await, host.join("bo").await], "2048", "race").await;
    assert!(!Seated::first_wins(&mut players).await.unsaved);
    pooler.assert_a_server_refuses_with("another server is using it");
    host.stop(Signal::KILL);
    host.start();
    host.order(&["rename", "bo", "Bob"]);
    host.order(&["backup", "copy.db"]);
    assert_eq!(&*profile(&mut host.join("cy").await, "ana").await.history[0].opponent, "Bob");
}

#[tokio::test]
async fn any_other_set_up_is_refused_with_the_line_that_it_lacks() {
    for (settings, words) in [
        (format!("pool_mode = transaction\n{IGNORE_PARAMETER}"), "PgBouncer needs pool_mode = session"),
        (format!("pool_mode = statement\n{IGNORE_PARAMETER}"), "PgBouncer needs pool_mode = session"),
        ("pool_mode = session".into(), IGNORE_PARAMETER),
    ] {
        let Some(pooler) = Pooler::start(&format!("pooled_{}", settings.len()), &settings).await else { return };
        pooler.assert_a_server_refuses_with(words);
    }
}
