//! The words after `ssh -t HOST`. They are parsed here, and never reach a shell.

use clap::Parser;
use tileduel_client::Launch;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{Text, link};

use crate::cli::WhatToWatch;

const MAX_BYTES: usize = 256;
const USAGE: &str = "this server offers only the game; run ssh -t with no command, or with one of these:\r
  join CODE\r
  watch [--tv | --player NAME | --match ID | --tournament ID]\r
";

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_subcommand = true, disable_help_flag = true)]
enum Words {
    Join {
        #[arg(required = true)]
        code: Vec<String>,
    },
    Watch(WhatToWatch),
}

/// Where the words lead, or else what to tell the guest. That never repeats what they sent.
pub fn parse(bytes: &[u8]) -> Result<Launch, &'static str> {
    let line =
        Text::new(str::from_utf8(bytes).ok().filter(|line| line.len() <= MAX_BYTES).ok_or(USAGE)?).to_lowercase();
    // ssh joins its arguments with spaces, so a name that has one is all that follows its flag.
    let (line, name) = line.split_once("--player ").map_or((&*line, None), |(line, name)| (line, Some(name.trim())));
    let words = line.split_whitespace().chain(name.into_iter().flat_map(|name| ["--player", name]));
    Ok(match Words::try_parse_from(words).map_err(|_| USAGE)? {
        Words::Join { code } => {
            let typed = code.join(" ");
            let wish =
                link::split(&typed).map_or(ClientMessage::Join { code: typed.into() }, |(_, page)| page.to_play());
            Launch::Guest { wish: Some(wish), only_watch: false }
        }
        Words::Watch(what) => Launch::Guest { wish: what.wish(), only_watch: true },
    })
}

#[cfg(test)]
mod tests {
    use tileduel_shared::Name;

    use super::*;

    fn wish(line: &str) -> Option<ClientMessage> {
        let Ok(Launch::Guest { wish, .. }) = parse(line.as_bytes()) else { panic!("{line:?} is refused") };
        wish
    }

    #[test]
    fn words_are_taken_as_people_type_them() {
        for line in ["join river-queen-35", " JOIN  River Queen 35\r\n", "join\triver-queen-35"] {
            assert_eq!(wish(line), Some(ClientMessage::Join { code: "river-queen-35".to_string().into() }), "{line:?}");
        }
        assert_eq!(wish("watch"), None);
        assert_eq!(wish("Watch --TV"), Some(ClientMessage::Tv { step: 0 }));
        assert_eq!(wish("watch --player ana b"), Some(ClientMessage::Follow { name: Name::fitting("ana b") }));
    }

    #[test]
    fn anything_else_gets_the_usage() {
        let long = format!("join {}", "a".repeat(MAX_BYTES));
        for line in
            ["", "join", "ls", "serve", "watch --tv; id", "watch --tv --match k3x9q2", "watch --config x", &long]
        {
            assert_eq!(parse(line.as_bytes()).err(), Some(USAGE), "{line:?}");
        }
        assert_eq!(parse(b"join \xff").err(), Some(USAGE));
    }
}
