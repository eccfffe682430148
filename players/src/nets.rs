//! What a NET on the command line means: a checkpoint file, a run's newest net, or `builtin`.
//!
//! A net is made ready in three steps. A [`NamedNet`] is read before the variant is known, since it may
//! be what decides the variant. A [`FittedNet`] has been checked against one variant. A [`LoadedNet`]
//! has its weights laid out for inference.

use std::path::Path;

use andernach_network::{Checkpoint, LoadedNet, Net, NetFile};
use andernach_rules::Variant;
use andernach_store::{Run, is_url};
use andernach_support::{Mistake, Result, refuse};
use include_dir::{Dir, include_dir};

use crate::options::split_settings;
use crate::{SearchOptions, Warn, checkpoints};

pub const BUILTIN: &str = "builtin";

/// The nets of some of the builtin variants, each in a file that is named after its variant.
static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../nets");

/// The shipped net that can play this variant, if there is one.
pub fn builtin(variant: &Variant) -> Option<Net> {
    Some(builtin_checkpoint(variant)?.net)
}

/// [`builtin`], with its file.
pub fn builtin_checkpoint(variant: &Variant) -> Option<Checkpoint> {
    let name = Variant::builtin_names().find(|name| variant.is_named(name))?;
    let file = SHIPPED.get_file(format!("{name}.safetensors"))?;
    let checkpoint = Checkpoint::decode(file.contents()).expect("the shipped nets are whole");
    checkpoint.net.mismatch(variant).is_none().then_some(checkpoint)
}

/// A NET as the user named it, before the variant is known.
#[derive(Clone, Debug)]
pub struct NamedNet {
    pub name: String,
    /// None for `builtin`, which depends on the variant.
    pub net: Option<Net>,
    /// The file that `net` was read from.
    file: Option<NetFile>,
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
        let checkpoint = match name {
            BUILTIN => None,
            _ if path.is_dir() || is_url(path) && !name.ends_with(".safetensors") => {
                Some(checkpoints::read_newest(&Run::open(path)?, warn)?)
            }
            _ if path.exists() || is_url(path) => Some(checkpoints::read(path)?),
            _ => refuse!(
                "there is no net {name:?}; give a checkpoint file, a run directory or \"builtin\""
            ),
        };
        let (net, file) = checkpoint.map(|Checkpoint { net, file }| (net, file)).unzip();
        Ok(NamedNet { name: name.into(), net, file })
    }

    /// Has the name stand for this net from now on.
    pub fn replace(&mut self, Checkpoint { net, file }: Checkpoint) {
        self.net = Some(net);
        self.file = Some(file);
    }

    /// What was read. None for `builtin`.
    pub fn own_checkpoint(&self) -> Option<Checkpoint> {
        Some(Checkpoint { net: self.net.clone()?, file: self.file.clone()? })
    }

    /// The net that [`NamedNet::fit`] gives, with its file.
    pub fn checkpoint(&self, variant: &Variant) -> Result<Option<Checkpoint>> {
        self.fit(variant)?;
        Ok(self.own_checkpoint().or_else(|| builtin_checkpoint(variant)))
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
        let Some(net) = self.net.clone().or_else(|| builtin(variant)) else {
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
