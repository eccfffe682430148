//! [`Storage`] in an S3-compatible bucket.
//!
//! `object_store` makes the requests, and each call here blocks until one is done. A write is
//! conditional on its key being free, which is all that keeps two writers apart. `settings` checks
//! the address and the AWS variables, `transport` decides which failures are tried again, and
//! `errors` words the others for the user.

mod errors;
mod settings;
mod transport;

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, UNIX_EPOCH};

use andernach_support::{Mistake, Result, refuse};
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{BackoffConfig, ListResult, ObjectStore, PutMode, PutPayload, RetryConfig};
use tokio::runtime::Runtime;
use tokio_stream::StreamExt;

use self::errors::{explain, redacted_cause};
use self::settings::Settings;
use self::transport::Connector;
use crate::{Object, Storage};

/// How long `object_store` keeps retrying one request. It signs the request only once, with
/// credentials that may have just five minutes left, so a round must be shorter than that.
const ROUND: Duration = Duration::from_secs(200);
/// A request is signed anew for each round, so an outage may last ten minutes.
const ROUNDS: u32 = 3;
/// The longest pause between tries. It is short, so that work goes on soon after an outage.
const LONGEST_BACKOFF: Duration = Duration::from_secs(3);
/// An empty object that every writer tries to overwrite, and must fail to.
const PROBE_KEY: &str = ".put-if-absent";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can be started")
});

/// The objects under `s3://BUCKET/NAME`.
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

impl Bucket {
    /// Opens it with this process's AWS variables.
    pub fn open(url: &str) -> Result<Bucket> {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Bucket::open_with(url, environment)
    }

    /// Opens it with these variables in place of the process's.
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
            let cause = redacted_cause(&error, &settings);
            Mistake(format!("cannot use {url}: {cause}; check the AWS variables"))
        })?;
        let bucket = Bucket { settings, store, honours_put_if_absent: false.into() };
        // Only a listing fails for a missing bucket and succeeds for a missing run.
        bucket.list("config", "")?;
        Ok(bucket)
    }

    fn path(&self, key: &str) -> Path {
        let parts = key.split('/').filter(|part| !part.is_empty());
        parts.fold(self.settings.prefix.clone(), |path, part| path.child(part))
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
                Err(error) => return Err(explain(verb, self.place(key), &error, &self.settings)),
                Ok(answer) => return Ok(answer),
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
        // The first write may succeed, in a new run. The second must not.
        let is_written = || self.put_if_absent(PROBE_KEY, PutPayload::new());
        if is_written()? && is_written()? {
            self.delete(PROBE_KEY)?;
            refuse!(
                "the store of {} overwrites an object when told not to; \
                 use one with S3's conditional writes",
                self.settings.url
            );
        }
        self.honours_put_if_absent.store(true, Relaxed);
        Ok(())
    }
}

/// Turns "not found" into None.
fn unless_missing<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// The last part of a path that lies directly in the folder. None for a deeper path, and for the
/// folder's own, at which web consoles put an empty object to mark it.
fn name_in(folder: &Path, path: &Path) -> Option<String> {
    let mut parts = path.prefix_match(folder)?;
    let name = parts.next()?;
    parts.next().is_none().then(|| name.as_ref().into())
}

impl Storage for Bucket {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        self.prove_put_if_absent()?;
        if self.put_if_absent(key, bytes.to_vec().into())? {
            return Ok(true);
        }
        // The key may have been taken by our own earlier try, whose answer was lost.
        Ok(self.get(key)?.is_some_and(|stored| stored == bytes))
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
