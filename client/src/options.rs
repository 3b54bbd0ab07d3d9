//! How the app is started.

use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::replay::Replay;
use tileduel_shared::solo::Settings;
use tileduel_shared::{Game, Name, Secret};

use crate::store::SharedFiles;
use crate::{Address, Colours, Config};

/// The first screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Launch {
    Home,
    /// Unless `settings` or `seed` differ from those of the game in progress, that game goes on.
    Solo {
        settings: Settings,
        seed: Option<u64>,
        daily: bool,
    },
    /// A server's lobby, with a first request such as a seek. Its refusal ends the program.
    Play {
        server: Address,
        wish: Option<ClientMessage>,
    },
    /// The same, claiming no name.
    Watch {
        server: Address,
        wish: Option<ClientMessage>,
    },
    /// A challenge to a bot of the server in this process.
    Offline(ClientMessage),
    Replay(Box<Replay>),
    Sprint(Game),
    /// The lobby of the server in this process, with a first request.
    #[doc(hidden)]
    Guest {
        wish: Option<ClientMessage>,
        only_watch: bool,
    },
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub(crate) launch: Launch,
    pub config: Config,
    pub(crate) colours: Colours,
    /// The name to play under when none is set.
    pub(crate) login_name: Name,
    pub password: Option<Secret>,
    /// A remote guest's token. Without one they play unrated.
    pub token: Option<Secret>,
    /// A remote guest's files, which the caller keeps for their next visit.
    #[doc(hidden)]
    pub files: Option<SharedFiles>,
    pub(crate) confined: bool,
    /// Seconds since 1970.
    pub(crate) started_at: u64,
}

impl Options {
    pub fn new(launch: Launch, login_name: Name, colours: Colours) -> Options {
        let config = Config::default();
        let started_at = crate::calendar::unix_time();
        Options {
            launch,
            config,
            colours,
            login_name,
            password: None,
            token: None,
            files: None,
            confined: false,
            started_at,
        }
    }
}
