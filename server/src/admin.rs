//! The host's channel to a running server: a Unix socket in the data directory, which only its owner can open.

use std::path::Path;

use crate::Error;
pub use crate::events::Command;

/// Has the server that uses `data` carry out a command, and gives its report.
pub async fn send(data: &Path, command: &Command) -> Result<String, Error> {
    channel::send(data, command).await
}

pub(crate) use channel::Socket;

#[cfg(unix)]
mod channel {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::net::UnixListener;
    use std::path::Path;
    use std::time::Duration;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::UnixStream;
    use tokio::net::unix::UCred;
    use tokio::sync::{mpsc, oneshot};

    use super::Command;
    use crate::Error;
    use crate::mail::Mail;
    use crate::storage::AdminDatabase;

    const SOCKET_FILE: &str = "admin.sock";
    const MAX_COMMAND_BYTES: u64 = 16 * 1024;

    pub async fn send(data: &Path, command: &Command) -> Result<String, Error> {
        let exchange = async {
            let mut stream = UnixStream::connect(data.join(SOCKET_FILE)).await?;
            stream.write_all(&serde_json::to_vec(command)?).await?;
            stream.shutdown().await?;
            let mut answer = Vec::new();
            stream.read_to_end(&mut answer).await?;
            std::io::Result::Ok(serde_json::from_slice::<Result<String, String>>(&answer)?)
        };
        let fix = "run this as the server's user, with the server's --data";
        let unreachable = |cause| Error(format!("no server answers in {} ({cause}); {fix}", data.display()));
        exchange.await.map_err(unreachable)?.map_err(Error)
    }

    /// Commands wait in it until it is served.
    pub struct Socket {
        listener: UnixListener,
        owner: u32,
    }

    impl Socket {
        /// The caller holds the data directory's lock.
        pub fn bind(data: &Path) -> std::io::Result<Socket> {
            let path = data.join(SOCKET_FILE);
            let _ = std::fs::remove_file(&path);
            let listener = UnixListener::bind(&path)?;
            listener.set_nonblocking(true)?;
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600))?;
            Ok(Socket { listener, owner: std::fs::metadata(&path)?.uid() })
        }

        pub async fn serve(self, mail: mpsc::Sender<Mail>, database: AdminDatabase) -> std::io::Result<()> {
            let listener = tokio::net::UnixListener::from_std(self.listener)?;
            // The file's mode is set a moment after it appears, so the caller is checked as well.
            let is_allowed = |caller: UCred| [0, self.owner].contains(&caller.uid());
            loop {
                match listener.accept().await {
                    Ok((stream, _)) if stream.peer_cred().is_ok_and(is_allowed) => {
                        tokio::spawn(answer(stream, mail.clone(), database.clone()));
                    }
                    _ => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
        }
    }

    async fn answer(mut stream: UnixStream, mail: mpsc::Sender<Mail>, database: AdminDatabase) -> std::io::Result<()> {
        let mut request = Vec::new();
        (&mut stream).take(MAX_COMMAND_BYTES).read_to_end(&mut request).await?;
        let outcome = async {
            let command: Command =
                serde_json::from_slice(&request).map_err(|cause| format!("that is no command: {cause}"))?;
            tracing::info!(?command, "admin");
            let (ask, answer) = oneshot::channel();
            let _ = mail.send(Mail::Admin(command, ask)).await;
            let report = answer.await.map_err(|_| "the server is stopping")??;
            if let Some(job) = report.job {
                database.run(job).await?;
            }
            Ok::<_, String>(report.text)
        };
        stream.write_all(&serde_json::to_vec(&outcome.await)?).await
    }
}

#[cfg(not(unix))]
mod channel {
    use std::path::Path;

    use super::Command;
    use crate::Error;
    use crate::mail::Mail;
    use crate::storage::AdminDatabase;

    const CAUSE: &str = "the admin channel needs Unix sockets, which this system lacks";

    pub async fn send(_: &Path, _: &Command) -> Result<String, Error> {
        Err(Error(CAUSE.into()))
    }

    pub enum Socket {}

    impl Socket {
        pub fn bind(_: &Path) -> std::io::Result<Socket> {
            Err(std::io::Error::other(CAUSE))
        }

        pub async fn serve(self, _: tokio::sync::mpsc::Sender<Mail>, _: AdminDatabase) -> std::io::Result<()> {
            match self {}
        }
    }
}
