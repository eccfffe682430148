//! The variants, nets and games on offer. Requests name things by their place here, and never by a path.

use std::sync::{Arc, Mutex};

use andernach_bot::kinship::{comes_with_net, has_same_aim};
use andernach_bot::{Algorithm, Level};
use andernach_messages::{self as messages, Choice, ListedVariant, NetChoice, NetId};
use andernach_network::{LoadedNet, Net};
use andernach_rules::Variant;
use anyhow::{Context, Result, bail};

use crate::GameSource;
use crate::ruleset::{Definitions, ruleset_of};

/// Is given the version of a net that is in use, and returns a newer one if there is one.
pub type NewerNet = Box<dyn Fn(&Net) -> Result<Option<Net>> + Send + Sync>;

/// Has a net for any game, by learning it. Only a server can.
pub trait Learner: Send + Sync {
    /// The best that it has of the game so far.
    fn loaded_net(&self, variant: &Variant) -> Result<LoadedNet>;

    /// The same, but it refuses while that is too little to review a game by, or to publish.
    fn net(&self, variant: &Variant) -> Result<Net>;
}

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
    pub learner: Option<Box<dyn Learner>>,
    pub(crate) definitions: Definitions,
    pub(crate) algorithm: Algorithm,
}

impl Library {
    pub fn new(first: Variant, algorithm: Algorithm) -> Library {
        Library {
            variants: vec![first],
            nets: Vec::new(),
            sources: Vec::new(),
            learner: None,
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

    fn learner(&self) -> Result<&dyn Learner> {
        self.learner.as_deref().context("no game can be learned here; choose another net")
    }

    /// A user who asks for no net gets search with uniform priors.
    pub(crate) fn loaded_net(&self, net: Option<NetId>, variant: &Variant) -> Result<LoadedNet> {
        let index = match net {
            Some(NetId::Listed(index)) => index,
            Some(NetId::Learned) => return self.learner()?.loaded_net(variant),
            None => return Ok(LoadedNet::Uniform),
        };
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
    pub fn net(&self, net: NetId, variant: &Variant) -> Result<Net> {
        let NetId::Listed(index) = net else { return self.learner()?.net(variant) };
        self.loaded_net(Some(net), variant)?;
        Ok(andernach_support::lock(&self.nets[index].current).net.clone())
    }

    /// The nets that can play this variant. The first is the one to use unless the user chooses.
    pub(crate) fn nets_for(&self, variant: &Variant) -> Vec<NetChoice> {
        let mut suited = Vec::new();
        let mut unsuited = Vec::new();
        for (id, offered) in self.nets.iter().enumerate() {
            let net = &andernach_support::lock(&offered.current).net;
            if net.mismatch(variant).is_none() {
                let list =
                    if has_same_aim(&net.variant, variant) { &mut suited } else { &mut unsuited };
                list.push(NetChoice { id: NetId::Listed(id), name: offered.name.clone() });
            }
        }
        if self.learner.is_some() && !comes_with_net(variant) {
            suited.push(NetChoice { id: NetId::Learned, name: "learned net".into() });
        }
        [suited, unsuited].concat()
    }

    /// The sources of games of this variant.
    pub(crate) fn sources_for(&self, variant: &Variant) -> Vec<Choice> {
        let all = self.sources.iter().enumerate();
        let sources = all.filter(|(_, games)| games.variant() == variant);
        sources.map(|(id, games)| Choice { id, name: games.name().into() }).collect()
    }

    /// As a page with no server gets it. The server adds what only it has.
    pub fn describe(&self) -> Result<messages::Library> {
        let variant = |variant: &Variant| {
            Ok(ListedVariant {
                name: variant.to_string(),
                ruleset: ruleset_of(variant)?,
                nets: self.nets_for(variant),
                sources: self.sources_for(variant),
            })
        };
        Ok(messages::Library {
            variants: self.variants.iter().map(variant).collect::<Result<_>>()?,
            catalogue: Vec::new(),
            has_server: false,
            runs: Vec::new(),
            levels: Level::all().map(|level| level.describe()).collect(),
        })
    }
}
