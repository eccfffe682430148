//! The syntax of a `variants.ini`.

use super::Refusal;
use crate::suggest::quoted;

/// The most sections in a file.
const MOST_SECTIONS: usize = 2000;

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
                return Err((line, format!("{} is no heading; write [name:parent]", quoted(text))));
            };
            if sections.len() == MOST_SECTIONS {
                return Err((
                    line,
                    format!("there are over {MOST_SECTIONS} sections; split the file"),
                ));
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
            return Err((line, fault));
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
                section.fault.get_or_insert((line, fault));
            }
        }
    }
    match sections.is_empty() {
        true => Err((1, "there is no section; begin one with [name:parent]".into())),
        false => Ok(sections),
    }
}
