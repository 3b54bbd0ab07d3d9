//! The client's way to a server: through a proxy, and past its certificate.

use std::process::Command;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::rig::{BINARY, Home, Host, Tty};

/// Takes one CONNECT to `server`, whatever it asks for, and gives the request.
async fn proxy_once(listener: TcpListener, server: String) -> String {
    let mut client = BufReader::new(listener.accept().await.expect("someone comes").0);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        client.read_line(&mut request).await.expect("it is text");
    }
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.expect("it reads");
    let mut server = TcpStream::connect(server).await.expect("it listens");
    tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
    request
}

/// Makes `NAME.pem` and `NAME.key`. Says whether there is an OpenSSL to do it, which in CI there must be.
pub fn make_certificate(home: &Home, name: &str, options: &str) -> bool {
    let usual = format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name}");
    let arguments = format!("{usual} -keyout {name}.key -out {name}.pem {options}");
    let made = Command::new("openssl").args(arguments.split_whitespace()).current_dir(home.path()).output();
    if made.is_err() && std::env::var_os("CI").is_none() {
        eprintln!("skipped: there is no openssl here");
        return false;
    }
    assert!(made.expect("openssl runs").status.success());
    true
}

pub const FOR_THIS_MACHINE: &str = "-addext subjectAltName=IP:127.0.0.1";
pub const NO_CA: &str = "-addext basicConstraints=CA:FALSE";

#[tokio::test(flavor = "multi_thread")]
async fn the_proxy_of_the_environment_is_used_unless_the_host_is_excepted() {
    let home = Home::new();
    if !make_certificate(&home, "own", &format!("{FOR_THIS_MACHINE} {NO_CA}")) {
        return;
    }
    let host = Host::in_home(home, &["--tls-cert", "own.pem", "--tls-key", "own.key"]);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy = format!("http://me:secret@{}", listener.local_addr().unwrap());
    let request = tokio::spawn(proxy_once(listener, host.address.clone()));
    let args = ["play", &format!("wss://{}", host.address), "--ca", "own.pem"];
    let play = |variables: &[_]| Tty::start(BINARY, &args, host.home.path(), variables);
    play(&[("HTTPS_PROXY", &proxy)]).see("Lobby · ana");
    let request = request.await.unwrap();
    assert!(request.starts_with(&format!("CONNECT {} ", host.address)) && request.contains("Basic bWU6c2VjcmV0"));
    // The proxy is gone now.
    assert!(!play(&[("https_proxy", &proxy)]).see("the proxy").raw().contains("secret"));
    play(&[("HTTPS_PROXY", &proxy), ("NO_PROXY", "example.org, 127.0.0.1")]).see("Lobby · ana");
}

#[test]
fn what_is_wrong_with_a_certificate_is_named() {
    let sound = format!("{FOR_THIS_MACHINE} {NO_CA}");
    let another_name = format!("-addext subjectAltName=DNS:example.org {NO_CA}");
    for (options, ca, cause) in [
        (FOR_THIS_MACHINE, Some("own.pem"), "is a CA's"),
        (&another_name, Some("own.pem"), "for another name"),
        (&sound, None, "unknown issuer; for a private CA or a self-signed one, pass --ca"),
        (&sound, Some("other.pem"), "unknown issuer: nothing in other.pem"),
        (&sound, Some("own.key"), "no certificate in own.key"),
    ] {
        let home = Home::new();
        if !make_certificate(&home, "own", options) || !make_certificate(&home, "other", "") {
            return;
        }
        let host = Host::in_home(home, &["--tls-cert", "own.pem", "--tls-key", "own.key"]);
        let url = format!("wss://{}", host.address);
        let args = Vec::from_iter(["bot", &url].into_iter().chain(ca.into_iter().flat_map(|ca| ["--ca", ca])));
        let (status, output) = host.home.run(&args, "");
        assert!(status == 1 && output.contains(cause) && output.contains("--ca") == ca.is_none(), "{output}");
    }
}
