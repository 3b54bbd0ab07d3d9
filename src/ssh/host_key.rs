//! The server's SSH key, which is made once and kept in the data directory, and the guests' tokens that come from it.

use std::io::Write;
use std::path::Path;

use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::keys::{HashAlg, PrivateKey, PublicKey};
use sha2::{Digest, Sha256};
use tileduel_server::Server;
use tileduel_server::internals::HOST_KEY_FILE;
use tileduel_shared::Secret;

use crate::{Failure, Result};

/// Guests' names depend on the key, so all servers of a cluster must have the one that the first has had.
pub async fn for_server(server: &mut Server, data: &Path) -> Result<PrivateKey> {
    let path = data.join(HOST_KEY_FILE);
    let refuse = |what: &str| {
        Failure::Failed(format!(
            "{what}; copy {HOST_KEY_FILE} from another server's data directory to {}",
            path.display()
        ))
    };
    if !path.exists() && server.cluster_host_key(None).await?.is_some() {
        return Err(refuse("this server lacks the SSH host key of its cluster"));
    }
    let key = load_or_make(data)?;
    let fingerprint = key.fingerprint(HashAlg::Sha256).to_string();
    if server.cluster_host_key(Some(&fingerprint)).await?.is_some_and(|shared| shared != fingerprint) {
        return Err(refuse("this server's SSH host key is not its cluster's, so guests would lose their names"));
    }
    Ok(key)
}

fn load_or_make(data: &Path) -> Result<PrivateKey> {
    let path = data.join(HOST_KEY_FILE);
    let key = if path.exists() { PrivateKey::read_openssh_file(&path).map_err(Into::into) } else { make(&path) };
    key.map_err(|cause| {
        Failure::Failed(format!("cannot use the SSH host key {} ({cause}); restore it from a backup", path.display()))
    })
}

fn make(path: &Path) -> Result<PrivateKey, Box<dyn std::error::Error>> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|cause| cause.to_string())?;
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
    let draft = path.with_extension("tmp");
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    file.sync_all()?;
    std::fs::rename(draft, path)?;
    Ok(key)
}

/// The host's secret is mixed in, since anyone may know a guest's public key. Stored names depend on this derivation.
pub fn token_of(guest: &PublicKey, host_secret: &[u8]) -> Secret {
    let mut hash = Sha256::new();
    hash.update(guest.fingerprint(HashAlg::Sha256));
    hash.update(host_secret);
    Secret::from_bytes(&hash.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guests_token_is_the_hash_of_their_fingerprint_and_the_hosts_secret() {
        let guest = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINdamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea".parse().unwrap();
        assert_eq!(
            token_of(&guest, &[7; 32]).reveal(),
            "b1ea5c1bcc84f1396b697d51c01090e67948dcabdd95da5c618e6bf5d257f679"
        );
    }
}
