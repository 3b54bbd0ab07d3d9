//! Both ends of the admin socket.

use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

use futures::StreamExt;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::UCred;

use super::Command;
use super::commands::{Context, Reply};
use crate::Error;

const SOCKET_FILE: &str = "admin.sock";
const MAX_COMMAND_BYTES: u64 = 16 * 1024;
const COMMAND_WITHIN: Duration = Duration::from_secs(10);
/// Any more wait their turn.
const COMMANDS_AT_ONCE: usize = 8;
const FILE_BYTES_AT_A_TIME: usize = 64 * 1024;

pub async fn send(data: &Path, command: &Command) -> Result<String, Error> {
    Ok(ask(data, command).await?.0)
}

/// The inner error is the writer's.
pub async fn fetch(data: &Path, command: &Command, to: &mut impl Write) -> Result<io::Result<()>, Error> {
    let (size, mut stream) = ask(data, command).await?;
    let mut received = 0;
    while let Ok(bytes @ [_, ..]) = stream.fill_buf().await {
        let count = bytes.len();
        if let Err(cause) = to.write_all(bytes) {
            return Ok(Err(cause));
        }
        stream.consume(count);
        received += count as u64;
    }
    if size.parse() != Ok(received) {
        return Err(Error("the server stopped before it had sent all of it".into()));
    }
    Ok(to.flush())
}

async fn ask(data: &Path, command: &Command) -> Result<(String, BufReader<UnixStream>), Error> {
    let unreachable = |cause: io::Error| {
        let fix = match cause.kind() {
            io::ErrorKind::PermissionDenied => "run this as root, or as the server's user",
            _ => "start it, or give the --data that it runs with",
        };
        Error(format!("no server answers in {} ({cause}); {fix}", data.display()))
    };
    let mut stream = UnixStream::connect(data.join(SOCKET_FILE)).await.map_err(unreachable)?;
    let exchange = async {
        stream.write_all(&serde_json::to_vec(command)?).await?;
        stream.shutdown().await?;
        let (mut stream, mut line) = (BufReader::with_capacity(FILE_BYTES_AT_A_TIME, stream), Vec::new());
        stream.read_until(b'\n', &mut line).await?;
        io::Result::Ok((serde_json::from_slice::<Result<String, String>>(&line)?, stream))
    };
    let (answer, stream) = exchange.await.map_err(|_| Error("the server stopped before it answered".into()))?;
    Ok((answer.map_err(Error)?, stream))
}

/// Commands wait in it until it is served.
pub struct Socket {
    listener: UnixListener,
    owner: u32,
}

impl Socket {
    /// The caller holds the data directory's lock.
    pub fn bind(data: &Path) -> io::Result<Socket> {
        let path = data.join(SOCKET_FILE);
        let _ = std::fs::remove_file(&path);
        let listener = UnixListener::bind(&path)?;
        listener.set_nonblocking(true)?;
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600))?;
        Ok(Socket { listener, owner: std::fs::metadata(&path)?.uid() })
    }

    pub async fn serve(self, context: &Context) -> io::Result<()> {
        let listener = tokio::net::UnixListener::from_std(self.listener)?;
        // The file's mode is set a moment after it appears, so the caller is checked as well.
        let is_allowed = |caller: UCred| [0, self.owner].contains(&caller.uid());
        let callers = futures::stream::poll_fn(|waker| listener.poll_accept(waker).map(Some));
        let serve_one = async |accepted: io::Result<(UnixStream, _)>| match accepted {
            Ok((stream, _)) if stream.peer_cred().is_ok_and(is_allowed) => {
                // Whoever has hung up needs no answer.
                let _ = answer(stream, context).await;
            }
            _ => tokio::time::sleep(Duration::from_millis(100)).await,
        };
        callers.for_each_concurrent(COMMANDS_AT_ONCE, serve_one).await;
        Ok(())
    }
}

async fn answer(mut stream: UnixStream, context: &Context) -> io::Result<()> {
    let mut request = Vec::new();
    tokio::time::timeout(COMMAND_WITHIN, (&mut stream).take(MAX_COMMAND_BYTES).read_to_end(&mut request)).await??;
    let reply = match serde_json::from_slice(&request) {
        Ok(command) => context.run(command).await,
        Err(_) => Err("this server does not know that command; if tileduel has been updated, restart it".into()),
    };
    let (line, file) = match reply {
        Ok(Reply::Report(report)) => (Ok(report), None),
        Ok(Reply::File(file)) => (Ok(file.metadata()?.len().to_string()), Some(file)),
        Err(cause) => (Err(cause), None),
    };
    stream.write_all((serde_json::to_string(&line)? + "\n").as_bytes()).await?;
    if let Some(mut file) = file {
        let mut bytes = vec![0; FILE_BYTES_AT_A_TIME];
        while let count @ 1.. = file.read(&mut bytes)? {
            stream.write_all(&bytes[..count]).await?;
        }
    }
    Ok(())
}
