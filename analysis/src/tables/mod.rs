//! Games and positions as tables, in Parquet, CSV or JSON lines.
//!
//! `rows` says what the columns are. A `TableWriter` takes rows one at a time, and holds no more
//! than a bounded number of them.

mod parquet;
mod rows;
mod text;

use std::path::Path;

use andernach_files::out::OutFile;
use anyhow::Result;
use serde::Serialize;

pub use self::rows::Layout;
use crate::Omissions;
use crate::sources::{GameReader, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Parquet,
    Csv,
    JsonLines,
}

impl Format {
    /// The format that a file's extension names, if it names a table.
    pub fn of(path: &Path) -> Option<Format> {
        match &*path.extension()?.to_str()?.to_lowercase() {
            "parquet" => Some(Format::Parquet),
            "csv" => Some(Format::Csv),
            "jsonl" | "ndjson" => Some(Format::JsonLines),
            _ => None,
        }
    }

    fn writer(self, file: OutFile, layout: Layout) -> Result<Box<dyn TableWriter>> {
        Ok(match self {
            Format::Parquet => Box::new(parquet::Writer::new(file, layout.columns())?),
            Format::Csv => Box::new(text::CsvWriter::new(file, layout.columns())?),
            Format::JsonLines => Box::new(text::JsonWriter { file, columns: layout.columns() }),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Number,
    Flag,
    Text,
    Numbers,
    Texts,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
}

/// A value of its column's [`Kind`], or none.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Missing,
    Integer(i64),
    Number(f32),
    Flag(bool),
    Text(String),
    Numbers(Vec<f32>),
    Texts(Vec<String>),
}

trait TableWriter {
    fn write(&mut self, row: Vec<Cell>) -> Result<()>;

    /// Gives the file its name. Until then any old one stands.
    fn finish(self: Box<Self>) -> Result<()>;
}

/// What [`write`] has written.
pub struct Written {
    pub games: u64,
    pub rows: u64,
    pub omissions: Omissions,
}

/// Writes a source's games to a file, with a row for each game or for each position.
pub fn write(
    mut reader: GameReader,
    source: &Source,
    file: OutFile,
    format: Format,
    layout: Layout,
) -> Result<Written> {
    let mut table = format.writer(file, layout)?;
    let mut games = 0;
    let mut rows = 0;
    reader.wants_targets = layout == Layout::Positions;
    let write = |game_rows: Vec<Vec<Cell>>| {
        for mut row in game_rows {
            row[0] = Cell::Integer(games as i64);
            table.write(row)?;
            rows += 1;
        }
        games += 1;
        Ok(())
    };
    reader.read(source, |game| layout.rows(&game), write)?;
    let omissions = reader.finish()?;
    table.finish()?;
    Ok(Written { games, rows, omissions })
}
