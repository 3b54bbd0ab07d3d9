//! The faults that befall the servers, their database and NATS.

use crate::agenda::{Agenda, Step};
use crate::network::Network;
use crate::server::Servers;
use crate::world::Conditions;

const CUT_FROM_DATABASE: u32 = 3;

/// Causes one, unless it picks a server that is down or frozen already. Gives the time by which it is over.
pub fn cause(servers: &mut Servers, network: &mut Network, agenda: &mut Agenda) -> Result<u64, String> {
    let machine = agenda.rng.below(servers.count() as u32) as usize;
    let now = agenda.now;
    if !servers.is_awake(machine, agenda) {
        return Ok(now);
    }
    let is_cluster = servers.bus.is_some();
    let longest = [3_000, 12_000, 50_000][agenda.rng.below(3) as usize];
    let until = agenda.within(longest) + 1_500;
    let cut_off = if agenda.rng.chance(50) { machine..machine + 1 } else { 0..servers.count() };
    let kind = agenda.rng.below(if is_cluster { 5 } else { 4 });
    // That bug shows when a server's writes are held up past its lease.
    match if servers.conditions == Conditions::UncheckedLease { CUT_FROM_DATABASE } else { kind } {
        ending @ (0 | 1) => {
            if ending == 0 {
                servers.stop(machine, network, agenda)?;
            } else {
                servers.kill(machine, network, agenda);
            }
            let back_at = agenda.within(if is_cluster { 9_000 } else { 3_000 }) + 1;
            agenda.plan(back_at, Step::StartServer(machine));
            if is_cluster {
                servers.traffic.faults.hindrances.push(now..now + 7_000);
            }
            Ok(back_at)
        }
        // As on SIGSTOP, or when its machine sleeps.
        2 => {
            let faults = &mut servers.traffic.faults;
            if is_cluster { &mut faults.hindrances } else { &mut faults.stalls }.push(now..until);
            agenda.stall_server(machine, until);
            Ok(until)
        }
        CUT_FROM_DATABASE => {
            let until = if is_cluster { until } else { agenda.within(9_000) };
            for machine in cut_off {
                servers.cut_from_database(machine, until);
            }
            servers.traffic.faults.outages.push(now..until);
            Ok(until)
        }
        _ => {
            for cut_until in &mut servers.bus.as_mut().expect("it is a cluster").cut_until[cut_off] {
                *cut_until = until.max(*cut_until);
            }
            servers.traffic.faults.hindrances.push(now..until);
            Ok(until)
        }
    }
}
