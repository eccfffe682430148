//! A job's terms, which are all that gives its saved work its meaning, and the nets that they name.
//!
//! Terms are a JSON object of resolved settings. Their key `player` says what played the games. Games
//! of two players must not be counted together, so a folder whose player this program no longer has
//! can be read, but not added to.

use std::path::{Path, PathBuf};

use andernach_support::{Error, Mistake, Result, refuse};
use serde_json::Value;

use super::{Claim, OutFolder, read_state};
use crate::{unless_missing, write_whole};

const PLAYER: &str = "player";
/// The subfolder that has a copy of each net, named by its checksum.
const NETS: &str = "resume/nets";

/// Whether the folder's file of `terms` shows that another player than this began it.
pub fn has_other_player(folder: &Path, terms: &str, player: &Value) -> Result<bool> {
    if !folder.is_dir() {
        return Ok(false);
    }
    Ok(read_state(folder, terms)?.is_some_and(|stored| stored[PLAYER] != *player))
}

/// The refusal to add to such a folder.
pub fn player_is_gone(folder: &Path) -> Error {
    let message = format!(
        "{} was measured by another version of andernach, whose search played differently, so \
         nothing can be added to it; its games and results stay as they are, and to measure more, \
         choose another --out",
        folder.display()
    );
    Mistake(message).into()
}

/// A setting that one side does not mention is off there.
fn is_same(earlier: &Value, now: &Value) -> bool {
    match (earlier, now) {
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys()).all(|key| is_same(&earlier[key], &now[key]))
        }
        (Value::Null, Value::Bool(false)) | (Value::Bool(false), Value::Null) => true,
        _ => earlier == now,
    }
}

/// Refuses terms that differ in any of their keys from the `earlier` ones of this folder. The player
/// is not compared, since [`has_other_player`] tells of that.
pub fn check_same_terms(folder: &Path, earlier: &Value, terms: &Value) -> Result<()> {
    let mut keys = terms.as_object().into_iter().flat_map(|terms| terms.keys());
    let differs = |key: &&String| *key != PLAYER && !is_same(&earlier[*key], &terms[*key]);
    let Some(key) = keys.find(differs) else { return Ok(()) };
    let copies = folder.join(NETS);
    let fix = if key == "nets" && copies.is_dir() {
        format!("name the nets that began it, of which there are copies in {}", copies.display())
    } else {
        "repeat its command".into()
    };
    refuse!(
        "{} holds a measurement that differs in its {key}; choose another --out, or {fix}",
        folder.display()
    )
}

/// Hidden ones do not count, since a killed command may have left a draft.
fn has_files(folder: &Path) -> Result<bool> {
    let entries = unless_missing(std::fs::read_dir(folder));
    let entries = entries.map_err(|cause| Error::io("list", folder.display(), cause))?;
    let mut names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    Ok(names.any(|name| !name.to_string_lossy().starts_with('.')))
}

impl OutFolder {
    /// [Claims](OutFolder::claim) a folder for this player's games. If its file of `terms` names
    /// another player, it is opened [read-only](OutFolder::is_read_only) instead.
    pub fn claim_for_player(
        path: &Path,
        claim: Claim,
        terms: &str,
        player: &Value,
    ) -> Result<OutFolder> {
        if has_other_player(path, terms, player)? {
            return Ok(OutFolder::read_only(path, claim.command));
        }
        OutFolder::claim(path, claim)
    }

    /// Holds a job to the terms that it began with, which are kept in the file of state `name`.
    /// Leave out what may grow, such as a number of games: the job then goes on in place.
    ///
    /// `work` names the subfolders that hold saved work. If they hold any and the terms are gone,
    /// nobody can tell whose work it is, and the job is refused.
    pub fn check_terms(&self, name: &str, terms: &Value, work: &[&str]) -> Result<()> {
        let Some(earlier) = self.read_state(name)? else {
            return self.save_first_terms(name, terms, work);
        };
        check_same_terms(self.path(), &earlier, terms)
    }

    fn save_first_terms(&self, name: &str, terms: &Value, work: &[&str]) -> Result<()> {
        for folder in work {
            if has_files(&self.path().join(folder))? {
                refuse!(
                    "{} holds files, but {} is missing, which would say what job they are of; \
                     move them away to start anew, or choose another --out",
                    self.path().join(folder).display(),
                    self.path().join(name).display()
                );
            }
        }
        self.mark_as_ours()?;
        self.write_state(name, terms.clone())
    }

    /// Where the copy of the net with this checksum is kept.
    pub fn net_copy(&self, checksum: &str) -> PathBuf {
        self.path().join(NETS).join(format!("{checksum}.safetensors"))
    }

    /// Keeps a copy of a net's file, so that the job can go on when the original is gone.
    pub fn keep_net(&self, checksum: &str, file: &[u8]) -> Result<()> {
        self.check_writable()?;
        let copy = self.net_copy(checksum);
        if copy.exists() { Ok(()) } else { write_whole(&copy, file) }
    }
}
