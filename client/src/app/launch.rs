//! The screen that the app opens on.

use tileduel_shared::protocol::ClientMessage;

use crate::Launch;
use crate::context::Context;
use crate::online::Target;
use crate::screens::{self, Next};

/// Also starts the session, if the launch needs one, and makes its first request.
pub(super) fn first_screen(launch: Launch, context: &mut Context) -> Next {
    match launch {
        Launch::Home => Next::push(screens::Home::default()),
        Launch::Solo { settings, seed, daily } => Next::push(screens::SoloScreen::open(settings, seed, daily, context)),
        Launch::Sprint(game) => Next::push(screens::Sprint::new(game, context)),
        Launch::Replay(replay) => screens::viewer(*replay, context),
        Launch::Play { server, wish } => lobby(Target::Remote(server), wish, false, context),
        Launch::Watch { server, wish } => lobby(Target::Remote(server), wish, true, context),
        Launch::Guest { wish, only_watch } => lobby(Target::InProcess, wish, only_watch, context),
        Launch::Offline(challenge) => Next::Push(screens::against_bots(challenge.into(), context)),
    }
}

fn lobby(target: Target, wish: Option<ClientMessage>, only_watch: bool, context: &mut Context) -> Next {
    let is_projector = only_watch && matches!(wish, Some(ClientMessage::ShowTournament { .. }));
    let session = context.connect(target, only_watch);
    if let Some(message) = wish {
        session.request(message.into());
    }
    if is_projector { Next::push(screens::Projector::default()) } else { Next::push(screens::Lobby::default()) }
}
