//! What this project's SSH server needs of a [`Door`] beyond what is promised.

use std::net::IpAddr;
use std::time::Duration;

use tileduel_shared::{Name, Secret};
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use super::{Door, Pass, descriptors};
use crate::Error;
use crate::events::NameStanding;
use crate::identity::TokenHash;
use crate::limits::Limit;
use crate::mail::{Mail, NameQuestion};

const ANSWER_WITHIN: Duration = Duration::from_secs(3);

pub struct SideDoor<'a>(pub &'a Door);

impl SideDoor<'_> {
    /// As [`Door::admit`], for a connection that takes a file descriptor.
    pub fn admit(&self, stream: &TcpStream, address: IpAddr) -> Result<Pass, Error> {
        self.0.admit_with(descriptors::supply_after(stream), address)
    }

    pub fn count_refusal(&self, limit: Limit, address: IpAddr) {
        self.0.metrics.refuse(limit, Some(address));
    }

    /// `None` if the database does not say.
    pub async fn standing(&self, name: Name, token: &Secret) -> Option<NameStanding> {
        let (reply, answer) = oneshot::channel();
        let question = NameQuestion { name, token: TokenHash::of(token), reply };
        self.0.mail.send(Mail::Name(question)).await.ok()?;
        tokio::time::timeout(ANSWER_WITHIN, answer).await.ok()?.ok()
    }
}
