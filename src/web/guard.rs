//! Who may ask. The token keeps out the machine's other users; Host and Origin keep out other sites in the browser.

use std::sync::atomic::{AtomicBool, Ordering};

use hyper::header::{AUTHORIZATION, HOST, HeaderMap, ORIGIN};
use sha2::{Digest, Sha256};

use crate::text::random_hex;

pub struct Guard {
    pub port: u16,
    token: String,
    /// Gives the token to the first who shows it.
    ticket: String,
    is_redeemed: AtomicBool,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, token: random_hex(32), ticket: random_hex(32), is_redeemed: false.into() }
    }

    pub fn page(&self) -> String {
        format!("/?token={}", self.token)
    }

    pub fn entrance(&self) -> String {
        format!("/?ticket={}", self.ticket)
    }

    pub fn redeem(&self, ticket: &str) -> bool {
        is_same(ticket, &self.ticket) && !self.is_redeemed.swap(true, Ordering::Relaxed)
    }

    /// A site whose name has been pointed at 127.0.0.1 still sends that name as its Host.
    pub fn is_local(&self, headers: &HeaderMap) -> bool {
        let Some(host) = headers.get(HOST).and_then(|host| host.to_str().ok()) else { return false };
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
            && port == self.port.to_string()
            && headers.get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
    }

    pub fn has_token(&self, headers: &HeaderMap, in_query: Option<&str>) -> bool {
        let in_header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        in_header.or(in_query).is_some_and(|given| is_same(given, &self.token))
    }
}

/// By digest, so that the time taken says nothing about the secret.
fn is_same(given: &str, secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}
