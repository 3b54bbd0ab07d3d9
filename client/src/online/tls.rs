//! TLS to a server, and what is wrong with its certificate in plain words.

use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, RootCertStore};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use super::Address;
use crate::Error;

pub(super) async fn secure(
    tcp: TcpStream,
    address: &Address,
    ca: Option<&Path>,
) -> Result<TlsStream<TcpStream>, Error> {
    let failed = |cause: &dyn std::fmt::Display| Error::new(format!("no secure link to {address}: {cause}"));
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds wherever Rust does")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.map_err(|cause| failed(&cause))?.with_root_certificates(roots(ca)?).with_no_client_auth();
    let name = ServerName::try_from(address.host.clone()).map_err(|cause| failed(&cause))?;
    let connected = tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, tcp).await;
    connected.map_err(|error| match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(fault)) => failed(&explain(fault, address, ca)),
        _ => failed(&"what answers does not speak TLS as we do; if it has none, use ws://"),
    })
}

fn roots(ca: Option<&Path>) -> Result<RootCertStore, Error> {
    let mut roots = RootCertStore::empty();
    let Some(path) = ca else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        return Ok(roots);
    };
    let shown = path.display();
    let file =
        std::fs::read(path).map_err(|cause| Error::new(format!("cannot read certificates from {shown}: {cause}")))?;
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&file).flatten());
    if roots.is_empty() {
        return Err(Error::new(format!(
            "there is no certificate in {shown}; it must be PEM, with a BEGIN CERTIFICATE line"
        )));
    }
    Ok(roots)
}

fn explain(fault: &CertificateError, address: &Address, ca: Option<&Path>) -> String {
    use CertificateError::*;
    let cause = match (fault, ca) {
        (Expired | ExpiredContext { .. }, _) => {
            "has expired; ask the host to renew it, or check this machine's date".into()
        }
        (NotValidYet | NotValidYetContext { .. }, _) => "is not valid yet; check this machine's date".into(),
        (NotValidForName | NotValidForNameContext { .. }, _) => {
            format!("is for another name; use that one, or ask the host to add {} as a subjectAltName", address.host)
        }
        (UnknownIssuer, None) => "has an unknown issuer; for a private CA or a self-signed one, pass --ca FILE".into(),
        (UnknownIssuer | BadSignature, Some(path)) => {
            format!("has an unknown issuer: nothing in {} signed it", path.display())
        }
        (Other(other), _) if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) => {
            "is a CA's, which cannot be a server's own; the host must make one with basicConstraints=CA:FALSE".into()
        }
        _ => "is damaged, or not of a kind that a server may use; ask the host for a new one".to_string(),
    };
    format!("its certificate {cause}")
}

#[cfg(test)]
mod tests {
    use rustls::pki_types::UnixTime;

    use super::*;

    #[test]
    fn an_expired_certificate_is_called_that() {
        let fault = CertificateError::ExpiredContext { time: UnixTime::now(), not_after: UnixTime::now() };
        assert!(explain(&fault, &Address::default(), None).starts_with("its certificate has expired"));
    }
}
