//! The syntax of a `variants.ini`.
//!
//! A file is a list of sections, each headed `[name:parent]` and followed by `option = value`
//! lines. A bad line within a section is kept with it, so that the other sections can still be
//! played.

use crate::suggest::quoted;

/// The most sections in a file.
const MAX_SECTIONS: usize = 2000;

/// What is wrong with a file or a section, and the line to blame.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub line: usize,
    pub fault: String,
}

impl Refusal {
    pub fn new(line: usize, fault: impl Into<String>) -> Refusal {
        Refusal { line, fault: fault.into() }
    }
}

/// One `option = value`.
#[derive(Clone, Debug)]
pub struct OptionLine {
    pub key: String,
    pub value: String,
    /// The spaces and the comment after the value.
    pub rest: String,
    pub line: usize,
}

impl OptionLine {
    pub fn has_comment(&self) -> bool {
        !self.rest.trim().is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    pub parent: Option<String>,
    pub line: usize,
    pub entries: Vec<OptionLine>,
    /// Its first line that is no setting, or that Fairy-Stockfish would not read as it looks.
    pub fault: Option<Refusal>,
    /// Whether its heading is indented, so that Fairy-Stockfish does not see it.
    is_indented: bool,
}

impl Section {
    fn blame(&mut self, line: usize, fault: impl Into<String>) {
        self.fault.get_or_insert(Refusal::new(line, fault));
    }

    /// Adds a line that is no heading, no comment and not blank.
    fn add(&mut self, line: usize, whole: &str) {
        let text = uncommented(whole);
        let Some((padded_key, value)) = text.split_once('=') else {
            return self
                .blame(line, format!("{} is no setting; write option = value", quoted(text)));
        };
        let key = padded_key.trim();
        let rest = whole.trim_start()[text.len()..].into();
        let entry = OptionLine { key: key.into(), value: value.trim().into(), rest, line };
        let is_padded = is_indented(whole) || padded_key.trim_end_matches(' ') != key;
        if is_padded && !self.is_indented {
            let fault = format!(
                "Fairy-Stockfish passes over {key}; put nothing before it, and only spaces after it"
            );
            self.blame(line, fault);
        } else if entry.value.is_empty() && entry.has_comment() {
            self.blame(line, format!("{key} has a comment in place of a value; give it one"));
        }
        self.entries.push(entry);
    }
}

fn is_indented(line: &str) -> bool {
    line.starts_with(char::is_whitespace)
}

/// A line without a comment at its end.
fn uncommented(line: &str) -> &str {
    line.split(['#', ';']).next().unwrap_or_default().trim()
}

pub fn parse(text: &str) -> Result<Vec<Section>, Refusal> {
    let mut sections: Vec<Section> = Vec::new();
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (line, whole) in (1..).zip(text.split(['\n', '\r'])) {
        let text = uncommented(whole);
        if text.is_empty() {
            continue;
        }
        if let Some(header) = text.strip_prefix('[') {
            let Some(header) = header.strip_suffix(']') else {
                let fault = format!("{} is no heading; write [name:parent]", quoted(text));
                return Err(Refusal::new(line, fault));
            };
            if sections.len() == MAX_SECTIONS {
                let fault = format!("there are over {MAX_SECTIONS} sections; split the file");
                return Err(Refusal::new(line, fault));
            }
            let (name, parent) = header.split_once(':').unwrap_or((header, ""));
            let parent = Some(parent.trim().to_owned()).filter(|parent| !parent.is_empty());
            sections.push(Section {
                name: name.trim().into(),
                parent,
                line,
                is_indented: is_indented(whole),
                ..Section::default()
            });
            continue;
        }
        let Some(section) = sections.last_mut() else {
            let fault = format!(
                "{} is in no section; begin one with [name:parent], or a comment with #",
                quoted(text)
            );
            return Err(Refusal::new(line, fault));
        };
        section.add(line, whole);
        let heading = section.line;
        if section.is_indented
            && !is_indented(whole)
            && let Some(earlier) = sections.iter_mut().rfind(|earlier| !earlier.is_indented)
        {
            let fault = "Fairy-Stockfish takes an indented section for part of this one; \
                         start the line with its [";
            earlier.blame(heading, fault);
        }
    }
    if sections.is_empty() {
        return Err(Refusal::new(1, "there is no section; begin one with [name:parent]"));
    }
    Ok(sections)
}
