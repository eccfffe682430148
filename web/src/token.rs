//! The secret that a server asks for when other machines can reach it.
//!
//! The server's link has it as `?token=`. The answer to that sets a cookie, which the browser sends
//! with the page's own requests. A script may send it as `Authorization: Bearer` instead.

use std::fmt;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::str::FromStr;

use axum::extract::Request;
use axum::http::{HeaderValue, header};
use subtle::ConstantTimeEq;

const LENGTHS: RangeInclusive<usize> = 16..=200;

/// It has only characters that need no quoting in an address or a cookie.
#[derive(Clone)]
pub struct Token(String);

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Token, Self::Err> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if !LENGTHS.contains(&text.len()) || !text.chars().all(is_plain) {
            return Err("write from 16 to 200 letters, digits, - and _");
        }
        Ok(Token(text.into()))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A browser sends a host's cookies to all its ports, so each server has a name of its own.
fn cookie_name(port: u16) -> String {
    format!("andernach-token-{port}")
}

impl Token {
    /// A new token for a server that listens on this address, unless that is loopback.
    pub fn required_on(address: IpAddr) -> Option<Token> {
        (!address.is_loopback()).then(|| Token(format!("{:032x}", rand::random::<u128>())))
    }

    fn matches(&self, offered: &str) -> bool {
        offered.as_bytes().ct_eq(self.0.as_bytes()).into()
    }

    pub(crate) fn is_in_address(&self, request: &Request) -> bool {
        let parameters = request.uri().query().unwrap_or_default().split('&');
        parameters.filter_map(|pair| pair.strip_prefix("token=")).any(|it| self.matches(it))
    }

    pub(crate) fn is_in_headers(&self, request: &Request, port: u16) -> bool {
        let values = |name: header::HeaderName| {
            request.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok())
        };
        let prefix = format!("{}=", cookie_name(port));
        let cookies = values(header::COOKIE).flat_map(|cookies| cookies.split(';'));
        let cookies = cookies.filter_map(|cookie| cookie.trim().strip_prefix(prefix.as_str()));
        let bearers = values(header::AUTHORIZATION).filter_map(|it| it.strip_prefix("Bearer "));
        cookies.chain(bearers).any(|offered| self.matches(offered))
    }

    /// The value of `Set-Cookie`.
    pub(crate) fn cookie(&self, port: u16) -> HeaderValue {
        let cookie = format!("{}={self}; HttpOnly; SameSite=Lax", cookie_name(port));
        HeaderValue::from_str(&cookie).expect("a token is plain ASCII")
    }
}
