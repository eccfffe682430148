//! Tables of text, and how a terminal shows them.

use comfy_table::CellAlignment;

/// A phone shows only the first few columns without scrolling, so the findings go there.
#[derive(Clone, Debug)]
pub struct Table {
    pub heading: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether the last column holds lines of moves, which are far longer than the other cells.
    pub ends_in_lines: bool,
}

impl Table {
    pub fn new(heading: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
        Table {
            heading: heading.iter().map(ToString::to_string).collect(),
            rows: rows.into_iter().collect(),
            ends_in_lines: false,
        }
    }

    /// For each column, whether it holds figures, which are set to the right.
    pub(super) fn numeric_columns(&self) -> Vec<bool> {
        let is_figure = |cell: &String| !cell.replace(" to ", "").contains(char::is_alphabetic);
        let is_numeric = |column| self.rows.iter().filter_map(|row| row.get(column)).all(is_figure);
        (0..self.heading.len()).map(is_numeric).collect()
    }

    pub(super) fn plain(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING).set_header(&self.heading);
        for row in &self.rows {
            table.add_row(row.iter().map(|cell| cell.replace(char::is_control, " ")));
        }
        for (column, is_numeric) in table.column_iter_mut().zip(self.numeric_columns()) {
            column.set_padding((0, 2));
            if is_numeric {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }
}

/// Columns of plain text under a heading.
pub fn table(heading: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    Table::new(heading, rows).plain()
}
