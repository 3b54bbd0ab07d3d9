//! Named files that are replaced whole, in a directory or in memory. It knows nothing of what they hold.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tileduel_shared::replay;

use super::shared_files::{MAX_BYTES, SharedFiles, SharedLock};

#[derive(Debug)]
enum Medium {
    Directory(PathBuf),
    Memory(SharedFiles),
}

#[derive(Debug)]
pub(super) struct Files {
    medium: Medium,
    /// What the player should be told about their files. Of several faults, the first is kept.
    complaint: Option<String>,
    /// The files that may be whole, though the last try could not read them. They are not written over.
    unread: BTreeSet<String>,
}

/// Why a file's bytes are of no use.
pub(super) enum Fault {
    Damaged(String),
    /// A newer tileduel wrote it.
    Newer(String),
}

/// Keeps other clients on this machine from using the same thing, until it is dropped.
#[derive(Debug)]
pub(super) struct Lock {
    _file: Option<File>,
    _shared: Option<SharedLock>,
}

impl Files {
    pub fn in_directory(directory: PathBuf) -> Files {
        Files { medium: Medium::Directory(directory), complaint: None, unread: BTreeSet::new() }
    }

    pub fn in_memory(files: SharedFiles) -> Files {
        Files { medium: Medium::Memory(files), complaint: None, unread: BTreeSet::new() }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.medium, Medium::Memory(_))
    }

    pub fn take_complaint(&mut self) -> Option<String> {
        self.complaint.take()
    }

    /// Reads a file, or complains.
    pub fn load<T>(&mut self, name: &str, parse: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Option<T> {
        self.try_load(name, parse).unwrap_or_else(|complaint| {
            self.complaint.get_or_insert(complaint);
            None
        })
    }

    /// A damaged file is set aside with a complaint, and is missing from then on. One that may be whole is an error.
    pub fn try_load<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, Fault>,
    ) -> Result<Option<T>, String> {
        self.unread.remove(name);
        let cause = match self.read(name).map(|bytes| parse(&bytes)) {
            Ok(Ok(value)) => return Ok(Some(value)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Ok(Err(Fault::Damaged(cause))) => match self.set_aside(name, &cause) {
                Ok(()) => return Ok(None),
                Err(error) => format!("{cause}, and it cannot be set aside: {error}"),
            },
            Ok(Err(Fault::Newer(cause))) => cause,
            Err(error) => error.to_string(),
        };
        self.unread.insert(name.into());
        Err(format!("Cannot read {} ({cause}), so it is left as it is", self.path(name).display()))
    }

    fn path(&self, name: &str) -> PathBuf {
        match &self.medium {
            Medium::Directory(directory) => directory.join(name),
            Medium::Memory(_) => name.into(),
        }
    }

    fn set_aside(&mut self, name: &str, cause: &str) -> io::Result<()> {
        let Medium::Directory(directory) = &self.medium else { return Ok(()) };
        let mut names = (1..).map(|number| format!("{name}.damaged-{number}"));
        let aside = names.find(|aside| !directory.join(aside).exists()).ok_or(ErrorKind::AlreadyExists)?;
        fs::rename(directory.join(name), directory.join(&aside))?;
        self.complaint.get_or_insert(format!("A damaged file was set aside as {aside}: {cause}"));
        Ok(())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match &self.medium {
            Medium::Memory(files) => files.read(name).ok_or(ErrorKind::NotFound.into()),
            Medium::Directory(directory) => {
                let mut bytes = Vec::new();
                File::open(directory.join(name))?.take(replay::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    /// Replaces a file whole or not at all, and complains when it cannot. `durable` also outlasts a power cut.
    pub fn save(&mut self, name: &str, bytes: Vec<u8>, durable: bool) {
        if self.unread.contains(name) {
            self.complaint.get_or_insert(format!("Not saved, because {name} could not be read and is left as it is."));
            return;
        }
        match &mut self.medium {
            Medium::Memory(files) => {
                if !files.write(name, bytes) {
                    let complaint = format!("Not saved: this server keeps at most {} KiB for you.", MAX_BYTES / 1024);
                    self.complaint.get_or_insert(complaint);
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
            Medium::Memory(files) => files.remove(name),
            Medium::Directory(directory) => {
                let _ = fs::remove_file(directory.join(name));
            }
        }
    }

    /// The names of the files in a folder, in order, each with the folder before it.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = match &self.medium {
            Medium::Memory(files) => files.list(folder),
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
        let directory = match &self.medium {
            Medium::Directory(directory) => directory,
            Medium::Memory(files) => return Some(Lock { _file: None, _shared: Some(files.lock(name)?) }),
        };
        let file = create_private(&directory.join(format!("{name}.lock"))).ok();
        let taken = file.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
        (!taken).then_some(Lock { _file: file, _shared: None })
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
pub(super) fn parse_versioned<T: serde::de::DeserializeOwned>(bytes: &[u8], known: i64) -> Result<T, Fault> {
    let damaged = |error: toml::de::Error| Fault::Damaged(error.message().into());
    let table: toml::Table = toml::from_slice(bytes).map_err(damaged)?;
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(version) if version <= known => table.try_into().map_err(damaged),
        Some(version) => Err(Fault::Newer(format!("it has version {version}, from a newer tileduel"))),
        None => Err(Fault::Damaged("it has no version".into())),
    }
}
