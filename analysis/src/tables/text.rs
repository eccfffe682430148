//! Tables as CSV and as JSON lines.

use std::io::Write;

use andernach_files::out::OutFile;
use anyhow::Result;
use serde::Serializer;

use super::{Cell, Column, TableWriter};
use crate::report::csv_text;

pub struct CsvWriter(csv::Writer<OutFile>);

impl CsvWriter {
    pub fn new(file: OutFile, columns: &[Column]) -> Result<CsvWriter> {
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
        Cell::Text(text) => csv_text(&text),
        Cell::Numbers(numbers) => numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" "),
        Cell::Texts(texts) => csv_text(&texts.join(" ")),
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
    pub file: OutFile,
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
