//! Finding and scoring the groups of one kind of gem, on a board of one bit a cell.

const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

fn sideways(cells: u64) -> u64 {
    (cells & !RIGHT_EDGE) << 1 | (cells & !LEFT_EDGE) >> 1
}

fn upright(cells: u64) -> u64 {
    cells << 8 | cells >> 8
}

/// The cells that share an edge with any of these.
pub(super) fn beside(cells: u64) -> u64 {
    sideways(cells) | upright(cells)
}

/// The groups among these gems. A group grows only along runs, so runs that merely touch stay apart.
pub(super) fn groups(gems: u64) -> impl Iterator<Item = u64> {
    let middles = gems & gems << 1 & gems >> 1 & !LEFT_EDGE & !RIGHT_EDGE;
    let across = middles | sideways(middles);
    let middles = gems & gems << 8 & gems >> 8;
    let down = middles | upright(middles);
    let mut left = across | down;
    std::iter::from_fn(move || {
        let mut group = left & left.wrapping_neg();
        loop {
            let grown = group | (sideways(group & across) & across) | (upright(group & down) & down);
            if grown == group {
                left &= !group;
                return (group != 0).then_some(group);
            }
            group = grown;
        }
    })
}

pub(super) fn points(size: u32) -> u32 {
    match size {
        ..=3 => 10,
        4 => 15,
        5 => 20,
        6 => 30,
        7 => 40,
        8 => 70,
        9 => 100,
        10.. => 150 + 50 * (size - 10),
    }
}
