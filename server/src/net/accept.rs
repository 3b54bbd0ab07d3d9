//! From a TCP connection to a WebSocket or an HTTP answer.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::http::{Request, Response};
use super::line::{Transport, linger};
use super::{Door, Mail, Pass, Site};
use crate::Error;
use crate::limits::REFUSALS_IN_PROGRESS;

/// A connection is admitted, or holds one of the few places for being told why not.
type Admitted = Result<Pass, (Error, Option<OwnedSemaphorePermit>)>;

pub(crate) async fn accept_forever(listener: TcpListener, door: Door, site: Arc<Site>) {
    let refusals = Arc::new(Semaphore::new(REFUSALS_IN_PROGRESS as usize));
    loop {
        let (stream, from) = door.accept(&listener).await;
        // A proxy speaks for many, so it counts only toward the total until it says for whom.
        let counted_as = if site.is_proxy(from) { Ipv4Addr::LOCALHOST.into() } else { from };
        let admitted = door.admit(counted_as).map_err(|why| (why, refusals.clone().try_acquire_owned().ok()));
        if !matches!(admitted, Err((_, None))) {
            let (door, site) = (door.clone(), site.clone());
            tokio::spawn(async move { door.in_time(serve(stream, from, admitted, &door, &site)).await });
        }
    }
}

async fn serve(stream: TcpStream, from: IpAddr, admitted: Admitted, door: &Door, site: &Site) -> std::io::Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    let mut first = [0];
    stream.peek(&mut first).await?;
    let (mut stream, secure): (Box<dyn Transport>, _) = match &site.tls {
        Some(acceptor) if first == [TLS_HANDSHAKE] => (Box::new(Box::pin(acceptor.accept(stream)).await?), true),
        _ => (Box::new(stream), false),
    };
    let mut held = admitted;
    let response = match Request::read(&mut stream).await? {
        Err(response) => response,
        Ok(_) if site.tls.is_some() && !secure => Response::text(400, "this server speaks TLS; use wss:// or https://"),
        Ok(request) => {
            let address = site.client_address(from, &request);
            if held.as_ref().is_ok_and(|pass| pass.address() != address) {
                drop(held);
                held = door.admit(address).map_err(|why| (why, None));
            }
            match &held {
                Err((why, _)) => Response::text(503, &why.to_string()),
                Ok(_) if !request.is_upgrade() => site.answer(&request, from, address, door).await,
                Ok(pass) => match site.check_origin(&request, door).and_then(|()| request.accept_upgrade()) {
                    Err(response) => response,
                    Ok(switching) => {
                        stream.write_all(switching.as_bytes()).await?;
                        stream.flush().await?;
                        let _ = door.mail.send(Mail::Socket(stream, request.rest, pass.clone())).await;
                        return Ok(());
                    }
                },
            }
            .for_method(&request.method)
        }
    };
    stream.write_all(&response.into_bytes()).await?;
    linger(&mut stream).await;
    Ok(())
}
