//! A link to the server's web site: as a line, and as a QR code for a phone.

use qrcode::{Color, EcLevel, QrCode};
use ratatui::layout::{Margin, Rect, Size};

use super::{Canvas, centred, row};
use crate::input::Action;

/// The light border, in modules. The standard asks for four, but two let the code fit in 24 rows.
const QUIET_ZONE: u16 = 2;

/// `lead` gives way to a link that needs the room.
pub(crate) fn draw_link(canvas: &mut Canvas, line: Rect, lead: &str, link: &str) {
    let lead = if lead.len() + link.len() <= usize::from(line.width) { lead } else { "" };
    let rest = canvas.text(line, lead, canvas.theme.dim);
    canvas.text(rest, link, canvas.theme.good);
    canvas.hotspot(line, Action::Copy);
}

/// Draws a link, if there is one, in the last row of a screen's body. Gives the other rows.
pub(crate) fn draw_link_under(canvas: &mut Canvas, body: Rect, lead: &str, link: Option<String>) -> Rect {
    let Some(link) = link else { return body };
    draw_link(canvas, row(body, body.height - 1).inner(Margin::new(1, 0)), lead, &link);
    Rect { height: body.height - 1, ..body }
}

pub(crate) struct Qr(QrCode);

impl Qr {
    pub fn of(link: &str) -> Option<Qr> {
        QrCode::with_error_correction_level(link, EcLevel::L).ok().map(Qr)
    }

    /// A cell holds two modules, one above the other, so it cannot be drawn in ASCII.
    pub fn size(&self) -> Size {
        let modules = self.0.width() as u16 + 2 * QUIET_ZONE;
        Size::new(modules, modules.div_ceil(2))
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (size, style) = (self.size(), canvas.theme.print);
        let area = centred(area, size.width, size.height);
        let inside = |at: u16| at.checked_sub(QUIET_ZONE).map(usize::from).filter(|&at| at < self.0.width());
        canvas.fill(area, " ", style);
        canvas.pixels(area, style, |x, y| inside(x).zip(inside(y)).is_some_and(|at| self.0[at] == Color::Dark));
    }
}
