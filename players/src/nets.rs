//! What a NET on the command line means: a checkpoint file, a run's newest net, or `builtin`.
//!
//! A net is made ready in three steps. A [`NamedNet`] is read before the variant is known, since it may
//! be what decides the variant. A [`FittedNet`] has been checked against one variant. A [`LoadedNet`]
//! has its weights laid out for inference.

use std::iter;
use std::path::Path;

use andernach_network::{LoadedNet, Net};
use andernach_rules::Variant;
use andernach_store::{Run, is_url};
use andernach_support::{Mistake, Result, refuse};
use include_dir::{Dir, include_dir};

use crate::options::split_settings;
use crate::{SearchOptions, Warn, checkpoints};

pub const BUILTIN: &str = "builtin";

/// The nets of some of the builtin variants, each in a file that is named after its variant. Each
/// subfolder has those that an earlier release shipped, for the measurements that began with them.
static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../nets");

/// The shipped net that can play this variant, if there is one.
pub fn builtin(variant: &Variant) -> Option<Net> {
    shipped_in(&SHIPPED, variant)
}

fn shipped_in(folder: &Dir, variant: &Variant) -> Option<Net> {
    let name = Variant::builtin_names().find(|name| variant.is_named(name))?;
    let file = folder.get_file(folder.path().join(format!("{name}.safetensors")))?;
    let net = Net::decode(file.contents()).expect("the shipped nets are whole");
    net.mismatch(variant).is_none().then_some(net)
}

/// A NET as the user named it, before the variant is known.
#[derive(Clone, Debug)]
pub struct NamedNet {
    pub name: String,
    /// None for `builtin`, which depends on the variant.
    pub net: Option<Net>,
    /// The checksums of the nets that a resumed measurement began with.
    begun_with: Vec<String>,
}

/// What a NET comes to in one variant.
#[derive(Clone, Debug)]
pub struct FittedNet {
    /// None if there is no net for the variant, so that search must do without.
    pub net: Option<Net>,
    /// What the user should know about it.
    pub warning: Option<String>,
}

impl NamedNet {
    pub fn load(name: &str, warn: Warn) -> Result<NamedNet> {
        let path = Path::new(name);
        let net = match name {
            BUILTIN => None,
            _ if path.is_dir() || is_url(path) && !name.ends_with(".safetensors") => {
                Some(checkpoints::newest(&Run::open(path)?, warn)?)
            }
            _ if path.exists() || is_url(path) => Some(checkpoints::from_file(path)?),
            _ => refuse!(
                "there is no net {name:?}; give a checkpoint file, a run directory or \"builtin\""
            ),
        };
        Ok(NamedNet { name: name.into(), net, begun_with: Vec::new() })
    }

    /// For a measurement that began with the nets of these checksums. If one of them was once the
    /// builtin net, `builtin` goes on meaning it.
    pub fn resume_with(&mut self, checksums: Vec<String>) {
        self.begun_with = checksums;
    }

    fn builtin(&self, variant: &Variant) -> Option<Net> {
        if self.begun_with.is_empty() {
            return builtin(variant);
        }
        let newest_first = iter::once(&SHIPPED).chain(SHIPPED.dirs());
        let mut all = newest_first.filter_map(|folder| shipped_in(folder, variant));
        all.find(|net| self.begun_with.contains(&net.checksum())).or_else(|| builtin(variant))
    }

    /// Reads `NET@search=pvs` and the like. What follows the `@` changes the `options`.
    pub fn load_with_settings(
        text: &str,
        options: &mut SearchOptions,
        warn: Warn,
    ) -> Result<NamedNet> {
        let (name, settings) = split_settings(text);
        for (key, value) in settings {
            options.set(key, value, &[]).map_err(|fault| Mistake(format!("{text}: {fault}")))?;
        }
        NamedNet::load(name, warn)
    }

    /// The variant that it was trained on. None for `builtin`.
    pub fn variant(&self) -> Option<&Variant> {
        self.net.as_ref().map(|net| &net.variant)
    }

    /// Refuses a net that cannot play the variant. One that was only trained on another is accepted
    /// with a warning.
    pub fn fit(&self, variant: &Variant) -> Result<FittedNet> {
        let name = &self.name;
        let Some(net) = self.net.clone().or_else(|| self.builtin(variant)) else {
            let warning = format!(
                "there is no net for {variant}, so search uses uniform priors; \
                 `andernach train --variant NAME --run DIR` makes one, for --net DIR"
            );
            return Ok(FittedNet { net: None, warning: Some(warning) });
        };
        if let Some(why) = net.mismatch(variant) {
            refuse!(
                "the net {name} does not fit: {why}; \
                 leave out --variant and --rule, or give another net"
            );
        }
        let warning = (net.variant != *variant).then(|| {
            format!("the net {name} was trained on {}, and here plays {variant}", net.variant)
        });
        Ok(FittedNet { net: Some(net), warning })
    }

    /// [Fits](NamedNet::fit) the net to the variant, and makes it ready for inference.
    pub fn loaded_net(&self, variant: &Variant, warn: Warn) -> Result<LoadedNet> {
        let FittedNet { net, warning } = self.fit(variant)?;
        if let Some(warning) = warning {
            warn(&warning);
        }
        Ok(LoadedNet::new(net.as_ref()))
    }
}
