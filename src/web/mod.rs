//! The dashboard: a page that is embedded in the executable, and the JSON that it asks for.
//!
//! A [`Server`] listens on the loopback address. `guard` decides whether a request is the user's own, `assets` holds
//! the page, and `api` hands a call to the file for its subject. The page's own code is in `page/`.

mod api;
mod assets;
mod brief;
mod capture;
mod guard;
mod projects;
mod reading;
mod search;
mod timeline;

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};

use crate::project::Places;
use crate::{Error, Result, library};
use capture::Capture;
use guard::Guard;

/// A steady port lets the browser remember the theme and the language.
const USUAL_PORT: u16 = 7352;
/// With `trusted-types 'none'`, the browser itself refuses to turn any string into markup or script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

pub struct Server {
    listener: TcpListener,
    site: Site,
}

struct Site {
    places: Places,
    /// The project that the dashboard was started in, which may have no library.
    home: PathBuf,
    cwd: PathBuf,
    guard: Guard,
    capture: Capture,
}

impl Server {
    pub fn bind(places: &Places, home: &Path, cwd: &Path, port: Option<u16>) -> Result<Self> {
        let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen).map_err(|error| {
            let port = port.unwrap_or_default();
            Error::Refused(format!("port {port} cannot be used ({error}); give another --port, or none"))
        })?;
        let guard = Guard::new(listener.local_addr().map_err(unservable)?.port());
        let (places, home, cwd) = (places.clone(), home.to_owned(), cwd.to_owned());
        let site = Site { places, home, cwd, guard, capture: Capture::default() };
        Ok(Self { listener, site })
    }

    pub fn port(&self) -> u16 {
        self.site.guard.port
    }

    pub fn link(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port(), self.site.guard.page())
    }

    /// For a browser's command line, which the machine's other users can read.
    pub fn single_use_link(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port(), self.site.guard.entrance())
    }

    /// Serves until the process ends.
    pub fn run(self) -> Result<()> {
        library::keep_readers_open();
        self.listener.set_nonblocking(true).map_err(unservable)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unservable)?;
        let site = Arc::new(self.site);
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(unservable)?;
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => drop(tokio::spawn(converse(site.clone(), stream))),
                    // Such as too many open files, which passes as connections close.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        })
    }
}

fn unservable(error: io::Error) -> Error {
    Error::Internal(format!("the dashboard cannot be served: {error}"))
}

async fn converse(site: Arc<Site>, stream: tokio::net::TcpStream) {
    let service = hyper::service::service_fn(|request: Request<hyper::body::Incoming>| {
        let (site, (request, _)) = (site.clone(), request.into_parts());
        async move {
            let answered = tokio::task::spawn_blocking(move || site.answer(&request)).await;
            Ok::<_, Infallible>(answered.unwrap_or_else(|error| api::failure(&Error::Internal(error.to_string()))))
        }
    });
    // A connection that breaks concerns only the browser that broke it.
    let _ = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

impl Site {
    fn answer(&self, request: &Parts) -> Response<String> {
        if !self.guard.is_local(&request.headers) {
            return api::refusal(StatusCode::FORBIDDEN, "the request's Host or Origin is not this dashboard");
        }
        let (path, query) = (request.uri.path(), api::Query::parse(request.uri.query().unwrap_or_default()));
        let has_token = self.guard.has_token(&request.headers, query.get("token"));
        match (path.strip_prefix("/api/"), &request.method) {
            (Some(name), method) if has_token => api::answer(self, method, name, query),
            (Some(_), _) => api::refusal(StatusCode::UNAUTHORIZED, "open the link that `srelay web` printed"),
            (None, &Method::GET | &Method::HEAD) if path == "/" => self.page(has_token, query.get("ticket")),
            (None, &Method::GET | &Method::HEAD) => match assets::find(path) {
                Some((kind, text)) => response(StatusCode::OK, kind, text.into()),
                None => api::refusal(StatusCode::NOT_FOUND, "there is no such page"),
            },
            (None, _) => api::refusal(StatusCode::METHOD_NOT_ALLOWED, "pages are only read"),
        }
    }

    /// The page holds no data, so without the token it is still sent, and says what is missing.
    fn page(&self, has_token: bool, ticket: Option<&str>) -> Response<String> {
        let mut page = response(StatusCode::OK, "text/html; charset=utf-8", assets::PAGE.into());
        if ticket.is_some_and(|ticket| self.guard.redeem(ticket)) {
            *page.status_mut() = StatusCode::SEE_OTHER;
            page.headers_mut().extend(self.guard.page().parse().map(|to| (header::LOCATION, to)));
        } else if !has_token {
            *page.status_mut() = StatusCode::UNAUTHORIZED;
        }
        page
    }
}

fn response(status: StatusCode, content_type: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", content_type)]) {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
