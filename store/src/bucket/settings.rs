//! What a run's address and the AWS variables ask for, checked before any request is made.
//!
//! `object_store` takes an empty variable for a value, panics on one that cannot go into a URL or
//! a header, and asks EC2's metadata service whenever credentials are incomplete. So it gets only
//! what has passed through here.

use std::collections::BTreeMap;
use std::time::Duration;

use andernach_support::{Mistake, refuse};
use object_store::aws::{AmazonS3Builder, S3ConditionalPut};
use object_store::path::Path;
use url::Url;

/// The variables that name the store's address. The first that is set applies.
const ENDPOINTS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
/// The variables whose values must stay out of messages.
const SECRETS: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
/// In the order that they are tried.
const CREDENTIAL_SOURCES: [CredentialSource; 5] = [
    CredentialSource { variable: "AWS_ACCESS_KEY_ID", needs: Some("AWS_SECRET_ACCESS_KEY") },
    CredentialSource { variable: "AWS_SECRET_ACCESS_KEY", needs: Some("AWS_ACCESS_KEY_ID") },
    CredentialSource { variable: "AWS_WEB_IDENTITY_TOKEN_FILE", needs: Some("AWS_ROLE_ARN") },
    CredentialSource { variable: "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", needs: None },
    CredentialSource {
        variable: "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        needs: Some("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    },
];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const NO_CREDENTIALS_IN_ADDRESS: &str =
    "an address must hold no credentials; put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

struct CredentialSource {
    /// Setting this selects the source.
    variable: &'static str,
    /// Another variable that must then be set too.
    needs: Option<&'static str>,
}

pub struct Settings {
    /// `s3://BUCKET/NAME`.
    pub url: String,
    /// The NAME, with which all of the run's keys start.
    pub prefix: Path,
    pub builder: AmazonS3Builder,
    /// How long the store may be silent within one request.
    pub timeout: Duration,
    /// What no message may repeat.
    pub secrets: Vec<String>,
}

