//! What was left out of the games that were read, and why.

use std::collections::HashSet;

use serde::Serialize;

use crate::report::{count, plural};

/// The faults that are kept and shown. The rest are only counted.
const MAX_FAULTS: usize = 100;

/// Something to say about a game or a shard.
#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub text: String,
    /// Equal for remarks that differ only in the game that they name. Only the first is said.
    pub cause: String,
    /// A likely reason for a fault, which is added to the first that has it.
    pub hint: Option<String>,
}

impl From<String> for Remark {
    fn from(text: String) -> Remark {
        Remark { cause: text.clone(), text, hint: None }
    }
}

/// What did not count.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Omissions {
    /// Games and shards that could not be read, or are missing.
    pub skipped: u64,
    /// Why, for the first hundred causes.
    pub errors: Vec<String>,
    /// Games outside the chosen generations.
    pub filtered: u64,
    /// Games that count only up to a null move.
    pub shortened: u64,
    /// Games of self-play that had counted already, in their run or in an export of it.
    #[serde(skip_serializing_if = "is_zero")]
    pub repeated: u64,
    /// Shards that a run deleted to keep within its disk budget.
    pub expired: u64,
    /// Games whose targets were wanted, and are gone.
    #[serde(skip_serializing_if = "is_zero")]
    pub without_targets: u64,
    /// How sources and games were understood, where that was not plain.
    #[serde(skip)]
    notes: Vec<String>,
    #[serde(skip)]
    causes: HashSet<String>,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Omissions {
    /// Counts so many games or shards as skipped. Returns the fault if its cause is a new one.
    pub(crate) fn skip(&mut self, number: u64, fault: Remark) -> Option<&String> {
        self.skipped = self.skipped.saturating_add(number);
        if self.errors.len() == MAX_FAULTS || !self.causes.insert(fault.cause) {
            return None;
        }
        let new_hint = fault.hint.filter(|hint| self.causes.insert(hint.clone()));
        self.errors.push(match new_hint {
            Some(hint) => format!("{} ({hint})", fault.text),
            None => fault.text,
        });
        self.errors.last()
    }

    pub(crate) fn note(&mut self, note: Remark) {
        if self.notes.len() < MAX_FAULTS && self.causes.insert(note.cause) {
            self.notes.push(format!("{}.", note.text));
        }
    }

    /// What a reader of the figures should know. The errors themselves were said as they came.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notes.clone();
        if self.skipped > 0 {
            warnings.push(match self.skipped {
                1 => "1 game or shard could not be read, and does not count.".into(),
                skipped => {
                    format!("{skipped} games or shards could not be read, and do not count.")
                }
            });
        }
        if self.shortened > 1 {
            let games = count(self.shortened);
            warnings.push(format!("{games} games have a null move, and count only up to it."));
        }
        if self.repeated > 0 {
            let games = plural(self.repeated, "game");
            warnings
                .push(format!("an export repeats {games} of another source; each counts once."));
        }
        if self.expired > 0 {
            warnings.push(format!(
                "the oldest {} had to go to keep within budget.disk_mb, and cannot be counted.",
                plural(self.expired, "shard")
            ));
        }
        if self.without_targets > 0 {
            warnings.push(format!(
                "no search values or policies are left of {}; to keep more of those, train with a \
                 larger budget.disk_mb.",
                plural(self.without_targets, "game")
            ));
        }
        warnings
    }
}
