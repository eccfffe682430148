//! All that the server may read: what any page has, and the runs and files that only a server can
//! follow.

use std::sync::Arc;

use andernach_answers::{self as answers, NewerNet};
use andernach_network::Net;
use andernach_players::{Algorithm, checkpoints};
use andernach_rules::Variant;
use andernach_store::{Run, Series};

use crate::{Answer, Collection, Shared, answer};

pub struct Library {
    pub(crate) contents: answers::Library,
    pub(crate) runs: Vec<Run>,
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
        Library { contents: answers::Library::new(first, algorithm), runs: Vec::new(), threads }
    }

    pub fn add_variant(&mut self, variant: &Variant) {
        self.contents.add_variant(variant);
    }

    pub fn add_net(&mut self, name: &str, net: Net, run: Option<Run>) {
        self.runs.extend(run.clone());
        self.contents.add_net(name, net, run.map(follow));
    }

    pub fn add_collection(&mut self, collection: Collection) {
        self.contents.add_source(Arc::new(collection.on_threads(self.threads)));
    }
}

pub async fn contents(app: Shared) -> Answer {
    answer(move || {
        let mut described = app.library.contents.describe()?;
        described["hasServer"] = true.into();
        described["catalogue"] = Variant::catalogue_names().collect();
        described["runs"] = app.library.runs.iter().map(Run::location).collect();
        Ok(described)
    })
    .await
}
