//! The variants, nets and games on offer. Requests name things by their place here, and never by a path.

use std::sync::{Arc, Mutex};

use andernach_bot::{Algorithm, Level};
use andernach_network::{LoadedNet, Net};
use andernach_rules::Variant;
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::GameSource;
use crate::ruleset::{Definitions, Ruleset};

/// Is given the version of a net that is in use, and returns a newer one if there is one.
pub type NewerNet = Box<dyn Fn(&Net) -> Result<Option<Net>> + Send + Sync>;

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
    newer: Option<NewerNet>,
    current: Mutex<ReadyNet>,
}

pub struct Library {
    /// The first is the one that the page opens with.
    variants: Vec<Variant>,
    nets: Vec<OfferedNet>,
    sources: Vec<Arc<dyn GameSource>>,
    pub(crate) definitions: Definitions,
    pub(crate) algorithm: Algorithm,
}

impl Library {
    pub fn new(first: Variant, algorithm: Algorithm) -> Library {
        Library {
            variants: vec![first],
            nets: Vec::new(),
            sources: Vec::new(),
            definitions: Definitions::default(),
            algorithm,
        }
    }

    pub fn add_variant(&mut self, variant: &Variant) {
        if !self.variants.contains(variant) {
            self.variants.push(variant.clone());
        }
    }

    pub fn add_net(&mut self, name: &str, net: Net, newer: Option<NewerNet>) {
        self.add_variant(&net.variant);
        let current = Mutex::new(ReadyNet::new(net));
        self.nets.push(OfferedNet { name: name.into(), newer, current });
    }

    pub fn add_source(&mut self, source: Arc<dyn GameSource>) {
        self.add_variant(source.variant());
        self.sources.push(source);
    }

    pub(crate) fn variant(&self, index: usize) -> Result<&Variant> {
        self.variants.get(index).context("there is no such variant; reload the page")
    }

    pub(crate) fn source(&self, index: usize) -> Result<&dyn GameSource> {
        Ok(&**self.sources.get(index).context("there are no such games; reload the page")?)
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
        if let Some(newer) = &offered.newer
            && let Some(net) = newer(&current.net)?
        {
            *current = ReadyNet::new(net);
        }
        match current.net.mismatch(variant) {
            Some(why) => bail!("the net {} does not fit: {why}; choose another", offered.name),
            None => Ok(current.loaded_net.clone()),
        }
    }

    /// The newest version of a net that can play this variant.
    pub fn net(&self, index: usize, variant: &Variant) -> Result<Net> {
        self.loaded_net(Some(index), variant)?;
        Ok(andernach_support::lock(&self.nets[index].current).net.clone())
    }

    /// The nets that can play this variant.
    pub(crate) fn nets_for(&self, variant: &Variant) -> Vec<Value> {
        let fits = |(_, offered): &(usize, &OfferedNet)| {
            offered.current.lock().is_ok_and(|current| current.net.mismatch(variant).is_none())
        };
        let nets = self.nets.iter().enumerate().filter(fits);
        nets.map(|(id, net)| json!({ "id": id, "name": net.name })).collect()
    }

    /// The sources of games of this variant.
    pub(crate) fn sources_for(&self, variant: &Variant) -> Vec<Value> {
        let all = self.sources.iter().enumerate();
        let sources = all.filter(|(_, games)| games.variant() == variant);
        sources.map(|(id, games)| json!({ "id": id, "name": games.name() })).collect()
    }

    /// As a page with no server gets it. The server adds what only it has.
    pub fn describe(&self) -> Result<Value> {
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
            "catalogue": [],
            "hasServer": false,
            "runs": [],
            "levels": Level::all().map(|level| level.describe()).collect::<Vec<_>>(),
        }))
    }
}
