//! A report as data, from which the terminal's text and the HTML page are both made.

mod board;
mod chart;
mod files;
mod html;
mod markdown;

use andernach_rules::Game;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::board::{PIECE_ART, art_name, standalone_svg};
pub use self::chart::{Axis, Chart, Mark, Point};
pub(crate) use self::files::Csv;
use crate::{Bot, Job};

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    /// The finding, which leads.
    Verdict(String),
    Text(String),
    Warning(String),
    Table(Vec<String>, Vec<Vec<String>>),
    Charts(Vec<Chart>),
    /// Positions, each with a caption.
    Boards(Vec<(Game, String)>),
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

    pub fn table(
        &mut self,
        heading: &[impl ToString],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.add(Block::Table(
            heading.iter().map(ToString::to_string).collect(),
            rows.into_iter().collect(),
        ));
    }

    /// What is added from here on is only for the page.
    pub fn end_brief(&mut self) {
        self.brief = Some(self.blocks.len());
    }

    /// Records all that is needed to get the same figures again.
    pub fn provenance(&mut self, job: &Job, seed: Option<u64>, bots: &[Bot]) {
        self.heading("To repeat it");
        let (version, command) = (env!("CARGO_PKG_VERSION"), &job.command);
        let lacks_seed = seed.filter(|_| !command.contains(" --seed"));
        self.add(Block::Code(
            lacks_seed.map_or(command.clone(), |seed| format!("{command} --seed {seed}")),
        ));
        self.text(format!(
            "Made by andernach {version}. The figures do not depend on the number of threads."
        ));
        let cell = |value: Option<String>| value.unwrap_or("-".into());
        let row = |bot: &Bot| {
            let [run, step] = [bot.run, bot.step].map(|number| cell(number.map(|n| n.to_string())));
            vec![
                bot.name.clone(),
                cell(bot.trained_on.as_ref().map(ToString::to_string)),
                run,
                step,
                cell(bot.checksum.clone()),
            ]
        };
        if !bots.is_empty() {
            self.table(&["net", "trained on", "run's seed", "steps", "XXH3"], bots.iter().map(row));
        }
    }

    /// For a terminal.
    pub fn plain(&self) -> String {
        let mut text = format!("{}\n", self.title);
        for block in &self.blocks[..self.brief.unwrap_or(self.blocks.len())] {
            text += &match block {
                Block::Heading(heading) => format!("\n## {heading}\n"),
                Block::Verdict(words) | Block::Text(words) => {
                    format!("\n{}\n", textwrap::fill(words, 100))
                }
                Block::Warning(words) => {
                    format!("\n{}\n", textwrap::fill(&format!("Warning: {words}"), 100))
                }
                Block::Table(heading, rows) => {
                    format!("\n{}", table(heading, rows.iter().cloned()))
                }
                Block::Code(code) => format!("\n    {code}\n"),
                Block::Charts(_) | Block::Boards(_) => continue,
            };
        }
        text
    }
}

/// Whether a column holds figures, which are set to the right.
fn is_numeric<'a>(mut cells: impl Iterator<Item = &'a String>) -> bool {
    cells.all(|cell| !cell.replace(" to ", "").contains(char::is_alphabetic))
}

/// Columns of plain text under a heading.
pub fn table(heading: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let (mut table, rows) = (comfy_table::Table::new(), rows.into_iter().collect::<Vec<_>>());
    let tame = |cell: &String| cell.replace(char::is_control, " ");
    table
        .load_preset(comfy_table::presets::NOTHING)
        .set_header(heading.iter().map(ToString::to_string));
    table.add_rows(rows.iter().map(|row| row.iter().map(tame)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if is_numeric(rows.iter().filter_map(|row| row.get(index))) {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

/// `1,234,567`.
pub fn count(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", count(large / 1000), large % 1000),
    }
}

/// `52.3%`, or a dash.
pub fn percent(fraction: impl Into<Option<f64>>) -> String {
    fraction.into().map_or("-".into(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

/// `51.3% to 53.2%`, or a dash.
pub fn percents(interval: impl Into<Option<[f64; 2]>>) -> String {
    interval
        .into()
        .map_or("-".into(), |[low, high]| format!("{} to {}", percent(low), percent(high)))
}

/// One JSON object with the keys of two.
pub fn joined(mut first: Value, second: &impl Serialize) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, json!(second)) {
        first.extend(second);
    }
    first
}

/// `+35 (+12 to +58)`.
pub fn signed(value: f64, interval: impl Into<Option<[f64; 2]>>) -> String {
    let whole = |value: f64| format!("{:+}", value.round() + 0.0);
    interval.into().map_or(whole(value), |[low, high]| {
        format!("{} ({} to {})", whole(value), whole(low), whole(high))
    })
}

/// A probability, which is never given as certain.
pub fn chance(probability: impl Into<Option<f64>>) -> String {
    match probability.into() {
        Some(0.999..) => "> 99.9%".into(),
        Some(..0.001) => "< 0.1%".into(),
        other => percent(other),
    }
}

/// The moves of a game from this ply of its history on, as in `1... e5 2. Nf3`.
pub fn line(game: &Game, from: usize) -> String {
    let mut start = game.clone();
    start.rewind(from);
    let word = |(ply, san): (u32, String)| match ply % 2 {
        0 => format!("{}. {san}", ply / 2 + 1),
        _ if ply == start.ply() => format!("{}... {san}", ply / 2 + 1),
        _ => san,
    };
    (start.ply()..)
        .zip(start.san_line(&game.history()[from..]))
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}
