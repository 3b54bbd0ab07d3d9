//! The data directory: its lock, and files in it that belong to its owner, whoever makes them.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::path::Path;

use crate::Error;

/// Makes the directory if need be, for its owner alone, and locks it until the file is dropped.
///
/// `advice` is for when a server has it.
pub(crate) fn lock(data: &Path, advice: &str) -> Result<File, Error> {
    let shown = data.display();
    let unusable =
        |cause| Error(format!("cannot use the data directory {shown} ({cause}); choose another with --data"));
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data).map_err(unusable)?;
    let path = data.join("lock");
    let file = if path.exists() { File::options().write(true).open(&path) } else { create_private(&path) };
    let file = file.map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        Err(TryLockError::WouldBlock) => {
            Err(Error(format!("another server is using the data directory {shown}; {advice}")))
        }
    }
}

/// A new file that only its owner can read.
pub(crate) fn create_secret(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create_new(true).open(path)
}

/// The same, for the owner of its directory.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let file = create_secret(path)?;
    give_to_owner(path)?;
    Ok(file)
}

/// What root makes in a directory goes to that directory's owner, or their server could not use it.
#[cfg(unix)]
pub(crate) fn give_to_owner(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, lchown};
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let directory = path.with_file_name(".").metadata()?;
    lchown(path, Some(directory.uid()), Some(directory.gid()))
}

#[cfg(not(unix))]
pub(crate) fn give_to_owner(_: &Path) -> io::Result<()> {
    Ok(())
}
