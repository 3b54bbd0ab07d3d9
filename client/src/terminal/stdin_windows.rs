//! The local terminal's input on Windows, whose console reports whole events in place of bytes.

use std::io;

use crossterm::event::{
    Event, EventStream, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use futures::StreamExt;

use super::usable_size;
use crate::input::{Input, Key};

pub(super) struct Stdin(EventStream);

impl Stdin {
    pub fn new() -> io::Result<Stdin> {
        Ok(Stdin(EventStream::new()))
    }

    /// It is safe to cancel.
    pub async fn next(&mut self) -> io::Result<Input> {
        loop {
            let event = self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)??;
            if let Some(input) = translate(event) {
                return Ok(input);
            }
        }
    }
}

fn translate(event: Event) -> Option<Input> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => translate_key(key).map(Input::Key),
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => Some(Input::Press((mouse.column, mouse.row).into())),
            MouseEventKind::Drag(MouseButton::Left) => Some(Input::Drag((mouse.column, mouse.row).into())),
            _ => None,
        },
        Event::Paste(text) => Some(Input::Paste(text)),
        Event::Resize(columns, rows) => Some(Input::Resize(usable_size(columns, rows))),
        _ => None,
    }
}

fn translate_key(key: KeyEvent) -> Option<Key> {
    let held = |modifier| key.modifiers.contains(modifier);
    match key.code {
        // AltGr is reported as both.
        KeyCode::Char(c) if held(KeyModifiers::CONTROL) && !held(KeyModifiers::ALT) => Some(Key::Ctrl(c)),
        KeyCode::Char(c) => Some(Key::Char(c)),
        KeyCode::Up => Some(Key::Up),
        KeyCode::Down => Some(Key::Down),
        KeyCode::Left => Some(Key::Left),
        KeyCode::Right => Some(Key::Right),
        KeyCode::Enter => Some(Key::Enter),
        KeyCode::Esc => Some(Key::Esc),
        KeyCode::BackTab => Some(Key::BackTab),
        KeyCode::Tab => Some(if held(KeyModifiers::SHIFT) { Key::BackTab } else { Key::Tab }),
        KeyCode::Backspace => Some(Key::Backspace),
        KeyCode::PageUp => Some(Key::PageUp),
        KeyCode::PageDown => Some(Key::PageDown),
        _ => None,
    }
}
