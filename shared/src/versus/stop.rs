//! When and why one side of a match stops playing.

use super::{Reason, snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stop {
    pub at: u32,
    pub reason: StopReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StopReason {
    KnockedOut,
    Finished,
    /// In a Race: the score stands, and the other side plays on.
    Jammed,
    TimeUp,
    Resigned,
    Forfeited,
    Disconnected,
    /// Left before its first move.
    Withdrew,
    NeverMoved,
}

impl From<StopReason> for Reason {
    fn from(reason: StopReason) -> Reason {
        match reason {
            StopReason::KnockedOut => Reason::KnockedOut,
            StopReason::Finished => Reason::Goal,
            StopReason::Jammed => Reason::Jammed,
            StopReason::TimeUp => Reason::Time,
            StopReason::Resigned => Reason::Resigned,
            StopReason::Forfeited => Reason::Forfeited,
            StopReason::Disconnected => Reason::Disconnected,
            StopReason::Withdrew | StopReason::NeverMoved => Reason::Aborted,
        }
    }
}

impl From<StopReason> for snapshot::StopReason {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::KnockedOut => Self::KnockedOut,
            StopReason::Finished => Self::Finished,
            StopReason::Jammed => Self::Jammed,
            StopReason::TimeUp => Self::TimeUp,
            StopReason::Resigned => Self::Resigned,
            StopReason::Forfeited => Self::Forfeited,
            StopReason::Disconnected => Self::Disconnected,
            StopReason::Withdrew => Self::Withdrew,
            StopReason::NeverMoved => Self::NeverMoved,
        }
    }
}

impl From<snapshot::StopReason> for StopReason {
    fn from(reason: snapshot::StopReason) -> Self {
        match reason {
            snapshot::StopReason::KnockedOut => Self::KnockedOut,
            snapshot::StopReason::Finished => Self::Finished,
            snapshot::StopReason::Jammed => Self::Jammed,
            snapshot::StopReason::TimeUp => Self::TimeUp,
            snapshot::StopReason::Resigned => Self::Resigned,
            snapshot::StopReason::Forfeited => Self::Forfeited,
            snapshot::StopReason::Disconnected => Self::Disconnected,
            snapshot::StopReason::Withdrew => Self::Withdrew,
            snapshot::StopReason::NeverMoved => Self::NeverMoved,
        }
    }
}
