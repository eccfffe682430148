//! The flags that name a net and its search.

use std::path::Path;

use andernach_network::{LoadedNet, Net};
use andernach_players::{Algorithm, NetSearcher, SearchOptions};
pub use andernach_players::{BUILTIN, NamedNet, builtin};
use andernach_rules::Variant;
use andernach_store::out;
use andernach_support::refuse;
use anyhow::Result;
use clap::Args;
use serde_json::Value;

use crate::common::Common;
use crate::output;

pub const HELP: &str = "A checkpoint file, a run directory for its newest net, or \"builtin\"";

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct SearchFlag {
    /// pvs is alpha-beta over the net. auto takes it for a limit of time, and mcts for a limit of
    /// nodes or a resnet
    #[arg(long = "search", value_name = "auto|mcts|pvs", default_value_t)]
    pub algorithm: Algorithm,
}

/// A NET with its search, for a command that has one player.
pub struct NetPlayer {
    pub net: NamedNet,
    pub options: SearchOptions,
}

impl NetPlayer {
    pub fn load(text: &str, search: SearchFlag, threads: usize) -> Result<NetPlayer> {
        let mut options = SearchOptions::new(search.algorithm, threads);
        let net = NamedNet::load_with_settings(text, &mut options, &output::warn)?;
        Ok(NetPlayer { net, options })
    }

    pub fn searcher(&self, variant: &Variant) -> Result<NetSearcher> {
        Ok(NetSearcher::new(loaded_net(&self.net, variant)?, self.options))
    }
}

pub fn load(name: &str) -> Result<NamedNet> {
    Ok(NamedNet::load(name, &output::warn)?)
}

/// Has `builtin` mean the nets that the measurement in `out` began with, whose checksums are in its
/// file of `terms`. A file that cannot be read is refused later, when the terms are checked.
pub fn resume<'a>(
    nets: impl IntoIterator<Item = &'a mut NamedNet>,
    out: Option<&Path>,
    terms: &str,
) {
    let Some(Ok(Some(terms))) = out.map(|folder| out::read_state(folder, terms)) else { return };
    let listed = terms["nets"].as_array().into_iter().flatten();
    let checksums: Vec<String> = listed.filter_map(Value::as_str).map(String::from).collect();
    for net in nets {
        net.resume_with(checksums.clone());
    }
}

pub fn loaded_net(net: &NamedNet, variant: &Variant) -> Result<LoadedNet> {
    Ok(net.loaded_net(variant, &output::warn)?)
}

/// What `--init builtin` stands for: the net of the first of these variants that has one. If none
/// has, the error calls the variant to be trained `name`.
pub fn builtin_init(variants: &[&Variant], name: &str) -> Result<Net> {
    let Some(net) = variants.iter().copied().find_map(builtin) else {
        refuse!("{name} has no builtin net; give --init a net of a related game, or leave it out");
    };
    Ok(net)
}

/// The variant to play: the one that is asked for, or else that of the first net that has one.
pub fn variant<'a>(
    common: &Common,
    nets: impl IntoIterator<Item = &'a NamedNet>,
) -> Result<Variant> {
    common.variant_or(nets.into_iter().find_map(NamedNet::variant))
}
