//! Rounds a sparse net's input weights, so that a published site is a smaller download.
//!
//! It copies a checkpoint from standard input to standard output. docs/performance.md has the command
//! that made Neo-Andernach's builtin net.

use std::error::Error;
use std::io::{Read, Write, stdin, stdout};

use andernach_network::Net;

fn main() -> Result<(), Box<dyn Error>> {
    let step = std::env::args().nth(1).and_then(|step| step.parse().ok());
    let step = step.ok_or("give a step from 1 to 255, as in: round_net 16 < NET > ROUNDED")?;
    let mut checkpoint = Vec::new();
    stdin().read_to_end(&mut checkpoint)?;
    let mut net = Net::decode(&checkpoint)?;
    if !net.architecture.is_sparse() {
        return Err("this is a ResNet; give a sparse net".into());
    }
    net.round_inputs(step);
    Ok(stdout().write_all(&net.encode())?)
}
