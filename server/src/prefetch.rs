//! Asking the processor for memory before it is needed.
//!
//! Among thousands of players, all that one move touches has left the cache since their last. Waiting for it piece by
//! piece takes longer than the rules do.

const LINE_BYTES: usize = 64;
const NEAREST_CACHE: i32 = 0;

/// It does not wait, and follows no pointer in the value.
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value) + start.addr() % LINE_BYTES).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<u8, NEAREST_CACHE>(start.wrapping_add(offset));
    }
}
