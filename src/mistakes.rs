//! Saying what is wrong with a setting in its writer's words. serde speaks of Rust's types, and repeats the value.

/// What serde expects, and what to write.
const EXPECTED: [(&str, &str); 7] = [
    ("a nonzero u32", "a whole number from 1 to 4294967295, with no quotes"),
    ("u32", "a whole number, with no quotes"),
    ("a boolean", "true or false, with no quotes"),
    ("a sequence", "a list, such as [\"one\", \"two\"]"),
    ("a string", "text in quotes"),
    ("path string", "a path in quotes"),
    ("struct", "a table, with its name in [brackets] above its settings"),
];

pub fn in_plain_words(message: &str, setting: &str) -> String {
    match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) {
        // TOML takes a bare `no` for the start of `nan`.
        Some((_, "`nan`" | "`inf`" | "`true`" | "`false`")) => {
            format!("{setting} must be true, false, a number, or text in quotes")
        }
        Some((_, expected)) => {
            let plain = EXPECTED.iter().find(|(known, _)| expected.starts_with(known));
            format!("{setting} must be {}", plain.map_or(expected, |&(_, plain)| plain))
        }
        None => message.into(),
    }
}
