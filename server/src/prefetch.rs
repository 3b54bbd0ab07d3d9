//! Asking the processor for memory before it is needed.
//!
//! Among thousands of players, all that one move touches has left the cache since their last. Waiting for it piece by
//! piece takes longer than the rules do.

use smallvec::SmallVec;

const LINE_BYTES: usize = 64;
const NEAREST_CACHE: i32 = 0;

/// Where the values that a player's last move used were, which spares the next move the lookups that would find them.
///
/// It is only a hint. Nothing is read through it, so no harm is done if a value has moved or gone.
#[derive(Default)]
pub(crate) struct Footprint(SmallVec<[Place; 7]>);

impl Footprint {
    pub fn add<T: ?Sized>(&mut self, value: &T) {
        self.0.push(Place::of(value));
    }

    /// A lookup reads the key too.
    pub fn add_entry<K, V>(&mut self, (key, value): (&K, &V)) {
        let address = Place::of(key).address.min(Place::of(value).address);
        self.0.push(Place { address, bytes: size_of::<(K, V)>() });
    }

    pub fn prefetch(&self) {
        self.0.iter().for_each(Place::prefetch);
    }
}

/// It does not wait, and follows no pointer in the value.
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    Place::of(value).prefetch();
}

struct Place {
    address: usize,
    bytes: usize,
}

impl Place {
    fn of<T: ?Sized>(value: &T) -> Place {
        Place { address: std::ptr::from_ref(value).addr(), bytes: size_of_val(value) }
    }

    /// It takes as many lines wherever the value begins, so the processor need not guess the end of the loop.
    fn prefetch(&self) {
        for offset in (0..self.bytes + LINE_BYTES - 1).step_by(LINE_BYTES) {
            branches::prefetch_read_data::<u8, NEAREST_CACHE>(std::ptr::without_provenance(self.address + offset));
        }
    }
}
