//! Where the client keeps what it remembers: a directory, or memory for a guest who has none.

mod files;
mod identity;
mod keyring;
mod records;
mod replays;
mod saves;
mod shared_files;
mod state;

use std::path::PathBuf;

use tileduel_shared::{Name, Secret};

use files::Files;
use identity::Identities;
pub use keyring::Keyring;
pub(crate) use records::Records;
use replays::Replays;
use saves::Saves;
pub(crate) use saves::{Kept, Slot};
pub use shared_files::SharedFiles;
pub(crate) use state::Preferences;
use state::State;

use crate::{Address, Error};

#[derive(Debug)]
pub struct Store {
    files: Files,
}

impl Store {
    /// The directory is made when there is first something to keep.
    pub fn in_directory(directory: PathBuf) -> Store {
        Store { files: Files::in_directory(directory) }
    }

    /// It touches no file, not even to export a replay.
    pub fn in_memory() -> Store {
        Store::sharing(SharedFiles::default())
    }

    pub(crate) fn sharing(files: SharedFiles) -> Store {
        Store { files: Files::in_memory(files) }
    }

    /// The name that was chosen on the settings screen.
    pub fn preferred_name(&mut self) -> Option<Name> {
        self.state().preferences.name
    }

    pub(crate) fn state(&mut self) -> State {
        State::load(&mut self.files)
    }

    /// Changes the state as it is on disk now, since another client may have changed it too.
    pub(crate) fn change_state(&mut self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        state.save(&mut self.files);
    }

    pub(crate) fn records(&mut self) -> Records {
        Records::load(&mut self.files)
    }

    pub(crate) fn change_records(&mut self, change: impl FnOnce(&mut Records)) {
        let mut records = self.records();
        change(&mut records);
        records.save(&mut self.files);
    }

    pub(crate) fn saves(&mut self) -> Saves<'_> {
        Saves::new(&mut self.files)
    }

    pub(crate) fn replays(&mut self) -> Replays<'_> {
        Replays::new(&mut self.files)
    }

    fn identities<'a>(&'a mut self, server: &'a Address) -> Identities<'a> {
        Identities::new(&mut self.files, server)
    }

    /// What the player should be told about their files.
    pub(crate) fn take_complaint(&mut self) -> Option<String> {
        self.files.take_complaint()
    }
}

/// One line, the token and then the name, for [`import_identity`] on another machine.
pub fn export_identity(store: &mut Store, server: &Address, name: &Name) -> Result<String, Error> {
    match store.identities(server).token(name)? {
        Some(token) => Ok(format!("{} {name}", token.reveal())),
        None => Err(Error::new(format!("{name} has never played on {server} from here; check the server and --name"))),
    }
}

/// Keeps an exported identity, and gives its name. It replaces another token for that name only when told to.
pub fn import_identity(store: &mut Store, server: &Address, line: &str, replace: bool) -> Result<Name, Error> {
    let Some((token, name)) = parse_identity(line) else {
        return Err(Error::new("that is no identity; give the whole line that \"tileduel identity export\" printed"));
    };
    let mut identities = store.identities(server);
    if !replace && identities.token(&name)?.is_some_and(|held| held != token) {
        return Err(Error::new(format!(
            "this machine has another token for {name} on {server}; add --replace to drop it"
        )));
    }
    identities.keep(&name, &token);
    match store.take_complaint() {
        Some(complaint) => Err(Error::new(complaint)),
        None => Ok(name),
    }
}

fn parse_identity(line: &str) -> Option<(Secret, Name)> {
    let (token, name) = line.trim_start_matches('\u{feff}').trim().split_once(char::is_whitespace)?;
    if token.len() < 32 || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return None;
    }
    Some((Secret::new(token), name.parse().ok()?))
}
