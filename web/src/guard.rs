//! Keeps other sites' pages out, which a browser would otherwise let call a local server.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

/// Any name but `localhost` could be one that a foreign site has pointed at this machine. The port
/// is free, so that a tunnel can change it.
fn is_ours(host: &str, bound: IpAddr) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let is_own =
        |address: IpAddr| address.is_loopback() || address == bound || bound.is_unspecified();
    let name = authority.host();
    !host.contains('@')
        && (name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(is_own))
}

fn is_allowed(headers: &HeaderMap, bound: IpAddr) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let is_same_origin =
        text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
    is_ours(host, bound) && is_same_origin
}

pub async fn check(State(address): State<SocketAddr>, request: Request, next: Next) -> Response {
    if !is_allowed(request.headers(), address.ip()) {
        return (
            StatusCode::FORBIDDEN,
            format!("this server answers only its own page; open http://{address}/\n"),
        )
            .into_response();
    }
    let mut response = next.run(request).await;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
