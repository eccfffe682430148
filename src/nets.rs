//! What a NET on the command line means.

use std::path::Path;

use andernach_network::{Brain, Net};
use andernach_rules::Variant;
use andernach_selfplay::nets;
use andernach_store::{Run, is_url, refuse};
use anyhow::Result;

use crate::common::Common;
use crate::output;

pub const BUILTIN: &str = "builtin";
pub const HELP: &str = "A checkpoint file, a run directory for its newest net, or \"builtin\"";

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../nets/", $name, ".safetensors")))),*]
    };
}

static SHIPPED: [(&str, &[u8]); 8] = shipped![
    "neo-andernach",
    "andernach",
    "anti-andernach",
    "super-andernach",
    "chess",
    "nachtmahr",
    "amiral",
    "bachelor-nearlydouble"
];

/// The shipped net that can play this variant, if there is one.
pub fn builtin(variant: &Variant) -> Option<Net> {
    let (_, file) = SHIPPED.iter().find(|(name, _)| variant.is_named(name))?;
    let net = Net::decode(file).expect("the shipped nets are whole");
    net.mismatch(variant).is_none().then_some(net)
}

/// A NET as the user named it, before the variant is known.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    /// None for `builtin`, which depends on the variant.
    pub net: Option<Net>,
}

impl Named {
    pub fn load(name: &str) -> Result<Named> {
        let path = Path::new(name);
        let net = match name {
            BUILTIN => None,
            _ if path.is_dir() || is_url(path) && !name.ends_with(".safetensors") => {
                Some(nets::newest(&Run::open(path)?, &output::warn)?)
            }
            _ if path.exists() || is_url(path) => Some(nets::from_file(path)?),
            _ => refuse!(
                "there is no net {name:?}; give a checkpoint file, a run directory or \"builtin\""
            ),
        };
        Ok(Named { name: name.into(), net })
    }

    pub fn variant(&self) -> Option<&Variant> {
        self.net.as_ref().map(|net| &net.variant)
    }

    /// The net for this variant, if there is one, and what the user should know about it.
    pub fn fit(&self, variant: &Variant) -> Result<(Option<Net>, Option<String>)> {
        let name = &self.name;
        let Some(net) = self.net.clone().or_else(|| builtin(variant)) else {
            return Ok((
                None,
                Some(format!("there is no net for {variant}, so search uses uniform priors")),
            ));
        };
        if let Some(why) = net.mismatch(variant) {
            refuse!(
                "the net {name} does not fit: {why}; leave out --variant and --rule, or give another net"
            );
        }
        let warning =
            format!("the net {name} was trained on {}, and here plays {variant}", net.variant);
        let warning = (net.variant != *variant).then_some(warning);
        Ok((Some(net), warning))
    }

    pub fn brain(&self, variant: &Variant) -> Result<Brain> {
        let (net, warning) = self.fit(variant)?;
        warning.as_deref().map(output::warn);
        Ok(Brain::new(net.as_ref()))
    }
}

/// The variant to play: the one that is asked for, or else that of the first net that has one.
pub fn variant<'a>(common: &Common, nets: impl IntoIterator<Item = &'a Named>) -> Result<Variant> {
    common.variant_or(nets.into_iter().find_map(Named::variant))
}
