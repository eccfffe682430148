//! A report as one page that needs no other file.

use html_escape::encode_safe as escape;

use super::{Block, Link, PIECE_ART, Report, Table, anchor};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("viewer.js");

fn table(table: &Table) -> String {
    let numeric = table.numeric_columns();
    // A line of moves would squeeze the other columns, so it goes below them.
    let columns = table.heading.len() - usize::from(table.ends_in_lines);
    let row = |tag: &str, cells: &[String]| {
        let cell = |(text, &is_numeric): (&String, &bool)| {
            let class = if is_numeric { " class=n" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(text))
        };
        let cells: String = cells.iter().zip(&numeric).take(columns).map(cell).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let mut rows = row("th", &table.heading);
    for cells in &table.rows {
        rows += &row("td", cells);
        if let Some(line) = cells.get(columns) {
            rows += &format!("<tr><td class=line colspan={columns}>{}</td></tr>\n", escape(line));
        }
    }
    format!("<div class=wide><table>\n{rows}</table></div>")
}

fn figure(svg: &str, caption: &str) -> String {
    format!("<figure>{svg}<figcaption>{}</figcaption></figure>\n", escape(caption))
}

fn link(link: &Link) -> String {
    let path = html_escape::encode_double_quoted_attribute(&link.path);
    format!("<li><a href=\"{path}\">{}</a></li>\n", escape(&link.text))
}

fn contents(headings: &[&str]) -> String {
    let item = |&text: &&str| link(&Link { text: text.into(), path: format!("#{}", anchor(text)) });
    let items: String = headings.iter().map(item).collect();
    format!("<nav aria-label=Contents><ul>\n{items}</ul></nav>")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h2 id=\"{}\">{}</h2>", anchor(text), escape(text)),
        Block::Verdict(text) => format!("<p class=verdict>{}</p>", escape(text)),
        Block::Text(text) => format!("<p>{}</p>", escape(text)),
        Block::Warning(text) => format!("<p class=warning>Warning: {}</p>", escape(text)),
        Block::Code(text) => format!("<pre>{}</pre>", escape(text)),
        Block::Table(content) => table(content),
        Block::Links(links) => format!("<ul>\n{}</ul>", links.iter().map(link).collect::<String>()),
        Block::Viewer(viewer) => viewer.html(),
        Block::Charts(charts) => {
            let figures = charts.iter().map(|chart| figure(&chart.svg(), &chart.caption));
            format!("<div class=charts>\n{}</div>", figures.collect::<String>())
        }
        Block::Diagrams(diagrams) => {
            let figures = diagrams.iter().map(|diagram| figure(&diagram.svg, &diagram.caption));
            format!("<div class=boards>\n{}</div>", figures.collect::<String>())
        }
    }
}

impl Report {
    pub fn html(&self) -> String {
        let title = escape(&self.title);
        let mut body: Vec<String> = self.blocks.iter().map(block).collect();
        if let Some(headings) = self.contents() {
            let first = self.blocks.iter().position(|block| matches!(block, Block::Heading(_)));
            body.insert(first.unwrap_or(0), contents(&headings));
        }
        if self.blocks.iter().any(|block| matches!(block, Block::Viewer(_))) {
            body.push(format!("<script type=module>\n{SCRIPT}</script>"));
        }
        let body = body.join("\n");
        format!(
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n{PIECE_ART}<h1>{title}</h1>\n{body}\n</html>\n"
        )
    }
}
