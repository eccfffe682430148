//! An engine's process, which can hang or die without holding up the match.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::lines::{self, Line};

/// For the answers to `uci` and `isready`.
pub const START_TIME: Duration = Duration::from_secs(20);

pub struct Process {
    child: Child,
    /// Another thread writes, since an engine that stops reading would block this one for good.
    commands: Sender<String>,
    lines: Receiver<Line>,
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

    pub fn send(&self, commands: String) {
        let _ = self.commands.send(commands);
    }

    /// Sends commands, and shows `hear` each line up to the one that starts with `answer`.
    pub fn ask(
        &self,
        commands: String,
        answer: &str,
        patience: Duration,
        mut hear: impl FnMut(&str),
    ) -> Result<String, String> {
        self.send(commands);
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            match self.lines.recv_deadline(deadline) {
                Ok(line) if line.text.starts_with(answer) => return Ok(line.text),
                Ok(line) => hear(&line.text),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("exited before it said \"{answer}\""));
                }
            }
        }
        Err(format!("did not say \"{answer}\" within {:.1} s", patience.as_secs_f64()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.ask("quit\n".into(), "\n", Duration::from_millis(200), |_| {});
        // With all that it started, as a wrapper script does.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
