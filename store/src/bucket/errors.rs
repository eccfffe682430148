//! Words a failed request for the user, with what to do about it and with no credentials in it.

use std::io;

use andernach_support::{Error, Mistake};
use http::StatusCode;

use super::settings::Settings;
use super::transport::{Failure, root_cause};

const MAX_CAUSE_CHARS: usize = 300;

/// An error's root cause on one line, and with nothing secret.
pub fn redacted_cause(error: &object_store::Error, settings: &Settings) -> String {
    let mut text = root_cause(error).to_string();
    for secret in &settings.secrets {
        text = text.replace(secret, "…");
    }
    text.replace(char::is_control, " ").chars().take(MAX_CAUSE_CHARS).collect()
}

/// A refusal that no second try would change is the user's [`Mistake`]. Any other failure is one of
/// input and output, after which a restart may succeed.
pub fn explain(
    verb: &'static str,
    place: String,
    error: &object_store::Error,
    settings: &Settings,
) -> Error {
    let cause = redacted_cause(error, settings);
    let cause = format!("{cause}; check AWS_ENDPOINT_URL, AWS_REGION and the network");
    let general = Error::io(verb, place, io::Error::other(cause));
    match root_cause(error).downcast_ref() {
        Some(failure @ Failure::Answer { status, code }) if !failure.is_transient() => {
            let specific = refusal_message(&settings.url, *status, code.as_deref());
            Mistake(specific.unwrap_or_else(|| general.to_string())).into()
        }
        _ => general,
    }
}

/// None if this status and S3 error code have no known fix.
fn refusal_message(url: &str, status: StatusCode, code: Option<&str>) -> Option<String> {
    Some(match (status, code.unwrap_or_default()) {
        (_, "NoSuchBucket") => {
            format!("the bucket of {url} does not exist; create it, or fix its name")
        }
        (_, "ExpiredToken" | "InvalidToken" | "TokenRefreshRequired") => format!(
            "the session token for {url} has expired or is not valid; \
             renew AWS_SESSION_TOKEN and its keys"
        ),
        (StatusCode::BAD_REQUEST, "") => format!(
            "the store of {url} rejects a request and gives no reason; \
             if AWS_SESSION_TOKEN has expired, renew it"
        ),
        (_, "RequestTimeTooSkewed") => {
            format!("the store of {url} finds this machine's clock wrong; set the clock")
        }
        (StatusCode::MOVED_PERMANENTLY, _) | (_, "AuthorizationHeaderMalformed") => {
            format!("the bucket of {url} is in another region; set AWS_REGION to it")
        }
        (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => format!(
            "the store refuses access to {url}; \
             check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their rights"
        ),
        (StatusCode::NOT_IMPLEMENTED, _) => format!(
            "the store of {url} does not implement what a run needs; \
             use one with S3's conditional writes"
        ),
        _ => return None,
    })
}
