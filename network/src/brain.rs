use std::sync::Arc;

use andernach_search::{Evaluator, Uniform};

use crate::{FastNet, Net, SparseEvaluator};

/// What guides a search: a net that is ready to play, or nothing. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Brain(Option<Arc<FastNet>>);

impl Brain {
    pub fn new(net: Option<&Net>) -> Brain {
        Brain(net.map(FastNet::new))
    }

    /// One for each thread.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        match &self.0 {
            Some(net) => Box::new(SparseEvaluator::new(net.clone())),
            None => Box::new(Uniform),
        }
    }
}
