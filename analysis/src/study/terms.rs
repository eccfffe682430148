//! What a study's folder remembers of it, and how a later command may enlarge it.
//!
//! The search budgets, the sampling and the way of training are fixed by the first command. The
//! rule sets, the nets and the time only grow: a later command adds to them, and takes nothing away.
//! A study by a player that no longer exists cannot grow, and only its findings are recalled.

use std::path::Path;

use andernach_rules::Variant;
use andernach_store::out;
use andernach_support::{refuse, text};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::schedule::Schedule;
use super::{Request, TIME_TOLERANCE};
use crate::report::joined;
use crate::{Bot, Job};

const FILE: &str = "resume/study.json";
const MAX_REPORT_MIB: u64 = 64;

/// All that the study is to hold, of this command and of those before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    #[serde(rename = "rules")]
    pub sets: Vec<Variant>,
    pub nets: u64,
    pub schedule: Schedule,
}

/// The seconds of each net, when all have so many together.
fn share(seconds: f64, sets: usize, nets: u64) -> f64 {
    seconds / (sets as f64 * nets as f64)
}

/// What no later command may change, beside the way of training.
fn fixed_terms(request: &Request) -> Value {
    json!({
        "nodes": request.budgets,
        "sampling": request.variety,
        "init": request.init.as_ref().map(|init| &init.id),
    })
}

/// The [`Request::training`] of the study in this folder, if one can be read there.
pub fn stored_training(folder: &Path) -> Option<Value> {
    Some(out::read_state(folder, FILE).ok()??["settings"].take())
}

/// What a finished study has reported.
pub struct Recalled {
    pub json: Value,
    pub markdown: String,
}

/// The findings of the study in this folder, if another player made them. A request for more than
/// it holds is refused.
pub fn recall(request: &Request, folder: &Path) -> Result<Option<Recalled>> {
    if !out::has_other_player(folder, FILE, &Bot::player())? {
        return Ok(None);
    }
    let stored = out::read_state(folder, FILE)?.unwrap_or_default();
    out::check_same_terms(folder, &stored, &fixed_terms(request))?;
    let sets = Vec::<Variant>::deserialize(&stored["rules"]).unwrap_or_default();
    let is_covered = request.sets.iter().all(|set| sets.contains(set))
        && request.seed.is_none_or(|seed| stored["seed"] == seed)
        && stored["nets"].as_u64() >= Some(request.nets)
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
            !scope.sets.is_empty() && scope.nets <= Request::MOST_NETS && scope.schedule.is_sound()
        };
        match scope.filter(is_sound) {
            Some(scope) => Ok(scope),
            None => refuse!("{} is damaged; choose another --out", folder.join(FILE).display()),
        }
    }

    /// The study in this folder, if there is one, enlarged by the request.
    pub fn of(request: &Request, folder: &Path) -> Result<Scope> {
        let seconds = request.time.as_secs_f64();
        let Some(stored) = out::read_state(folder, FILE)? else {
            let schedule = Schedule::new(share(seconds, request.sets.len(), request.nets));
            return Ok(Scope { sets: request.sets.clone(), nets: request.nets, schedule });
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
        for set in &request.sets {
            if !scope.sets.contains(set) {
                scope.sets.push(set.clone());
            }
        }
        scope.nets = scope.nets.max(request.nets);
        scope.schedule.extend_to(share(seconds, scope.sets.len(), scope.nets));
        Ok(scope)
    }

    /// All the study's time, what it has spent included.
    pub fn seconds(&self) -> f64 {
        self.schedule.share() * self.sets.len() as f64 * self.nets as f64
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
        let terms = if job.read_state(FILE)?.is_some() { fixed } else { whole.clone() };
        let seed = job.check_terms(FILE, terms, &work, request.seed)?;
        job.write_state(FILE, &joined(whole, &json!({ "seed": seed })))?;
        Ok(seed)
    }
}
