//! A run in an S3-compatible bucket.

use std::env;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, UNIX_EPOCH};

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, PutMode, RetryConfig};
use tokio::runtime::Runtime;
use tokio_stream::StreamExt;

use crate::{Error, Mistake, Object, Result, Storage, refuse};

/// How long a store that has answered before may be away.
const PATIENCE: Duration = Duration::from_secs(600);
const SECRETS: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can be started")
});

pub struct Bucket {
    url: String,
    prefix: Path,
    store: AmazonS3,
    has_answered: AtomicBool,
}

/// Leaves the store out, which holds the credentials.
impl std::fmt::Debug for Bucket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.url)
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// An error with its first cause, and with nothing secret, though a server's answer may repeat a key.
fn scrubbed(error: &(dyn std::error::Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    let text = SECRETS
        .into_iter()
        .filter_map(variable)
        .fold(root.to_string(), |text, secret| text.replace(&secret, "…"));
    text.replace(char::is_control, " ").chars().take(300).collect()
}

impl Bucket {
    pub fn open(url: &str) -> Result<Bucket> {
        let endpoint =
            variable("AWS_ENDPOINT_URL").or(variable("AWS_ENDPOINT")).unwrap_or_default();
        if url.contains(['@', '?']) || endpoint.contains('@') {
            refuse!(
                "an address must hold no credentials; put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            );
        }
        let url = url.trim_end_matches('/');
        let parts = url.get("s3://".len()..).and_then(|rest| rest.split_once('/'));
        let is_name = |bucket: &str| {
            !bucket.is_empty()
                && bucket.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        };
        let Some((bucket, Ok(prefix))) = parts
            .filter(|(bucket, _)| is_name(bucket))
            .map(|(bucket, name)| (bucket, Path::parse(name)))
        else {
            refuse!("{url} names no run; write s3://BUCKET/NAME");
        };
        // With none of these the library would ask the instance's metadata service, which takes
        // long to fail on any machine but Amazon's.
        let sources = [
            "AWS_ACCESS_KEY_ID",
            "AWS_WEB_IDENTITY_TOKEN_FILE",
            "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        ];
        if sources.into_iter().all(|name| variable(name).is_none())
            && variable("AWS_EC2_METADATA_DISABLED").as_deref() != Some("false")
        {
            refuse!(
                "{url} needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or on EC2 AWS_EC2_METADATA_DISABLED=false"
            );
        }
        let builder = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_allow_http(endpoint.starts_with("http://"));
        let store =
            builder.with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() }).build();
        let store = store.map_err(|error| {
            Mistake(format!("cannot use {url}: {}; check the AWS variables", scrubbed(&error)))
        })?;
        let bucket = Bucket { url: url.into(), prefix, store, has_answered: false.into() };
        // A listing tells a missing bucket from a missing run.
        bucket.list("config", "")?;
        Ok(bucket)
    }

    fn path(&self, key: &str) -> Path {
        key.split('/').fold(self.prefix.clone(), |path, part| {
            if part.is_empty() { path } else { path.child(part) }
        })
    }

    fn explain(&self, verb: &'static str, key: &str, error: &object_store::Error) -> Error {
        let (url, text) = (&self.url, error.to_string());
        let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        let fault = if says(&["NoSuchBucket"]) {
            format!("the bucket of {url} does not exist; create it, or mend its name")
        } else if says(&["403 Forbidden", "401 Unauthorized", "AccessDenied"]) {
            format!(
                "the store refuses access to {url}; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their rights"
            )
        } else {
            let cause =
                format!("{}; check AWS_ENDPOINT_URL, AWS_REGION and the network", scrubbed(error));
            return Error::io(verb, self.place(key), std::io::Error::other(cause));
        };
        Mistake(fault).into()
    }

    /// Once the store has answered, any failure is taken for an outage, and waited out.
    fn patiently<T>(
        &self,
        verb: &'static str,
        key: &str,
        request: impl AsyncFn() -> object_store::Result<T>,
    ) -> Result<T> {
        let (started, mut failures) = (Instant::now(), 0);
        loop {
            let error = match RUNTIME.block_on(request()) {
                Ok(answer) => {
                    self.has_answered.store(true, Ordering::Relaxed);
                    return Ok(answer);
                }
                Err(error) => self.explain(verb, key, &error),
            };
            failures += 1;
            let has_answered = self.has_answered.load(Ordering::Relaxed);
            if started.elapsed() > PATIENCE
                || !has_answered && failures > 1
                || error.is_mistake() && failures > 5
            {
                return Err(error);
            }
            if failures == 4 {
                eprintln!("warning: {error}; trying again for up to ten minutes");
            }
            std::thread::sleep(Duration::from_millis(100 << failures.min(5)));
        }
    }
}

fn unless_missing<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(error @ object_store::Error::NotFound { .. })
            if !error.to_string().contains("NoSuchBucket") =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

impl Storage for Bucket {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<bool> {
        let (path, payload) = (self.path(key), object_store::PutPayload::from(bytes.to_vec()));
        let is_new = self.patiently("write", key, async || {
            match self.store.put_opts(&path, payload.clone(), PutMode::Create.into()).await {
                Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                put => put.map(|_| true),
            }
        })?;
        // An earlier try may have arrived although its answer did not.
        Ok(is_new || self.get(key)?.is_some_and(|stored| stored == bytes))
    }

    fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.patiently("read", key, async || {
            match unless_missing(self.store.get(&self.path(key)).await)? {
                Some(object) => Ok(Some(object.bytes().await?.into())),
                None => Ok(None),
            }
        })
    }

    fn has(&self, key: &str) -> Result<bool> {
        self.patiently("read", key, async || {
            Ok(unless_missing(self.store.head(&self.path(key)).await)?.is_some())
        })
    }

    fn list(&self, folder: &str, after: &str) -> Result<Vec<Object>> {
        let path = self.path(folder);
        let named = |path: &Path| Object {
            name: path.filename().unwrap_or_default().into(),
            bytes: 0,
            modified: UNIX_EPOCH,
        };
        let object = |file: &ObjectMeta| Object {
            bytes: file.size,
            modified: file.last_modified.into(),
            ..named(&file.location)
        };
        let mut objects: Vec<Object> = self.patiently("list", folder, async || {
            if after.is_empty() {
                let listed = self.store.list_with_delimiter(Some(&path)).await?;
                let files = listed.objects.iter().map(object);
                return Ok(files.chain(listed.common_prefixes.iter().map(named)).collect());
            }
            let files = self.store.list_with_offset(Some(&path), &path.child(after));
            files.map(|file| file.map(|file| object(&file))).collect().await
        })?;
        objects.retain(|object| object.name.as_str() > after);
        objects.sort();
        Ok(objects)
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.patiently("delete", key, async || {
            unless_missing(self.store.delete(&self.path(key)).await).map(drop)
        })
    }

    fn place(&self, key: &str) -> String {
        if key.is_empty() { self.url.clone() } else { format!("{}/{key}", self.url) }
    }
}
