//! The six gems as shapes of pixels, for cells that have room for more than one glyph.

#[rustfmt::skip]
const STARS: [&[&str]; 4] = [
    &["..#..", "#####", ".###.", ".#.#.", "#...#"],
    &["...#...", "...#...", "#######", ".#####.", "..###..", ".##.##.", ".#...#."],
    &["....#....", "....#....", "...###...", "#########", ".#######.", "..#####..", "..#####..", ".###.###.", ".#.....#."],
    &[
        ".....#.....", "....###....", "....###....", "###########", ".#########.", "..#######..",
        "...#####...", "..#######..", "..###.###..", ".###...###.", ".#.......#.",
    ],
];

/// Whether a pixel belongs to a gem, from 1 to 6, that is drawn `size` pixels square: 5, 7, 9 or 11.
pub(super) fn is_ink(colour: u8, size: u16, x: u16, y: u16) -> bool {
    if x >= size || y >= size {
        return false;
    }
    let radius = size / 2;
    let (across, down) = (x.abs_diff(radius), y.abs_diff(radius));
    match colour {
        1 => across * across + down * down <= radius * (radius + 1),
        2 => 2 * across <= y,
        3 => across + down <= radius,
        // Hollow, so that it is not taken for the circle where there is no colour.
        4 => across.max(down) > (radius - 1) / 2,
        6 if size < 9 => across.min(down) == 0,
        6 => across.min(down) <= 1 && across + down > 0,
        _ => STARS
            .iter()
            .find(|rows| rows.len() == usize::from(size))
            .is_some_and(|rows| rows[usize::from(y)].as_bytes()[usize::from(x)] == b'#'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_every_size_each_shape_differs_from_the_others_in_a_sixth_of_its_pixels() {
        for size in [5, 7, 9, 11] {
            for (a, b) in (1..=6).flat_map(|a| (1..a).map(move |b| (a, b))) {
                let differs = |pixel: &u16| {
                    let (x, y) = (pixel % size, pixel / size);
                    is_ink(a, size, x, y) != is_ink(b, size, x, y)
                };
                assert!((0..size * size).filter(differs).count() as u16 >= size * size / 6, "{a} and {b} at {size}");
            }
        }
    }
}
