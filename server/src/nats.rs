//! The connection to NATS, which carries packets between the servers of a cluster and may lose any of them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use async_nats::{Client, ConnectOptions, Event, ServerAddr, Subject};
use futures::{FutureExt, StreamExt};
use percent_encoding::percent_decode_str;
use tileduel_shared::Secret;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::Error;
use crate::events::ServerId;
use crate::mail::Mail;

/// The client gives a connection up after three pings without an answer.
const PING_EVERY: Duration = Duration::from_secs(1);
const CONNECT_WITHIN: Duration = Duration::from_secs(2);
/// Every server must be back well within a lease of the first, or it would be put out.
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// Packets that wait in each direction. More are lost, and sent again.
const QUEUED_PACKETS: usize = 4_096;
const LAST_WORDS_WITHIN: Duration = Duration::from_millis(300);

pub(crate) struct Nats {
    client: Client,
    /// What tells this cluster's subjects from those of another on the same NATS.
    cluster: String,
    subjects: HashMap<ServerId, Subject>,
    mail: mpsc::Sender<Mail>,
    listening: JoinSet<Option<()>>,
}

/// One URL, or several with commas between them. An error does not repeat them, as they may hold a password.
pub(crate) fn addresses(urls: &Secret) -> Result<Vec<ServerAddr>, Error> {
    let parse = |url: &str| url.trim().parse::<ServerAddr>().ok().filter(|url| !url.is_websocket());
    let parsed: Option<Vec<_>> = urls.reveal().trim_start_matches('\u{feff}').split(',').map(parse).collect();
    let is_whole = |address: &ServerAddr| address.clone().into_inner().host_str().is_some_and(|host| !host.is_empty());
    parsed.filter(|all| all.iter().all(is_whole)).ok_or_else(|| {
        Error("the NATS URL is malformed; write nats://USER:PASSWORD@HOST:PORT, or tls:// for TLS".into())
    })
}

impl Nats {
    pub async fn connect(
        urls: &Secret,
        ca: Option<&Path>,
        cluster: String,
        mail: mpsc::Sender<Mail>,
    ) -> Result<Nats, Error> {
        let addresses = addresses(urls)?;
        let events = mail.clone();
        let mut options = ConnectOptions::new()
            .name("tileduel")
            .ping_interval(PING_EVERY)
            .connection_timeout(CONNECT_WITHIN)
            .reconnect_delay_callback(|attempts| if attempts <= 1 { Duration::ZERO } else { RETRY_AFTER })
            .client_capacity(QUEUED_PACKETS)
            .subscription_capacity(QUEUED_PACKETS)
            .event_callback(move |event| report(event, events.clone()));
        // The client does not read these from the URL.
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        options = match (addresses[0].username().map(decoded), addresses[0].password().map(decoded)) {
            (Some(user), Some(password)) => options.user_and_password(user, password),
            (Some(token), None) => options.token(token),
            (None, _) => options,
        };
        if let Some(ca) = ca {
            options = options.add_root_certificates(ca.into()).require_tls(true);
        }
        let first = format!("{}:{}", addresses[0].host(), addresses[0].port());
        let connected = options.connect(addresses).await;
        let client = connected.map_err(|cause| Error(format!("cannot use NATS at {first} ({cause}); check --nats")))?;
        Ok(Nats { client, cluster, subjects: HashMap::new(), mail, listening: JoinSet::new() })
    }

    fn subject(&mut self, server: ServerId) -> Subject {
        // Servers that have gone would pile up.
        if self.subjects.len() > QUEUED_PACKETS {
            self.subjects.clear();
        }
        self.subjects.entry(server).or_insert_with(|| format!("tileduel.{}.{}", self.cluster, server.0).into()).clone()
    }

    /// From here on the packets for this server, and no others, come as mail.
    pub fn listen_as(&mut self, server: ServerId) {
        let (client, subject, mail) = (self.client.clone(), self.subject(server), self.mail.clone());
        self.listening = JoinSet::new();
        self.listening.spawn(async move {
            let mut packets = client.subscribe(subject).await.ok()?;
            loop {
                mail.send(Mail::Packet(packets.next().await?.payload.to_vec())).await.ok()?;
            }
        });
    }

    pub fn publish(&mut self, server: ServerId, packet: Vec<u8>) {
        let subject = self.subject(server);
        let _ = self.client.publish(subject, packet.into()).now_or_never();
    }

    pub async fn close(self) {
        let _ = tokio::time::timeout(LAST_WORDS_WITHIN, self.client.flush()).await;
    }
}

async fn report(event: Event, mail: mpsc::Sender<Mail>) {
    match event {
        Event::Connected => tracing::info!("connected to NATS"),
        Event::Disconnected => tracing::error!("NATS is failing; matches across servers pause"),
        Event::ServerError(cause) => return tracing::error!(%cause, "NATS has refused something"),
        other => return tracing::debug!(event = %other, "NATS"),
    }
    let _ = mail.send(Mail::Nats(event == Event::Connected)).await;
}
