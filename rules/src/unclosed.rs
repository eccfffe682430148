//! Finds a quote or a bracket that a TOML text never closes.
//!
//! Inside a list or an inline table the parser reads on past the end of a line, and so stumbles
//! only on a later line, which has nothing wrong with it.

use std::fmt;

/// The longer ones first, since they begin as the shorter ones do.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

/// A quote or a bracket that lacks its partner.
#[derive(Clone, Copy, Debug)]
pub struct Unclosed {
    /// In bytes from the start of the text.
    pub offset: usize,
    opener: &'static str,
}

impl Unclosed {
    fn closer(self) -> &'static str {
        match self.opener {
            "[" => "]",
            "{" => "}",
            quote => quote,
        }
    }

    /// What explains a parser's error at this offset, if anything that is unclosed comes before it.
    pub fn before(text: &str, offset: usize) -> Option<Unclosed> {
        first_unclosed(text.as_bytes()).filter(|unclosed| unclosed.offset < offset)
    }
}

impl fmt::Display for Unclosed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if QUOTES.contains(&self.opener) { "quote" } else { "bracket" };
        write!(f, "a {what} on this line is not closed; add the missing {}", self.closer())
    }
}

/// The length of the string that `text` starts with, quotes included, if it ever ends.
fn string_length(text: &[u8], quote: &str) -> Option<usize> {
    let quote = quote.as_bytes();
    let is_multiline = quote.len() > 1;
    let mut length = quote.len();
    while !text.get(length..)?.starts_with(quote) {
        length += match text.get(length)? {
            b'\n' if !is_multiline => return None,
            b'\\' if quote[0] == b'"' => 2,
            _ => 1,
        };
    }
    // The text of a multi-line string may itself end in quotes.
    let run = text[length..].iter().take_while(|&&byte| byte == quote[0]).count();
    length += if is_multiline { run } else { 1 };
    // A quote with a word right after it was meant to open the next string.
    (!text.get(length).is_some_and(u8::is_ascii_alphanumeric)).then_some(length)
}

fn first_unclosed(text: &[u8]) -> Option<Unclosed> {
    let mut brackets: Vec<Unclosed> = Vec::new();
    let mut offset = 0;
    while offset < text.len() {
        let rest = &text[offset..];
        if let Some(opener) = QUOTES.into_iter().find(|quote| rest.starts_with(quote.as_bytes())) {
            let Some(length) = string_length(rest, opener) else {
                return Some(Unclosed { offset, opener });
            };
            offset += length;
            continue;
        }
        match rest[0] {
            b'#' => offset += rest.iter().take_while(|&&byte| byte != b'\n').count(),
            b'[' => brackets.push(Unclosed { offset, opener: "[" }),
            b'{' => brackets.push(Unclosed { offset, opener: "{" }),
            b']' | b'}' => {
                // A bracket too many is the parser's to report.
                let open = brackets.pop()?;
                if !rest.starts_with(open.closer().as_bytes()) {
                    return Some(open);
                }
            }
            _ => {}
        }
        offset += 1;
    }
    brackets.first().copied()
}
