//! A run in an S3-compatible bucket.

mod settings;
mod transport;

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, UNIX_EPOCH};

use andernach_support::{Error, Mistake, Result, refuse};
use http::StatusCode;
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{BackoffConfig, ListResult, ObjectStore, PutMode, PutPayload, RetryConfig};
use tokio::runtime::Runtime;
use tokio_stream::StreamExt;

use self::settings::Settings;
use self::transport::{Connector, Failure, root_cause};
use crate::{Object, Storage};

/// How long `object_store` repeats a request. It keeps the first signature, so this must stay below
/// the five minutes for which it knows a role's credentials to last.
const ROUND: Duration = Duration::from_secs(200);
/// A request is signed anew for each round, so an outage may last ten minutes.
const ROUNDS: u32 = 3;
/// Short, so that all come back soon after the store does.
const LONGEST_BACKOFF: Duration = Duration::from_secs(3);
/// An empty object that every writer tries to overwrite, and must fail to.
const PROBE: &str = ".put-if-absent";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can be started")
});

pub struct Bucket {
    settings: Settings,
    store: AmazonS3,
    /// Whether the store has been seen to refuse a second write to one key.
    honours_put_if_absent: AtomicBool,
}

/// Leaves the settings and the store out, which hold the credentials.
impl std::fmt::Debug for Bucket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.settings.url)
    }
}

/// An error's first cause on one line, and with nothing secret.
fn scrubbed(error: &object_store::Error, settings: &Settings) -> String {
    let text = root_cause(error).to_string();
    let text = settings.secrets.iter().fold(text, |text, secret| text.replace(secret, "…"));
    text.replace(char::is_control, " ").chars().take(300).collect()
}

/// What the user can do about an answer that no second try would change.
fn refusal(url: &str, status: StatusCode, code: Option<&str>) -> Option<String> {
    Some(match (status.as_u16(), code.unwrap_or_default()) {
        (_, "NoSuchBucket") => {
            format!("the bucket of {url} does not exist; create it, or mend its name")
        }
        (_, "ExpiredToken" | "InvalidToken" | "TokenRefreshRequired") => format!(
            "the session token for {url} has expired or is not valid; renew AWS_SESSION_TOKEN and its keys"
        ),
        (400, "") => format!(
            "the store of {url} rejects a request and gives no reason; if AWS_SESSION_TOKEN has expired, renew it"
        ),
        (_, "RequestTimeTooSkewed") => {
            format!("the store of {url} finds this machine's clock wrong; set the clock")
        }
        (301, _) | (_, "AuthorizationHeaderMalformed") => {
            format!("the bucket of {url} is in another region; set AWS_REGION to it")
        }
        (401 | 403, _) => format!(
            "the store refuses access to {url}; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their rights"
        ),
        (501, _) => format!(
            "the store of {url} does not implement what a run needs; use one with S3's conditional writes"
        ),
        _ => return None,
    })
}

impl Bucket {
    /// Opens it with this process's AWS variables.
    pub fn open(url: &str) -> Result<Bucket> {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Bucket::open_with(url, environment)
    }

