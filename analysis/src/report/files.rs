//! The data files beside a report.

use anyhow::Result;
use serde_json::Value;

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
