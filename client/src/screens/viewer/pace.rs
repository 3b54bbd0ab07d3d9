//! Whether a replay plays, and how fast.

/// In quarters of real time.
const SPEEDS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

pub(super) struct Pace {
    /// While it plays: the app's time when the replay's was last moved on.
    playing: Option<u64>,
    speed: usize,
}

impl Pace {
    pub fn playing(now: u64) -> Pace {
        Pace { playing: Some(now), speed: 2 }
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn in_words(&self) -> String {
        if self.is_playing() { format!("{}×", f64::from(SPEEDS[self.speed]) / 4.0) } else { "paused".into() }
    }

    pub fn change_speed(&mut self, steps: isize) {
        self.speed = self.speed.saturating_add_signed(steps).min(SPEEDS.len() - 1);
    }

    pub fn pause(&mut self) {
        self.playing = None;
    }

    pub fn play(&mut self, now: u64) {
        self.playing = Some(now);
    }

    /// How far the replay moves on, if it plays. Time under another screen does not count.
    pub fn step(&mut self, now: u64) -> Option<u32> {
        let since = std::mem::replace(self.playing.as_mut()?, now);
        Some((now - since).min(200) as u32 * SPEEDS[self.speed] / 4)
    }

    pub fn wake_at(&self, now: u64) -> Option<u64> {
        self.is_playing().then_some(now + 40)
    }
}
