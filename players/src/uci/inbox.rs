//! The commands that have come and are not yet done.
//!
//! A thread reads the input into a channel. Between searches [`Inbox::next`] waits on it. During one,
//! [`Inbox::poll`] picks out the commands that cannot wait, and queues the rest in their order.

use std::collections::VecDeque;
use std::io::Read;

use andernach_arena::uci::lines::{self, ReceivedLine};
use crossbeam_channel::{Receiver, TryRecvError};

use super::first_word;

/// The most commands that wait for a search to end. One more ends it.
const MAX_WAITING: usize = 1024;
/// Any other line that comes during a search is ignored, as the protocol asks.
const COMMANDS: [&str; 10] = [
    "uci",
    "isready",
    "ucinewgame",
    "setoption",
    "position",
    "go",
    "eval",
    "stop",
    "ponderhit",
    "quit",
];
/// The protocol's other commands, which mean nothing to this engine.
const IGNORED: [&str; 2] = ["debug", "register"];

/// A command that concerns the running search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    Stop,
    IsReady,
    PonderHit,
}

pub struct Inbox {
    lines: Receiver<ReceivedLine>,
    waiting: VecDeque<ReceivedLine>,
    /// Whether the input has ended.
    is_closed: bool,
}

/// A line's command, and what follows it. As the protocol asks, unknown words before a command are
/// skipped. A line with no command gives its first word, and a comment gives none.
pub fn command(line: &str) -> (&str, &str) {
    if line.starts_with('#') {
        return ("", "");
    }
    let is_known =
        |word: &str| COMMANDS.iter().chain(&IGNORED).any(|known| known.eq_ignore_ascii_case(word));
    let mut rest = line;
    while !rest.is_empty() {
        let word;
        (word, rest) = first_word(rest);
        if is_known(word) {
            return (word, rest);
        }
    }
    first_word(line)
}

fn is_command(line: &ReceivedLine, name: &str) -> bool {
    command(&line.text).0.eq_ignore_ascii_case(name)
}

impl Inbox {
    pub fn new(input: impl Read + Send + 'static) -> Inbox {
        Inbox { lines: lines::spawn(input), waiting: VecDeque::new(), is_closed: false }
    }

    /// Waits for the next command. None at the end of the input.
    pub fn next(&mut self) -> Option<ReceivedLine> {
        self.waiting.pop_front().or_else(|| self.lines.recv().ok())
    }

    fn has_waiting(&self, command: &str) -> bool {
        self.waiting.iter().any(|line| is_command(line, command))
    }

    /// Whether the running search must end. `stop` and `quit` stay in the queue, so they also end
    /// each search that was asked for before them.
    fn calls_for_stop(&self, is_open_ended: bool) -> bool {
        is_open_ended && (!self.waiting.is_empty() || self.is_closed)
            || self.waiting.len() >= MAX_WAITING
            || self.has_waiting("stop")
            || self.has_waiting("quit")
    }

    /// Looks for a command that concerns the running search, and queues any other. A search that
    /// `is_open_ended` would never get to those, so it is stopped by any, and by the input's end.
    pub fn poll(&mut self, is_open_ended: bool) -> Option<Interruption> {
        loop {
            if self.calls_for_stop(is_open_ended) {
                return Some(Interruption::Stop);
            }
            let received = self.lines.try_recv();
            self.is_closed = matches!(received, Err(TryRecvError::Disconnected));
            let line = received.ok()?;
            // What comes after a queued `go` is meant for that search.
            let is_for_this_search = !self.has_waiting("go");
            if is_for_this_search && is_command(&line, "isready") {
                return Some(Interruption::IsReady);
            }
            if is_for_this_search && is_command(&line, "ponderhit") {
                return Some(Interruption::PonderHit);
            }
            if !COMMANDS.iter().any(|name| is_command(&line, name)) {
                return None;
            }
            self.waiting.push_back(line);
        }
    }
}
