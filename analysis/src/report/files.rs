//! The data files beside a report.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use andernach_store::Error;
use anyhow::Result;
use serde_json::Value;

use crate::Job;

/// A CSV file, from JSON objects that have the same keys. An interval takes two columns.
pub struct Csv {
    writer: csv::Writer<Vec<u8>>,
    has_heading: bool,
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Csv {
    pub fn of(rows: impl IntoIterator<Item = Value>) -> Result<Vec<u8>> {
        let mut csv = Csv { writer: csv::Writer::from_writer(Vec::new()), has_heading: false };
        rows.into_iter().try_for_each(|row| csv.add(&row))?;
        Ok(csv.writer.into_inner()?)
    }

    fn add(&mut self, row: &Value) -> Result<()> {
        let mut cells = Vec::new();
        for (key, value) in row.as_object().into_iter().flatten() {
            match key.ends_with("interval") || key.ends_with("bounds") {
                true => cells.extend(
                    [("low", 0), ("high", 1)]
                        .map(|(end, i)| (format!("{key}_{end}"), cell(&value[i]))),
                ),
                false => cells.push((key.clone(), cell(value))),
            }
        }
        if !std::mem::replace(&mut self.has_heading, true) {
            self.writer.write_record(cells.iter().map(|(key, _)| key))?;
        }
        Ok(self.writer.write_record(cells.iter().map(|(_, value)| value))?)
    }
}

/// A file that is too long to hold in memory. It gets its name only once it is whole.
pub struct LongFile(Option<(PathBuf, BufWriter<File>)>);

impl LongFile {
    /// It does nothing if the job has no folder.
    pub fn create(job: &Job, name: &str) -> Result<LongFile> {
        LongFile::at(job.out.as_ref().map(|out| out.join(name)))
    }

    pub fn at(path: Option<PathBuf>) -> Result<LongFile> {
        let Some(mut path) = path else { return Ok(LongFile(None)) };
        if path.exists() && !path.is_file() {
            andernach_store::refuse!(
                "{} is not a plain file; choose another --out",
                path.display()
            );
        }
        path.as_mut_os_string().push(".part");
        let file =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&path));
        let file = file.map_err(|cause| Error::io("write", path.display(), cause))?;
        Ok(LongFile(Some((path, BufWriter::new(file)))))
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        let Some((path, file)) = &mut self.0 else { return Ok(()) };
        Ok(file
            .write_all(text.as_bytes())
            .map_err(|cause| Error::io("write", path.display(), cause))?)
    }

    pub fn finish(mut self) -> Result<()> {
        let Some((path, mut file)) = self.0.take() else { return Ok(()) };
        let finished = file.flush().and_then(|()| fs::rename(&path, path.with_extension("")));
        Ok(finished.map_err(|cause| Error::io("write", path.display(), cause))?)
    }
}

impl Drop for LongFile {
    fn drop(&mut self) {
        let _ = self.0.take().map(|(path, _)| fs::remove_file(path));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn text_stays_text() {
        let rows = [json!({ "net": "=cmd|'a,b'", "elo": -3, "interval": null })];
        let text = String::from_utf8(super::Csv::of(rows).unwrap()).unwrap();
        assert_eq!(text, "net,elo,interval_low,interval_high\n\"'=cmd|'a,b'\",-3,,\n");
    }
}
