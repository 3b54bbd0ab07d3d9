//! The host's channel to a running server: a Unix socket in the data directory, which only its owner can open.

use std::path::Path;

use crate::Error;
pub use crate::events::Command;

/// Has the server that uses `data` carry out a command, and gives its report.
pub async fn send(data: &Path, command: &Command) -> Result<String, Error> {
    channel::send(data, command).await
}

pub(crate) use channel::listen;

#[cfg(unix)]
mod channel {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;
    use std::time::Duration;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::{UnixListener, UnixStream};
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

    /// Binds the socket, and gives the future that serves it. The caller holds the data directory's lock.
    pub fn listen(
        data: &Path,
        mail: mpsc::Sender<Mail>,
        database: AdminDatabase,
    ) -> std::io::Result<impl Future<Output = ()> + use<>> {
        let path = data.join(SOCKET_FILE);
        let _ = std::fs::remove_file(&path);
        let listener = UnixListener::bind(&path)?;
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600))?;
        let owner = std::fs::metadata(&path)?.uid();
        Ok(async move {
            loop {
                match listener.accept().await {
                    // The file's mode is set a moment after it appears, so the caller is checked as well.
                    Ok((stream, _)) if stream.peer_cred().is_ok_and(|caller| [0, owner].contains(&caller.uid())) => {
                        tokio::spawn(serve(stream, mail.clone(), database.clone()));
                    }
                    _ => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
        })
    }

    async fn serve(mut stream: UnixStream, mail: mpsc::Sender<Mail>, database: AdminDatabase) -> std::io::Result<()> {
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

    pub fn listen(
        _: &Path,
        _: tokio::sync::mpsc::Sender<Mail>,
        _: AdminDatabase,
    ) -> std::io::Result<std::future::Ready<()>> {
        Err(std::io::Error::other(CAUSE))
    }
}
