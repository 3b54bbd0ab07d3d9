//! The page on which a visitor plays. It holds every view, and its script shows one at a time.

use axum::extract::{Path, State};
use maud::{Markup, html};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, MAX_CHAT_CHARS};
use tileduel_shared::{Game, InviteCode, Mode, TournamentId};

use super::layout::Layout;
use super::{Facts, parts, tournament};
use crate::web::failure::Failure;
use crate::web::visit::{Named, Visit};

pub(super) async fn page(visit: Visit) -> Markup {
    render(&visit, Layout::new("Play"), "Play tileduel", None)
}

/// The code may be a tournament's too. The page does not say, or it would tell anyone who asks which codes are in use.
pub(super) async fn party_page(Path(typed): Path<String>, visit: Visit) -> Markup {
    let code = InviteCode::from(typed);
    let layout = Layout::new(format!("Join {code}")).summary("Type a name and play, with nothing to install.");
    render(&visit, layout, "You are invited to play", Some(ClientMessage::Join { code }))
}

pub(super) async fn entry_page(
    State(source): Facts,
    Named(id): Named<TournamentId>,
    visit: Visit,
) -> Result<Markup, Failure> {
    let shown = source.tournament(id, 0).await?;
    let heading = format!("Enter {}", shown.name);
    let layout = Layout::new(&heading).summary(tournament::terms(&shown));
    Ok(render(&visit, layout, &heading, Some(ClientMessage::EnterTournament { id })))
}

/// `wish` is what the script asks for once it is welcomed.
fn render(visit: &Visit, layout: Layout, heading: &str, wish: Option<ClientMessage>) -> Markup {
    let content = html! {
        div.play #play data-wish=[wish.map(|wish| serde_json::json!(wish).to_string())] {
            p.banner #offer hidden { span role="status" {} button.primary #accept { "Accept" } button #decline { "Decline" } }
            p.banner #entered hidden { button #to-tournament { "Your tournament" } }
            (name_view(visit, heading))
            (menu_view(visit))
            section.card.narrow.centred #waiting-view hidden {
                h1 tabindex="-1" #waiting-title {}
                p.dim #waiting-detail {}
                p.actions.centred { button.primary #waiting-action {} button #waiting-cancel { "Back" } }
            }
            (party_view(visit))
            (tournament_view(visit))
            section #match-view hidden {
                h1.unseen { "Match" }
                div.stage #stage {}
                p.centred #party-outlook {}
                p.actions.centred #steps {}
            }
            section.card #chat hidden aria-label="Chat" {
                ol.chat #chat-lines tabindex="0" aria-label="Chat lines" aria-live="polite" {}
                form.share #chat-form {
                    input #chat-text aria-label="Say something" placeholder="Say something" autocomplete="off" maxlength=(MAX_CHAT_CHARS);
                    button { "Send" }
                }
            }
            details.card #rules hidden { summary { "Rules and controls" } div #rules-text {} }
        }
    };
    layout.script("page-play.js").render(visit, content)
}

fn name_view(visit: &Visit, heading: &str) -> Markup {
    html! {
        section.card.narrow #name-view hidden {
            h1 dir="auto" { (heading) }
            form #name-form {
                label { "Your name" input #name required autocomplete="nickname" autocapitalize="none" enterkeyhint="go"; }
                p.problem #name-problem role="alert" {}
                p.actions { button.primary.big { "Go" } }
            }
            details {
                summary { "I have a name from a terminal or another browser" }
                form #import-form {
                    label {
                        span { "Paste the line that " code { "tileduel identity export " (visit.server) } " prints" }
                        input #import-line required autocomplete="off" autocapitalize="none" spellcheck="false";
                    }
                    p.actions { button { "Use that name" } }
                }
            }
        }
    }
}

fn menu_view(visit: &Visit) -> Markup {
    html! {
        section.card.narrow #menu-view hidden {
            h1 tabindex="-1" { "Hello, " bdi #own-name {} }
            div.fields { (game_and_mode("")) }
            p.dim #game-about {}
            div.choices {
                button.primary.big #seek { "Find an opponent" }
                div.share {
                    button.big #challenge { "Play a bot" }
                    select #level aria-label="The bot" {
                        @for level in Level::ALL { option value=(level.number()) { (level.name()) } }
                    }
                }
                button.big #open-party { "Invite friends" }
            }
            details #by-code {
                summary { "Join with a code" }
                p.problem #code-problem role="alert" {}
                form.share #code-form {
                    input #code required aria-label="The code" autocomplete="off" autocapitalize="none" spellcheck="false";
                    button { "Join" }
                }
            }
            details {
                summary { "Change or move your name" }
                p {
                    "Give this line to " code { "tileduel identity import " (visit.server) }
                    ", or to another browser. Whoever has it can play as you."
                }
                p.share { input #export-line readonly aria-label="Your identity"; button data-copy { "Copy" } }
                p.actions { button #change-name { "Use another name" } }
            }
        }
    }
}

fn game_and_mode(id_prefix: &str) -> Markup {
    html! {
        label { "Game" select id={ (id_prefix) "game" } { @for game in Game::ALL { option value=(game.key()) { (game) } } } }
        label { "Mode" select id={ (id_prefix) "mode" } { @for mode in Mode::ALL { option value=(mode.key()) { (mode) } } } }
    }
}

fn party_view(visit: &Visit) -> Markup {
    html! {
        div.cards #party-view hidden {
            section.card {
                h1 tabindex="-1" #party-title {}
                p #party-next role="status" {}
                p.actions {
                    button.primary.big #ready {}
                    button.big #party-match {}
                    button.big #start-party { "Start now" }
                }
                div.fields #party-settings {
                    (game_and_mode("party-"))
                    label { "Bots" select #party-bots { @for bots in 0..16 { option { (bots) } } } }
                }
                table {
                    thead { tr { th { "Who is here" } th.number { "Wins" } th.number { "Points" } } }
                    tbody #members {}
                }
                p.actions { button #sit-out {} button #leave-party { "Leave the party" } }
            }
            section.card.invite {
                h2 { "Bring friends" }
                img.qr #party-qr alt="A QR code of the party's link" width="200" height="200";
                div #party-link { (parts::share(visit, None)) }
            }
        }
    }
}

fn tournament_view(visit: &Visit) -> Markup {
    html! {
        section.card #tournament-view hidden {
            h1 tabindex="-1" #tournament-title dir="auto" {}
            p.lead #tournament-clock {}
            p #own-standing role="status" {}
            p.actions { button.primary #tournament-pause {} button #leave-tournament { "Leave the tournament" } button #to-menu { "Back" } }
            (tournament::standings())
            div #tournament-link { (parts::share(visit, None)) }
        }
    }
}
