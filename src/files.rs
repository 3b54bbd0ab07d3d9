//! Where the files are, and reading the ones that people write.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;

use crate::{Failure, Result, mistakes};

const MAX_CONFIG_BYTES: u64 = 1 << 20;

pub struct Paths {
    pub config: PathBuf,
    pub client_data: PathBuf,
    pub server_data: PathBuf,
}

/// XDG on Linux and macOS, and the known folders on Windows.
pub fn paths() -> Result<Paths> {
    let no_home = |_| Failure::Failed("there is no home directory to keep files in; set HOME".into());
    let base = etcetera::choose_base_strategy().map_err(no_home)?;
    let data = base.data_dir().join("tileduel");
    Ok(Paths {
        config: base.config_dir().join("tileduel").join("config.toml"),
        server_data: data.join("server"),
        client_data: data,
    })
}

/// Reads no more than `limit` bytes and one, so that the caller can tell a file that is too large.
pub fn read_at_most(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether a folder on the way to a file cannot be entered, so that nobody can tell if the file is there.
pub fn is_out_of_reach(path: &Path) -> bool {
    path.metadata().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Reads a TOML file as any editor saves it. A mistake is reported with its line.
pub fn read_toml<T: DeserializeOwned + Default>(path: &Path, must_exist: bool) -> Result<T> {
    let failed = |cause: &dyn std::fmt::Display| Failure::Failed(format!("{}{cause}", path.display()));
    let bytes = match read_at_most(path, MAX_CONFIG_BYTES) {
        Err(error) if !must_exist && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(T::default());
        }
        Err(error) => return Err(failed(&format!(": cannot read it: {error}"))),
        Ok(bytes) if bytes.len() as u64 > MAX_CONFIG_BYTES => {
            return Err(failed(&": it is over 1 MiB, so it is no config file"));
        }
        Ok(bytes) => bytes,
    };
    let text =
        decode(&bytes).map_err(|line| failed(&format!(", line {line}: that is not UTF-8; save the file as UTF-8")))?;
    toml::from_str(&text).map_err(|error| {
        // The line itself is not repeated: it may hold a password.
        let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        let key = text.lines().nth(line - 1).and_then(|line| line.split_once('=')).map(|(key, _)| key.trim());
        let is_name = |key: &&str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
        let cause = mistakes::in_plain_words(error.message(), key.filter(is_name).unwrap_or("that"));
        // A key that is added at the end of a file falls under its last heading.
        let heading = text.lines().take(line - 1).map(str::trim).filter(|line| line.starts_with('[')).last();
        let advice = heading.filter(|_| cause.starts_with("unknown field") && key.is_some()).map(|heading| {
            let heading = heading.split('#').next().unwrap_or(heading).trim();
            format!("; a key that does not belong to {heading} must stand above every such heading")
        });
        failed(&format!(", line {line}: {cause}{}", advice.unwrap_or_default()))
    })
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// UTF-8, or the UTF-16 of Windows, with any line ending. Fails with the line that is neither.
fn decode(bytes: &[u8]) -> Result<String, usize> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, _) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => std::str::from_utf8(bytes).map_err(|error| line_at(bytes, error.valid_up_to()))?.into(),
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// A path in a config file is relative to that file.
pub fn relative_to(config: &Path, path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => config.parent().unwrap_or(config).join(path),
    }
}
