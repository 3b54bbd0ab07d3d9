//! What each escape sequence means, in all the ways that common terminals spell a key or a click.

use super::{Input, Key};

/// Of the modifiers, once their number is counted from 0.
const SHIFT: u32 = 1;
const ALT: u32 = 2;
const CONTROL: u32 = 4;

/// The key that sends this character by itself.
pub(super) fn plain_key(c: char) -> Option<Key> {
    match c {
        '\r' | '\n' => Some(Key::Enter),
        '\t' => Some(Key::Tab),
        '\x1b' => Some(Key::Esc),
        '\x08' | '\x7f' => Some(Key::Backspace),
        '\x01'..='\x1a' => Some(Key::Ctrl((c as u8 - 1 + b'a').into())),
        _ if c.is_control() => None,
        _ => Some(Key::Char(c)),
    }
}

/// rxvt writes the letter small when a modifier is held.
fn arrow(letter: u8) -> Option<Key> {
    match letter.to_ascii_uppercase() {
        b'A' => Some(Key::Up),
        b'B' => Some(Key::Down),
        b'C' => Some(Key::Right),
        b'D' => Some(Key::Left),
        _ => None,
    }
}

/// Whether `ESC O` and this letter are a key, if only a function key that we have no use for.
pub(super) fn ends_ss3(letter: u8) -> bool {
    matches!(letter, b'A'..=b'F' | b'H' | b'M' | b'P'..=b'S' | b'a'..=b'd' | b'j'..=b'y')
}

/// `ESC O` and a letter: the arrows and the keypad of a terminal in application mode.
pub(super) fn ss3(letter: u8) -> Option<Key> {
    match letter {
        b'M' => Some(Key::Enter),
        b'j'..=b'y' => Some(Key::Char((letter - b'j' + b'*').into())),
        _ => arrow(letter),
    }
}

/// `ESC [`, parameters and a last byte.
pub(super) fn csi(parameters: &[u8], last: u8) -> Option<Input> {
    let parameters = str::from_utf8(parameters).ok()?;
    let number = |place: usize, part: usize| -> Option<u32> {
        parameters.trim_start_matches('<').split(';').nth(place)?.split(':').nth(part)?.parse().ok()
    };
    if last == b'M' {
        // SGR numbers its buttons from 0, and urxvt from 32.
        let first_button = if parameters.starts_with('<') { 0 } else { 32 };
        return click(number(0, 0)?.checked_sub(first_button)?, number(1, 0)?, number(2, 0)?);
    }
    let is_release = number(1, 1) == Some(3);
    let is_report = parameters.starts_with(['<', '=', '>', '?']);
    let modifiers = number(1, 0).unwrap_or(1).saturating_sub(1);
    let key = match (number(0, 0), last) {
        _ if is_release || is_report => None,
        // xterm's modifyOtherKeys, and kitty's protocol.
        (Some(27), b'~') => modified(number(2, 0)?, modifiers),
        (Some(code), b'u') => modified(code, modifiers),
        (Some(5), b'~' | b'^' | b'$' | b'@') => Some(Key::PageUp),
        (Some(6), b'~' | b'^' | b'$' | b'@') => Some(Key::PageDown),
        (_, b'Z') => Some(Key::BackTab),
        _ => arrow(last),
    };
    key.map(Input::Key)
}

fn modified(code: u32, modifiers: u32) -> Option<Key> {
    // kitty gives the keys that have no character codes from Unicode's private area.
    let c = char::from_u32(code).filter(|c| !('\u{e000}'..='\u{f8ff}').contains(c))?;
    match plain_key(c)? {
        Key::Tab if modifiers & SHIFT != 0 => Some(Key::BackTab),
        // AltGr is reported as both.
        Key::Char(c) if modifiers & (CONTROL | ALT) == CONTROL => Some(Key::Ctrl(c)),
        key => Some(key),
    }
}

/// A report counts its column and row from 1.
pub(super) fn click(button: u32, column: u32, row: u32) -> Option<Input> {
    const HELD_KEYS: u32 = 4 | 8 | 16;
    let from_zero = |number: u32| u16::try_from(number.checked_sub(1)?).ok();
    let at = (from_zero(column)?, from_zero(row)?).into();
    match button & !HELD_KEYS {
        0 => Some(Input::Press(at)),
        32 => Some(Input::Drag(at)),
        _ => None,
    }
}
