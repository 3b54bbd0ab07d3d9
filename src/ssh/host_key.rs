//! The server's SSH key, which is made once and kept in the data directory.

use std::io::Write;
use std::path::Path;

use russh::keys::PrivateKey;
use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;

use crate::{Failure, Outcome};

const FILE: &str = "ssh_host_ed25519_key";

pub fn load_or_make(data: &Path) -> Outcome<PrivateKey> {
    let path = data.join(FILE);
    let key = if path.exists() { PrivateKey::read_openssh_file(&path).map_err(Into::into) } else { make(&path) };
    key.map_err(|cause| {
        Failure::Failed(format!("cannot use the SSH host key {} ({cause}); restore it from a backup", path.display()))
    })
}

fn make(path: &Path) -> Result<PrivateKey, Box<dyn std::error::Error>> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|cause| cause.to_string())?;
    let (key, draft) = (PrivateKey::from(Ed25519Keypair::from_seed(&seed)), path.with_extension("tmp"));
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    file.sync_all()?;
    std::fs::rename(draft, path)?;
    Ok(key)
}
