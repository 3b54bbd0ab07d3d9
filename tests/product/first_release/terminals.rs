//! The first release's terminal client on today's server, and today's client on its server.

use serde_json::json;

use crate::playing::{boards, play_up_to};
use crate::rig::{BINARY, FirstRelease, Home, Host, Relay, Tty};

/// Which binary is at each end.
struct Pairing {
    client: String,
    server: String,
    /// How often the client may connect. More means that it met something that made it drop its link.
    most_connections: u32,
}

impl Pairing {
    fn released_client(release: &FirstRelease) -> Pairing {
        Pairing { client: release.binary(), server: BINARY.into(), most_connections: 1 }
    }

    /// The server closes the connection on which it refuses the newer version.
    fn released_server(release: &FirstRelease) -> Pairing {
        Pairing { client: BINARY.into(), server: release.binary(), most_connections: 2 }
    }

    fn host(&self) -> Host {
        Host::in_home(Home::with_binary(&self.server), &[])
    }

    async fn client(&self, host: &Host, command: &str, flags: &[&str]) -> Client {
        let home = Home::with_binary(&self.client);
        let relay = Relay::to(&host.address).await;
        let tty = home.tty(&[&[command, &relay.address, "--no-animation"], flags].concat());
        Client { tty, relay, _home: home }
    }

    fn assert_link_held(&self, client: &Client) {
        let connections = client.relay.connections();
        assert!((1..=self.most_connections).contains(&connections), "{connections} links:\n{}", client.tty.text());
    }
}

struct Client {
    tty: Tty,
    relay: Relay,
    _home: Home,
}

/// The opponent uses the server's own client, so the two versions meet in one match.
async fn play_and_watch(pairing: Pairing) {
    let host = pairing.host();
    let mut ana = pairing.client(&host, "play", &["--name", "ana", "--game", "2048", "--mode", "race"]).await;
    ana.tty.see("Waiting for an opponent");
    let mut bo = host.home.tty(&["play", &host.address, "--name", "bo", "--game", "2048", "--mode", "race"]);
    play_up_to(ana.tty.see("ana (you)"), "asdw", 20);
    let mut spectator = pairing.client(&host, "watch", &["--player", "ana"]).await;
    ana.tty.see("1 watching");
    play_up_to(bo.see("bo (you)"), "asdw", 50);
    bo.press("\x1b").see("Resign this match?").press("y").see("You lose").see("Rating 1338 (-162)");

    ana.tty.see("You win!").see("bo resigned");
    // Today's client covers the boards with its result screen.
    let todays = if pairing.client == BINARY { &mut ana.tty } else { &mut bo };
    todays.see("last boards").press("b").see("b result");
    let [own, theirs] = ana.tty.until("boards", |screen| Some(boards(screen)));
    assert!(own.iter().sum::<u32>() >= 20 && theirs.iter().sum::<u32>() >= 50);
    bo.until("the same boards", |screen| (boards(screen) == [theirs, own]).then_some(()));
    spectator.tty.see("ana wins").until("the same boards", |screen| (boards(screen) == [own, theirs]).then_some(()));

    ana.tty.press("x").see("Saved here as");
    bo.press("r");
    ana.tty.press("r").see("Starting in");
    spectator.tty.see("Starting in");
    pairing.assert_link_held(&ana);
    pairing.assert_link_held(&spectator);
}

/// The client sits in the lobby while each of its lists changes, and then plays from there.
async fn sit_in_the_lobby(pairing: Pairing) {
    let host = pairing.host();
    let mut cy = pairing.client(&host, "play", &["--name", "cy"]).await;
    cy.tty.see("Lobby · cy").see("Online (1)");

    let ana = host.join("ana").await;
    let bo = host.join("bo").await;
    cy.tty.see("Online (3)");
    let seek = json!({"seek": {"game": "match3", "mode": "battle"}});
    ana.send(json!({"chat": {"text": "good evening"}}));
    ana.send(seek.clone());
    cy.tty.see("ana: good evening").see("waits for Match-3 Battle");
    bo.send(seek.clone());
    let mut ana = ana.seated().await;
    cy.tty.see("ana v bo");
    bo.send(json!("resign"));
    ana.peer.end().await;
    cy.tty.see("Nobody else is waiting or playing.");

    ana.peer.send(seek);
    cy.tty.see("waits for Match-3 Battle").press("\t\r").see("cy (you)");
    let mut ana = ana.peer.seated().await;
    ana.make_a_move().await;
    ana.peer.send(json!("resign"));
    cy.tty.see("You win!");
    pairing.assert_link_held(&cy);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_releases_client_plays_and_watches_on_this_server() {
    let Some(release) = FirstRelease::find() else { return };
    play_and_watch(Pairing::released_client(&release)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn this_client_plays_and_watches_on_the_releases_server() {
    let Some(release) = FirstRelease::find() else { return };
    play_and_watch(Pairing::released_server(&release)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_releases_client_keeps_up_with_this_servers_lobby() {
    let Some(release) = FirstRelease::find() else { return };
    sit_in_the_lobby(Pairing::released_client(&release)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn this_client_keeps_up_with_the_releases_lobby() {
    let Some(release) = FirstRelease::find() else { return };
    sit_in_the_lobby(Pairing::released_server(&release)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn this_client_says_that_the_releases_server_has_no_blast() {
    let Some(release) = FirstRelease::find() else { return };
    let pairing = Pairing::released_server(&release);
    let host = pairing.host();
    pairing.client(&host, "play", &["--name", "cy", "--game", "blast"]).await.tty.see("this server has no Blast");
}
