//! What goes wrong: links that stall, fall silent or close, and programs that stop at either end.

use tileduel_client::Error;
use tileduel_client::internals::LinkEvent;

use super::{Step, Up, World};

impl World {
    pub(super) fn cause_fault(&mut self) -> Result<(), String> {
        let number = self.rng.below(self.visitors.len() as u32) as usize;
        match (self.rng.below(12), self.visitors[number].1) {
            (0..4, Some(link)) => {
                let until = self.now + u64::from(self.rng.below(7_000));
                let clear_at = &mut self.links[link].clear_at[self.rng.below(2) as usize];
                *clear_at = until.max(*clear_at);
            }
            // While a link is being made, the real one has a timeout that this world lacks.
            (4..6, Some(link)) if self.visitors[number].0.session.is_up() => self.links[link].cut = true,
            (6..8, Some(link)) => {
                self.transmit(link, Step::ToServer(link, Up::Close));
                self.transmit(link, Step::ToClient(link, Some(LinkEvent::Closed(Error::new("reset")))));
            }
            (8..10, _) => {
                self.visitors[number].0.restart();
                self.attend(number);
            }
            (fault @ 10.., _) if self.server.is_some() => self.stop_server(fault == 10)?,
            _ => {}
        }
        let next = self.now + u64::from(self.rng.below(4_000));
        if next < self.calm_at {
            self.plan(next, Step::Fault);
        }
        Ok(())
    }

    fn stop_server(&mut self, gracefully: bool) -> Result<(), String> {
        self.server.iter_mut().filter(|_| gracefully).for_each(|(hub, _)| hub.stop());
        self.carry_out();
        self.server = None;
        let is_servers =
            |_: &(u64, u64), step: &mut Step| matches!(step, Step::Store(_) | Step::Answer(_) | Step::Think(_));
        for (_, step) in self.agenda.extract_if(.., is_servers) {
            if let (Step::Store(job), true) = (step, gracefully) {
                self.database.run(job)?;
            }
        }
        self.kills.extend((!gracefully).then_some(self.now));
        let open = Vec::from_iter((0..self.links.len()).filter(|&link| self.links[link].peer.is_some()));
        open.into_iter().for_each(|link| self.hang_up(link));
        let down_for = 1 + self.rng.below(3_000);
        self.plan(self.now + u64::from(down_for), Step::StartServer);
        Ok(())
    }
}
