//! All that the server may read. Requests name things by their place here, and never by a path.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use andernach_analysis::openings::{Census, Tree};
use andernach_analysis::{Job, Watcher};
use andernach_network::{Brain, Net};
use andernach_players::{Algorithm, Level, checkpoints};
use andernach_rules::Variant;
use andernach_store::{Run, Series};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

/// A run's tree is counted anew once it is this old, if the run has gone on.
const TREE_LIFE: Duration = Duration::from_secs(120);

/// Games that the explorer can walk.
pub struct Collection {
    name: String,
    census: Census,
    /// With the time at which it was counted, and the run's games by then.
    tree: Mutex<Option<(Arc<Tree>, Instant, u64)>>,
}

impl Collection {
    pub fn new(name: String, census: Census) -> Collection {
        Collection { name, census, tree: Mutex::new(None) }
    }
}

struct Shelved {
    name: String,
    /// Where its newer versions come from.
    run: Option<Run>,
    current: Mutex<(Net, Brain)>,
}

pub struct Library {
    /// The first is the one that the page opens with.
    variants: Vec<Variant>,
    nets: Vec<Shelved>,
    pub(crate) runs: Vec<Run>,
    collections: Vec<Collection>,
    pub(crate) threads: usize,
    pub(crate) algorithm: Algorithm,
}

struct Unwatched;

impl Watcher for Unwatched {
    fn note(&self, _: &str) {}
    fn update(&self, _: f64, _: &dyn Fn() -> String) {}
    fn is_stopped(&self) -> bool {
        false
    }
}

impl Library {
    pub fn new(first: Variant, threads: usize, algorithm: Algorithm) -> Library {
        Library {
            variants: vec![first],
            nets: Vec::new(),
            runs: Vec::new(),
            collections: Vec::new(),
            threads,
            algorithm,
        }
    }

    pub fn add_variant(&mut self, variant: &Variant) {
        if !self.variants.contains(variant) {
            self.variants.push(variant.clone());
        }
    }

    pub fn add_net(&mut self, name: &str, net: Net, run: Option<Run>) {
        self.add_variant(&net.variant);
        self.runs.extend(run.clone());
        let brain = Brain::new(Some(&net));
        self.nets.push(Shelved { name: name.into(), run, current: Mutex::new((net, brain)) });
    }

    pub fn add_collection(&mut self, collection: Collection) {
        self.add_variant(&collection.census.variant);
        self.collections.push(collection);
    }

    pub(crate) fn variant(&self, index: usize) -> Result<&Variant> {
        self.variants.get(index).context("there is no such variant; reload the page")
    }

    /// The place of this variant, or else of one that differs only in its options.
    pub(crate) fn place_of(&self, variant: &Variant) -> Option<usize> {
        let same = self.variants.iter().position(|known| known == variant);
        same.or_else(|| self.variants.iter().position(|known| known.is_named(variant.name())))
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.is_named(name))
    }

    /// With no net, search has uniform priors.
    pub(crate) fn brain(&self, net: Option<usize>, variant: &Variant) -> Result<Brain> {
        let Some(index) = net else { return Ok(Brain::Uniform) };
        let shelved = self.nets.get(index).context("there is no such net; reload the page")?;
        let mut current = shelved.current.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(run) = &shelved.run
            && run.numbers(Series::Nets)?.last() > Some(&current.0.origin.step)
        {
            let net = checkpoints::newest(run, &|_| {})?;
            *current = (net.clone(), Brain::new(Some(&net)));
        }
        match current.0.mismatch(variant) {
            Some(why) => bail!("the net {} does not fit: {why}; choose another", shelved.name),
            None => Ok(current.1.clone()),
        }
    }

    pub(crate) fn tree(&self, index: usize, variant: &Variant) -> Result<Arc<Tree>> {
        let Collection { name, census, tree } =
            self.collections.get(index).context("there are no such games; reload the page")?;
        ensure!(
            census.variant == *variant,
            "the games of {name} are of {}, not {variant}",
            census.variant
        );
        let run = self.runs.iter().find(|run| run.location() == *name);
        let games =
            run.map_or(Ok(0), |run| run.latest_progress().map(|progress| progress.totals.games))?;
        let mut tree = tree.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((tree, ..)) = tree
            .as_ref()
            .filter(|&&(_, counted, then)| then == games || counted.elapsed() < TREE_LIFE)
        {
            return Ok(tree.clone());
        }
        *tree = None;
        let job =
            Job { threads: self.threads, watcher: &Unwatched, out: None, command: String::new() };
        Ok(tree.insert((Arc::new(census.tree(&job)?), Instant::now(), games)).0.clone())
    }

    pub(crate) fn describe(&self) -> Value {
        let variant = |variant: &Variant| {
            let fits = |&(_, shelved): &(usize, &Shelved)| {
                shelved.current.lock().is_ok_and(|current| current.0.mismatch(variant).is_none())
            };
            let nets = self
                .nets
                .iter()
                .enumerate()
                .filter(fits)
                .map(|(id, net)| json!({ "id": id, "name": net.name }));
            let sources = self
                .collections
                .iter()
                .enumerate()
                .filter(|(_, games)| games.census.variant == *variant);
            let sources = sources.map(|(id, games)| json!({ "id": id, "name": games.name }));
            json!({ "name": variant.to_string(), "nets": nets.collect::<Vec<_>>(), "sources": sources.collect::<Vec<_>>() })
        };
        json!({
            "variants": self.variants.iter().map(variant).collect::<Vec<_>>(),
            "runs": self.runs.iter().map(Run::location).collect::<Vec<_>>(),
            "levels": Level::all().map(|level| level.describe()).collect::<Vec<_>>(),
        })
    }
}
