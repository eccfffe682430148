//! A report as Markdown, for a repository or a blog.

use super::{Block, Report, is_numeric};

fn escape(text: &str) -> String {
    let escaped = |c: char| {
        "\\`*_[]<>|#&".contains(c).then_some('\\').into_iter().chain([if c.is_control() {
            ' '
        } else {
            c
        }])
    };
    text.chars().flat_map(escaped).collect()
}

fn table(heading: &[String], rows: &[Vec<String>]) -> String {
    let line = |cells: &[String]| {
        format!("| {} |", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule = (0..heading.len()).map(|i| {
        if is_numeric(rows.iter().filter_map(|row| row.get(i))) { "--:|" } else { "---|" }
    });
    let top = [line(heading), format!("|{}", rule.collect::<String>())];
    top.into_iter().chain(rows.iter().map(|row| line(row))).collect::<Vec<_>>().join("\n")
}

impl Report {
    /// The names and texts of `report.md` and of its plots. It has no board diagrams.
    pub fn markdown(&self) -> Vec<(String, String)> {
        let (mut parts, mut files) = (vec![format!("# {}", escape(&self.title))], Vec::new());
        for block in &self.blocks {
            match block {
                Block::Heading(text) => parts.push(format!("## {}", escape(text))),
                Block::Verdict(text) => parts.push(format!("**{}**", escape(text))),
                Block::Text(text) => parts.push(escape(text)),
                Block::Warning(text) => parts.push(format!("> Warning: {}", escape(text))),
                Block::Code(text) => {
                    parts.push(format!("    {}", text.replace(char::is_control, " ")))
                }
                Block::Table(heading, rows) => parts.push(table(heading, rows)),
                Block::Boards(_) => {}
                Block::Charts(charts) => charts.iter().for_each(|chart| {
                    let name = format!("plots/{}.svg", files.len() + 1);
                    parts.push(format!("![{}]({name})", escape(&chart.caption)));
                    files.push((name, chart.svg()));
                }),
            }
        }
        files.push(("report.md".into(), parts.join("\n\n") + "\n"));
        files
    }
}
