//! Where two boards and all that belongs to them go, at each size of window.

use ratatui::layout::{Rect, Size};

use super::{BoardView, centred};

/// The rows and columns that one size of window gives to what is not board.
struct Scale {
    least: Size,
    /// For the big name and lives. They are five rows high in ASCII.
    banner: u16,
    callout: u16,
    /// Between the boards, for the two queues and the big clock.
    gap: u16,
}

const SCALES: [Scale; 3] = [
    Scale { least: Size::new(160, 40), banner: 5, callout: 3, gap: 24 },
    Scale { least: Size::new(100, 27), banner: 3, callout: 1, gap: 16 },
    Scale { least: Size::new(0, 0), banner: 0, callout: 1, gap: 6 },
];
/// The name and the meter.
const LINES: u16 = 2;

pub(super) struct SideLayout {
    /// It has no rows in a small window.
    pub banner: Rect,
    pub name: Rect,
    pub meter: Rect,
    pub board: Rect,
    pub queue: Rect,
    pub callout: Rect,
}

pub(super) struct PairLayout {
    pub left: SideLayout,
    pub right: SideLayout,
    /// Between the two banners.
    pub clock: Rect,
}

impl PairLayout {
    pub fn new(area: Rect, board: &BoardView, has_queues: bool, ascii: bool) -> PairLayout {
        let suits = |scale: &&Scale| {
            area.width >= scale.least.width && area.height >= scale.least.height && !(ascii && scale.banner == 3)
        };
        let scale = SCALES.iter().find(suits).unwrap_or(&SCALES[2]);
        let extra = scale.banner + LINES + scale.callout;
        let size = board.size(Size::new(area.width.saturating_sub(scale.gap) / 2, area.height.saturating_sub(extra)));
        let wanted = if has_queues || scale.banner > 0 { scale.gap + 2 } else { 4 };
        let gap = area.width.saturating_sub(2 * size.width).min(wanted);
        let whole = centred(area, 2 * size.width + gap, size.height + extra);
        let queue_width = (gap.saturating_sub(2) / 2).min(size.width / 14).max(2 + u16::from(gap >= 8));
        // A queue keeps a column's distance from its board, where there is room for that.
        let apart = u16::from(gap > 2 * queue_width + 4);
        let side = |x: u16, queue_x: u16| {
            let rows = |offset: u16, height: u16| Rect::new(x, whole.y + offset, size.width, height).intersection(area);
            let board = Rect::new(x, whole.y + scale.banner + LINES, size.width, size.height);
            SideLayout {
                banner: rows(0, scale.banner),
                name: rows(scale.banner, 1),
                meter: rows(scale.banner + 1, 1),
                board,
                queue: Rect { x: queue_x, width: queue_width, ..board },
                callout: rows(scale.banner + LINES + size.height, scale.callout),
            }
        };
        let middle = whole.x + size.width;
        PairLayout {
            left: side(whole.x, middle + apart),
            right: side(middle + gap, (middle + gap).saturating_sub(queue_width + apart)),
            clock: Rect::new(middle + 1, whole.y, gap.saturating_sub(2), scale.banner),
        }
    }
}
