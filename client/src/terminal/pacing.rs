//! When the next frame is drawn: at once for the player's own input, and at a screen's usual rate for all else.

/// No frame for an input follows another sooner than this, however fast the keys come.
const INPUT_FRAME_MS: u64 = 8;

/// Its times are the app's.
pub(super) struct Pacing {
    /// Any other change joins the next frame of a running animation, in place of getting one between two of them.
    frame_ms: u64,
    due_at: Option<u64>,
    has_input: bool,
    next_frame: u64,
    next_input_frame: u64,
}

impl Pacing {
    /// The first frame is due at once.
    pub fn new(frame_ms: u64) -> Pacing {
        Pacing { frame_ms, due_at: Some(0), has_input: false, next_frame: 0, next_input_frame: 0 }
    }

    pub fn note_change(&mut self, is_input: bool) {
        self.has_input |= is_input;
        self.due_at = Some(if self.has_input { self.next_input_frame } else { self.next_frame });
    }

    /// `None` while the terminal shows all there is.
    pub fn due_at(&self) -> Option<u64> {
        self.due_at
    }

    /// The earliest that a change which is no input is drawn.
    pub fn next_frame(&self) -> u64 {
        self.next_frame
    }

    /// Says whether to draw a frame now.
    pub fn take_frame(&mut self, now: u64) -> bool {
        if self.due_at.take_if(|at| *at <= now).is_none() {
            return false;
        }
        self.next_frame = now + self.frame_ms;
        if std::mem::take(&mut self.has_input) {
            self.next_input_frame = now + INPUT_FRAME_MS;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME_MS: u64 = 16;

    fn drawn_at(now: u64) -> Pacing {
        let mut pacing = Pacing::new(FRAME_MS);
        assert!(pacing.take_frame(now));
        pacing
    }

    #[test]
    fn a_key_shows_at_once_even_just_after_another_frame() {
        let mut pacing = drawn_at(100);
        pacing.note_change(false);
        pacing.note_change(true);
        assert!(pacing.take_frame(100));
        assert_eq!(pacing.due_at(), None);
    }

    #[test]
    fn other_changes_wait_for_the_next_frame() {
        let mut pacing = drawn_at(100);
        pacing.note_change(false);
        assert!(!pacing.take_frame(100 + FRAME_MS - 1));
        assert!(pacing.take_frame(100 + FRAME_MS));
    }

    #[test]
    fn a_flood_of_keys_shares_frames() {
        let mut pacing = drawn_at(100);
        pacing.note_change(true);
        assert!(pacing.take_frame(101));
        pacing.note_change(true);
        pacing.note_change(false);
        assert_eq!(pacing.due_at(), Some(101 + INPUT_FRAME_MS));
    }
}
