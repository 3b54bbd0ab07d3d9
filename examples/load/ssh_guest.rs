//! A guest on a real SSH connection, who reads an 80×24 screen and plays 2048 Battles by its keys.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use russh::client::{self, Config, Handle, Handler, Msg};
use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh::{Channel, ChannelMsg};
use tokio::time::{sleep_until, timeout};

use crate::Result;
use crate::counters::SharedCounters;
use crate::group::Member;
use crate::schedule::Schedule;

const COLUMNS: u16 = 80;
const ROWS: u16 = 24;
const SCREEN_WITHIN: Duration = Duration::from_secs(30);
/// Left, down, right and up. In this order nearly every one moves a tile.
const ARROWS: [&str; 4] = ["\x1b[D", "\x1b[B", "\x1b[C", "\x1b[A"];
/// Rows and columns that cross each cell of the player's own board, and nothing else.
const BOARD_ROWS: [u16; 4] = [6, 10, 14, 18];
const BOARD_COLUMNS: std::ops::Range<u16> = 2..36;

/// The server is this program's own child, with a key that it has just made.
struct AnyHost;

impl Handler for AnyHost {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> std::result::Result<bool, russh::Error> {
        Ok(true)
    }
}

pub struct SshGuest {
    _connection: Handle<AnyHost>,
    channel: Channel<Msg>,
    terminal: vt100::Parser,
    schedule: Schedule,
}

impl SshGuest {
    /// Logs in with a key of its own, and goes through the menus to ask for an opponent.
    pub async fn join(address: SocketAddr, number: usize, schedule: Schedule) -> Result<SshGuest> {
        let config = Config { nodelay: true, ..Config::default() };
        let mut connection = client::connect(Arc::new(config), address, AnyHost).await?;
        let key = PrivateKeyWithHashAlg::new(Arc::new(key_of(number)), None);
        if !connection.authenticate_publickey(format!("ssh-{number:05}"), key).await?.success() {
            return Err("the server refused a guest's key".into());
        }
        let channel = connection.channel_open_session().await?;
        channel.request_pty(true, "xterm-256color", COLUMNS.into(), ROWS.into(), 0, 0, &[]).await?;
        channel.request_shell(true).await?;

        let terminal = vt100::Parser::new(ROWS, COLUMNS, 0);
        let mut guest = SshGuest { _connection: connection, channel, terminal, schedule };
        guest.wait_for("Play online").await?;
        guest.press("s\r").await?;
        guest.wait_for("Lobby · ssh-").await?;
        guest.wait_for(" ms").await?;
        guest.press("\r").await?;
        Ok(guest)
    }

    async fn press(&self, keys: &'static str) -> Result {
        Ok(self.channel.data_bytes(keys).await?)
    }

    /// Puts the next packet of output on the screen, and gives its size. It is safe to cancel.
    async fn read(&mut self) -> Result<usize> {
        loop {
            if let ChannelMsg::Data { data } = self.channel.wait().await.ok_or("the server hung up on a guest")? {
                self.terminal.process(&data);
                return Ok(data.len());
            }
        }
    }

    async fn wait_for(&mut self, words: &str) -> Result {
        while !self.terminal.screen().contents().contains(words) {
            let Ok(read) = timeout(SCREEN_WITHIN, self.read()).await else {
                return Err(format!("a guest sees no {words:?} in\n{}", self.terminal.screen().contents()).into());
            };
            read?;
        }
        Ok(())
    }

    fn footer(&self) -> String {
        self.terminal.screen().contents_between(ROWS - 1, 0, ROWS - 1, COLUMNS)
    }

    /// The colours show where the tiles are.
    fn own_board(&self) -> Vec<vt100::Color> {
        let screen = self.terminal.screen();
        let cells = BOARD_ROWS.into_iter().flat_map(|row| BOARD_COLUMNS.map(move |column| screen.cell(row, column)));
        cells.flatten().map(vt100::Cell::bgcolor).collect()
    }
}

impl Member for SshGuest {
    async fn run(mut self, seed: u64, counters: &SharedCounters) -> Result {
        let mut next_time = self.schedule.times(seed);
        let mut alarm = pin!(sleep_until(next_time()));
        let mut presses = seed as usize;
        // When the last key was pressed and the board as it then stood, until that changes.
        let mut unseen_key: Option<(Instant, Vec<vt100::Color>)> = None;
        loop {
            tokio::select! {
                biased;
                bytes = self.read() => {
                    let mut counters = counters.lock();
                    counters.note_message(bytes?);
                    if let Some((pressed_at, _)) = unseen_key.take_if(|(_, board)| *board != self.own_board()) {
                        counters.latencies.push(pressed_at.elapsed());
                        counters.effective += 1;
                    }
                }
                () = &mut alarm => {
                    alarm.as_mut().reset(next_time());
                    let footer = self.footer();
                    if footer.contains("slide") {
                        presses += 1;
                        counters.lock().moves += 1;
                        unseen_key = Some((Instant::now(), self.own_board()));
                        self.press(ARROWS[presses % ARROWS.len()]).await?;
                    } else if footer.contains("leave") {
                        // A rematch.
                        self.press("r").await?;
                    }
                }
            }
        }
    }
}

fn key_of(number: usize) -> PrivateKey {
    let mut seed = [1; 32];
    seed[..8].copy_from_slice(&(number as u64).to_le_bytes());
    PrivateKey::from(Ed25519Keypair::from_seed(&seed))
}
