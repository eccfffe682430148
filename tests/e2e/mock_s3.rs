//! Enough of S3 on loopback to hold a run, with the faults that a real store shows only by chance.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use crate::support::Desk;

#[derive(Clone, Copy)]
pub enum Fault {
    /// Does nothing, and answers with this status and code.
    Answer(u16, &'static str),
    /// Does what is asked, and hangs up without an answer.
    HangUp,
    /// Sends the body a byte at a time, with this pause before each.
    Trickle(Duration),
}

#[derive(Default)]
pub struct State {
    /// By key, in the one bucket `runs`.
    pub objects: BTreeMap<String, Vec<u8>>,
    /// Each request, as `PUT a/run.json` or `LIST a/nets/`.
    pub log: Vec<String>,
    /// The first of these is applied to the next request that starts with its text.
    pub faults: VecDeque<(&'static str, Fault)>,
    pub ignores_if_none_match: bool,
}

struct Request {
    /// HTTP's, or `LIST`.
    method: String,
    /// For a listing, the prefix.
    key: String,
    query: BTreeMap<String, String>,
    is_conditional: bool,
    body: Vec<u8>,
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Request> {
        let mut reader = BufReader::new(stream);
        let lines = (&mut reader).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body = vec![0; header("content-length: ").map_or(0, |n| n.parse().unwrap())];
        reader.read_exact(&mut body)?;

        let words: Vec<&str> =
            head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').collect();
        let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
        let query: BTreeMap<String, String> =
            url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let (method, key) = match query.get("prefix") {
            Some(prefix) => ("LIST", prefix.as_str()),
            None => (words[0], path.strip_prefix("/runs/").unwrap()),
        };
        Ok(Request {
            method: method.into(),
            key: key.into(),
            query,
            is_conditional: header("if-none-match: ").is_some(),
            body,
        })
    }
}

fn error(status: u16, code: &str) -> (u16, Vec<u8>) {
    (status, format!("<Error><Code>{code}</Code></Error>").into())
}

impl State {
    fn listing(&self, Request { key: prefix, query, .. }: &Request) -> String {
        let mut files = String::new();
        let mut folders = BTreeSet::new();
        for (key, bytes) in &self.objects {
            let Some(rest) = key.strip_prefix(prefix) else { continue };
            if query.get("start-after").is_some_and(|after| key <= after) {
                continue;
            }
            if let Some((name, _)) = rest.split_once('/')
                && query.contains_key("delimiter")
            {
                folders.insert(format!(
                    "<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>"
                ));
            } else {
                files += &format!(
                    "<Contents><Key>{key}</Key><Size>{}</Size>\
                     <LastModified>2025-01-01T00:00:00Z</LastModified></Contents>",
                    bytes.len()
                );
            }
        }
        format!("<ListBucketResult>{files}{}</ListBucketResult>", String::from_iter(folders))
    }

    fn answer(&mut self, request: Request) -> (u16, Vec<u8>) {
        match (request.method.as_str(), self.objects.get(&request.key)) {
            ("LIST", _) => (200, self.listing(&request).into()),
            ("PUT", Some(_)) if request.is_conditional && !self.ignores_if_none_match => {
                error(412, "PreconditionFailed")
            }
            ("PUT", _) => {
                self.objects.insert(request.key, request.body);
                (200, Vec::new())
            }
            ("DELETE", _) => {
                self.objects.remove(&request.key);
                (204, Vec::new())
            }
            (_, Some(bytes)) => (200, bytes.clone()),
            (_, None) => error(404, "NoSuchKey"),
        }
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let request = Request::read(&stream)?;
    let line = format!("{} {}", request.method, request.key);
    let is_head = request.method == "HEAD";

    let mut state = state.lock().unwrap();
    let is_faulted = state.faults.front().is_some_and(|(start, _)| line.starts_with(start));
    let fault = is_faulted.then(|| state.faults.pop_front().unwrap().1);
    state.log.push(line);
    let (status, body) = match fault {
        Some(Fault::Answer(status, code)) => error(status, code),
        _ => state.answer(request),
    };
    drop(state);

    let head = format!(
        "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nETag: \"1\"\r\nConnection: close\r\n\
         Last-Modified: Wed, 01 Jan 2025 00:00:00 GMT\r\n\r\n",
        body.len()
    );
    let body = if is_head { &[] } else { &body[..] };
    match fault {
        Some(Fault::HangUp) => Ok(()),
        Some(Fault::Trickle(pause)) => {
            stream.write_all(head.as_bytes())?;
            body.iter().try_for_each(|&byte| {
                thread::sleep(pause);
                stream.write_all(&[byte])
            })
        }
        _ => stream.write_all(&[head.as_bytes(), body].concat()),
    }
}

pub struct MockS3 {
    state: Arc<Mutex<State>>,
    pub endpoint: String,
}

impl MockS3 {
    pub fn start() -> MockS3 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(stream, &state));
            }
        });
        MockS3 { state, endpoint }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How many requests have started with this text.
    pub fn count(&self, start: &str) -> usize {
        self.state().log.iter().filter(|line| line.starts_with(start)).count()
    }

    /// The variables that lead here.
    pub fn variables(&self) -> Vec<(String, String)> {
        let variables = [
            ("AWS_ENDPOINT_URL", self.endpoint.as_str()),
            ("AWS_ACCESS_KEY_ID", "tester"),
            ("AWS_SECRET_ACCESS_KEY", "not-a-secret"),
            // Naming a proxy, and then making no use of it, keeps the machine's own out of the way.
            ("AWS_PROXY_URL", self.endpoint.as_str()),
            ("AWS_PROXY_EXCLUDES", "127.0.0.1"),
        ];
        variables.map(|(name, value)| (name.into(), value.into())).into()
    }

    /// The program, with these AWS variables and none of the user's.
    pub fn command(&self, desk: &Desk, words: &str) -> Command {
        let mut command = desk.command(words);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
            command.env_remove(name);
        }
        command.envs(self.variables());
        command
    }
}
