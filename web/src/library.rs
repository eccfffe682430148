//! All that the server may read: what any page has, and the runs and files that only a server can
//! follow.

use std::sync::{Arc, Mutex};

use andernach_answers::{self as answers, NewerNet};
use andernach_network::Net;
use andernach_players::{Algorithm, checkpoints};
use andernach_rules::Variant;
use andernach_store::{Run, Series};
use andernach_support::lock;

use crate::{Answer, Collection, Shared, answer};

pub struct Library {
    pub(crate) contents: answers::Library,
    /// A learned game's run is added when the page first asks about that game.
    runs: Mutex<Vec<Run>>,
    pub(crate) threads: usize,
}

/// Gives the nets of a run that may still be training.
fn follow(run: Run) -> NewerNet {
    Box::new(move |current| {
        let has_newer = run.numbers(Series::Nets)?.last() > Some(&current.origin.step);
        Ok(has_newer.then(|| checkpoints::newest(&run, &|_| {})).transpose()?)
    })
}

impl Library {
    /// The page opens with the `first` variant.
    pub fn new(first: Variant, threads: usize, algorithm: Algorithm) -> Library {
        Library {
            contents: answers::Library::new(first, algorithm),
            runs: Mutex::default(),
            threads,
        }
    }

    pub fn add_variant(&mut self, variant: &Variant) {
        self.contents.add_variant(variant);
    }

    pub fn add_net(&mut self, name: &str, net: Net, run: Option<Run>) {
        if let Some(run) = &run {
            self.add_run(run);
        }
        self.contents.add_net(name, net, run.map(follow));
    }

    /// A run that is there already keeps its place.
    pub(crate) fn add_run(&self, run: &Run) {
        let mut runs = lock(&self.runs);
        match runs.iter_mut().find(|known| known.location() == run.location()) {
            Some(known) => *known = run.clone(),
            None => runs.push(run.clone()),
        }
    }

    pub(crate) fn run(&self, index: usize) -> Option<Run> {
        lock(&self.runs).get(index).cloned()
    }

    pub fn add_collection(&mut self, collection: Collection) {
        self.contents.add_source(Arc::new(collection.on_threads(self.threads)));
    }
}

pub async fn contents(app: Shared) -> Answer {
    answer(move || {
        let mut described = app.library.contents.describe()?;
        described.has_server = true;
        described.catalogue = Variant::catalogue_names().collect();
        described.runs = lock(&app.library.runs).iter().map(Run::location).collect();
        Ok(described)
    })
    .await
}
