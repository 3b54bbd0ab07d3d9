//! The commands that run the client.

use std::io::{stdin, stdout};

use tileduel_client::{Address, BotPlan, Colours, Config, Launch, Options, Store, plain};
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::solo::Settings;
use tileduel_shared::{Game, Mode, Name, Secret};

use crate::cli::{Access, BotArgs, Look, PlayArgs, SoloArgs, WatchArgs};
use crate::embedded::Embedded;
use crate::{Failure, Outcome, block_on, files, print};

/// The config file, with the flags over it.
pub fn config(look: Look) -> Outcome<Config> {
    let path = look.config.clone().map_or_else(|| files::places().map(|places| places.config), Ok)?;
    let mut config: Config = files::read_toml(&path, look.config.is_some())?;
    config.ca = config.ca.map(|ca| files::beside(&path, ca));
    config.theme = look.theme.or(config.theme);
    config.ascii = look.ascii.then_some(true).or(config.ascii);
    config.animation = look.no_animation.then_some(false).or(config.animation);
    Ok(config)
}

pub fn store() -> Outcome<Store> {
    Ok(Store::in_directory(files::places()?.client_data))
}

pub fn login_name() -> Name {
    let set = ["USER", "LOGNAME", "USERNAME"].iter().filter_map(|variable| std::env::var(variable).ok());
    let of_home = std::env::home_dir().and_then(|home| Some(home.file_name()?.to_str()?.to_string()));
    Name::fitting(&set.chain(of_home).find(|name| !name.trim().is_empty()).unwrap_or_default())
}

/// The server that was typed, or else the config file's, or else this machine.
pub fn server(typed: Option<String>, config: &Config) -> Outcome<Address> {
    let typed =
        typed.map(|typed| typed.parse::<Address>()).transpose().map_err(|cause| Failure::Usage(cause.to_string()))?;
    Ok(typed.or_else(|| config.server.clone()).unwrap_or_default())
}

pub fn open(launch: Launch, config: Config, access: Option<Access>) -> Outcome {
    let (password, ca) = access.map_or((None, None), |access| (access.password, access.ca));
    let embedded = Embedded::default();
    let network = embedded.network().with_ca(ca.or_else(|| config.ca.clone()));
    let mut options = Options::new(launch, login_name(), Colours::detect(|variable| std::env::var(variable).ok()));
    (options.config, options.password) = (config, password.map(Secret::new));
    let store = store()?;
    let parting = block_on(async {
        let parting = tileduel_client::run_local(options, network, store).await;
        embedded.stop().await;
        Ok(parting?)
    })?;
    // The terminal may be gone by now, which is no failure of ours.
    parting.into_iter().for_each(|words| drop(print(words)));
    Ok(())
}

pub fn home(look: Look) -> Outcome {
    open(Launch::Home, config(look)?, None)
}

pub fn solo(args: SoloArgs) -> Outcome {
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
        Ok(plain::settle(seed(), stdout().lock())?)
    } else if args.plain {
        Ok(plain::play(settings, seed(), stdin().lock(), stdout().lock())?)
    } else {
        open(Launch::Solo { settings, seed: args.seed, daily: args.daily }, config(args.look)?, None)
    }
}

pub fn play(args: PlayArgs) -> Outcome {
    let mut config = config(args.look)?;
    config.name = args.name.or(config.name);
    let (game, mode) = (args.game.unwrap_or(Game::Classic), args.mode.unwrap_or(Mode::Battle));
    let wish = match (args.bot, args.join) {
        (Some(level), _) => Some(ClientMessage::Challenge { game, mode, level }),
        (_, Some(code)) => Some(ClientMessage::Join { code: code.into() }),
        _ if args.invite => Some(ClientMessage::Invite { game, mode }),
        _ => (args.game.is_some() || args.mode.is_some()).then_some(ClientMessage::Seek { game, mode }),
    };
    let launch = match wish {
        Some(challenge) if args.bot.is_some() && args.server.is_none() => Launch::Offline(challenge),
        wish => Launch::Play { server: server(args.server, &config)?, wish },
    };
    open(launch, config, Some(args.access))
}

pub fn watch(args: WatchArgs) -> Outcome {
    let config = config(args.look)?;
    let wishes = [
        args.id.map(|id| ClientMessage::Watch { id }),
        args.player.map(|name| ClientMessage::Follow { name }),
        args.tv.then_some(ClientMessage::Tv { step: 0 }),
    ];
    let launch = Launch::Watch { server: server(args.server, &config)?, wish: wishes.into_iter().flatten().next() };
    open(launch, config, Some(args.access))
}

pub fn bot(args: BotArgs) -> Outcome {
    let config = config(Look::default())?;
    let mut plan = BotPlan::new(server(Some(args.server), &config)?, args.level, args.game, args.mode);
    (plan.name, plan.matches, plan.password) = (args.name, args.matches, args.access.password.map(Secret::new));
    let (network, store) = (Embedded::default().network().with_ca(args.access.ca.or(config.ca)), store()?);
    block_on(async { Ok(tileduel_client::run_bot(plan, network, store, stdout()).await?) })
}
