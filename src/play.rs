//! The commands that run the client.

use std::io::{stdin, stdout};

use tileduel_client::{Address, BotPlan, Colours, Config, Launch, Options, Store, plain};
use tileduel_shared::link::{self, Page};
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::solo::Settings;
use tileduel_shared::{Family, Game, Mode, Name, Secret};

use crate::cli::{AccessArgs, BotArgs, DisplayArgs, PlayArgs, SoloArgs, WatchArgs};
use crate::embedded::Embedded;
use crate::{Failure, Result, block_on, files, print};

/// The config file, with the flags over it.
pub fn config(display: DisplayArgs) -> Result<Config> {
    let path = match &display.config {
        Some(path) => path.clone(),
        None => files::paths()?.config,
    };
    let mut config = Config::default();
    if display.config.is_none() && files::is_out_of_reach(&path) {
        config.warning =
            Some(format!("Playing with the usual settings: a folder above {} cannot be entered.", path.display()));
    } else {
        config = files::read_toml(&path, display.config.is_some())?;
    }
    config.ca = config.ca.map(|ca| files::relative_to(&path, ca));
    config.theme = display.theme.or(config.theme);
    if display.ascii {
        config.ascii = Some(true);
    }
    if display.no_animation {
        config.animation = Some(false);
    }
    Ok(config)
}

pub fn store() -> Result<Store> {
    Ok(Store::in_directory(files::paths()?.client_data))
}

pub fn login_name() -> Name {
    let from_variables = ["USER", "LOGNAME", "USERNAME"].iter().filter_map(|variable| std::env::var(variable).ok());
    let from_home = std::env::home_dir().and_then(|home| Some(home.file_name()?.to_str()?.to_string()));
    let name = from_variables.chain(from_home).find(|name| !name.trim().is_empty());
    Name::fitting(&name.unwrap_or_default())
}

/// The server that was typed or whose link was, or else the config file's, or else this machine.
pub fn server(typed: Option<String>, config: &Config) -> Result<Address> {
    match typed {
        Some(typed) => link::server_of(&typed).parse::<Address>().map_err(|cause| Failure::Usage(cause.to_string())),
        None => Ok(config.server.clone().unwrap_or_default()),
    }
}

/// The page, if what was typed for a server is a link. A flag that asks for something else comes before it.
fn linked_page(typed: Option<&str>) -> Option<Page> {
    link::split(typed?).map(|(_, page)| page)
}

pub fn open(launch: Launch, config: Config, access: AccessArgs) -> Result {
    let embedded = Embedded::default();
    let network = embedded.network().with_ca(access.ca.or_else(|| config.ca.clone()));
    let mut options = Options::new(launch, login_name(), Colours::detect(|variable| std::env::var(variable).ok()));
    options.config = config;
    options.password = access.password.map(Secret::new);
    let store = store()?;
    let last_words = block_on(async {
        let last_words = tileduel_client::run_local(options, network, store).await;
        embedded.stop().await?;
        Ok(last_words?)
    })?;
    if let Some(words) = last_words {
        // The terminal may be gone by now, which is no failure of ours.
        let _ = print(words);
    }
    Ok(())
}

pub fn home(display: DisplayArgs) -> Result {
    open(Launch::Home, config(display)?, AccessArgs::default())
}

pub fn solo(args: SoloArgs) -> Result {
    let standard = Settings::standard(args.game.unwrap_or(Game::Classic));
    let settings = Settings {
        fours: args.fours.unwrap_or(standard.fours),
        start_tiles: args.start_tiles.unwrap_or(standard.start_tiles),
        winning_tile: args.winning_tile.unwrap_or(standard.winning_tile),
        swaps: standard.swaps.filter(|_| !args.endless),
        ..standard
    };
    settings.check().map_err(|cause| Failure::Usage(cause.to_string()))?;
    let seed = || args.seed.unwrap_or_else(|| plain::seed(args.daily));
    if args.settle {
        match settings.game.family() {
            Family::Gems(clearing) => Ok(plain::settle_by(clearing, seed(), stdout().lock())?),
            Family::Tiles(_) => Ok(plain::settle(seed(), stdout().lock())?),
        }
    } else if args.plain {
        Ok(plain::play(settings, seed(), stdin().lock(), stdout().lock())?)
    } else if args.sprint {
        open(Launch::Sprint(settings.game), config(args.display)?, AccessArgs::default())
    } else {
        let launch = Launch::Solo { settings, seed: args.seed, daily: args.daily };
        open(launch, config(args.display)?, AccessArgs::default())
    }
}

pub fn play(args: PlayArgs) -> Result {
    let mut config = config(args.display)?;
    config.name = args.name.or(config.name);
    let game = args.game.unwrap_or(Game::Classic);
    let mode = args.mode.unwrap_or(Mode::Battle);
    let wish = match (args.bot, args.join) {
        (Some(level), _) => Some(match args.players {
            Some(players @ 3..) => ClientMessage::ChallengeBots { game, mode, level, players },
            _ => ClientMessage::Challenge { game, mode, level },
        }),
        (_, Some(code)) => Some(ClientMessage::Join { code: code.into() }),
        _ if args.invite => Some(ClientMessage::OpenParty { game, mode, public: false }),
        _ if args.game.is_some() || args.mode.is_some() => Some(ClientMessage::Seek { game, mode }),
        _ => linked_page(args.server.as_deref()).map(Page::to_play),
    };
    let launch = match wish {
        Some(challenge) if args.bot.is_some() && args.server.is_none() => Launch::Offline(challenge),
        wish @ Some(ClientMessage::Watch { .. }) => Launch::Watch { server: server(args.server, &config)?, wish },
        wish => Launch::Play { server: server(args.server, &config)?, wish },
    };
    open(launch, config, args.access)
}

pub fn watch(args: WatchArgs) -> Result {
    let config = config(args.display)?;
    let wish = args.what.wish().or_else(|| linked_page(args.server.as_deref()).map(Page::to_watch));
    let launch = Launch::Watch { server: server(args.server, &config)?, wish };
    open(launch, config, args.access)
}

pub fn bot(args: BotArgs) -> Result {
    let config = config(DisplayArgs::default())?;
    let linked = match linked_page(Some(&args.server)) {
        Some(Page::Tournament(id) | Page::Entry(id)) => Some(id),
        _ => None,
    };
    let mut plan = BotPlan::new(server(Some(args.server), &config)?, args.level, args.game, args.mode);
    plan.name = args.name;
    plan.matches = args.matches;
    plan.tournament = args.tournament.or(linked);
    plan.password = args.access.password.map(Secret::new);
    let network = Embedded::default().network().with_ca(args.access.ca.or(config.ca));
    let store = store()?;
    block_on(async { Ok(tileduel_client::run_bot(plan, network, store, stdout()).await?) })
}
