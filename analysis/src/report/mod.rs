//! A report as data: a title and a list of [`Block`]s.
//!
//! The measurements fill one in, and it is then written as text for a terminal (here), as one HTML
//! page (`html`) or as Markdown (`markdown`). Blocks hold plain text, which each writer escapes.

mod axis;
mod board;
mod chart;
mod csv;
mod html;
mod markdown;
mod rules;
mod table;
mod viewer;
mod words;

use andernach_rules::Game;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::axis::Axis;
pub use self::board::{PIECE_ART, standalone_svg};
pub use self::chart::{Chart, Mark, Point};
pub use self::csv::csv_text;
pub(crate) use self::csv::to_csv;
pub use self::table::{Table, table};
pub use self::viewer::Viewer;
pub use self::words::{
    chance, count, line, list, numbered, percent, percent_within, percents, plural, signed,
    unusual_start,
};
use crate::{Bot, Job};

/// Where a terminal's lines are wrapped.
const WIDTH: usize = 100;
/// A report with so many sections gets a list of them.
const MIN_LISTED_SECTIONS: usize = 6;

/// A board with a caption.
#[derive(Clone, Debug)]
pub struct Diagram {
    svg: String,
    caption: String,
}

impl Diagram {
    pub fn of(game: &Game, caption: String) -> Diagram {
        Diagram { svg: board::svg(game), caption }
    }
}

/// To a file beside the report.
#[derive(Clone, Debug)]
pub struct Link {
    pub text: String,
    /// Relative to the report. It is made of variants' names, which have nothing that a URL reserves.
    pub path: String,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    /// The finding, which leads.
    Verdict(String),
    Text(String),
    Warning(String),
    Table(Table),
    Charts(Vec<Chart>),
    Diagrams(Vec<Diagram>),
    Viewer(Box<Viewer>),
    Links(Vec<Link>),
    Code(String),
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub title: String,
    pub blocks: Vec<Block>,
    /// How many of the blocks the terminal shows, if not all.
    brief: Option<usize>,
}

impl Report {
    pub fn new(title: String) -> Report {
        Report { title, ..Report::default() }
    }

    pub fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.add(Block::Heading(text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.add(Block::Text(text.into()));
    }

    pub fn warnings(&mut self, warnings: &[String]) {
        self.blocks.extend(warnings.iter().cloned().map(Block::Warning));
    }

    pub fn table(
        &mut self,
        heading: &[impl ToString],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.add(Block::Table(Table::new(heading, rows)));
    }

    /// A table whose last column holds lines of moves.
    pub fn table_of_lines(
        &mut self,
        heading: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.add(Block::Table(Table { ends_in_lines: true, ..Table::new(heading, rows) }));
    }

    pub fn viewer(&mut self, viewer: Viewer) {
        self.add(Block::Viewer(Box::new(viewer)));
    }

    /// What is added from here on is only for the page.
    pub fn end_brief(&mut self) {
        self.brief = Some(self.blocks.len());
    }

    /// Records all that is needed to get the same figures again.
    pub fn provenance(&mut self, job: &Job, seed: Option<u64>, bots: &[Bot]) {
        self.heading("To repeat it");
        let mut command = job.command.clone();
        if let Some(seed) = seed.filter(|_| !command.contains(" --seed")) {
            command += &format!(" --seed {seed}");
        }
        self.add(Block::Code(command));
        let version = env!("CARGO_PKG_VERSION");
        self.text(format!(
            "Made by andernach {version}. The figures do not depend on the number of threads."
        ));
        let row = |bot: &Bot| {
            let cells = [
                Some(bot.name.clone()),
                bot.trained_on.as_ref().map(ToString::to_string),
                bot.run.map(|seed| seed.to_string()),
                bot.step.map(|step| step.to_string()),
                bot.checksum.clone(),
            ];
            cells.map(|cell| cell.unwrap_or("-".into())).into()
        };
        if !bots.is_empty() {
            self.table(&["net", "trained on", "run's seed", "steps", "XXH3"], bots.iter().map(row));
        }
    }

    /// The headings, if there are enough of them to be listed before the first.
    fn contents(&self) -> Option<Vec<&str>> {
        let headings = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(text.as_str()),
            _ => None,
        });
        Some(headings.collect::<Vec<_>>()).filter(|all| all.len() >= MIN_LISTED_SECTIONS)
    }

    /// For a terminal.
    pub fn plain(&self) -> String {
        let mut text = format!("{}\n", self.title);
        for block in &self.blocks[..self.brief.unwrap_or(self.blocks.len())] {
            text += &match block {
                Block::Heading(heading) => format!("\n## {heading}\n"),
                Block::Verdict(words) | Block::Text(words) => {
                    format!("\n{}\n", textwrap::fill(words, WIDTH))
                }
                Block::Warning(words) => {
                    format!("\n{}\n", textwrap::fill(&format!("Warning: {words}"), WIDTH))
                }
                Block::Table(table) => format!("\n{}", table.plain()),
                Block::Code(code) => format!("\n    {code}\n"),
                Block::Charts(_) | Block::Diagrams(_) | Block::Viewer(_) | Block::Links(_) => {
                    continue;
                }
            };
        }
        text
    }
}

/// The name by which a link finds a heading, as GitHub forms it.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    heading.to_lowercase().chars().filter(is_kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// One JSON object with the keys of two.
pub fn joined(mut first: Value, second: &impl Serialize) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, json!(second)) {
        first.extend(second);
    }
    first
}
