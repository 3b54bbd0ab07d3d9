//! A terminal at the far end of a byte stream, such as an SSH channel.

use std::time::Duration;

use ratatui::layout::Size;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::keyboard::Keyboard;
use super::{Terminal, TerminalEvent, drive, painter, usable_size};
use crate::app::App;
use crate::input::Input;
use crate::{Error, Network, Options, Store};

/// A larger window is drawn at this size, which bounds what a guest's frames cost.
const LARGEST: Size = Size::new(300, 100);
/// Longer than on a local terminal, as a sequence may be cut over two packets.
const ESCAPE_WAIT: Duration = Duration::from_millis(250);
/// A guest who takes no output for this long is dropped. No frame is drawn meanwhile.
const STALL: Duration = Duration::from_secs(30);
/// Input is taken no faster than this after a burst, so that a flood of keys cannot take the processor.
const INPUT_EVERY: Duration = Duration::from_millis(4);
const INPUT_BURST: Duration = Duration::from_secs(1);

#[derive(Debug)]
#[non_exhaustive]
pub enum RemoteInput {
    Bytes(Vec<u8>),
    Resize { columns: u32, rows: u32 },
}

pub struct Remote<W> {
    input: mpsc::Receiver<RemoteInput>,
    output: W,
    size: Size,
    keyboard: Keyboard,
    /// When the input taken so far would have come, at the steady pace.
    input_due_at: Instant,
}

fn bounded(columns: u32, rows: u32) -> Size {
    usable_size(columns.min(LARGEST.width.into()) as u16, rows.min(LARGEST.height.into()) as u16)
}

impl<W> Remote<W> {
    /// The session ends when `input` does.
    pub fn new(input: mpsc::Receiver<RemoteInput>, output: W, columns: u32, rows: u32) -> Remote<W> {
        Remote {
            input,
            output,
            size: bounded(columns, rows),
            keyboard: Keyboard::new(ESCAPE_WAIT),
            input_due_at: Instant::now(),
        }
    }
}

/// Runs the client for a guest, whose only server is the one in this process. Nothing they do reaches a file.
pub async fn run_remote(
    mut options: Options,
    network: Network,
    mut terminal: Remote<impl AsyncWrite + Unpin>,
) -> Result<(), Error> {
    options.confined = true;
    terminal.write(painter::ENTER).await?;
    let store = Store::sharing(options.files.clone().unwrap_or_default());
    let ending = drive(App::new(options, store, false, terminal.size), network, &mut terminal).await;
    let last_output = match &ending {
        Ok(None) => painter::LEAVE.to_string(),
        Ok(Some(parting)) => format!("{}{}\r\n", painter::LEAVE, parting.replace('\n', "\r\n")),
        Err(cause) => format!("{}{cause}\r\n", painter::LEAVE),
    };
    let _ = tokio::time::timeout(Duration::from_secs(2), terminal.write(&last_output)).await;
    ending.map(|_| ())
}

impl<W: AsyncWrite + Unpin> Terminal for Remote<W> {
    /// The server draws every frame of every guest, and frames are most of what a guest costs.
    const FRAME_MS: u64 = 40;

    async fn next(&mut self) -> Result<TerminalEvent, Error> {
        while self.keyboard.inputs.is_empty() {
            tokio::select! {
                biased;
                input = self.input.recv() => match input {
                    Some(RemoteInput::Bytes(bytes)) => self.keyboard.feed(&bytes),
                    Some(RemoteInput::Resize { columns, rows }) => {
                        self.keyboard.inputs.push_back(Input::Resize(bounded(columns, rows)));
                    }
                    None => return Ok(TerminalEvent::Stop),
                },
                () = self.keyboard.decide() => {}
            }
        }
        if self.input_due_at > Instant::now() + INPUT_BURST {
            tokio::time::sleep_until(self.input_due_at - INPUT_BURST).await;
        }
        self.input_due_at = self.input_due_at.max(Instant::now()) + INPUT_EVERY;
        Ok(self.keyboard.inputs.pop_front().map_or(TerminalEvent::Stop, TerminalEvent::Input))
    }

    async fn write(&mut self, codes: &str) -> Result<(), Error> {
        match tokio::time::timeout(STALL, self.output.write_all(codes.as_bytes())).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(Error::new("the terminal stopped taking output")),
        }
    }
}
