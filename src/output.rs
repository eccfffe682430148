//! Results go to standard output, and all else to standard error. A warning is said once, and
//! is also in the command's JSON.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use andernach_analysis::report::{count, joined, signed, table};
use andernach_support::Observer;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

/// The warnings that this process has given, up to [`MOST_WARNINGS`] of them.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MOST_WARNINGS: usize = 1000;

/// A reader that has gone, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    print_verbatim(&format!("{}\n", text.trim_end()))
}

/// Keeps the text's own ending, as PGN needs.
pub fn print_verbatim(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Says this unless it has been said, and keeps it for [`json`].
pub fn warn(text: &str) {
    let mut said = WARNINGS.lock().unwrap_or_else(PoisonError::into_inner);
    if said.iter().any(|earlier| earlier == text) {
        return;
    }
    if said.len() < MOST_WARNINGS {
        said.push(text.into());
    }
    note(&format!("warning: {text}"));
}

/// The text of a result. An object gets the warnings so far added to its list `warnings`.
pub fn json(result: &impl Serialize) -> Result<String> {
    let said = WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if said.is_empty() {
        return Ok(serde_json::to_string(result)?);
    }
    let mut result = serde_json::to_value(result)?;
    if let Value::Object(keys) = &mut result
        && let Value::Array(listed) = keys.entry("warnings").or_insert(Value::Array(Vec::new()))
    {
        for warning in said.into_iter().map(Value::String) {
            if !listed.contains(&warning) {
                listed.push(warning);
            }
        }
    }
    Ok(result.to_string())
}

/// `1:02:03` or `2:03`.
pub fn clock(seconds: f64) -> String {
    match seconds.round() as u64 {
        all @ 3600.. => format!("{}:{:02}:{:02}", all / 3600, all / 60 % 60, all % 60),
        all => format!("{}:{:02}", all / 60, all % 60),
    }
}

/// A progress bar on a terminal, and a plain line now and then anywhere else.
pub struct Meter {
    bar: Option<ProgressBar>,
    /// When this stage was first heard of, and how much was done by then.
    started: Cell<(Instant, f64)>,
    done: Cell<f64>,
    last_line: Cell<Instant>,
}

impl Meter {
    const TICKS: u64 = 1000;

    pub fn start() -> Meter {
        let style =
            ProgressStyle::with_template("{wide_bar} {prefix}\n{msg}").expect("it is sound");
        let bar =
            io::stderr().is_terminal().then(|| ProgressBar::new(Meter::TICKS).with_style(style));
        Meter {
            bar,
            started: (Instant::now(), 0.0).into(),
            done: f64::INFINITY.into(),
            last_line: Instant::now().into(),
        }
    }

    /// `done` is the part of the work since the start, from 0 to 1.
    pub fn update(&self, done: f64, message: impl FnOnce() -> String) {
        // Less than before is the start of another stage.
        if done < self.done.replace(done) {
            self.started.set((Instant::now(), done));
        }
        let (elapsed, gained) = (self.started.get().0.elapsed(), done - self.started.get().1);
        let left = match gained {
            1e-6.. => clock(elapsed.as_secs_f64() * (1.0 - done).max(0.0) / gained),
            _ => "?".into(),
        };
        let pause = (elapsed / 10).clamp(Duration::from_secs(5), Duration::from_secs(60));
        if let Some(bar) = &self.bar {
            bar.set_prefix(format!("{left} left"));
            bar.set_message(message());
            bar.set_position((done * Meter::TICKS as f64) as u64);
        } else if self.last_line.get().elapsed() >= pause {
            note(&format!("{left} left, {}", message().replace('\n', ", ")));
            self.last_line.set(Instant::now());
        }
    }

    pub fn note(&self, text: &str) {
        self.above_the_bar(|| note(text));
    }

    pub fn warn(&self, text: &str) {
        self.above_the_bar(|| warn(text));
    }

    fn above_the_bar(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Observer for Meter {
    fn note(&self, text: &str) {
        Meter::note(self, text);
    }

    fn warn(&self, text: &str) {
        Meter::warn(self, text);
    }

    fn update(&self, done: f64, message: &dyn Fn() -> String) {
        Meter::update(self, done, message);
    }

    fn is_stopped(&self) -> bool {
        crate::common::interruption().load(Ordering::Relaxed)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
