//! Fits tags and movetext into lines.
//!
//! PGN's standard (section 4.3) allows 255 characters in a line, and asks for fewer than 80. So a
//! movetext is filled into lines of 79, and a tag that is too long for one line goes on in others.

use std::fmt;

const LINE_WIDTH: usize = 79;
/// In bytes, as the programs with fixed buffers count. The standard's 255 include the line's end.
const LONGEST_LINE: usize = 254;
/// A longer word of a comment is cut. This leaves room for the brackets around it.
const LONGEST_WORD: usize = LONGEST_LINE - 8;
/// Stands between a tag's name and the number of a later part of its value, as in `Rules_part2`.
const PART: &str = "_part";

/// The text with nothing that could end the line, tag or comment that holds it.
fn on_one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Whether the tag `name` holds more of the value of the tag `earlier`.
pub fn continues_tag(name: &str, earlier: &str) -> bool {
    let number = name.strip_prefix(earlier).and_then(|rest| rest.strip_prefix(PART));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

pub fn write_tag(out: &mut impl fmt::Write, name: &str, value: &str) -> fmt::Result {
    const END: &str = "\"]";
    let mut line = format!("[{name} \"");
    let mut part = 1;
    for character in on_one_line(value).chars() {
        let escape = if matches!(character, '"' | '\\') { "\\" } else { "" };
        let length = line.len() + escape.len() + character.len_utf8() + END.len();
        // A name that all but fills a line would only be repeated without end.
        if length > LONGEST_LINE && name.len() < LINE_WIDTH {
            writeln!(out, "{line}{END}")?;
            part += 1;
            line = format!("[{name}{PART}{part} \"");
        }
        line.push_str(escape);
        line.push(character);
    }
    writeln!(out, "{line}{END}")
}

/// The word, in pieces of at most [`LONGEST_WORD`] bytes.
fn pieces(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = (1..=word.len().min(LONGEST_WORD)).rfind(|&end| word.is_char_boundary(end))?;
        let piece;
        (piece, word) = word.split_at(end);
        Some(piece)
    })
}

/// A movetext, as the words between which a line may break.
#[derive(Debug, Default)]
pub struct Words {
    words: Vec<String>,
    /// Whether the next word starts a variation.
    is_opening: bool,
}

impl Words {
    pub fn push(&mut self, mut word: String) {
        if std::mem::take(&mut self.is_opening) {
            word.insert(0, '(');
        }
        self.words.push(word);
    }

    pub fn open_variation(&mut self) {
        self.is_opening = true;
    }

    pub fn close_variation(&mut self) {
        match self.words.last_mut().filter(|last| last.len() < LINE_WIDTH) {
            Some(last) => last.push(')'),
            None => self.push(")".into()),
        }
    }

    /// A comment stays on one line if it fits on one.
    pub fn comment(&mut self, text: &str) {
        let text = on_one_line(text).replace('{', "(").replace('}', ")");
        let comment = format!("{{{text}}}");
        if comment.len() <= LINE_WIDTH {
            return self.push(comment);
        }
        for piece in comment.split_ascii_whitespace().flat_map(pieces) {
            self.push(piece.into());
        }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A full line, so that the first word starts a new one.
        let mut column = LINE_WIDTH;
        for word in &self.words {
            if column + 1 + word.len() <= LINE_WIDTH {
                column += 1 + word.len();
                write!(f, " {word}")?;
                continue;
            }
            // In the first column, these would make a comment's line pass for an escape or a tag.
            let indent = if word.starts_with(['%', '[']) { " " } else { "" };
            column = indent.len() + word.len();
            write!(f, "\n{indent}{word}")?;
        }
        Ok(())
    }
}
