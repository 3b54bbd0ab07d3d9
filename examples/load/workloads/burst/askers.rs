//! The people who all ask at once. One task holds every connection, so that nothing comes between two writes.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use tileduel_shared::protocol::ClientMessage;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Bytes;

use super::request::Request;
use crate::Result;
use crate::connection::{Connection, encode};
use crate::endpoint::Endpoint;
use crate::group::CONNECTING_AT_ONCE;
use crate::player::hello;

const PING: ClientMessage = ClientMessage::Ping { sent: 0 };

pub struct Askers(Vec<Connection>);

/// Both count from the first write.
pub struct Timing {
    pub all_written: Duration,
    /// Until the last answer is in its socket.
    pub all_answered: Duration,
}

impl Askers {
    pub async fn connect(endpoint: Endpoint, count: usize) -> Result<Askers> {
        let logins = stream::iter(0..count).map(|number| endpoint.log_in(hello("asker", number)));
        let connections = logins.buffer_unordered(CONNECTING_AT_ONCE).map_ok(|(connection, _)| connection);
        Ok(Askers(connections.try_collect().await?))
    }

    /// Everyone sends the request, and then reads its answer.
    pub async fn ask(&mut self, request: Request, round: usize) -> Result<Timing> {
        let message = &request.message(round);
        let began = Instant::now();
        self.send(message).await?;
        let all_written = began.elapsed();

        let answers = self.0.iter_mut().map(|connection| async move {
            let (answer, arrived) = connection.answer_to(message).await?;
            if !request.expects(&answer) {
                return Err(format!("\"{}\" was answered with {answer:?}", request.label()).into());
            }
            Result::Ok(arrived)
        });
        let last_arrival = try_join_all(answers).await?.into_iter().max().unwrap_or(began);
        Ok(Timing { all_written, all_answered: last_arrival.saturating_duration_since(began) })
    }

    /// Returns once the server has answered one ping.
    pub async fn wait_for_server(&mut self) -> Result {
        if let Some(connection) = self.0.first_mut() {
            connection.ask(&PING).await?;
        }
        Ok(())
    }

    /// Everyone returns to the lobby.
    pub async fn leave(&mut self) -> Result {
        self.send(&ClientMessage::Leave).await?;
        // Leaving has no answer, so a pong shows that the server has read it.
        try_join_all(self.0.iter_mut().map(|connection| connection.ask(&PING))).await?;
        Ok(())
    }

    /// Everyone reads whatever comes.
    pub async fn read_for(&mut self, time: Duration) -> Result {
        let reading = try_join_all(self.0.iter_mut().map(read_until_failure));
        match timeout(time, reading).await {
            Ok(Err(cause)) => Err(cause),
            _ => Ok(()),
        }
    }

    async fn send(&mut self, message: &ClientMessage) -> Result {
        let frame = Bytes::from(encode(message));
        for connection in &mut self.0 {
            connection.send(frame.clone()).await?;
        }
        Ok(())
    }
}

async fn read_until_failure(connection: &mut Connection) -> Result {
    loop {
        connection.receive().await?;
    }
}
