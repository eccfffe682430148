//! The one thread that evaluates `resnet`s on a GPU, for any number of threads and games.
//!
//! It joins the waiting jobs for a net into one batch. It outlives the nets, since cuDNN keeps a
//! cache for each thread that has called it and never frees one.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use crossbeam_channel::{Receiver, Sender};

use super::{Inputs, Outputs, Resnet};

/// No more jobs join a batch that has so many positions.
const FULL_BATCH: usize = 2048;

/// Positions that wait for the serving thread.
pub struct BatchRequest {
    pub net: Arc<Resnet>,
    pub inputs: Inputs,
    pub reply: Sender<Outputs>,
}

static SERVER: LazyLock<Sender<BatchRequest>> = LazyLock::new(|| {
    let (jobs, queue) = crossbeam_channel::unbounded();
    std::thread::spawn(move || serve(&queue));
    jobs
});

/// Has the serving thread evaluate these positions, and waits for it.
pub fn evaluate(net: &Arc<Resnet>, inputs: Inputs) -> Outputs {
    let (reply, answer) = crossbeam_channel::bounded(1);
    let _ = SERVER.send(BatchRequest { net: net.clone(), inputs, reply });
    answer.recv().expect("libtorch failed, as shown above")
}

fn serve(queue: &Receiver<BatchRequest>) {
    let mut waiting = VecDeque::new();
    while let Some(first) = waiting.pop_front().or_else(|| queue.recv().ok()) {
        waiting.extend(queue.try_iter());
        let mut positions = first.inputs.counts.len();
        let mut batch = vec![first];
        while positions < FULL_BATCH
            && let Some(place) = waiting.iter().position(|job| Arc::ptr_eq(&job.net, &batch[0].net))
        {
            positions += waiting[place].inputs.counts.len();
            batch.extend(waiting.remove(place));
        }
        run_batch(&batch);
    }
}

/// Evaluates jobs for one net together, and sends each its part of the outputs.
pub fn run_batch(jobs: &[BatchRequest]) {
    let net = &jobs[0].net;
    let mut all = Inputs::default();
    for job in jobs {
        all.append(&job.inputs, net.features.area());
    }
    let outputs = net.compute(&all);
    let mut values = outputs.values.into_iter();
    let mut logits = outputs.logits.into_iter();
    for BatchRequest { inputs, reply, .. } in jobs {
        let _ = reply.send(Outputs {
            values: values.by_ref().take(inputs.counts.len()).collect(),
            logits: logits.by_ref().take(inputs.moves.len()).collect(),
        });
    }
}
