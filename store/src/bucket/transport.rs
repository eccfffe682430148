//! One try of one HTTP request, and the verdict on whether to try again.
//!
//! `object_store` does the retrying, but left alone it judges some failures otherwise than S3's
//! documents do. It takes a 409 on a conditional write to mean that the object exists, repeats a
//! 501, gives up a write whose connection breaks, and times a whole transfer however large. So
//! every request passes through here, and every [`Failure`] reaches it as one of two kinds of
//! error: one that it always repeats, and one that it never does.

use std::error::Error;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use http::StatusCode;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use tokio_stream::StreamExt;

/// An upload's progress cannot be seen from here, so it gets the time that it would take at this
/// many bytes a second.
const SLOWEST_UPLOAD_RATE: f64 = 50_000.0;
/// After so many failures in a row, a store that has never answered is given up. For one that has,
/// the user is warned and the tries go on.
const OUTAGE_FAILURES: u32 = 4;
const MAX_CODE_CHARS: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The code is S3's name for the error. The answer to a HEAD has none.
    #[error("it answers {status}{}", in_brackets(code))]
    Answer { status: StatusCode, code: Option<String> },
    #[error("{0}")]
    NoAnswer(String),
}

fn in_brackets(code: &Option<String>) -> String {
    code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default()
}

impl Failure {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        let Failure::Answer { status, code } = self else { return true };
        match *status {
            StatusCode::BAD_REQUEST => {
                matches!(code.as_deref(), Some("RequestTimeout" | "IncompleteBody"))
            }
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS => {
                true
            }
            StatusCode::NOT_IMPLEMENTED | StatusCode::HTTP_VERSION_NOT_SUPPORTED => false,
            _ => status.is_server_error(),
        }
    }
}

impl From<HttpError> for Failure {
    fn from(error: HttpError) -> Failure {
        Failure::NoAnswer(root_cause(&error).to_string())
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Failure {
        Failure::NoAnswer("the connection has gone silent".into())
    }
}

pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

/// The `<Code>` of an error's XML. The rest is left out, since it may repeat a key or a token.
fn error_code(body: &[u8]) -> Option<String> {
    let (_, rest) = str::from_utf8(body).ok()?.split_once("<Code>")?;
    Some(rest.chars().take_while(char::is_ascii_alphanumeric).take(MAX_CODE_CHARS).collect())
}

/// Makes `object_store` send its requests through a [`Transport`].
#[derive(Clone, Debug)]
pub struct Connector {
    /// The run's address, for warnings.
    pub url: String,
    /// How long the store may be silent within one request.
    pub timeout: Duration,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let options = options.clone().with_timeout_disabled();
        Ok(HttpClient::new(Transport {
            connector: self.clone(),
            client: ReqwestConnector::default().connect(&options)?,
            has_answered: false.into(),
            failures_in_a_row: 0.into(),
        }))
    }
}

#[derive(Debug)]
struct Transport {
    connector: Connector,
    client: HttpClient,
    has_answered: AtomicBool,
    failures_in_a_row: AtomicU32,
}

impl Transport {
    /// Sends the request and reads the whole answer, for as long as bytes keep coming.
    async fn exchange(&self, request: HttpRequest) -> Result<HttpResponse, Failure> {
        let silence = self.connector.timeout;
        let upload_seconds = request.body().content_length() as f64 / SLOWEST_UPLOAD_RATE;
        let allowed = silence.saturating_add(Duration::from_secs_f64(upload_seconds));
        let (head, body) = timeout(allowed, self.client.execute(request)).await??.into_parts();
        let mut chunks = body.bytes_stream();
        let mut body = Vec::new();
        while let Some(chunk) = timeout(silence, chunks.next()).await? {
            body.extend_from_slice(&chunk?);
        }

        let status = head.status;
        let is_expected = match status {
            // A conditional write has found its key taken.
            StatusCode::NOT_MODIFIED | StatusCode::PRECONDITION_FAILED => true,
            StatusCode::NOT_FOUND => error_code(&body).as_deref() != Some("NoSuchBucket"),
            _ => status.is_success(),
        };
        if !is_expected {
            return Err(Failure::Answer { status, code: error_code(&body) });
        }
        Ok(HttpResponse::from_parts(head, body.into()))
    }

    /// An outage is waited out, but a store that has never answered is more likely a wrong address.
    fn is_worth_repeating(&self, failure: &Failure) -> bool {
        if !failure.is_transient() {
            return false;
        }
        let failures = self.failures_in_a_row.fetch_add(1, Relaxed) + 1;
        let has_answered = self.has_answered.load(Relaxed);
        if has_answered && failures == OUTAGE_FAILURES {
            let url = &self.connector.url;
            eprintln!("warning: cannot reach {url}: {failure}; trying again for up to ten minutes");
        }
        has_answered || failures < OUTAGE_FAILURES
    }
}

#[async_trait::async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        match self.exchange(request).await {
            Ok(response) => {
                self.has_answered.store(true, Relaxed);
                self.failures_in_a_row.store(0, Relaxed);
                Ok(response)
            }
            // This kind means "never sent", so even a write is repeated. Ours are all conditional,
            // and so safe to repeat.
            Err(failure) if self.is_worth_repeating(&failure) => {
                Err(HttpError::new(HttpErrorKind::Request, failure))
            }
            Err(failure) => Err(HttpError::new(HttpErrorKind::Unknown, failure)),
        }
    }
}
