//! Results go to standard output, and all else to standard error. A warning is said once, and
//! is also in the command's JSON.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub use andernach_analysis::report::{count, joined, plural, signed, table};
use andernach_support::Observer;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

/// The warnings that this process has given, up to [`MAX_WARNINGS`] of them.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MAX_WARNINGS: usize = 1000;
const WIDTH: usize = 100;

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
    let mut said = andernach_support::lock(&WARNINGS);
    if said.iter().any(|earlier| earlier == text) {
        return;
    }
    if said.len() < MAX_WARNINGS {
        said.push(text.into());
    }
    note(&format!("warning: {text}"));
}

pub fn warn_all(warnings: &[String]) {
    for warning in warnings {
        warn(warning);
    }
}

/// A paragraph in lines that fit a terminal.
pub fn wrapped(text: &str) -> String {
    textwrap::fill(text, WIDTH)
}

/// The text of a result. An object gets the warnings so far added to its list `warnings`.
pub fn json(result: &impl Serialize) -> Result<String> {
    let said = andernach_support::lock(&WARNINGS).clone();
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

/// A JSON result that is printed piece by piece, since the list that it starts with may be very
/// long. Nothing is printed before the first item, so an early error leaves no half of an object.
pub struct JsonStream {
    /// The object's text up to the list's first item, until that is printed.
    head: Option<String>,
}

impl JsonStream {
    pub fn new(list: &str) -> JsonStream {
        JsonStream { head: Some(format!("{{{}:[", Value::from(list))) }
    }

    pub fn push(&mut self, item: &Value) -> Result<()> {
        print_verbatim(&format!("{}{item}", self.head.take().unwrap_or(",".into())))?;
        // No line ends here, so it would wait in the buffer. A failure shows in the next write.
        let _ = io::stdout().flush();
        Ok(())
    }

    /// Ends the list, and adds the keys of this object and the warnings.
    pub fn finish(self, rest: &Value) -> Result<()> {
        let rest = json(rest)?;
        let keys = rest.strip_prefix('{').expect("the rest is an object");
        let comma = if keys == "}" { "" } else { "," };
        print(&format!("{}]{comma}{keys}", self.head.unwrap_or_default()))
    }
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
    stage: Cell<Stage>,
    /// As last heard.
    done: Cell<f64>,
    last_line: Cell<Instant>,
}

/// The start of the work that the time left is estimated from.
#[derive(Clone, Copy)]
struct Stage {
    started: Instant,
    done_at_start: f64,
}

impl Meter {
    const TICKS: u64 = 1000;
    /// Between plain lines goes a tenth of the stage's time so far, within these limits.
    const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
    const LONGEST_PAUSE: Duration = Duration::from_secs(60);

    pub fn start() -> Meter {
        let style =
            ProgressStyle::with_template("{wide_bar} {prefix}\n{msg}").expect("it is sound");
        let bar =
            io::stderr().is_terminal().then(|| ProgressBar::new(Meter::TICKS).with_style(style));
        Meter {
            bar,
            stage: Cell::new(Stage { started: Instant::now(), done_at_start: 0.0 }),
            done: Cell::new(f64::INFINITY),
            last_line: Cell::new(Instant::now()),
        }
    }

    /// Starts a meter for work that Ctrl-C stops from now on, in place of ending the process.
    pub fn stoppable() -> Meter {
        crate::common::interruption();
        Meter::start()
    }

    /// Runs code that prints, with the bar out of its way.
    pub fn above_the_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Observer for Meter {
    fn note(&self, text: &str) {
        self.above_the_bar(|| note(text));
    }

    fn warn(&self, text: &str) {
        self.above_the_bar(|| warn(text));
    }

    fn update(&self, done: f64, message: &dyn Fn() -> String) {
        let is_new_stage = done < self.done.replace(done);
        if is_new_stage {
            self.stage.set(Stage { started: Instant::now(), done_at_start: done });
        }
        let stage = self.stage.get();
        let elapsed = stage.started.elapsed();
        let left = match done - stage.done_at_start {
            gained @ 1e-6.. => clock(elapsed.as_secs_f64() * (1.0 - done).max(0.0) / gained),
            _ => "?".into(),
        };
        let pause = (elapsed / 10).clamp(Meter::SHORTEST_PAUSE, Meter::LONGEST_PAUSE);
        if let Some(bar) = &self.bar {
            bar.set_prefix(format!("{left} left"));
            bar.set_message(message());
            bar.set_position((done * Meter::TICKS as f64) as u64);
        } else if self.last_line.get().elapsed() >= pause {
            note(&format!("{left} left, {}", message().replace('\n', ", ")));
            self.last_line.set(Instant::now());
        }
    }

    fn is_stopped(&self) -> bool {
        crate::common::interruption().load(Ordering::Relaxed)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
