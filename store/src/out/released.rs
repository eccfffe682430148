//! Knows the folders of version 0.1, which kept no ledger, by the names and contents of their files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use andernach_rules::pgn::Entry;
use andernach_support::{Error, Result};

use super::ledger::present;
use super::pgn::holds_only;
use super::recall;

/// What tells our file from a user's of the same name.
enum Mark {
    /// This text is near its start.
    Text(&'static str),
    /// Each of its games has one of these `Event` tags, and no comment but the one on its ending.
    Games(&'static [&'static str]),
    /// It is a tree of moves, as a game with this `Event` tag.
    Tree(&'static str),
}

pub struct Layout {
    pub command: &'static str,
    files: &'static [(&'static str, Mark)],
}

static LAYOUTS: [Layout; 3] = [
    Layout {
        command: "study",
        files: &[
            ("study.json", Mark::Text("\"training_seconds\":")),
            ("report.html", Mark::Text("<title>A study of ")),
            ("report.md", Mark::Text("# A study of ")),
            ("plots/#.svg", Mark::Text("<svg")),
        ],
    },
    Layout {
        command: "balance",
        files: &[
            ("balance.json", Mark::Text("{\"nodes\":")),
            ("report.html", Mark::Text("<title>Balance of ")),
            ("balance.csv", Mark::Text("rules,net,nodes,")),
            ("pieces.csv", Mark::Text("rules,stage,piece,")),
            ("games.pgn", Mark::Games(&["andernach balance"])),
        ],
    },
    Layout {
        command: "openings",
        files: &[
            ("openings.json", Mark::Text("{\"rules\":")),
            ("report.html", Mark::Text("<title>Openings of ")),
            ("openings.csv", Mark::Text("fen,line,uci,")),
            ("forced.csv", Mark::Text("tier,uci,")),
            ("balanced.epd", Mark::Text(" hmvc ")),
            ("openings.pgn", Mark::Tree("andernach opening tree")),
            ("book.pgn", Mark::Tree("andernach opening book")),
            ("games.pgn", Mark::Games(&["andernach forced moves", "andernach confirmed moves"])),
        ],
    },
];

/// The layout of the command that has left its terms or its result in the folder. If several
/// have, this command comes first.
pub fn layout(folder: &Path, command: &str) -> Option<&'static Layout> {
    let was_here = |layout: &&Layout| {
        let result = format!("{}.json", layout.command);
        let terms = format!("resume/{result}");
        [terms, result].iter().any(|name| matches!(recall(folder, name), Ok(Some(_))))
    };
    LAYOUTS.iter().filter(was_here).min_by_key(|layout| layout.command != command)
}

impl Mark {
    fn is_on(&self, path: &Path) -> Result<bool> {
        match self {
            Mark::Text(text) => {
                let mut start = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(1024).read_to_end(&mut start))
                    .map_err(|cause| Error::io("read", path.display(), cause))?;
                Ok(String::from_utf8_lossy(&start).contains(text))
            }
            Mark::Games(events) => holds_only(path, |game: &Entry| {
                game.tag("Event").is_some_and(|event| events.contains(&event))
                    && game.comments().len() <= 1
            }),
            Mark::Tree(event) => holds_only(path, |game: &Entry| game.tag("Event") == Some(event)),
        }
    }
}

impl Layout {
    /// The names of the files in the folder that the command wrote.
    pub fn own_files(&self, folder: &Path) -> Result<Vec<String>> {
        let mut own = Vec::new();
        for (pattern, mark) in self.files {
            for name in present(folder, pattern) {
                let path = folder.join(&name);
                if path.is_file() && mark.is_on(&path)? {
                    own.push(name);
                }
            }
        }
        Ok(own)
    }
}
