//! What a study's folder remembers of it, and how a later command may enlarge it.
//!
//! The search budgets, the sampling and the way of training are fixed by the first command. The
//! rule sets, the nets and the time only grow: a later command adds to them, and takes nothing away.
//! A study by a player that no longer exists cannot grow, and only its findings are recalled.

use std::path::Path;

use andernach_files::out;
use andernach_rules::Variant;
use andernach_support::{refuse, text};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::schedule::{Schedule, TRAINING};
use super::{Request, TIME_TOLERANCE};
use crate::report::joined;
use crate::{Bot, Job};

/// The file of a study's terms, in its folder.
pub const TERMS: &str = "resume/study.json";
const MAX_REPORT_MIB: u64 = 64;
/// A tweak's nets start from those of the first rule set, and train for this part of their time.
const TWEAK_TRAINING: f64 = 1.0 / 3.0;

/// All that the study is to hold, of this command and of those before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    #[serde(rename = "rules")]
    pub sets: Vec<Variant>,
    /// The places of those sets that are tweaks of the first.
    #[serde(default)]
    tweaks: Vec<usize>,
    pub nets: u64,
    pub schedule: Schedule,
}

/// The time of so many rule sets, of which some are tweaks, in times that of the first.
pub fn weight(sets: usize, tweaks: usize) -> f64 {
    sets as f64 - tweaks as f64 * TRAINING * (1.0 - TWEAK_TRAINING)
}

/// What no later command may change, beside the way of training.
fn fixed_terms(request: &Request) -> Value {
    json!({
        "nodes": request.budgets,
        "sampling": request.sampling,
        "init": request.init.as_ref().map(|init| &init.id),
    })
}

/// The [`Request::training`] of the study in this folder, if one can be read there.
pub fn stored_training(folder: &Path) -> Option<Value> {
    Some(out::read_state(folder, TERMS).ok()??["settings"].take())
}

/// What a finished study has reported.
pub struct Recalled {
    pub json: Value,
    pub markdown: String,
}

/// The findings of the study in this folder, if another player made them. A request for more than
/// it holds is refused.
pub fn recall(request: &Request, folder: &Path) -> Result<Option<Recalled>> {
    if !out::has_other_player(folder, TERMS, &Bot::player())? {
        return Ok(None);
    }
    let stored = out::read_state(folder, TERMS)?.unwrap_or_default();
    out::check_same_terms(folder, &stored, &fixed_terms(request))?;
    let sets = Vec::<Variant>::deserialize(&stored["rules"]).unwrap_or_default();
    let is_covered = request.sets.iter().all(|set| sets.contains(set))
        && request.seed.is_none_or(|seed| stored["seed"] == seed)
        && stored["nets"].as_u64() >= request.nets
        && stored["time"].as_f64() >= Some(request.time.as_secs_f64() / TIME_TOLERANCE);
    let Some(json) = out::read_state(folder, "study.json")?.filter(|_| is_covered) else {
        return Err(out::player_is_gone(folder).into());
    };
    Ok(Some(Recalled { json, markdown: text::read(&folder.join("report.md"), MAX_REPORT_MIB)? }))
}

impl Scope {
    /// From the folder's file of terms.
    fn stored(file: Value, folder: &Path) -> Result<Scope> {
        let scope = serde_json::from_value(file).ok();
        let is_sound = |scope: &Scope| {
            !scope.sets.is_empty()
                && scope.tweaks.is_sorted_by(|a, b| a < b)
                && scope.tweaks.iter().all(|set| (1..scope.sets.len()).contains(set))
                && (1..=Request::MAX_NETS).contains(&scope.nets)
                && scope.schedule.is_sound()
        };
        match scope.filter(is_sound) {
            Some(scope) => Ok(scope),
            None => refuse!("{} is damaged; choose another --out", folder.join(TERMS).display()),
        }
    }

    /// The study in this folder, if there is one, enlarged by the request. A new one gets the
    /// `affordable` number of nets, unless the request has its own.
    pub fn of(request: &Request, folder: &Path, affordable: u64) -> Result<Scope> {
        let seconds = request.time.as_secs_f64();
        let Some(stored) = out::read_state(folder, TERMS)? else {
            let nets = request.nets.unwrap_or(affordable);
            let shares = nets as f64 * weight(request.sets.len(), request.tweaks.len());
            let schedule = Schedule::new(seconds / shares);
            let mut scope = Scope { sets: Vec::new(), tweaks: Vec::new(), nets, schedule };
            scope.add_sets(request);
            return Ok(scope);
        };
        let mut scope = Scope::stored(stored.clone(), folder)?;
        out::check_same_terms(folder, &stored, &fixed_terms(request))?;
        if scope.sets[0] != request.sets[0] {
            refuse!(
                "{} holds a study that differs in its rules, which are those of {}; choose another \
                 --out, or add these with --compare",
                folder.display(),
                scope.sets[0]
            );
        }
        scope.add_sets(request);
        scope.nets = scope.nets.max(request.nets.unwrap_or(0));
        scope.schedule.extend_to(seconds / scope.shares());
        Ok(scope)
    }

    fn add_sets(&mut self, request: &Request) {
        for set in &request.sets {
            if !self.sets.contains(set) {
                self.tweaks.extend(request.tweaks.contains(set).then_some(self.sets.len()));
                self.sets.push(set.clone());
            }
        }
    }

    /// The study's time, in times that of one net of the first rule set.
    fn shares(&self) -> f64 {
        self.nets as f64 * weight(self.sets.len(), self.tweaks.len())
    }

    /// All the study's time, what it has spent included.
    pub fn seconds(&self) -> f64 {
        self.schedule.share() * self.shares()
    }

    pub fn is_tweak(&self, set: usize) -> bool {
        self.tweaks.contains(&set)
    }

    /// Of each net of this rule set, in all rounds so far.
    pub fn training_seconds(&self, set: usize) -> f64 {
        self.schedule.current().training * if self.is_tweak(set) { TWEAK_TRAINING } else { 1.0 }
    }

    /// A rule set's folder in the study's.
    pub fn folder(&self, set: usize) -> String {
        format!("{}-{}", set + 1, self.sets[set].name().replace(' ', "-"))
    }

    /// Holds the request to the study's fixed terms, stores the scope, and returns the seed.
    pub fn check_terms(&self, request: &Request, job: &Job) -> Result<u64> {
        let fixed = fixed_terms(request);
        let others = json!({ "player": Bot::player(), "settings": request.training, "time": self.seconds() });
        let whole = joined(joined(fixed.clone(), &others), self);
        let folders: Vec<String> = (0..self.sets.len()).map(|set| self.folder(set)).collect();
        let work: Vec<&str> = folders.iter().map(String::as_str).collect();
        let terms = if job.read_state(TERMS)?.is_some() { fixed } else { whole.clone() };
        let seed = job.check_terms(TERMS, terms, &work, request.seed)?;
        job.write_state(TERMS, &joined(whole, &json!({ "seed": seed })))?;
        Ok(seed)
    }
}
