//! Named files that are replaced whole, in a directory or in memory. It knows nothing of what they hold.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tileduel_shared::replay;

/// The one folder that grows. Its files' names sort by age.
pub(super) const REPLAYS: &str = "replays";
/// A store in memory forgets its oldest replays beyond this.
const MEMORY_BYTES: usize = 1 << 20;

#[derive(Debug)]
enum Medium {
    Directory(PathBuf),
    Memory(BTreeMap<String, Vec<u8>>),
}

#[derive(Debug)]
pub(super) struct Files {
    medium: Medium,
    /// What the player should be told about their files. Of several faults, the first is kept.
    complaint: Option<String>,
}

/// Keeps other clients on this machine from using the same thing, until it is dropped.
#[derive(Debug)]
pub(super) struct Lock {
    _file: Option<File>,
}

impl Files {
    pub fn in_directory(directory: PathBuf) -> Files {
        Files { medium: Medium::Directory(directory), complaint: None }
    }

    pub fn in_memory() -> Files {
        Files { medium: Medium::Memory(BTreeMap::new()), complaint: None }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.medium, Medium::Memory(_))
    }

    pub fn take_complaint(&mut self) -> Option<String> {
        self.complaint.take()
    }

    /// Reads a file. One that `parse` refuses is set aside with a complaint, so that it is never overwritten.
    pub fn load<T>(&mut self, name: &str, parse: impl FnOnce(&[u8]) -> Result<T, String>) -> Option<T> {
        let cause = match self.read(name) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return None,
            Err(error) => error.to_string(),
            Ok(bytes) => match parse(&bytes) {
                Ok(value) => return Some(value),
                Err(cause) => cause,
            },
        };
        let Medium::Directory(directory) = &self.medium else { return None };
        let aside =
            (1..).map(|number| format!("{name}.damaged-{number}")).find(|aside| !directory.join(aside).exists())?;
        self.complaint.get_or_insert(match fs::rename(directory.join(name), directory.join(&aside)) {
            Ok(()) => format!("A damaged file was set aside as {aside}: {cause}"),
            Err(error) => format!("{name} is damaged ({cause}) and cannot be set aside: {error}"),
        });
        None
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match &self.medium {
            Medium::Memory(files) => files.get(name).cloned().ok_or(ErrorKind::NotFound.into()),
            Medium::Directory(directory) => {
                let mut bytes = Vec::new();
                File::open(directory.join(name))?.take(replay::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    /// Replaces a file whole or not at all, and complains when it cannot. `durable` also outlasts a power cut.
    pub fn save(&mut self, name: &str, bytes: Vec<u8>, durable: bool) {
        match &mut self.medium {
            Medium::Memory(files) => {
                files.insert(name.into(), bytes);
                while files.values().map(Vec::len).sum::<usize>() > MEMORY_BYTES
                    && let Some(oldest) = files.keys().find(|name| name.starts_with(REPLAYS)).cloned()
                {
                    files.remove(&oldest);
                }
            }
            Medium::Directory(directory) => {
                let path = directory.join(name);
                if let Err(error) = replace(&path, &bytes, durable) {
                    self.complaint.get_or_insert(format!("Not saved ({error}): {}", path.display()));
                }
            }
        }
    }

    pub fn remove(&mut self, name: &str) {
        match &mut self.medium {
            Medium::Memory(files) => {
                files.remove(name);
            }
            Medium::Directory(directory) => {
                let _ = fs::remove_file(directory.join(name));
            }
        }
    }

    /// The names of the files in a folder, in order, each with the folder before it.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = match &self.medium {
            Medium::Memory(files) => files.keys().filter(|name| name.starts_with(folder)).cloned().collect(),
            Medium::Directory(directory) => {
                let entries = fs::read_dir(directory.join(folder)).into_iter().flatten().flatten();
                entries.map(|entry| format!("{folder}/{}", entry.file_name().to_string_lossy())).collect()
            }
        };
        names.sort();
        names
    }

    /// `None` when another client holds it. A directory that cannot be locked stops nobody from playing.
    pub fn lock(&self, name: &str) -> Option<Lock> {
        let Medium::Directory(directory) = &self.medium else { return Some(Lock { _file: None }) };
        let file = create_private(&directory.join(format!("{name}.lock"))).ok();
        let taken = file.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
        (!taken).then_some(Lock { _file: file })
    }
}

/// Creates a file, and the folders above it, that only their owner can read.
fn create_private(path: &Path) -> io::Result<File> {
    let mut folder = DirBuilder::new();
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    file.write(true).create(true).truncate(true).open(path)
}

fn replace(path: &Path, bytes: &[u8], durable: bool) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let written = create_private(&draft).and_then(|mut file| {
        file.write_all(bytes)?;
        if durable { file.sync_all() } else { Ok(()) }
    });
    let replaced = written.and_then(|()| fs::rename(&draft, path));
    if replaced.is_err() {
        let _ = fs::remove_file(&draft);
    }
    replaced
}

/// Reads a TOML file of ours, which starts with its `version`.
pub(super) fn parse_versioned<T: serde::de::DeserializeOwned>(bytes: &[u8], known: i64) -> Result<T, String> {
    let text = std::str::from_utf8(bytes).map_err(|_| "it is not text")?;
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| error.message().to_string())?;
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(version) if version <= known => table.try_into().map_err(|error| error.message().to_string()),
        Some(version) => Err(format!("it has version {version}, from a newer tileduel")),
        None => Err("it has no version".into()),
    }
}
