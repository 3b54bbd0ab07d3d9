//! Opening the host's repeating tournaments, each a day ahead or as soon as the last one has begun.

use tileduel_shared::protocol::TournamentPlan;

use super::register::Register;
use crate::events::SECONDS_A_DAY;
use crate::schedule::Repeating;

pub(super) struct Timetable {
    /// Each with the start that was last opened.
    entries: Vec<(Repeating, u64)>,
}

impl Timetable {
    pub fn new(schedule: &[Repeating]) -> Timetable {
        Timetable { entries: schedule.iter().map(|repeating| (repeating.clone(), 0)).collect() }
    }

    /// Leaves out what the server opened before it restarted.
    pub fn take_due(&mut self, register: &Register, unix_time: u64) -> Vec<TournamentPlan> {
        let mut due = Vec::new();
        for (repeating, opened) in &mut self.entries {
            let starts_at = repeating.next_start(unix_time);
            if starts_at > unix_time + SECONDS_A_DAY || std::mem::replace(opened, starts_at) == starts_at {
                continue;
            }
            let mut records = register.arenas.values().map(|arena| &arena.record);
            let plan = repeating.plan();
            if !records
                .any(|record| record.opener.is_none() && record.starts_at == starts_at && record.plan.name == plan.name)
            {
                due.push(TournamentPlan { starts_in_s: (starts_at - unix_time) as u32, ..plan.clone() });
            }
        }
        due
    }
}
