//! What stands for the admin socket on a system that has no Unix sockets.

use std::io::{self, Write};
use std::path::Path;

use super::{Command, Context};
use crate::Error;

const CAUSE: &str = "the admin channel needs Unix sockets, which this system lacks";

pub async fn send(_: &Path, _: &Command) -> Result<String, Error> {
    Err(Error(CAUSE.into()))
}

pub async fn fetch(_: &Path, _: &Command, _: &mut impl Write) -> Result<io::Result<()>, Error> {
    Err(Error(CAUSE.into()))
}

pub enum Socket {}

impl Socket {
    pub fn bind(_: &Path) -> io::Result<Socket> {
        Err(io::Error::other(CAUSE))
    }

    pub async fn serve(self, _: &Context) -> io::Result<()> {
        match self {}
    }
}
