//! What a review is made of: the chance of winning, and what each move was worth. It is no part of the crate's interface.

mod chance;
mod weights;
mod worth;

pub use super::strongest::{hint, least_loss, solo_mistake};
pub use chance::chance;
pub(super) use chance::{FEATURES, features, logistic, score_features};
pub use worth::{solo_worths, versus_worths};
