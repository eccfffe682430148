//! All that the server may read. Requests name things by their place here, and never by a path.

use std::sync::Mutex;

use andernach_network::{LoadedNet, Net};
use andernach_players::{Algorithm, Level, checkpoints};
use andernach_rules::Variant;
use andernach_store::{Run, Series};
use anyhow::{Context, Result, bail};
use axum::extract::State;
use serde_json::{Value, json};

use crate::ruleset::{Definitions, Ruleset};
use crate::{Answer, Collection, Shared, answer};

struct ReadyNet {
    net: Net,
    loaded_net: LoadedNet,
}

impl ReadyNet {
    fn new(net: Net) -> ReadyNet {
        ReadyNet { loaded_net: LoadedNet::new(Some(&net)), net }
    }
}

struct OfferedNet {
    name: String,
    /// Where its newer versions come from.
    run: Option<Run>,
    current: Mutex<ReadyNet>,
}

pub struct Library {
    /// The first is the one that the page opens with.
    variants: Vec<Variant>,
    nets: Vec<OfferedNet>,
    collections: Vec<Collection>,
    pub(crate) runs: Vec<Run>,
    pub(crate) definitions: Definitions,
    pub(crate) threads: usize,
    pub(crate) algorithm: Algorithm,
}

impl Library {
    pub fn new(first: Variant, threads: usize, algorithm: Algorithm) -> Library {
        Library {
            variants: vec![first],
            nets: Vec::new(),
            collections: Vec::new(),
            runs: Vec::new(),
            definitions: Definitions::default(),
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
        let current = Mutex::new(ReadyNet::new(net));
        self.nets.push(OfferedNet { name: name.into(), run, current });
    }

    pub fn add_collection(&mut self, collection: Collection) {
        self.add_variant(collection.variant());
        self.collections.push(collection);
    }

    pub(crate) fn variant(&self, index: usize) -> Result<&Variant> {
        self.variants.get(index).context("there is no such variant; reload the page")
    }

    pub(crate) fn collection(&self, index: usize) -> Result<&Collection> {
        self.collections.get(index).context("there are no such games; reload the page")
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
    pub(crate) fn loaded_net(&self, net: Option<usize>, variant: &Variant) -> Result<LoadedNet> {
        let Some(index) = net else { return Ok(LoadedNet::Uniform) };
        let offered = self.nets.get(index).context("there is no such net; reload the page")?;
        let mut current = andernach_support::lock(&offered.current);
        if let Some(run) = &offered.run
            && run.numbers(Series::Nets)?.last() > Some(&current.net.origin.step)
        {
            *current = ReadyNet::new(checkpoints::newest(run, &|_| {})?);
        }
        match current.net.mismatch(variant) {
            Some(why) => bail!("the net {} does not fit: {why}; choose another", offered.name),
            None => Ok(current.loaded_net.clone()),
        }
    }

    /// The nets that can play this variant.
    pub(crate) fn nets_for(&self, variant: &Variant) -> Vec<Value> {
        let fits = |(_, offered): &(usize, &OfferedNet)| {
            offered.current.lock().is_ok_and(|current| current.net.mismatch(variant).is_none())
        };
        let nets = self.nets.iter().enumerate().filter(fits);
        nets.map(|(id, net)| json!({ "id": id, "name": net.name })).collect()
    }

    /// The collections of games of this variant.
    pub(crate) fn sources_for(&self, variant: &Variant) -> Vec<Value> {
        let all = self.collections.iter().enumerate();
        let sources = all.filter(|(_, games)| games.variant() == variant);
        sources.map(|(id, games)| json!({ "id": id, "name": games.name() })).collect()
    }

    fn describe(&self) -> Result<Value> {
        let variant = |variant: &Variant| {
            Ok(json!({
                "name": variant.to_string(),
                "ruleset": Ruleset::describe(variant)?,
                "nets": self.nets_for(variant),
                "sources": self.sources_for(variant),
            }))
        };
        Ok(json!({
            "variants": self.variants.iter().map(variant).collect::<Result<Vec<_>>>()?,
            "catalogue": Variant::catalogue_names().collect::<Vec<_>>(),
            "runs": self.runs.iter().map(Run::location).collect::<Vec<_>>(),
            "levels": Level::all().map(|level| level.describe()).collect::<Vec<_>>(),
        }))
    }
}

pub async fn contents(State(app): Shared) -> Answer {
    answer(move || app.library.describe()).await
}
