//! A report as one page that needs no other file.

use html_escape::encode_safe as escape;

use super::{Block, PIECE_ART, Report, board, is_numeric};

const STYLE: &str = include_str!("report.css");

fn table(heading: &[String], rows: &[Vec<String>]) -> String {
    let numeric: Vec<bool> =
        (0..heading.len()).map(|i| is_numeric(rows.iter().filter_map(|row| row.get(i)))).collect();
    let row = |tag: &str, cells: &[String]| {
        let cell = |(text, &numeric): (&String, &bool)| {
            format!("<{tag}{}>{}</{tag}>", if numeric { " class=n" } else { "" }, escape(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().zip(&numeric).map(cell).collect::<String>())
    };
    let body: String = rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=wide><table>\n{}{body}</table></div>", row("th", heading))
}

fn figures(class: &str, figures: impl Iterator<Item = (String, String)>) -> String {
    let figure = |(svg, caption): (String, String)| {
        format!("<figure>{svg}<figcaption>{}</figcaption></figure>\n", escape(&caption))
    };
    format!("<div class={class}>\n{}</div>", figures.map(figure).collect::<String>())
}

impl Report {
    pub fn html(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("<h2>{}</h2>", escape(text)),
            Block::Verdict(text) => format!("<p class=verdict>{}</p>", escape(text)),
            Block::Text(text) => format!("<p>{}</p>", escape(text)),
            Block::Warning(text) => format!("<p class=warning>Warning: {}</p>", escape(text)),
            Block::Code(text) => format!("<pre>{}</pre>", escape(text)),
            Block::Table(heading, rows) => table(heading, rows),
            Block::Charts(charts) => {
                figures("charts", charts.iter().map(|chart| (chart.svg(), chart.caption.clone())))
            }
            Block::Boards(boards) => figures(
                "boards",
                boards.iter().map(|(game, text)| (board::svg(game), text.clone())),
            ),
        });
        let (title, body) = (escape(&self.title), blocks.collect::<Vec<_>>().join("\n"));
        format!(
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n{PIECE_ART}<h1>{title}</h1>\n{body}\n</html>\n"
        )
    }
}
