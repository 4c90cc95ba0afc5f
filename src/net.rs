//! The one HTTP client, for the few things that the user asks to fetch or send.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// The system's certificates let a company's proxy work. macOS keeps them behind a framework that cannot be linked
/// from Linux, so there Mozilla's are built in.
const ROOTS: RootCerts = if cfg!(target_os = "macos") { RootCerts::WebPki } else { RootCerts::PlatformVerifier };

/// A client that honours `HTTPS_PROXY` and `NO_PROXY`. A 4xx or 5xx status is a response, whose body names the cause.
pub fn client() -> ureq::Agent {
    #[expect(deprecated, reason = "the other provider, AWS-LC, does not fit the size limit")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).root_certs(ROOTS).build())
        .user_agent(concat!("srelay/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(20)))
        .http_status_as_error(false)
        .build()
        .into()
}
