//! Long work, such as learning a game, that another process of this program does.
//!
//! A process of its own gives back all its memory when it ends, and keeps its CPU time and its
//! failures apart from the caller's. It saves and ends when its input closes, so it never outlives
//! the caller for long, however that ends.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use andernach_rules::Variant;
use andernach_store::DataFolder;
use andernach_support::{Error, Result, lock};

/// What a [`Subprocess`] is to do.
pub struct Task {
    command: Command,
}

impl Task {
    fn new(verb: &str, variant: &Variant, folder: &Path, threads: usize) -> Result<Task> {
        let program = std::env::current_exe();
        let program = program.map_err(|cause| Error::io("find", "this program", cause))?;
        let mut command = Command::new(program);
        command.args([verb, "--supervised", "--threads", &threads.to_string()]);
        command.args(DataFolder::variant_flags(variant, folder)?);
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        Ok(Task { command })
    }

    fn lasting(mut self, time: Duration) -> Task {
        self.command.arg(format!("--time={}s", time.as_secs()));
        self
    }

    /// Learns a game for so much longer, or with no `time` until it has had its first lesson.
    pub fn learn(
        data: &DataFolder,
        variant: &Variant,
        time: Option<Duration>,
        threads: usize,
    ) -> Result<Task> {
        let task = Task::new("learn", variant, &data.run_path(variant), threads)?;
        Ok(match time {
            Some(time) => task.lasting(time),
            None => task,
        })
    }

    /// Measures a game's balance, into its folder among the studies.
    pub fn study(
        data: &DataFolder,
        variant: &Variant,
        time: Duration,
        threads: usize,
    ) -> Result<Task> {
        let folder = data.study_path(variant);
        let mut task = Task::new("study", variant, &folder, threads)?.lasting(time);
        task.command.arg("--out").arg(folder);
        Ok(task)
    }

    fn spawn(&mut self) -> Result<Child> {
        let spawned = self.command.spawn();
        spawned.map_err(|cause| Error::io("run", self.command.get_program().display(), cause))
    }

    /// Does it now, with its progress and its errors on our standard error.
    pub fn run(mut self) -> Result<()> {
        let mut child = self.spawn()?;
        // `wait` would close the input, and so stop the job.
        let _input = child.stdin.take();
        child.wait().map(drop).map_err(|cause| Error::io("wait for", "the learner", cause))
    }

    /// Does it in the background.
    pub fn start(mut self) -> Result<Subprocess> {
        self.command.stderr(Stdio::piped());
        let mut child = self.spawn()?;
        let messages = BufReader::new(child.stderr.take().expect("it is piped"));
        let last_message = Arc::new(Mutex::new(String::new()));
        let shared = last_message.clone();
        let listen = move || {
            for message in messages.lines().map_while(std::io::Result::ok) {
                *lock(&shared) = message;
            }
        };
        Ok(Subprocess { child, last_message, listener: std::thread::spawn(listen) })
    }
}

/// A task that is being done. Dropping it stops the work, and waits until that is saved.
pub struct Subprocess {
    child: Child,
    last_message: Arc<Mutex<String>>,
    listener: JoinHandle<()>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProcessState {
    Running,
    Finished,
    /// It was asked to stop, and has.
    Stopped,
    Failed(String),
}

impl Subprocess {
    /// The last line that it has printed for the user.
    pub fn message(&self) -> String {
        lock(&self.last_message).clone()
    }

    /// Asks it to save and end.
    pub fn stop(&mut self) {
        self.child.stdin = None;
    }

    pub fn state(&mut self) -> ProcessState {
        let status = match self.child.try_wait() {
            Ok(Some(status)) if self.listener.is_finished() => status,
            Ok(_) => return ProcessState::Running,
            Err(error) => return ProcessState::Failed(error.to_string()),
        };
        match self.message().strip_prefix("error: ") {
            Some(error) => ProcessState::Failed(error.into()),
            None if self.child.stdin.is_none() => ProcessState::Stopped,
            None if status.success() => ProcessState::Finished,
            None => ProcessState::Failed(format!("it ended with {status}")),
        }
    }
}

impl Drop for Subprocess {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.child.wait();
    }
}
