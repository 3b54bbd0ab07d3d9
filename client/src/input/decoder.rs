//! Turning a terminal's bytes into input, wherever the packets were cut.

use super::{Input, Key, sequence};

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
    last_byte: u8,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        let mut inputs = Vec::new();
        for &byte in bytes {
            self.take(byte, &mut inputs);
            self.last_byte = byte;
        }
        inputs
    }

    /// How many bytes are held that are keys of their own unless more follows soon: Esc, or Esc and `[` or `O`.
    pub fn undecided(&self) -> usize {
        match self.pending[..] {
            [ESC] | [ESC, _] if self.paste.is_none() => self.pending.len(),
            _ => 0,
        }
    }

    /// Nothing followed in time.
    pub fn give_up(&mut self) -> Vec<Input> {
        let keys = self.pending.drain(..self.undecided()).filter_map(|byte| sequence::plain_key(byte.into()));
        keys.map(Input::Key).collect()
    }

    /// The bytes held back, which are bounded whatever comes in.
    pub fn held(&self) -> usize {
        self.pending.len() + self.paste.as_ref().map_or(0, Vec::len)
    }

    fn take(&mut self, byte: u8, inputs: &mut Vec<Input>) {
        if self.paste.is_some() {
            return inputs.extend(self.take_pasted(byte));
        }
        let input = match (&self.pending[..], byte) {
            // Some terminals send both for Enter.
            ([], b'\n') if self.last_byte == b'\r' => None,
            ([], ESC | 0xc2..=0xf4) | ([ESC], b'[' | b'O') => return self.pending.push(byte),
            ([], _) => sequence::plain_key(byte.into()).filter(|_| byte.is_ascii()).map(Input::Key),
            ([0xc2..=0xf4, ..], 0x80..=0xbf) => return inputs.extend(self.take_part_of_character(byte)),
            // The Linux console's Shift-Tab, and its first five function keys.
            ([ESC], b'\t') => Some(Input::Key(Key::BackTab)),
            ([ESC, b'['], b'[') => return self.pending.push(byte),
            ([ESC, b'[', b'['], b'A'..=b'E') => None,
            // The oldest mouse report, which is three bytes counted from 32.
            ([ESC, b'['], b'M') | ([ESC, b'[', b'M'] | [ESC, b'[', b'M', _], 32..) => return self.pending.push(byte),
            (&[ESC, b'[', b'M', button, column], 32..) => {
                let [button, column, row] = [button, column, byte].map(|byte| u32::from(byte - 32));
                sequence::click(button, column, row)
            }
            ([ESC, b'O', ..], _) if sequence::ends_ss3(byte) => sequence::ss3(byte).map(Input::Key),
            ([ESC, b'O', ..], b'0'..=b'9' | b';') | ([ESC, b'[', ..], b'0'..=b'?') => {
                self.pending.truncate(MAX_SEQUENCE);
                return self.pending.push(byte);
            }
            (start, b'~') if start == &PASTE_START[..PASTE_START.len() - 1] => {
                self.paste = Some(Vec::new());
                None
            }
            ([ESC, b'[', parameters @ ..], b'$' | b'@'..=b'~') => sequence::csi(parameters, byte),
            // This byte begins something else, so a lone escape before it was the key.
            _ => {
                inputs.extend(self.give_up());
                self.pending.clear();
                return self.take(byte, inputs);
            }
        };
        self.pending.clear();
        inputs.extend(input);
    }

    fn take_part_of_character(&mut self, byte: u8) -> Option<Input> {
        self.pending.push(byte);
        let c = match str::from_utf8(&self.pending) {
            Err(error) if error.error_len().is_none() => return None,
            whole => whole.ok().and_then(|text| text.chars().next()),
        };
        self.pending.clear();
        sequence::plain_key(c?).map(Input::Key)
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
        assert_eq!(decoder.give_up(), [Input::Key(Key::Esc)]);
    }

    #[test]
    fn a_click_at_row_or_column_zero_is_dropped() {
        assert_eq!(
            Decoder::default().feed(b"\x1b[<0;5;0;5;3M\x1b[<0;00;1m\x1b[32;0;1Ma"),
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

    #[test]
    fn each_common_spelling_of_a_key_is_that_key() {
        for (spellings, key) in [
            ("\x1b[A \x1bOA \x1b[1;5A \x1b[1;1:2A \x1b[a \x1bOa \x1bO5A \x1bO1;2A", Key::Up),
            ("\x1b[B \x1bOB \x1b[b", Key::Down),
            ("\x1b[C \x1bOC \x1bOc", Key::Right),
            ("\x1b[D \x1bOD \x1b[1;2D", Key::Left),
            ("\r \n \r\n \r\0 \x1bOM \x1b[13u \x1b[27;2;13~", Key::Enter),
            ("\x7f \x08 \x1b[127u", Key::Backspace),
            ("\x1b[Z \x1b\t \x1b[9;2u \x1b[27;2;9~", Key::BackTab),
            ("\x1b[5~ \x1b[5;5~ \x1b[5^ \x1b[5$", Key::PageUp),
            ("\x1b[6~ \x1b[6@", Key::PageDown),
            ("\x1b[27u \x1b[27;1u", Key::Esc),
            ("\x03 \x1b[99;5u \x1b[27;5;99~", Key::Ctrl('c')),
            ("7 \x1bOw", Key::Char('7')),
        ] {
            for spelling in spellings.split(' ') {
                assert_eq!(Decoder::default().feed(spelling.as_bytes()), [Input::Key(key)], "{spelling:?}");
            }
        }
    }

    #[test]
    fn keys_that_have_no_use_here_and_reports_are_not_taken_for_others() {
        for bytes in
            ["\x1b[[A", "\x1b[[D", "\x1bOP", "\x1b[15~", "\x1b[H", "\x1b[?62;4c", "\x1b[I", "\x1b[<0;5;3m", "\x1b[M#ab"]
        {
            assert_eq!(
                Decoder::default().feed(format!("{bytes}x").as_bytes()),
                [Input::Key(Key::Char('x'))],
                "{bytes:?}"
            );
        }
    }

    #[test]
    fn a_click_is_read_in_each_of_its_three_forms() {
        for bytes in ["\x1b[<0;5;3M", "\x1b[32;5;3M", "\x1b[M %#"] {
            assert_eq!(Decoder::default().feed(bytes.as_bytes()), [Input::Press((4, 2).into())], "{bytes:?}");
        }
    }

    #[test]
    fn escape_is_not_lost_when_another_key_follows_at_once() {
        for (bytes, next) in
            [("\x1ba", Key::Char('a')), ("\x1b\r", Key::Enter), ("\x1bф", Key::Char('ф')), ("\x1b\x1b[A", Key::Up)]
        {
            assert_eq!(Decoder::default().feed(bytes.as_bytes()), [Key::Esc, next].map(Input::Key), "{bytes:?}");
        }
        assert_eq!(Decoder::default().feed(b"\x1bOh"), [Key::Esc, Key::Char('O'), Key::Char('h')].map(Input::Key));
    }
}
