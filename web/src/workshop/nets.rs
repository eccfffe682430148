//! The learned net of any game, as it stands at each request.

use std::sync::Mutex;

use andernach_answers::Learner;
use andernach_network::{LoadedNet, Net};
use andernach_players::{NamedNet, checkpoints, stand_in};
use andernach_rules::Variant;
use andernach_store::{DataFolder, Series};
use andernach_support::lock;
use anyhow::{Result, bail};

struct CachedNet {
    variant: Variant,
    /// None for another game's net, which stands in until the run has one.
    step: Option<u64>,
    loaded_net: LoadedNet,
}

pub struct LearnedNets {
    data: DataFolder,
    can_learn: bool,
    last: Mutex<Option<CachedNet>>,
}

impl LearnedNets {
    pub fn new(data: DataFolder, can_learn: bool) -> LearnedNets {
        LearnedNets { data, can_learn, last: Mutex::new(None) }
    }
}

impl Learner for LearnedNets {
    fn net(&self, variant: &Variant) -> Result<Net> {
        match self.data.find(variant) {
            Some(game) if self.data.is_ready(&game) => Ok(checkpoints::newest(&game.run, &|_| {})?),
            _ if self.can_learn => {
                bail!("the bot has not learned this game yet; wait until it has")
            }
            _ => bail!("this needs a net of the game, which a build without libtorch cannot learn"),
        }
    }

    fn loaded_net(&self, variant: &Variant) -> Result<LoadedNet> {
        let game = self.data.find(variant);
        let step = game.as_ref().and_then(|game| game.run.numbers(Series::Nets).ok()?.pop());
        let mut last = lock(&self.last);
        if let Some(last) =
            last.as_ref().filter(|last| last.variant == *variant && last.step == step)
        {
            return Ok(last.loaded_net.clone());
        }
        let loaded_net = match game.filter(|_| step.is_some()) {
            Some(game) => {
                game.mark_used();
                LoadedNet::new(Some(&checkpoints::newest(&game.run, &|_| {})?))
            }
            None if self.can_learn => stand_in(variant),
            None => NamedNet::builtin().loaded_net(variant, &|_| {})?,
        };
        *last = Some(CachedNet { variant: variant.clone(), step, loaded_net: loaded_net.clone() });
        Ok(loaded_net)
    }
}
