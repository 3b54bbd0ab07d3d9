//! One SSH connection: who the guest is, what their terminal is, and the refusal of everything but the game.

use std::collections::HashMap;
use std::sync::Arc;

use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, Response, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, ChannelWriteHalf, Pty};
use tileduel_client::{Colours, Launch, Options, RemoteInput};
use tileduel_server::Pass;
use tileduel_shared::{Name, Secret};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot, watch};

use super::visit::{Arrival, LINGER, play};
use super::{Entrance, host_key};

pub const PACKET_BYTES: usize = 4096;
/// Packets of input that may wait. A guest who sends more than the game takes loses the rest.
const INPUT_PACKETS: usize = 128;
const VARIABLES: [&str; 3] = ["TERM", "COLORTERM", "NO_COLOR"];

struct Guest {
    entrance: Arc<Entrance>,
    user: Name,
    token: Option<Secret>,
    variables: HashMap<&'static str, String>,
    size: Option<(u32, u32)>,
    channel: Option<ChannelWriteHalf<Msg>>,
    arrive: Option<oneshot::Sender<Arrival>>,
    input: Option<mpsc::Sender<RemoteInput>>,
}

pub async fn serve(stream: TcpStream, pass: Pass, entrance: Arc<Entrance>, stop: watch::Receiver<bool>) -> Option<()> {
    let ((arrive, arrival), (input, typed)) = (oneshot::channel(), mpsc::channel(INPUT_PACKETS));
    let guest = Guest {
        entrance: entrance.clone(),
        user: Name::fitting(""),
        token: None,
        variables: HashMap::new(),
        size: None,
        channel: None,
        arrive: Some(arrive),
        input: Some(input),
    };
    let handshake = async {
        let (_, session) = russh::server::start_stream(entrance.config.clone(), stream, guest).await.ok()?;
        let mut session = Box::pin(session);
        tokio::select! {
            _ = &mut session => None,
            Ok(arrival) = arrival => Some((session, arrival)),
        }
    };
    let (mut session, arrival) = entrance.door.in_time(handshake).await??;
    tokio::select! {
        _ = &mut session => {}
        () = play(arrival, typed, pass, stop.clone()) => drop(tokio::time::timeout(LINGER, session).await),
    }
    Some(())
}

impl Guest {
    fn let_in(&mut self, user: &str) -> Result<Auth, russh::Error> {
        self.user = Name::fitting(user);
        Ok(Auth::Accept)
    }

    fn note(&mut self, name: &str, value: &str) {
        if let Some(known) = VARIABLES.into_iter().find(|&known| known == name) {
            self.variables.insert(known, value.chars().take(64).collect());
        }
    }

    fn turn_away(&mut self, channel: ChannelId, session: &mut Session, why: &'static str) -> Result<(), russh::Error> {
        if self.channel.take().is_none() {
            return session.channel_failure(channel);
        }
        session.channel_success(channel)?;
        session.extended_data(channel, 1, why)?;
        session.exit_status_request(channel, 1)?;
        session.close(channel)
    }

    fn pass_on(&self, input: RemoteInput) {
        let _ = self.input.as_ref().map(|sender| sender.try_send(input));
    }
}

/// What is not answered here is refused by russh: forwarding of ports, sockets and the agent.
impl Handler for Guest {
    type Error = russh::Error;

    /// Every client tries this first, so accepting it for all would leave nobody with a key.
    async fn auth_none(&mut self, user: &str) -> Result<Auth, Self::Error> {
        if user == "guest" { self.let_in(user) } else { Ok(Auth::reject()) }
    }

    async fn auth_publickey(&mut self, user: &str, key: VerifiedPublicKey<'_>) -> Result<Auth, Self::Error> {
        self.token = Some(host_key::token_of(key.public_key, &self.entrance.secret));
        self.let_in(user)
    }

    /// A guest without a key comes in with no question asked.
    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        self.let_in(user)
    }

    /// One game a connection: any further channel is refused by dropping `reply`.
    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        if self.channel.is_none() && self.arrive.is_some() {
            self.channel = Some(channel.split().1);
            reply.accept().await;
        }
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        term: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        self.note("TERM", term);
        self.size = Some((columns, rows));
        session.channel_success(channel)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        name: &str,
        value: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        self.note(name, value);
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Self::Error> {
        let Some(size) = self.size else {
            return self.turn_away(channel, session, "tileduel needs a terminal; run ssh with -t\r\n");
        };
        let Some((writer, arrive)) = self.channel.take().zip(self.arrive.take()) else {
            return session.channel_failure(channel);
        };
        let mut options =
            Options::new(Launch::Home, self.user.clone(), Colours::detect(|name| self.variables.get(name).cloned()));
        options.token = self.token.clone();
        let _ = arrive.send(Arrival { channel: writer, options, size });
        session.channel_success(channel)
    }

    async fn exec_request(&mut self, channel: ChannelId, _: &[u8], session: &mut Session) -> Result<(), Self::Error> {
        self.turn_away(channel, session, "this server offers only the game; run ssh with no command\r\n")
    }

    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_failure(channel)
    }

    async fn data(&mut self, _: ChannelId, data: &[u8], _: &mut Session) -> Result<(), Self::Error> {
        data.chunks(PACKET_BYTES).for_each(|packet| self.pass_on(RemoteInput::Bytes(packet.into())));
        Ok(())
    }

    async fn window_change_request(
        &mut self,
        _: ChannelId,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.pass_on(RemoteInput::Resize { columns, rows });
        Ok(())
    }

    async fn channel_eof(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Self::Error> {
        self.input = None;
        Ok(())
    }

    async fn channel_close(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Self::Error> {
        self.channel_eof(channel, session).await
    }
}
