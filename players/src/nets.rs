//! What a NET on the command line means: a checkpoint file, a run's newest net, or `builtin`.
//!
//! `builtin` is the game's `default_net`, which is shipped or has been learned. A front end has the
//! game learned first if there is none. Where that cannot be done, another game's net is carried over.
//!
//! A net is made ready in three steps. A [`NamedNet`] is read before the variant is known, since it may
//! be what decides the variant. A [`FittedNet`] has been checked against one variant. A [`LoadedNet`]
//! has its weights laid out for inference.

use std::path::Path;

use andernach_files::is_url;
use andernach_network::{Architecture, Checkpoint, Inputs, LoadedNet, Net, NetFile};
use andernach_rules::Variant;
use andernach_store::{DataFolder, Run};
use andernach_support::{Mistake, Result, refuse};
use include_dir::{Dir, include_dir};

use crate::carrying::{best_source, carried};
use crate::kinship::{comes_with_net, has_same_aim, shipped_origin};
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
    let unshuffled = || shipped(variant.unshuffled_name()?, variant);
    let checkpoint = net_of_origin(variant).or_else(unshuffled)?;
    has_same_aim(&checkpoint.net.variant, variant).then_some(checkpoint)
}

/// The shipped net of the game that this variant is or changes, if it can play these rules at all.
pub fn net_of_origin(variant: &Variant) -> Option<Checkpoint> {
    shipped(shipped_origin(variant)?.name(), variant)
}

fn shipped(name: &str, variant: &Variant) -> Option<Checkpoint> {
    let file = SHIPPED.get_file(format!("{name}.safetensors"))?;
    let checkpoint = Checkpoint::decode(file.contents()).expect("the shipped nets are whole");
    checkpoint.net.mismatch(variant).is_none().then_some(checkpoint)
}

/// The newest net of the user's run of these rules, once that has had its first lesson.
fn learned(variant: &Variant) -> Option<Checkpoint> {
    let data = DataFolder::of_user().ok()?;
    let game = data.find(variant).filter(|game| data.is_ready(game))?;
    game.mark_used();
    checkpoints::read_newest(&game.run, &|_| {}).ok()
}

/// What `builtin` stands for: a shipped or learned net of these very rules, or else the shipped net of
/// the game that they change.
fn default_net(variant: &Variant) -> Option<Checkpoint> {
    match builtin_checkpoint(variant) {
        Some(shipped) if shipped.net.variant == *variant => Some(shipped),
        shipped => learned(variant).or(shipped),
    }
}

/// The best that can be had for a game that has not been learned.
fn borrowed(variant: &Variant) -> FittedNet {
    let source = best_source(variant, DataFolder::of_user().ok().as_ref(), 1);
    let (net, stand_in) = match source.and_then(|net| Some((carried(&net, variant)?, net.variant)))
    {
        Some((net, game)) => (net, format!("the net of {game} stands in")),
        None => {
            let architecture = Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL };
            let stand_in = "no other game's net helps, so an untrained one stands in";
            (Net::random(variant, architecture, 0), stand_in.into())
        }
    };
    let warning = format!(
        "there is no net for {variant}, and {stand_in}; \"andernach learn\", in a build with \
         libtorch, learns the game"
    );
    FittedNet { checkpoint: Checkpoint::of(net), warning: Some(warning) }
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
    pub checkpoint: Checkpoint,
    /// What the user should know about it.
    pub warning: Option<String>,
}

impl NamedNet {
    pub fn builtin() -> NamedNet {
        NamedNet { name: BUILTIN.into(), net: None, file: None }
    }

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
    pub fn checkpoint(&self, variant: &Variant) -> Result<Checkpoint> {
        Ok(self.fit(variant)?.checkpoint)
    }

    /// Whether this is `builtin`, and the variant has no net yet.
    pub fn needs_lesson(&self, variant: &Variant) -> bool {
        // The second test only saves decoding a shipped net, which its user is about to do anyway.
        self.net.is_none() && !comes_with_net(variant) && default_net(variant).is_none()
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
        let Some(checkpoint) = self.own_checkpoint().or_else(|| default_net(variant)) else {
            return Ok(borrowed(variant));
        };
        let net = &checkpoint.net;
        if let Some(why) = net.mismatch(variant) {
            refuse!(
                "the net {name} does not fit: {why}; \
                 leave out --variant and --rule, or give another net"
            );
        }
        let warning = (net.variant != *variant).then(|| {
            format!("the net {name} was trained on {}, and here plays {variant}", net.variant)
        });
        Ok(FittedNet { checkpoint, warning })
    }

    /// [Fits](NamedNet::fit) the net to the variant, and makes it ready for inference.
    pub fn loaded_net(&self, variant: &Variant, warn: Warn) -> Result<LoadedNet> {
        let FittedNet { checkpoint, warning } = self.fit(variant)?;
        if let Some(warning) = warning {
            warn(&warning);
        }
        Ok(LoadedNet::new(Some(&checkpoint.net)))
    }
}
