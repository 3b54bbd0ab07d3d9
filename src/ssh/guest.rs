//! One SSH connection: who the guest is, what their terminal is, and the refusal of everything but the game.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::PublicKey;
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, PublicKeyOffer, Response, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, ChannelWriteHalf, Pty};
use tileduel_client::{Colours, Launch, Options, RemoteInput};
use tileduel_server::Pass;
use tileduel_server::internals::{Limit, NameStanding, SideDoor};
use tileduel_shared::{Name, Secret};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;

use super::key_choice::{Fit, KeyChoice};
use super::liveness::Liveness;
use super::logins::LoginPlace;
use super::shell::{LINGER, Shell, play};
use super::socket::GuestSocket;
use super::{Context, host_key, words};

pub const PACKET_BYTES: usize = 4096;
/// Packets of input that may wait. A guest who sends more than the game takes loses the rest.
const INPUT_PACKETS: usize = 128;
const VARIABLES: [&str; 3] = ["TERM", "COLORTERM", "NO_COLOR"];

struct Guest {
    context: Arc<Context>,
    user: Name,
    keys: KeyChoice,
    variables: HashMap<&'static str, String>,
    size: Option<(u32, u32)>,
    channel: Option<ChannelWriteHalf<Msg>>,
    start_shell: Option<oneshot::Sender<Shell>>,
    input: Option<mpsc::Sender<RemoteInput>>,
}

pub async fn serve(
    stream: TcpStream,
    pass: Pass,
    place: LoginPlace,
    context: Arc<Context>,
    stop: watch::Receiver<bool>,
) -> Option<()> {
    let (start_shell, requested_shell) = oneshot::channel();
    let (input, typed) = mpsc::channel(INPUT_PACKETS);
    let guest = Guest {
        context: context.clone(),
        user: Name::fitting(""),
        keys: KeyChoice::default(),
        variables: HashMap::new(),
        size: None,
        channel: None,
        start_shell: Some(start_shell),
        input: Some(input),
    };
    let liveness = Liveness::default();
    let socket = GuestSocket::new(stream, pass.address(), liveness.clone(), context.clone());
    let login = async {
        // A client sends its version at once. Only after that does it have questions for its user.
        let greeting = russh::server::start_stream(context.config.clone(), socket, guest);
        let (handle, session) = context.door.in_time(greeting).await?.ok()?;
        let mut session = Box::pin(session);
        tokio::select! {
            _ = &mut session => None,
            Ok(shell) = requested_shell => Some((handle, session, shell)),
            () = tokio::time::sleep(Duration::from_secs(context.limits.ssh_login_seconds.get().into())) => {
                SideDoor(&context.door).count_refusal(Limit::SshLoginTime, pass.address());
                None
            }
        }
    };
    let (handle, mut session, shell) = tokio::select! {
        finished = login => finished?,
        _ = place => return None,
    };
    let watching = liveness.clone();
    let stopping = stop.clone();
    let playing = async move { play(shell, context.memory.as_ref(), typed, pass, liveness, stopping).await };
    tokio::select! {
        _ = &mut session => {}
        () = on_own_task(async move { watching.watch(handle).await }) => {}
        () = on_own_task(playing) => {
            let _ = tokio::time::timeout(LINGER, session).await;
        }
    }
    Some(())
}

/// A frame or a packet then wakes only the part that it concerns. Dropping this ends the work.
async fn on_own_task(work: impl Future<Output = ()> + Send + 'static) {
    let mut task = JoinSet::new();
    task.spawn(work);
    task.join_next().await;
}

impl Guest {
    fn accept_user(&mut self, user: &str) -> Result<Auth, russh::Error> {
        self.user = Name::fitting(user);
        Ok(Auth::Accept)
    }

    /// While the database is down, every key counts as new and every name as free.
    async fn weigh(&mut self, user: &str, key: &PublicKey) -> (Secret, NameStanding, Fit) {
        let token = host_key::token_of(key, &self.context.secret);
        let standing = SideDoor(&self.context.door).standing(Name::fitting(user), &token).await.unwrap_or_default();
        let is_ecdsa = key.algorithm().as_str().contains("ecdsa");
        (token, standing, Fit::of(standing, is_ecdsa))
    }

    fn set_variable(&mut self, name: &str, value: &str) {
        if let Some(known) = VARIABLES.into_iter().find(|&known| known == name) {
            self.variables.insert(known, value.chars().take(64).collect());
        }
    }

    fn start(&mut self, launch: Launch, channel: ChannelId, session: &mut Session) -> Result<(), russh::Error> {
        let Some(size) = self.size else {
            return self.refuse(channel, session, "tileduel needs a terminal; run ssh with -t\r\n");
        };
        let Some((writer, start_shell)) = self.channel.take().zip(self.start_shell.take()) else {
            return session.channel_failure(channel);
        };
        let colours = Colours::detect(|name| self.variables.get(name).cloned());
        let mut options = Options::new(launch, self.user.clone(), colours);
        options.token = self.keys.token();
        let _ = start_shell.send(Shell { channel: writer, options, size });
        session.channel_success(channel)
    }

    fn refuse(&mut self, channel: ChannelId, session: &mut Session, why: &'static str) -> Result<(), russh::Error> {
        if self.channel.take().is_none() {
            return session.channel_failure(channel);
        }
        session.channel_success(channel)?;
        session.extended_data(channel, 1, why)?;
        session.exit_status_request(channel, 1)?;
        session.close(channel)
    }

    fn forward(&self, input: RemoteInput) {
        if let Some(sender) = &self.input {
            let _ = sender.try_send(input);
        }
    }
}

/// What is not answered here is refused by russh: forwarding of ports, sockets and the agent.
impl Handler for Guest {
    type Error = russh::Error;

    /// Every client tries this first, so accepting it for all would leave nobody with a key.
    async fn auth_none(&mut self, user: &str) -> Result<Auth, Self::Error> {
        if user == "guest" { self.accept_user(user) } else { Ok(Auth::reject()) }
    }

    async fn auth_publickey_offered(&mut self, user: &str, key: PublicKeyOffer<'_>) -> Result<Auth, Self::Error> {
        // The first key is always wanted, which spares the database a question.
        if self.keys.token().is_none() {
            return Ok(Auth::Accept);
        }
        let (token, standing, fit) = self.weigh(user, key.public_key).await;
        Ok(if self.keys.wants(&token, standing, fit) { Auth::Accept } else { Auth::reject() })
    }

    async fn auth_publickey(&mut self, user: &str, key: VerifiedPublicKey<'_>) -> Result<Auth, Self::Error> {
        let (token, _, fit) = self.weigh(user, key.public_key).await;
        if self.keys.take(token, fit) {
            return self.accept_user(user);
        }
        Ok(Auth::Reject { proceed_with_methods: Some(self.context.config.methods.clone()), partial_success: true })
    }

    /// A guest who has no key, or no better one, comes in with no question asked.
    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        self.accept_user(user)
    }

    /// One game a connection: any further channel is refused by dropping `reply`.
    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        if self.channel.is_none() && self.start_shell.is_some() {
            let (_, writer) = channel.split();
            self.channel = Some(writer);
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
        self.set_variable("TERM", term);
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
        self.set_variable(name, value);
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Self::Error> {
        self.start(Launch::Home, channel, session)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        line: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        match words::parse(line) {
            Ok(launch) => self.start(launch, channel, session),
            Err(usage) => self.refuse(channel, session, usage),
        }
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
        for packet in data.chunks(PACKET_BYTES) {
            self.forward(RemoteInput::Bytes(packet.into()));
        }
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
        self.forward(RemoteInput::Resize { columns, rows });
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
