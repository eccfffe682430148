use std::sync::Arc;

use andernach_search::{Evaluator, ParallelMcts, Uniform};

use crate::{Architecture, FastNet, Net, SparseEvaluator};

/// What guides a search: a net that is ready to play, or nothing. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum LoadedNet {
    Uniform,
    Sparse(Arc<FastNet>),
    #[cfg(feature = "torch")]
    Resnet(Arc<crate::resnet::Resnet>),
}

impl LoadedNet {
    pub fn new(net: Option<&Net>) -> LoadedNet {
        match net.map(|net| (net, net.architecture)) {
            None => LoadedNet::Uniform,
            Some((net, Architecture::Sparse { .. })) => LoadedNet::Sparse(FastNet::new(net)),
            #[cfg(feature = "torch")]
            Some((net, Architecture::Resnet { .. })) => {
                LoadedNet::Resnet(crate::resnet::Resnet::new(net))
            }
            #[cfg(not(feature = "torch"))]
            Some(_) => unreachable!("without libtorch no resnet is read or made"),
        }
    }

    /// A resnet gains more from batches than from threads, so it gets one.
    pub fn parallel_mcts(&self, threads: usize) -> ParallelMcts {
        let takes_threads = matches!(self, LoadedNet::Uniform | LoadedNet::Sparse(_));
        ParallelMcts::new(if takes_threads { threads } else { 1 }, || self.evaluator())
    }

    /// One for each thread.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        match self {
            LoadedNet::Uniform => Box::new(Uniform),
            LoadedNet::Sparse(net) => Box::new(SparseEvaluator::new(net.clone())),
            #[cfg(feature = "torch")]
            LoadedNet::Resnet(net) => Box::new(net.single()),
        }
    }
}
