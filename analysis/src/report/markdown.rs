//! A report as Markdown, for a repository or a blog.

use super::{Block, Link, Report, Table, anchor};

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|#&".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

fn table(table: &Table) -> String {
    let row = |cells: &Vec<String>| {
        let cells: Vec<String> = cells.iter().map(|cell| escape(cell)).collect();
        format!("| {} |", cells.join(" | "))
    };
    let alignment = |is_numeric: bool| if is_numeric { "--:|" } else { "---|" };
    let rule: String = table.numeric_columns().into_iter().map(alignment).collect();
    let mut lines = vec![row(&table.heading), format!("|{rule}")];
    lines.extend(table.rows.iter().map(row));
    lines.join("\n")
}

fn links(links: &[Link]) -> String {
    let item = |link: &Link| format!("- [{}]({})", escape(&link.text), link.path);
    links.iter().map(item).collect::<Vec<_>>().join("\n")
}

fn list_of(headings: &[&str]) -> String {
    let link = |&text: &&str| Link { text: text.into(), path: format!("#{}", anchor(text)) };
    links(&headings.iter().map(link).collect::<Vec<_>>())
}

impl Report {
    /// The names and texts of `report.md` and of its plots. It has no boards.
    pub fn markdown(&self) -> Vec<(String, String)> {
        let mut parts = vec![format!("# {}", escape(&self.title))];
        let mut files = Vec::new();
        let mut contents = self.contents();
        for block in &self.blocks {
            match block {
                Block::Heading(text) => {
                    parts.extend(contents.take().map(|headings| list_of(&headings)));
                    parts.push(format!("## {}", escape(text)));
                }
                Block::Verdict(text) => parts.push(format!("**{}**", escape(text))),
                Block::Text(text) => parts.push(escape(text)),
                Block::Warning(text) => parts.push(format!("> Warning: {}", escape(text))),
                Block::Code(text) => {
                    parts.push(format!("    {}", text.replace(char::is_control, " ")));
                }
                Block::Table(content) => parts.push(table(content)),
                Block::Links(content) => parts.push(links(content)),
                Block::Viewer(viewer) => {
                    if let Some(line) = &viewer.line {
                        parts.push(format!("{} {}", escape(&viewer.caption), escape(line)));
                    }
                }
                Block::Diagrams(diagrams) => {
                    parts.extend(diagrams.iter().map(|diagram| escape(&diagram.caption)));
                }
                Block::Charts(charts) => {
                    for chart in charts {
                        let name = format!("plots/{}.svg", files.len() + 1);
                        parts.push(format!("![{}]({name})", escape(&chart.caption)));
                        files.push((name, chart.svg()));
                    }
                }
            }
        }
        files.push(("report.md".into(), parts.join("\n\n") + "\n"));
        files
    }
}
