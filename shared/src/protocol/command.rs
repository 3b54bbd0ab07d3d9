//! Chat lines that start with `/`, and the messages that they stand for.

use super::ClientMessage;
use crate::{Game, Invalid, Mode, Name};

const KNOWN: &str = "/challenge, /accept, /decline, /follow, /star, /unstar, /block or /unblock, and a name";

/// `None` for a line that is chat. A challenge is to this game and mode.
pub fn parse_command(line: &str, game: Game, mode: Mode) -> Option<Result<ClientMessage, Invalid>> {
    let command = line.trim_start_matches('\u{feff}').trim().strip_prefix('/')?.trim_start();
    let (word, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let word = word.to_lowercase();
    let name = || match rest.trim() {
        "" => Err(Invalid::new(format!("/{word} needs a name, as in /{word} bo"))),
        typed => typed.parse::<Name>(),
    };
    Some(match word.as_str() {
        "challenge" => name().map(|to| ClientMessage::Offer { to, game, mode }),
        "accept" => name().map(|from| ClientMessage::Accept { from }),
        "decline" => name().map(|from| ClientMessage::Decline { from }),
        "follow" => name().map(|name| ClientMessage::Follow { name }),
        "star" => name().map(|name| ClientMessage::Star { name }),
        "unstar" => name().map(|name| ClientMessage::Unstar { name }),
        "block" => name().map(|name| ClientMessage::Block { name }),
        "unblock" => name().map(|name| ClientMessage::Unblock { name }),
        "mute" | "unmute" | "kick" | "ban" | "unban" => {
            Err(Invalid::new("a moderator does that from a player's card; anyone can /block a name"))
        }
        "help" | "?" => Err(Invalid::new(format!("the commands are {KNOWN}"))),
        _ => Err(Invalid::new(format!("that is no command, and was not sent; try {KNOWN}"))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Result<ClientMessage, String>> {
        parse_command(line, Game::Chain, Mode::Race).map(|parsed| parsed.map_err(|cause| cause.to_string()))
    }

    #[test]
    fn a_command_is_read_in_any_case_and_spacing_with_a_name_of_several_words() {
        let name = Name::fitting("Bo Li");
        assert_eq!(parse("  / BLOCK   Bo  Li "), Some(Ok(ClientMessage::Block { name: name.clone() })));
        let offer = ClientMessage::Offer { to: name, game: Game::Chain, mode: Mode::Race };
        assert_eq!(parse("/challenge Bo Li"), Some(Ok(offer)));
    }

    #[test]
    fn every_line_that_starts_with_a_slash_is_a_command_or_a_mistake() {
        for line in ["/", "//", "/msg bo a secret", "/block", "\u{feff}/help"] {
            assert!(matches!(parse(line), Some(Err(_))), "{line}");
        }
        assert_eq!(parse("either/or"), None);
    }
}
