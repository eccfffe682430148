use std::sync::Arc;

use andernach_search::{Evaluator, Team, Uniform};

use crate::{Architecture, FastNet, Net, SparseEvaluator};

/// What guides a search: a net that is ready to play, or nothing. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Brain {
    Uniform,
    Sparse(Arc<FastNet>),
    #[cfg(feature = "torch")]
    Resnet(Arc<crate::resnet::Resnet>),
}

impl Brain {
    pub fn new(net: Option<&Net>) -> Brain {
        match net.map(|net| (net, net.architecture)) {
            None => Brain::Uniform,
            Some((net, Architecture::Sparse { .. })) => Brain::Sparse(FastNet::new(net)),
            #[cfg(feature = "torch")]
            Some((net, Architecture::Resnet { .. })) => {
                Brain::Resnet(crate::resnet::Resnet::new(net))
            }
            #[cfg(not(feature = "torch"))]
            Some(_) => unreachable!("without libtorch no resnet is read or made"),
        }
    }

    /// A resnet gains more from batches than from threads, so it gets one.
    pub fn team(&self, threads: usize) -> Team {
        let takes_threads = matches!(self, Brain::Uniform | Brain::Sparse(_));
        Team::new(if takes_threads { threads } else { 1 }, || self.evaluator())
    }

    /// One for each thread.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        match self {
            Brain::Uniform => Box::new(Uniform),
            Brain::Sparse(net) => Box::new(SparseEvaluator::new(net.clone())),
            #[cfg(feature = "torch")]
            Brain::Resnet(net) => Box::new(net.single()),
        }
    }
}
