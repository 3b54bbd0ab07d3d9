//! The bound on SSH logins that are not finished.

use std::collections::HashMap;
use std::net::IpAddr;

use tokio::sync::oneshot;

/// Resolves when its login must make way for another. Dropping it gives the place back.
pub type LoginPlace = oneshot::Receiver<()>;

pub struct UnfinishedLogins {
    most: usize,
    /// The oldest first.
    logins: Vec<(IpAddr, oneshot::Sender<()>)>,
}

impl UnfinishedLogins {
    pub fn new(most: usize) -> UnfinishedLogins {
        UnfinishedLogins { most, logins: Vec::new() }
    }

    /// A newcomer is never refused, or a few idle connections could shut everyone out. Says whether another had to go.
    pub fn add(&mut self, address: IpAddr) -> (LoginPlace, bool) {
        self.logins.retain(|(_, login)| !login.is_closed());
        let is_full = self.logins.len() >= self.most;
        if is_full {
            self.end_oldest_of_busiest_address();
        }
        let (end, place) = oneshot::channel();
        self.logins.push((address, end));
        (place, is_full)
    }

    fn end_oldest_of_busiest_address(&mut self) {
        let mut counts = HashMap::new();
        for (address, _) in &self.logins {
            *counts.entry(*address).or_insert(0) += 1;
        }
        let most = counts.values().max();
        if let Some(index) = self.logins.iter().position(|(address, _)| counts.get(address) == most) {
            self.logins.remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn a_crowd_from_one_address_pushes_out_its_own() {
        let mut logins = UnfinishedLogins::new(3);
        let places = [1, 2, 2, 2, 2].map(|host| logins.add([192, 0, 2, host].into()).0);
        assert_eq!(
            places.map(|mut place| place.try_recv() == Err(TryRecvError::Closed)),
            [false, true, true, false, false]
        );
    }
}
