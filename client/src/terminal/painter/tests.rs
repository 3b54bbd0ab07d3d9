use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Modifier, Style};
use tileduel_shared::Rng;

use super::*;
use crate::theme::Theme;
use crate::widgets::Canvas;
use crate::{Colours, ThemeName};

const SIZE: Size = Size::new(12, 3);

fn frame_of(texts: &[(u16, u16, &str, Style)]) -> FrameBuffer {
    let theme = Theme::new(ThemeName::Mono, Colours::None);
    let mut canvas = Canvas::new(SIZE, &theme, false);
    for &(x, y, text, style) in texts {
        canvas.text(Rect::new(x, y, SIZE.width - x, 1), text, style);
    }
    canvas.finish().0
}

fn colour_of(colour: vt100::Color) -> Color {
    match colour {
        vt100::Color::Default => Color::Reset,
        vt100::Color::Idx(index) => Color::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}

#[track_caller]
fn assert_shows(screen: &vt100::Screen, frame: &FrameBuffer) {
    for y in 0..SIZE.height {
        let mut x = 0;
        while x < SIZE.width {
            let (cell, shown) = (frame.cell(x, y), screen.cell(y, x).unwrap());
            let (fg, bg, modifier) = (cell.attributes.fg(), cell.attributes.bg(), cell.attributes.modifier());
            assert_eq!(shown.contents().trim(), frame.glyph(x, y).trim(), "at {x}, {y}");
            assert_eq!(colour_of(shown.bgcolor()), bg.into(), "at {x}, {y}");
            assert_eq!(shown.inverse(), modifier.contains(Modifier::REVERSED), "at {x}, {y}");
            if !cell.shows(' ') || shown.inverse() {
                assert_eq!(colour_of(shown.fgcolor()), fg.into(), "at {x}, {y}");
                assert_eq!(shown.bold(), modifier.contains(Modifier::BOLD), "at {x}, {y}");
            }
            x += cell.width();
        }
    }
}

#[test]
fn a_terminal_shows_each_frame_whatever_came_before_it() {
    let colours = [Color::Reset, Color::Indexed(3), Color::Indexed(12), Color::Indexed(200), Color::Rgb(0, 10, 255)];
    let modifiers = [Modifier::empty(), Modifier::BOLD, Modifier::REVERSED, Modifier::BOLD | Modifier::REVERSED];
    let words = ["a b", "   ", "▀▄", "十文字", "十", "e\u{301}", "a\u{301}"];
    let mut rng = Rng::new(1);
    let mut painter = Painter::default();
    let mut terminal = vt100::Parser::new(SIZE.height, SIZE.width, 0);
    let mut texts = Vec::new();
    for _ in 0..3_000 {
        let [fg, bg] = [(); 2].map(|()| rng.pick(&colours).unwrap());
        let style = Style::new().fg(fg).bg(bg).add_modifier(rng.pick(&modifiers).unwrap());
        texts.push((rng.below(11) as u16, rng.below(3) as u16, rng.pick(&words).unwrap(), style));
        if texts.len() > 6 {
            texts.remove(rng.below(7) as usize);
        }
        terminal.process(painter.paint(frame_of(&texts)).as_bytes());
        assert_shows(terminal.screen(), &frame_of(&texts));
    }
}

#[test]
fn only_what_has_changed_is_sent() {
    let mut painter = Painter::default();
    let frame = |word| frame_of(&[(0, 0, "e\u{301}十", Style::new()), (2, 1, word, Style::new())]);
    painter.paint(frame("tile"));
    assert_eq!(painter.paint(frame("tile")), "");
    assert_eq!(painter.paint(frame("time")), format!("{BEGIN_FRAME}\x1b[2;5H\x1b[0mm{END_FRAME}"));
}

#[test]
fn one_cluster_gives_way_to_another_in_the_same_cell() {
    let mut painter = Painter::default();
    painter.paint(frame_of(&[(0, 0, "e\u{301}", Style::new())]));
    assert!(painter.paint(frame_of(&[(0, 0, "a\u{301}", Style::new())])).contains("a\u{301}"));
}
