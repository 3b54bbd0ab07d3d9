//! NATS: it loses, repeats and delays packets, and can be out of any server's reach.

use crate::agenda::{Agenda, ServerStep, Step};

pub struct Bus {
    /// Of each hundred packets, so many are lost, and as many are repeated and are late.
    mishaps: u32,
    delay_ms: u32,
    /// Each machine is cut off before this.
    pub cut_until: Vec<u64>,
    pub lost: u64,
}

impl Bus {
    pub fn new(machines: usize, mishaps: u32, delay_ms: u32) -> Bus {
        Bus { mishaps, delay_ms, cut_until: vec![0; machines], lost: 0 }
    }

    pub fn carry(&mut self, [from, to]: [usize; 2], packet: Vec<u8>, agenda: &mut Agenda) {
        let back_at = self.cut_until[from].max(self.cut_until[to]);
        if agenda.now < back_at {
            // A client sends some of what it has kept once it has connected again.
            if agenda.rng.chance(20) {
                agenda.plan(back_at, Step::InServer(to, ServerStep::Packet(packet)));
            }
            return;
        }
        if agenda.rng.chance(self.mishaps) {
            self.lost += 1;
            return;
        }
        for _ in 0..1 + u32::from(agenda.rng.chance(self.mishaps)) {
            let longest = if agenda.rng.chance(self.mishaps) { 2_000 } else { self.delay_ms };
            let arrival = agenda.within(longest);
            agenda.plan(arrival, Step::InServer(to, ServerStep::Packet(packet.clone())));
        }
    }
}
