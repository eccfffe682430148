//! A net of either kind in the form that evaluates positions, so that callers need not know which
//! kind they have.

use std::sync::Arc;

use andernach_search::{Evaluator, ParallelMcts, Uniform};

use crate::{Architecture, FastNet, Net, SparseEvaluator};

/// What guides a search: a net that is ready to play, or nothing. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum LoadedNet {
    /// No net: all moves and all positions look alike.
    Uniform,
    Sparse(Arc<FastNet>),
    #[cfg(feature = "torch")]
    Resnet(Arc<crate::resnet::Resnet>),
}

impl LoadedNet {
    pub fn new(net: Option<&Net>) -> LoadedNet {
        let Some(net) = net else { return LoadedNet::Uniform };
        match net.architecture {
            Architecture::Sparse { .. } => LoadedNet::Sparse(FastNet::new(net)),
            #[cfg(feature = "torch")]
            Architecture::Resnet { .. } => LoadedNet::Resnet(crate::resnet::Resnet::new(net)),
            #[cfg(not(feature = "torch"))]
            Architecture::Resnet { .. } => {
                unreachable!("without libtorch no resnet is read or made")
            }
        }
    }

    /// A search on so many threads. A resnet gains more from batches, so it gets only one thread.
    pub fn parallel_mcts(&self, threads: usize) -> ParallelMcts {
        let takes_threads = matches!(self, LoadedNet::Uniform | LoadedNet::Sparse(_));
        ParallelMcts::new(if takes_threads { threads } else { 1 }, || self.evaluator())
    }

    /// A new evaluator, which shares the weights. Each thread needs its own.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        match self {
            LoadedNet::Uniform => Box::new(Uniform),
            LoadedNet::Sparse(net) => Box::new(SparseEvaluator::new(net.clone())),
            #[cfg(feature = "torch")]
            LoadedNet::Resnet(net) => Box::new(net.evaluator()),
        }
    }
}
