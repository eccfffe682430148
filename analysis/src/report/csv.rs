//! The CSV files beside a report.

use anyhow::Result;
use serde_json::Value;

/// A text for a cell, after an apostrophe if a spreadsheet would otherwise run it as a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
        other => other.to_string(),
    }
}

/// A row's cells, each with the name of its column. An interval takes two.
fn named_cells(row: &Value) -> Vec<(String, String)> {
    let mut cells = Vec::new();
    for (key, value) in row.as_object().into_iter().flatten() {
        if key.ends_with("interval") || key.ends_with("bounds") {
            cells.push((format!("{key}_low"), cell(&value[0])));
            cells.push((format!("{key}_high"), cell(&value[1])));
        } else {
            cells.push((key.clone(), cell(value)));
        }
    }
    cells
}

/// A CSV file, from JSON objects that have the same keys.
pub fn to_csv(rows: impl IntoIterator<Item = Value>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.into_iter().enumerate() {
        let cells = named_cells(&row);
        if index == 0 {
            writer.write_record(cells.iter().map(|(name, _)| name))?;
        }
        writer.write_record(cells.iter().map(|(_, text)| text))?;
    }
    Ok(writer.into_inner()?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn text_stays_text() {
        let rows = [json!({ "net": "=cmd|'a,b'", "elo": -3, "interval": null })];
        let text = String::from_utf8(super::to_csv(rows).unwrap()).unwrap();
        assert_eq!(text, "net,elo,interval_low,interval_high\n\"'=cmd|'a,b'\",-3,,\n");
    }
}
