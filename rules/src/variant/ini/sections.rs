//! The syntax of a `variants.ini`.
//!
//! A file is a list of sections, each headed `[name:parent]` and followed by `option = value`
//! lines. A bad line within a section is kept with it, so that the other sections can still be
//! played.

use crate::suggest::quoted;

/// The most sections in a file.
const MOST_SECTIONS: usize = 2000;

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
pub struct Entry {
    pub key: String,
    pub value: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    pub parent: Option<String>,
    pub line: usize,
    pub entries: Vec<Entry>,
    /// Its first line that is no setting.
    pub fault: Option<Refusal>,
}

/// A line without a comment at its end.
fn uncommented(line: &str) -> &str {
    line.split(['#', ';']).next().unwrap_or_default().trim()
}

pub fn parse(text: &str) -> Result<Vec<Section>, Refusal> {
    let mut sections: Vec<Section> = Vec::new();
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (line, text) in (1..).zip(text.split(['\n', '\r']).map(uncommented)) {
        if text.is_empty() {
            continue;
        }
        if let Some(header) = text.strip_prefix('[') {
            let Some(header) = header.strip_suffix(']') else {
                let fault = format!("{} is no heading; write [name:parent]", quoted(text));
                return Err(Refusal::new(line, fault));
            };
            if sections.len() == MOST_SECTIONS {
                let fault = format!("there are over {MOST_SECTIONS} sections; split the file");
                return Err(Refusal::new(line, fault));
            }
            let (name, parent) = header.split_once(':').unwrap_or((header, ""));
            let parent = Some(parent.trim().to_owned()).filter(|parent| !parent.is_empty());
            sections.push(Section { name: name.trim().into(), parent, line, ..Section::default() });
            continue;
        }
        let Some(section) = sections.last_mut() else {
            let fault = format!(
                "{} is in no section; begin one with [name:parent], or a comment with #",
                quoted(text)
            );
            return Err(Refusal::new(line, fault));
        };
        match text.split_once('=') {
            Some((key, value)) => {
                section.entries.push(Entry {
                    key: key.trim().into(),
                    value: value.trim().into(),
                    line,
                });
            }
            None => {
                let fault = format!("{} is no setting; write option = value", quoted(text));
                section.fault.get_or_insert(Refusal::new(line, fault));
            }
        }
    }
    if sections.is_empty() {
        return Err(Refusal::new(1, "there is no section; begin one with [name:parent]"));
    }
    Ok(sections)
}
