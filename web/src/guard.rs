//! Keeps other sites' pages out, which a browser would otherwise let call a local server.
//!
//! A request's `Host` must be this server's own address or a named proxy, which stops DNS rebinding.
//! Its `Origin`, if it has one, must be our page, which stops requests across sites.
//! Neither stops a program on another machine, so a server that one can reach has a [`Token`] too.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::Token;

const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

/// A name under which the user's own proxy offers the page.
#[derive(Clone, Debug)]
pub struct HostName(String);

impl FromStr for HostName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<HostName, Self::Err> {
        let is_plain = |name: &String| name == text && !name.is_empty() && !name.contains('*');
        let name = name_in(text).filter(is_plain);
        name.map(HostName).ok_or("write one host's name alone, with no scheme, port or path")
    }
}

/// The name in `NAME` or `NAME:PORT`. The port is free, so that a tunnel can change it.
fn name_in(authority: &str) -> Option<String> {
    let parsed = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(parsed.host().into())
}

pub struct Guard {
    /// Where the server listens.
    pub address: SocketAddr,
    pub hosts: Vec<HostName>,
    pub token: Option<Token>,
}

impl Guard {
    /// Any name but `localhost` could be one that a foreign site has pointed at this machine.
    fn is_own(&self, authority: &str) -> bool {
        let bound = self.address.ip();
        let is_bound = |ip: IpAddr| ip.is_loopback() || ip == bound || bound.is_unspecified();
        name_in(authority).is_some_and(|name| {
            name.eq_ignore_ascii_case("localhost")
                || name.trim_matches(['[', ']']).parse().is_ok_and(is_bound)
        })
    }

    fn is_proxy(&self, authority: &str) -> bool {
        name_in(authority)
            .is_some_and(|name| self.hosts.iter().any(|host| host.0.eq_ignore_ascii_case(&name)))
    }

    /// A proxy may speak HTTPS to the browser, and may give us our own address as the `Host`.
    fn is_own_page(&self, origin: &str, host: &str) -> bool {
        match origin.split_once("://") {
            Some(("http", authority)) => authority == host || self.is_proxy(authority),
            Some(("https", authority)) => self.is_proxy(authority),
            _ => false,
        }
    }

    fn allows(&self, headers: &HeaderMap) -> bool {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        (self.is_own(host) || self.is_proxy(host))
            && text(header::ORIGIN).is_none_or(|origin| self.is_own_page(origin, host))
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    if !guard.allows(request.headers()) {
        let refusal = format!(
            "this server answers only its own page; open http://{}/, or name your proxy with \
             --allow-host\n",
            guard.address
        );
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let port = guard.address.port();
    let cookie = match &guard.token {
        Some(token) if token.is_in_address(&request) => Some(token.cookie(port)),
        Some(token) if !token.is_in_headers(&request, port) => {
            let refusal = "this server needs its token; open the whole link that it printed\n";
            return (StatusCode::FORBIDDEN, refusal).into_response();
        }
        _ => None,
    };
    let mut response = next.run(request).await;
    response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in headers {
        // A report brings a policy of its own.
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
