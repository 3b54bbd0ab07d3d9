//! What the app asks of the terminal and the network, which it cannot touch itself.

use std::net::SocketAddr;

use crate::Error;
use crate::online::LinkCommand;

#[derive(Debug)]
pub(crate) enum Command {
    Link(LinkCommand),
    Bell,
    Repaint,
    Suspend,
    Mouse(bool),
    /// Puts text on the clipboard, if the terminal allows that.
    Copy(String),
    Host(Option<SocketAddr>),
    /// With any parting words.
    Quit(Result<Option<String>, Error>),
}
