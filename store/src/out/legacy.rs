//! Recognises the `--out` folders of version 0.1, which kept no ledger.
//!
//! Each command of that version wrote a fixed set of files, its [`Layout`]. A file with one of those
//! names is taken for ours only if its contents also have the [`Signature`] of what we wrote there.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use andernach_rules::pgn::Entry;
use andernach_support::{Error, Result};

use super::ledger::existing_names;
use super::pgn::holds_only;
use super::read_state;

/// How far into a file a [`Signature::Text`] is looked for.
const START_BYTES: u64 = 1024;

/// What tells our file from a user's of the same name.
enum Signature {
    /// This text is near its start.
    Text(&'static str),
    /// Each of its games has one of these `Event` tags, and no comment but the one on its ending.
    Games(&'static [&'static str]),
    /// It is a tree of moves, as a game with this `Event` tag.
    Tree(&'static str),
}

struct KnownFile {
    /// Its name, in which `#` stands for a number.
    pattern: &'static str,
    signature: Signature,
}

const fn file(pattern: &'static str, signature: Signature) -> KnownFile {
    KnownFile { pattern, signature }
}

/// The results that one command wrote.
pub struct Layout {
    pub command: &'static str,
    files: &'static [KnownFile],
}

static LAYOUTS: [Layout; 3] = [
    Layout {
        command: "study",
        files: &[
            file("study.json", Signature::Text("\"training_seconds\":")),
            file("report.html", Signature::Text("<title>A study of ")),
            file("report.md", Signature::Text("# A study of ")),
            file("plots/#.svg", Signature::Text("<svg")),
        ],
    },
    Layout {
        command: "balance",
        files: &[
            file("balance.json", Signature::Text("{\"nodes\":")),
            file("report.html", Signature::Text("<title>Balance of ")),
            file("balance.csv", Signature::Text("rules,net,nodes,")),
            file("pieces.csv", Signature::Text("rules,stage,piece,")),
            file("games.pgn", Signature::Games(&["andernach balance"])),
        ],
    },
    Layout {
        command: "openings",
        files: &[
            file("openings.json", Signature::Text("{\"rules\":")),
            file("report.html", Signature::Text("<title>Openings of ")),
            file("openings.csv", Signature::Text("fen,line,uci,")),
            file("forced.csv", Signature::Text("tier,uci,")),
            file("balanced.epd", Signature::Text(" hmvc ")),
            file("openings.pgn", Signature::Tree("andernach opening tree")),
            file("book.pgn", Signature::Tree("andernach opening book")),
            file(
                "games.pgn",
                Signature::Games(&["andernach forced moves", "andernach confirmed moves"]),
            ),
        ],
    },
];

/// The layout of the command that has left its terms or its result in the folder. If several
/// have, this command comes first.
pub fn layout(folder: &Path, command: &str) -> Option<&'static Layout> {
    let was_here = |layout: &&Layout| {
        let result = format!("{}.json", layout.command);
        let terms = format!("resume/{result}");
        [terms, result].iter().any(|name| matches!(read_state(folder, name), Ok(Some(_))))
    };
    LAYOUTS.iter().filter(was_here).min_by_key(|layout| layout.command != command)
}

impl Signature {
    fn matches(&self, path: &Path) -> Result<bool> {
        match self {
            Signature::Text(text) => {
                let mut start = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
                    .map_err(|cause| Error::io("read", path.display(), cause))?;
                Ok(String::from_utf8_lossy(&start).contains(text))
            }
            Signature::Games(events) => holds_only(path, |game: &Entry| {
                game.tag("Event").is_some_and(|event| events.contains(&event))
                    && game.comments().len() <= 1
            }),
            Signature::Tree(event) => {
                holds_only(path, |game: &Entry| game.tag("Event") == Some(event))
            }
        }
    }
}

impl Layout {
    /// The names of the files in the folder that the command wrote.
    pub fn own_files(&self, folder: &Path) -> Result<Vec<String>> {
        let mut own = Vec::new();
        for KnownFile { pattern, signature } in self.files {
            for name in existing_names(folder, pattern) {
                let path = folder.join(&name);
                if path.is_file() && signature.matches(&path)? {
                    own.push(name);
                }
            }
        }
        Ok(own)
    }
}
