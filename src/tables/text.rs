//! Tables as CSV and as JSON lines.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use andernach_store::out::NewFile;
use anyhow::Result;
use serde::Serializer;

use super::{Cell, Column, Format, Layout, TableWriter};

/// No row is as long as this, even that of the longest game.
const LONGEST_LINE: u64 = 1 << 20;

/// The names of columns that the file's first line has.
fn column_names(path: &Path, format: Format) -> Option<Vec<String>> {
    let file = File::open(path).ok()?;
    let line = BufReader::new(file.take(LONGEST_LINE)).lines().next()?.ok()?;
    if format == Format::Csv {
        return Some(line.split(',').map(String::from).collect());
    }
    let row: serde_json::Map<_, _> = serde_json::from_str(&line).ok()?;
    Some(row.keys().cloned().collect())
}

/// Whether the file has the columns of one of our tables, and no others.
pub fn is_export(path: &Path, format: Format) -> bool {
    let Some(names) = column_names(path, format) else { return false };
    Layout::ALL.iter().any(|layout| names.iter().eq(layout.columns().iter().map(|it| it.name)))
}

pub struct CsvWriter(csv::Writer<NewFile>);

impl CsvWriter {
    pub fn new(file: NewFile, columns: &[Column]) -> Result<CsvWriter> {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(columns.iter().map(|column| column.name))?;
        Ok(CsvWriter(writer))
    }
}

/// A list is its items, with spaces between them.
fn field(cell: Cell) -> String {
    match cell {
        Cell::Missing => String::new(),
        Cell::Integer(number) => number.to_string(),
        Cell::Number(number) => number.to_string(),
        Cell::Flag(flag) => flag.to_string(),
        Cell::Text(text) => text,
        Cell::Numbers(numbers) => numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" "),
        Cell::Texts(texts) => texts.join(" "),
    }
}

impl TableWriter for CsvWriter {
    fn write(&mut self, row: Vec<Cell>) -> Result<()> {
        Ok(self.0.write_record(row.into_iter().map(field))?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.0.into_inner().map_err(|error| error.into_error())?.finish()?)
    }
}

pub struct JsonWriter {
    pub file: NewFile,
    pub columns: &'static [Column],
}

impl TableWriter for JsonWriter {
    fn write(&mut self, row: Vec<Cell>) -> Result<()> {
        let names = self.columns.iter().map(|column| column.name);
        serde_json::Serializer::new(&mut self.file).collect_map(names.zip(row))?;
        Ok(self.file.write_all(b"\n")?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.file.finish()?)
    }
}
