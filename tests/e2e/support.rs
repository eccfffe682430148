//! What the tests share: a folder to run the program in, checks of its output, and trained runs.

#![cfg_attr(not(feature = "torch"), allow(dead_code))]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_andernach");

/// A folder to run the program in. Commands are split as a shell would split them.
pub struct Desk {
    folder: TempDir,
    /// Takes the place of the user's data folder.
    data: TempDir,
}

impl Desk {
    pub fn new() -> Desk {
        let new = || TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        Desk { folder: new(), data: new() }
    }

    /// With a copy of files that earlier releases made. `run` has 123 games of `variant.toml`, a
    /// tiny game, in one shard, and has been saved once, at step 24.
    pub fn with_fixtures() -> Desk {
        let desk = Desk::new();
        desk.put_files("", &desk.files(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1")));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(words).unwrap()).current_dir(&self.folder);
        command.env("ANDERNACH_DATA", self.data.path()).env("ANDERNACH_FIRST_LESSON", "0.2s");
        command
    }

    pub fn spawn(&self, words: &str) -> Running {
        let mut command = self.command(words);
        Running(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    fn run_expecting(&self, code: i32, words: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{words}\n{stderr}");
        (stdout, stderr)
    }

    /// Its standard output and standard error.
    pub fn run(&self, words: &str) -> (String, String) {
        self.run_expecting(0, words)
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json")).0).unwrap()
    }

    /// Its JSON, which must have one warning with these words, as must its standard error.
    pub fn warns(&self, words: &str, expected: &str) -> Value {
        let (stdout, stderr) = self.run(&format!("{words} --json"));
        let result: Value = serde_json::from_str(&stdout).unwrap();
        let listed = [&result["warnings"], &result["errors"]].map(Value::to_string).concat();
        assert_eq!(listed.matches(expected).count(), 1, "{words}\n{listed}");
        assert_eq!(stderr.matches(expected).count(), 1, "{words}\n{stderr}");
        result
    }

    pub fn refuses(&self, words: &str, expected: &str) {
        self.fails(2, words, expected);
    }

    pub fn fails(&self, code: i32, words: &str, expected: &str) {
        let (stdout, stderr) = self.run_expecting(code, words);
        assert!(
            stdout.is_empty() && stderr.contains(expected) && !stderr.contains("panicked"),
            "{words}\n{stderr}"
        );
    }

    /// The command is refused, and leaves every file as it was.
    pub fn refuses_harmlessly(&self, words: &str, expected: &str) {
        let before = walk(&self.path(""));
        self.refuses(words, expected);
        assert!(walk(&self.path("")) == before, "{words} changed a file");
    }

    /// Every file under a folder, by its path from there. Hidden ones are left out.
    pub fn files(&self, folder: &str) -> Files {
        let mut files = walk(&self.path(folder));
        files.retain(|path, _| !path.file_name().unwrap().to_str().unwrap().starts_with('.'));
        files
    }

    /// Writes what [`Desk::files`] has read into a folder.
    pub fn put_files(&self, folder: &str, files: &Files) {
        for (name, bytes) in files {
            let path = self.path(folder).join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
    }

    /// Deletes a file or a folder.
    pub fn delete(&self, name: &str) {
        let path = self.path(name);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }
}

pub type Files = BTreeMap<PathBuf, Vec<u8>>;

fn walk(root: &Path) -> Files {
    let mut files = Files::new();
    let mut folders = vec![root.to_path_buf()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.is_dir() {
                folders.push(path);
            } else if let Ok(bytes) = fs::read(&path) {
                files.insert(path.strip_prefix(root).unwrap().into(), bytes);
            }
        }
    }
    files
}

/// A process that is killed when the test is done with it.
pub struct Running(pub Child);

impl Running {
    /// Presses Ctrl-C, and gives the exit code.
    pub fn interrupt(&mut self) -> Option<i32> {
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -INT {}", self.0.id()))
                .status()
                .unwrap()
                .success()
        );
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The quoted path of a run that is trained from random weights once, for all tests to read.
pub fn trained(variant: &'static str) -> String {
    static RUNS: Mutex<BTreeMap<&str, Arc<OnceLock<String>>>> = Mutex::new(BTreeMap::new());
    let cell = RUNS.lock().unwrap().entry(variant).or_default().clone();
    let train = || {
        let path = format!("{}/trained-{variant}", env!("CARGO_TARGET_TMPDIR"));
        let _ = fs::remove_dir_all(&path);
        let path = shlex::try_quote(&path).unwrap().into_owned();
        Desk::new().run(&format!(
            "train --run {path} --variant {variant} --steps 700 --threads 1 --seed 1"
        ));
        path
    };
    cell.get_or_init(train).clone()
}

/// The path of the stored run's net, which has no draw head and will never change.
pub const STORED_NET: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/run/nets/0000000024.safetensors");

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}