    pub fn open_with(
        url: &str,
        environment: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Bucket> {
        let settings = Settings::resolve(url, environment)?;
        let retry = RetryConfig {
            backoff: BackoffConfig { max_backoff: LONGEST_BACKOFF, ..BackoffConfig::default() },
            max_retries: usize::MAX,
            retry_timeout: ROUND,
        };
        let connector = Connector { url: settings.url.clone(), timeout: settings.timeout };
        let builder = settings.builder.clone().with_retry(retry).with_http_connector(connector);
        let store = builder.build().map_err(|error| {
            let cause = scrubbed(&error, &settings);
            Mistake(format!("cannot use {url}: {cause}; check the AWS variables"))
        })?;
        let bucket = Bucket { settings, store, honours_put_if_absent: false.into() };
        // A listing tells a missing bucket from a missing run.
        bucket.list("config", "")?;
        Ok(bucket)
    }

    fn path(&self, key: &str) -> Path {
        let parts = key.split('/').filter(|part| !part.is_empty());
        parts.fold(self.settings.prefix.clone(), |path, part| path.child(part))
    }

    /// A lasting refusal is the user's to mend. After any other failure, a restart may succeed.
    fn explain(&self, verb: &'static str, key: &str, error: &object_store::Error) -> Error {
        let cause = scrubbed(error, &self.settings);
        let cause = format!("{cause}; check AWS_ENDPOINT_URL, AWS_REGION and the network");
        let general = Error::io(verb, self.place(key), std::io::Error::other(cause));
        match root_cause(error).downcast_ref() {
            Some(failure @ Failure::Answer { status, code }) if !failure.is_transient() => {
                let known = refusal(&self.settings.url, *status, code.as_deref());
                Mistake(known.unwrap_or_else(|| general.to_string())).into()
            }
            _ => general,
        }
    }

    /// Blocks until the request succeeds, fails for good, or has used up its rounds.
    fn request<T>(
        &self,
        verb: &'static str,
        key: &str,
        request: impl AsyncFn() -> object_store::Result<T>,
    ) -> Result<T> {
        let mut round = 1;
        loop {
            let started = Instant::now();
            match RUNTIME.block_on(request()) {
                Err(_) if started.elapsed() >= ROUND && round < ROUNDS => round += 1,
                result => return result.map_err(|error| self.explain(verb, key, &error)),
            }
        }
    }

    /// False if the key was taken.
    fn put_if_absent(&self, key: &str, payload: PutPayload) -> Result<bool> {
        let path = self.path(key);
        self.request("write", key, async || {
            match self.store.put_opts(&path, payload.clone(), PutMode::Create.into()).await {
                Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                put => put.map(|_| true),
            }
        })
    }

    /// Some stores ignore `If-None-Match`, and there two trainers would overwrite each other's
    /// files unawares. The proof comes before the first write, so readers need no right to write.
    fn prove_put_if_absent(&self) -> Result<()> {
        if self.honours_put_if_absent.load(Relaxed) {
            return Ok(());
        }
        let is_written = || self.put_if_absent(PROBE, PutPayload::new());
        if is_written()? && is_written()? {
            self.delete(PROBE)?;
            refuse!(
                "the store of {} overwrites an object when told not to; use one with S3's conditional writes",
                self.settings.url
            );
        }
        self.honours_put_if_absent.store(true, Relaxed);
        Ok(())
    }
}

fn unless_missing<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// The name of what lies directly in the folder. Consoles mark a folder with an empty object at the
/// folder's own path, which has none.
fn name_in(folder: &Path, path: &Path) -> Option<String> {
    let mut parts = path.prefix_match(folder)?;
    let name = parts.next()?;
    parts.next().is_none().then(|| name.as_ref().into())
}

impl Storage for Bucket {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        self.prove_put_if_absent()?;
        // An earlier try may have arrived although its answer did not.
        Ok(self.put_if_absent(key, bytes.to_vec().into())?
            || self.get(key)?.is_some_and(|stored| stored == bytes))
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.request("read", key, async || {
            match unless_missing(self.store.get(&self.path(key)).await)? {
                Some(object) => Ok(Some(object.bytes().await?.into())),
                None => Ok(None),
            }
        })
    }

    fn has(&self, key: &str) -> Result<bool> {
        self.request("read", key, async || {
            Ok(unless_missing(self.store.head(&self.path(key)).await)?.is_some())
        })
    }

    fn list(&self, folder: &str, after: &str) -> Result<Vec<Object>> {
        let path = self.path(folder);
        let listed = self.request("list", folder, async || {
            if after.is_empty() {
                return self.store.list_with_delimiter(Some(&path)).await;
            }
            let files = self.store.list_with_offset(Some(&path), &path.child(after));
            let objects = files.collect::<object_store::Result<_>>().await?;
            Ok(ListResult { objects, common_prefixes: Vec::new() })
        })?;
        let files = listed.objects.iter().filter_map(|file| {
            let name = name_in(&path, &file.location)?;
            Some(Object { name, bytes: file.size, modified: file.last_modified.into() })
        });
        let folders = listed.common_prefixes.iter().filter_map(|prefix| {
            Some(Object { name: name_in(&path, prefix)?, bytes: 0, modified: UNIX_EPOCH })
        });
        // Hidden names are left out, as they are in a directory.
        let is_wanted = |object: &Object| !object.name.starts_with('.') && *object.name > *after;
        let mut objects: Vec<Object> = files.chain(folders).filter(is_wanted).collect();
        objects.sort();
        Ok(objects)
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.request("delete", key, async || {
            unless_missing(self.store.delete(&self.path(key)).await).map(drop)
        })
    }

    fn place(&self, key: &str) -> String {
        let url = &self.settings.url;
        if key.is_empty() { url.clone() } else { format!("{url}/{key}") }
    }
}
