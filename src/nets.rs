//! The flags that name a net and its search, and learning a game on its first use.

use andernach_network::{LoadedNet, Net};
use andernach_players::{Algorithm, FittedNet, NetSearcher, SearchOptions, Task};
pub use andernach_players::{BUILTIN, NamedNet, builtin};
use andernach_rules::Variant;
use andernach_store::DataFolder;
use andernach_support::{Mistake, refuse};
use anyhow::Result;
use clap::Args;

use crate::common::Common;
use crate::output;

pub const HELP: &str = "A checkpoint file, a run directory for its newest net, or \"builtin\"";

pub const CAN_LEARN: bool = cfg!(feature = "torch");

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct SearchFlag {
    /// How a net searches: pvs is alpha-beta, and mcts is Monte Carlo tree search. auto uses pvs
    /// for a limit of time, and mcts for a limit of nodes or a resnet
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

    pub fn searcher(&self, variant: &Variant, common: &Common) -> Result<NetSearcher> {
        Ok(NetSearcher::new(loaded_net(&self.net, variant, common)?, self.options))
    }
}

pub fn load(name: &str) -> Result<NamedNet> {
    Ok(NamedNet::load(name, &output::warn)?)
}

/// If the net is `builtin` and the variant has none, learns one now. A build that cannot will play
/// with another game's net.
pub fn learn_if_needed(net: &NamedNet, variant: &Variant, common: &Common) -> Result<()> {
    if !CAN_LEARN || !net.needs_lesson(variant) {
        return Ok(());
    }
    let data = DataFolder::of_user()?;
    let time = output::clock(data.first_lesson.as_secs_f64());
    output::note(&match data.find(variant) {
        Some(_) => format!("{variant} has been learned for under {time}. Finishing that now."),
        None => format!("{variant} has no net yet. Learning it takes {time}, this once."),
    });
    Task::learn(&data, variant, None, common.threads())?.run()?;
    if net.needs_lesson(variant) {
        refuse!(
            "{variant} has not been learned; run the command again, or give a net with --net. If \
             {} cannot be written, set ANDERNACH_DATA to a folder that can",
            data.runs_folder().display()
        );
    }
    output::note("To make it stronger, give \"andernach learn\" the same game and a --time.");
    Ok(())
}

/// [`learn_if_needed`], for a judgement that another game's net must not give. `what` names it.
pub fn require_learned(
    net: &NamedNet,
    variant: &Variant,
    what: &str,
    common: &Common,
) -> Result<()> {
    if !CAN_LEARN && net.needs_lesson(variant) {
        refuse!(
            "{what} needs a net of {variant}, which a build without libtorch cannot learn; give \
             one with --net, or build without --no-default-features"
        );
    }
    learn_if_needed(net, variant, common)
}

/// Has the name stand for one net from now on, though a learned game's run may train on.
pub fn settle(net: &mut NamedNet, variant: &Variant, common: &Common) -> Result<()> {
    learn_if_needed(net, variant, common)?;
    let FittedNet { checkpoint, warning } = net.fit(variant)?;
    output::warn_all(warning.as_slice());
    net.replace(checkpoint);
    Ok(())
}

pub fn loaded_net(net: &NamedNet, variant: &Variant, common: &Common) -> Result<LoadedNet> {
    learn_if_needed(net, variant, common)?;
    Ok(net.loaded_net(variant, &output::warn)?)
}

/// What `--init builtin` stands for: the net of the first of these variants that has one. If none
/// has, the error calls the variant to be trained `name`.
pub fn builtin_init(variants: &[&Variant], name: &str) -> Result<Net> {
    variants.iter().copied().find_map(builtin).ok_or_else(|| no_builtin_init(name))
}

pub fn no_builtin_init(name: &str) -> anyhow::Error {
    let fix = "give --init a net of a related game, or leave it out";
    Mistake(format!("{name} has no builtin net; {fix}")).into()
}

/// The variant to play: the one that is asked for, or else that of the first net that has one.
pub fn variant<'a>(
    common: &Common,
    nets: impl IntoIterator<Item = &'a NamedNet>,
) -> Result<Variant> {
    common.variant_or(nets.into_iter().find_map(NamedNet::variant))
}
