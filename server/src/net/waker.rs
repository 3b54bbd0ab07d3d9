//! How a connection that the poller does not watch, or that was left half read, tells the event loop to serve it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Wake;

use futures::task::AtomicWaker;

use crate::events::PeerId;

/// The peers whose sockets have something to do.
#[derive(Default)]
pub(super) struct ReadyList {
    peers: Mutex<Vec<PeerId>>,
    pub event_loop: AtomicWaker,
}

impl ReadyList {
    pub fn peers(&self) -> MutexGuard<'_, Vec<PeerId>> {
        self.peers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn waker(self: &Arc<Self>, peer: PeerId) -> Arc<PeerWaker> {
        Arc::new(PeerWaker { peer, listed: AtomicBool::new(false), list: self.clone() })
    }
}

pub(super) struct PeerWaker {
    peer: PeerId,
    listed: AtomicBool,
    list: Arc<ReadyList>,
}

impl PeerWaker {
    pub fn mark_ready(&self) {
        if !self.listed.swap(true, Ordering::AcqRel) {
            self.list.peers().push(self.peer);
            self.list.event_loop.wake();
        }
    }

    /// The event loop is about to serve this peer, so anything later must list it again.
    pub fn reset(&self) {
        self.listed.store(false, Ordering::Release);
    }
}

impl Wake for PeerWaker {
    fn wake(self: Arc<Self>) {
        self.mark_ready();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.mark_ready();
    }
}
