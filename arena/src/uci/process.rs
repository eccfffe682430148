//! An engine's process, which can hang or die without holding up the match.
//!
//! One thread writes to it and another reads from it, so the match only ever waits on a channel,
//! and with a timeout.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::lines::{self, ReceivedLine};

/// How long an engine may take to answer `uci` or `isready`.
pub const READY_TIMEOUT: Duration = Duration::from_secs(20);
/// How long it may take to exit after `quit`, before it is killed.
const QUIT_TIMEOUT: Duration = Duration::from_millis(200);
/// How often a silent engine's caller is asked whether to stop it.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Process {
    child: Child,
    /// Another thread writes, since an engine that stops reading would block this one for good.
    commands: Sender<String>,
    lines: Receiver<ReceivedLine>,
}

impl Process {
    pub fn spawn(command: &[String]) -> Result<Process, String> {
        let (program, arguments) = command.split_first().ok_or("has no command")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C is for the match, which then ends its engines itself.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| format!("cannot be started: {error}"))?;
        let mut input = child.stdin.take().expect("it is a pipe");
        let output = child.stdout.take().expect("it is a pipe");
        let (commands, queue) = crossbeam_channel::unbounded::<String>();
        std::thread::spawn(move || {
            queue.iter().try_for_each(|text| input.write_all(text.as_bytes()))
        });
        Ok(Process { child, commands, lines: lines::spawn(output) })
    }

    fn send(&self, commands: String) {
        let _ = self.commands.send(commands);
    }

    /// Sends commands, and returns the first line that starts with `answer`. `on_line` gets the
    /// lines before it.
    pub fn ask(
        &self,
        commands: String,
        answer: &str,
        timeout: Duration,
        on_line: impl FnMut(&str),
    ) -> Result<String, String> {
        self.ask_stoppably(commands, answer, timeout, on_line, || false)
    }

    /// The same, but it sends `stop` once `should_stop` says so, even if the engine is silent.
    pub fn ask_stoppably(
        &self,
        commands: String,
        answer: &str,
        timeout: Duration,
        mut on_line: impl FnMut(&str),
        mut should_stop: impl FnMut() -> bool,
    ) -> Result<String, String> {
        self.send(commands);
        let deadline = Instant::now() + timeout;
        let mut is_stopped = false;
        while Instant::now() < deadline {
            if !is_stopped && should_stop() {
                self.send("stop\n".into());
                is_stopped = true;
            }
            match self.lines.recv_deadline(deadline.min(Instant::now() + POLL_INTERVAL)) {
                Ok(line) if line.text.starts_with(answer) => return Ok(line.text),
                Ok(line) => on_line(&line.text),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("exited before it said \"{answer}\""));
                }
            }
        }
        Err(format!("did not say \"{answer}\" within {:.1} s", timeout.as_secs_f64()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // No line starts with a newline, so this waits until the engine exits or the time is up.
        let _ = self.ask("quit\n".into(), "\n", QUIT_TIMEOUT, |_| {});
        // The whole group is killed, since the command may be a script that started the engine.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