impl Settings {
    pub fn resolve(
        url: &str,
        environment: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Settings, Mistake> {
        let url = url.trim_end_matches('/');
        let (bucket, prefix) = bucket_and_prefix(url)?;
        let variables = Variables::new(environment);
        let endpoint = variables.endpoint()?;
        variables.check_credentials(url)?;
        variables.check_characters()?;

        let mut builder = AmazonS3Builder::new();
        for (name, value) in &variables.0 {
            if let Ok(key) = name.to_ascii_lowercase().parse()
                && !ENDPOINTS.contains(&name.as_str())
            {
                builder = builder.with_config(key, value);
            }
        }
        if let Some(endpoint) = endpoint {
            builder = builder
                .with_endpoint(endpoint.as_str().trim_end_matches('/'))
                .with_allow_http(endpoint.scheme() == "http");
        }
        Ok(Settings {
            url: url.into(),
            prefix,
            builder: builder
                .with_bucket_name(bucket)
                .with_conditional_put(S3ConditionalPut::ETagMatch),
            timeout: variables.timeout()?,
            secrets: SECRETS.iter().filter_map(|&name| variables.0.get(name).cloned()).collect(),
        })
    }
}

/// Whether a bucket's or a region's name can be part of a URL as it is.
fn is_url_safe(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

fn bucket_and_prefix(url: &str) -> Result<(&str, Path), Mistake> {
    if url.contains(['@', '?']) {
        refuse!("{NO_CREDENTIALS_IN_ADDRESS}");
    }
    if let Some((bucket, name)) = url.get("s3://".len()..).and_then(|rest| rest.split_once('/'))
        && is_url_safe(bucket)
        && let Ok(prefix) = Path::parse(name)
    {
        return Ok((bucket, prefix));
    }
    refuse!("{url} names no run; write s3://BUCKET/NAME")
}

/// The AWS variables that are not empty, without the spaces and line ends around their values.
struct Variables(BTreeMap<String, String>);

impl Variables {
    fn new(environment: impl IntoIterator<Item = (String, String)>) -> Variables {
        let trimmed = environment.into_iter().map(|(name, value)| (name, value.trim().to_owned()));
        Variables(
            trimmed.filter(|(name, value)| name.starts_with("AWS_") && !value.is_empty()).collect(),
        )
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn is_set_to(&self, name: &str, word: &str) -> bool {
        self.get(name).is_some_and(|value| value.eq_ignore_ascii_case(word))
    }

    /// The store's address, or None for Amazon's own.
    fn endpoint(&self) -> Result<Option<Url>, Mistake> {
        if self.is_set_to("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true") {
            return Ok(None);
        }
        let first = ENDPOINTS.into_iter().find_map(|name| Some((name, self.get(name)?)));
        let Some((name, text)) = first else { return Ok(None) };
        if text.contains(['@', '?']) {
            refuse!("{NO_CREDENTIALS_IN_ADDRESS}");
        }
        // A request passes through the parsers of both `url` and `http`, and each accepts some text
        // that the other does not.
        let is_usable = |url: &Url| {
            ["http", "https"].contains(&url.scheme())
                && url.fragment().is_none()
                && url.as_str().parse::<http::Uri>().is_ok()
        };
        match Url::parse(text).ok().filter(is_usable) {
            None => refuse!("{name} is {text:?}; write an address such as https://HOST:PORT"),
            endpoint => Ok(endpoint),
        }
    }

    fn check_credentials(&self, url: &str) -> Result<(), Mistake> {
        match CREDENTIAL_SOURCES.into_iter().find(|source| self.get(source.variable).is_some()) {
            Some(CredentialSource { variable: name, needs: Some(other) })
                if self.get(other).is_none() =>
            {
                refuse!("{name} is set, and {other} is not; set both")
            }
            // The metadata service takes long to fail on any machine but Amazon's, so it is asked
            // only on request.
            None if !self.is_set_to("AWS_EC2_METADATA_DISABLED", "false") => refuse!(
                "{url} needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, \
                 or on EC2 AWS_EC2_METADATA_DISABLED=false"
            ),
            _ => Ok(()),
        }
    }

    fn check_characters(&self) -> Result<(), Mistake> {
        for name in SECRETS {
            if self.get(name).is_some_and(|value| value.contains(char::is_control)) {
                refuse!("{name} holds a line break or a control character; set it again");
            }
        }
        for name in ["AWS_REGION", "AWS_DEFAULT_REGION"] {
            if let Some(region) = self.get(name).filter(|region| !is_url_safe(region)) {
                refuse!("{name} is {region:?}; write a region such as eu-west-1");
            }
        }
        Ok(())
    }

    fn timeout(&self) -> Result<Duration, Mistake> {
        let Some(text) = self.get("AWS_TIMEOUT") else { return Ok(DEFAULT_TIMEOUT) };
        match humantime::parse_duration(text) {
            Ok(time) if !time.is_zero() => Ok(time),
            _ => refuse!("AWS_TIMEOUT is {text:?}; write a time such as 30s"),
        }
    }
}

#[cfg(test)]
mod tests {
    use object_store::aws::AmazonS3ConfigKey;

    use super::*;

    const KEYS: &str = "AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=secret";

    /// Takes `NAME=VALUE NAME=VALUE`. No client is built.
    fn resolve(variables: &str) -> Result<Settings, Mistake> {
        let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        Settings::resolve("s3://runs/a", pairs.map(|(name, value)| (name.into(), value.into())))
    }

    fn value(variables: &str, key: AmazonS3ConfigKey) -> Option<String> {
        resolve(&format!("{KEYS} {variables}")).unwrap().builder.get_config_value(&key)
    }

    fn assert_refused(variables: &str, expected: &str) {
        let Err(Mistake(message)) = resolve(variables) else { panic!("{variables} passed") };
        assert!(message.contains(expected) && !message.contains("secret"), "{message}");
    }

    #[test]
    fn the_most_specific_endpoint_applies_and_an_empty_one_is_unset() {
        let cases = [
            ("", None),
            ("AWS_ENDPOINT_URL= AWS_ENDPOINT=\r", None),
            ("AWS_ENDPOINT_URL_S3=http://a:1 AWS_ENDPOINT_URL=http://b", Some("http://a:1")),
            ("AWS_ENDPOINT_URL_S3= AWS_ENDPOINT_URL=HTTP://b/\r", Some("http://b")),
            ("AWS_ENDPOINT_URL=https://b/s3 AWS_ENDPOINT=http://c", Some("https://b/s3")),
            ("AWS_ENDPOINT_URL=http://b AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=True", None),
        ];
        for (variables, expected) in cases {
            let endpoint = value(variables, AmazonS3ConfigKey::Endpoint);
            assert_eq!(endpoint.as_deref(), expected, "{variables}");
        }
    }

    #[test]
    fn other_empty_variables_are_unset_too() {
        assert_eq!(value("AWS_SESSION_TOKEN=", AmazonS3ConfigKey::Token), None);
        let region = |variables| value(variables, AmazonS3ConfigKey::Region).unwrap();
        assert_eq!(region("AWS_REGION= AWS_DEFAULT_REGION=b"), "b");
        assert_eq!(region("AWS_REGION=a AWS_DEFAULT_REGION=b"), "a");
    }

    #[test]
    fn what_cannot_go_into_a_request_is_refused_by_name() {
        let cases = [
            ("AWS_ENDPOINT_URL=localhost:9000", "AWS_ENDPOINT_URL is \"localhost:9000\""),
            ("AWS_ENDPOINT_URL_S3=http://", "AWS_ENDPOINT_URL_S3 is"),
            ("AWS_ENDPOINT=http://{host}", "AWS_ENDPOINT is"),
            ("AWS_ENDPOINT_URL=http://a:99999", "write an address"),
            ("AWS_ENDPOINT_URL_S3=http://me:secret@a", "must hold no credentials"),
            ("AWS_SESSION_TOKEN=secret\nsecret", "AWS_SESSION_TOKEN holds a line break"),
            ("AWS_REGION=\"eu-west-1\"", "write a region"),
            ("AWS_TIMEOUT=soon", "write a time"),
        ];
        for (variables, expected) in cases {
            assert_refused(&format!("{KEYS} {variables}"), expected);
        }
    }

    #[test]
    fn credentials_must_be_whole() {
        let cases = [
            ("", "needs credentials"),
            ("AWS_ACCESS_KEY_ID= AWS_SECRET_ACCESS_KEY=", "needs credentials"),
            ("AWS_SESSION_TOKEN=secret", "needs credentials"),
            ("AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=", "AWS_SECRET_ACCESS_KEY is not"),
            ("AWS_SECRET_ACCESS_KEY=secret AWS_EC2_METADATA_DISABLED=false", "KEY_ID is not"),
            ("AWS_WEB_IDENTITY_TOKEN_FILE=token", "AWS_ROLE_ARN is not"),
            ("AWS_CONTAINER_CREDENTIALS_FULL_URI=http://a", "TOKEN_FILE is not"),
        ];
        for (variables, expected) in cases {
            assert_refused(variables, expected);
        }
        assert!(resolve("AWS_EC2_METADATA_DISABLED=False").is_ok());
        assert!(resolve("AWS_WEB_IDENTITY_TOKEN_FILE=token AWS_ROLE_ARN=role").is_ok());
    }
}
