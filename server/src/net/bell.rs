//! How a socket tells the switchboard that it has something to do, without a task of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Wake;

use futures::task::AtomicWaker;

use crate::hub::PeerId;

/// The peers whose bells have rung.
#[derive(Default)]
pub(super) struct ReadyList {
    peers: Mutex<Vec<PeerId>>,
    pub switchboard: AtomicWaker,
}

impl ReadyList {
    pub fn peers(&self) -> MutexGuard<'_, Vec<PeerId>> {
        self.peers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bell(self: &Arc<Self>, peer: PeerId) -> Arc<Bell> {
        Arc::new(Bell { peer, rung: AtomicBool::new(false), list: self.clone() })
    }
}

pub(super) struct Bell {
    peer: PeerId,
    rung: AtomicBool,
    list: Arc<ReadyList>,
}

impl Bell {
    pub fn ring(&self) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            self.list.peers().push(self.peer);
            self.list.switchboard.wake();
        }
    }

    /// The switchboard is about to serve this peer, so anything later must ring again.
    pub fn answer(&self) {
        self.rung.store(false, Ordering::Release);
    }
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.ring();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.ring();
    }
}
