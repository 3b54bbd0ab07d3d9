//! Turning a remote terminal's bytes into input, wherever the packets were cut.

use super::{Input, Key, translate};

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// No key or mouse report is longer.
const MAX_SEQUENCE: usize = 32;
/// A longer paste is cut to this.
const MAX_PASTE: usize = 4096;

#[derive(Debug, Default)]
pub struct Decoder {
    pending: Vec<u8>,
    paste: Option<Vec<u8>>,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        bytes.iter().filter_map(|&byte| self.take(byte)).collect()
    }

    /// Whether the last byte was an escape, which is the Esc key unless more follows soon.
    pub fn is_undecided(&self) -> bool {
        self.paste.is_none() && self.pending == [ESC]
    }

    /// Nothing followed in time.
    pub fn give_up(&mut self) -> Option<Input> {
        if !self.is_undecided() {
            return None;
        }
        self.pending.clear();
        Some(Input::Key(Key::Esc))
    }

    /// The bytes held back, which are bounded whatever comes in.
    pub fn held(&self) -> usize {
        self.pending.len() + self.paste.as_ref().map_or(0, Vec::len)
    }

    fn take(&mut self, byte: u8) -> Option<Input> {
        if self.paste.is_some() {
            return self.take_pasted(byte);
        }
        if byte == ESC {
            let cut_off = std::mem::replace(&mut self.pending, vec![ESC]);
            return (cut_off == [ESC]).then_some(Input::Key(Key::Esc));
        }
        self.pending.push(byte);
        if self.pending == PASTE_START {
            self.pending = Vec::new();
            self.paste = Some(Vec::new());
            return None;
        }
        if is_click_at_zero(&self.pending) {
            self.pending.clear();
            return None;
        }
        let event = match terminput::Event::parse_from(&self.pending) {
            Ok(None) if self.pending.len() < MAX_SEQUENCE => return None,
            parsed => parsed.ok().flatten(),
        };
        self.pending.clear();
        translate!(terminput, event?, CTRL,)
    }

    fn take_pasted(&mut self, byte: u8) -> Option<Input> {
        let text = self.paste.as_mut()?;
        self.pending.push(byte);
        while !PASTE_END.starts_with(&self.pending) {
            text.push(self.pending.remove(0));
            text.truncate(MAX_PASTE);
        }
        if self.pending != PASTE_END {
            return None;
        }
        self.pending.clear();
        let text = self.paste.take()?;
        Some(Input::Paste(String::from_utf8_lossy(&text).into()))
    }
}

/// A mouse report counts from 1, and terminput subtracts that without looking.
fn is_click_at_zero(sequence: &[u8]) -> bool {
    let [ESC, .., b'M' | b'm'] = sequence else { return false };
    String::from_utf8_lossy(&sequence[..sequence.len() - 1]).split(';').skip(1).any(|number| number.parse() == Ok(0u16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_the_same_wherever_the_packets_are_cut() {
        let bytes = "a\x1b[Aф\x1b[200~w\x1b[Bs\x1b[201~\x1b[<0;5;3M\x1b[97;1:3u\x03\r".as_bytes();
        let expected = [
            Input::Key(Key::Char('a')),
            Input::Key(Key::Up),
            Input::Key(Key::Char('ф')),
            Input::Paste("w\x1b[Bs".into()),
            Input::Press((4, 2).into()),
            Input::Key(Key::Ctrl('c')),
            Input::Key(Key::Enter),
        ];
        for size in 1..=bytes.len() {
            let mut decoder = Decoder::default();
            assert_eq!(bytes.chunks(size).flat_map(|packet| decoder.feed(packet)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_lone_escape_is_the_key_once_nothing_follows() {
        let mut decoder = Decoder::default();
        assert_eq!(decoder.feed(b"\x1b"), []);
        assert_eq!(decoder.give_up(), Some(Input::Key(Key::Esc)));
    }

    #[test]
    fn a_click_at_row_or_column_zero_is_dropped() {
        assert_eq!(
            Decoder::default().feed(b"\x1b[<0;5;0;5;3M\x1b[<0;00;1m\x1b[32;+0;1Ma"),
            [Input::Key(Key::Char('a'))]
        );
    }

    #[test]
    fn an_endless_paste_or_sequence_is_not_kept() {
        for start in [PASTE_START, b"\x1b["] {
            let mut decoder = Decoder::default();
            decoder.feed(&[start, &[b'1'; 100_000]].concat());
            assert!(decoder.held() <= MAX_PASTE);
        }
    }
}
