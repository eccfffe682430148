//! Tables as Parquet, through the `parquet` crate's column writers, which need no Arrow.
//!
//! Parquet stores a column as its values and two levels for each place. The definition level says
//! how much of the place is there, and the repetition level whether it goes on with a list.

use std::sync::Arc;

use andernach_files::out::OutFile;
use anyhow::Result;
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{Cell, Column, Kind, TableWriter};

/// Rows are held until they have so many values, and then written as one group.
const GROUP_VALUES: usize = 1 << 20;

/// Definition levels. A plain value that is there has the level of an empty list.
const MISSING: i16 = 0;
const PRESENT: i16 = 1;
const IN_LIST: i16 = 2;

fn declaration(&Column { name, kind }: &Column) -> String {
    let list = |item: &str| {
        format!("optional group {name} (LIST) {{ repeated group list {{ required {item}; }} }}")
    };
    match kind {
        Kind::Integer => format!("optional int64 {name};"),
        Kind::Number => format!("optional float {name};"),
        Kind::Flag => format!("optional boolean {name};"),
        Kind::Text => format!("optional binary {name} (UTF8);"),
        Kind::Numbers => list("float element"),
        Kind::Texts => list("binary element (UTF8)"),
    }
}

/// One column of the rows that are not yet written. Only one of its four kinds of value is used.
#[derive(Default)]
struct Buffer {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    integers: Vec<i64>,
    numbers: Vec<f32>,
    flags: Vec<bool>,
    texts: Vec<ByteArray>,
}

impl Buffer {
    fn push(&mut self, cell: Cell) {
        let (definition, places) = match &cell {
            Cell::Missing => (MISSING, 1),
            Cell::Numbers(list) if !list.is_empty() => (IN_LIST, list.len()),
            Cell::Texts(list) if !list.is_empty() => (IN_LIST, list.len()),
            _ => (PRESENT, 1),
        };
        self.definitions.extend(std::iter::repeat_n(definition, places));
        self.repetitions.extend((0..places).map(|place| i16::from(place > 0)));
        let bytes = |text: String| ByteArray::from(text.into_bytes());
        match cell {
            Cell::Missing => {}
            Cell::Integer(number) => self.integers.push(number),
            Cell::Number(number) => self.numbers.push(number),
            Cell::Flag(flag) => self.flags.push(flag),
            Cell::Text(text) => self.texts.push(bytes(text)),
            Cell::Numbers(numbers) => self.numbers.extend(numbers),
            Cell::Texts(texts) => self.texts.extend(texts.into_iter().map(bytes)),
        }
    }

    fn write(self, writer: &mut ColumnWriter) -> Result<()> {
        let definitions = Some(&self.definitions[..]);
        // The writer of a column that is no list ignores these.
        let repetitions = Some(&self.repetitions[..]);
        match writer {
            ColumnWriter::Int64ColumnWriter(to) => {
                to.write_batch(&self.integers, definitions, repetitions)?
            }
            ColumnWriter::FloatColumnWriter(to) => {
                to.write_batch(&self.numbers, definitions, repetitions)?
            }
            ColumnWriter::BoolColumnWriter(to) => {
                to.write_batch(&self.flags, definitions, repetitions)?
            }
            ColumnWriter::ByteArrayColumnWriter(to) => {
                to.write_batch(&self.texts, definitions, repetitions)?
            }
            _ => unreachable!("no column is declared with another type"),
        };
        Ok(())
    }
}

pub struct Writer {
    file: SerializedFileWriter<OutFile>,
    buffers: Vec<Buffer>,
}

impl Writer {
    pub fn new(file: OutFile, columns: &[Column]) -> Result<Writer> {
        let declarations: String = columns.iter().map(declaration).collect();
        let schema = parse_message_type(&format!("message row {{ {declarations} }}"))?;
        // `created_by` stays the library's name and version, by which readers work round its bugs.
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Writer {
            file: SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties))?,
            buffers: columns.iter().map(|_| Buffer::default()).collect(),
        })
    }

    fn held_values(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.definitions.len()).sum()
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for buffer in &mut self.buffers {
            let mut column = group.next_column()?.expect("each buffer has its column");
            std::mem::take(buffer).write(column.untyped())?;
            column.close()?;
        }
        group.close()?;
        Ok(())
    }
}

impl TableWriter for Writer {
    fn write(&mut self, row: Vec<Cell>) -> Result<()> {
        for (buffer, cell) in self.buffers.iter_mut().zip(row) {
            buffer.push(cell);
        }
        if self.held_values() >= GROUP_VALUES { self.write_group() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if self.held_values() > 0 {
            self.write_group()?;
        }
        Ok(self.file.into_inner()?.finish()?)
    }
}
