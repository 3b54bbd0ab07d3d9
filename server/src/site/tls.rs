//! Serving TLS from a certificate and its key.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::Error;

fn unreadable(what: &str, path: &Path, cause: pem::Error) -> Error {
    Error(format!("cannot read a PEM {what} from {}: {cause}", path.display()))
}

/// There is at least one.
pub(crate) fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let certificates = certificates.map_err(|cause| unreadable("certificate", path, cause))?;
    if certificates.is_empty() {
        return Err(Error(format!(
            "there is no certificate in {}; it must be PEM, with a BEGIN CERTIFICATE line",
            path.display()
        )));
    }
    Ok(certificates)
}

pub(super) fn acceptor(chain: &Path, key: &Path) -> Result<TlsAcceptor, Error> {
    let certificates = read_certificates(chain)?;
    let private = PrivateKeyDer::from_pem_file(key).map_err(|cause| unreadable("key", key, cause))?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but SSH and PostgreSQL need it anyway")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, private))
        .map_err(|cause| {
            Error(format!("{} and {} are not a certificate and its key: {cause}", chain.display(), key.display()))
        })?;
    Ok(TlsAcceptor::from(Arc::new(config)))
}
