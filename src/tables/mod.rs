//! Games and positions as tables, in Parquet, CSV or JSON lines.
//!
//! `rows` says what the columns are. A [`TableWriter`] takes rows one at a time, and holds no more
//! than a bounded number of them.

mod parquet;
mod rows;
mod text;

use std::path::Path;

use andernach_store::out::OutFile;
use anyhow::Result;
use serde::Serialize;

pub use self::rows::Layout;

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

    pub fn writer(self, file: OutFile, layout: Layout) -> Result<Box<dyn TableWriter>> {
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

pub trait TableWriter {
    fn write(&mut self, row: Vec<Cell>) -> Result<()>;

    /// Gives the file its name. Until then any old one stands.
    fn finish(self: Box<Self>) -> Result<()>;
}
