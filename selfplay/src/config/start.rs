//! The net that a run starts from, and the settings that go with it.

use andernach_network::Net;
use andernach_store::Manifest;
use andernach_support::{Mistake, refuse};

use super::Config;

impl Config {
    /// The defaults for a run that starts from this net, if any: they have its kind and sizes, and
    /// its inputs beside the usual ones.
    pub fn starting_from(init: Option<&Net>) -> Config {
        let mut config = Config::default();
        if let Some(net) = init {
            config.network = config.network.shaped_like(net.architecture);
            config.inputs = config.inputs.union(net.architecture.inputs());
        }
        config
    }

    /// The net of step 0: `init` carried over to the run's game and inputs, or else a random one.
    pub fn first_net(&self, manifest: &Manifest, init: Option<&Net>) -> Result<Net, Mistake> {
        let Some(init) = init else {
            return Ok(Net::random(&manifest.variant, self.architecture(), manifest.seed));
        };
        if self.architecture() != init.architecture.with_inputs(self.inputs) {
            refuse!(
                "the --init net has another shape than [network] asks for; leave those settings out"
            );
        }
        match init.continued(&manifest.variant, self.inputs) {
            Ok(net) => Ok(net),
            Err(why) => refuse!("the --init net does not fit: {why}; give a net of this variant"),
        }
    }
}
