//! What the app asks of the terminal and the network, which it cannot touch itself.

use crate::Error;
use crate::online::LinkCommand;

#[derive(Debug)]
pub(crate) enum Command {
    Link(LinkCommand),
    Bell,
    Repaint,
    Suspend,
    Host,
    /// With any parting words.
    Quit(Result<Option<String>, Error>),
}
