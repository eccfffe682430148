//! The lines that come from the other side of a pipe, with the time at which each came.

use std::io::{BufRead, BufReader, Read};
use std::time::Instant;

use crossbeam_channel::Receiver;

/// The most bytes of a line that are read. The rest of it is dropped.
const LONGEST: u64 = 1 << 20;

pub struct Line {
    pub text: String,
    pub arrived: Instant,
}

/// Reads lines on a thread of their own, so that waiting for one can be cut short.
pub fn spawn(input: impl Read + Send + 'static) -> Receiver<Line> {
    let (sender, receiver) = crossbeam_channel::bounded(64);
    std::thread::spawn(move || {
        let (mut input, mut bytes) = (BufReader::new(input), Vec::new());
        while let Ok(1..) = input.by_ref().take(LONGEST).read_until(b'\n', &mut bytes) {
            if bytes.len() as u64 == LONGEST && !bytes.ends_with(b"\n") {
                let _ = input.skip_until(b'\n');
            }
            let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().into();
            if sender.send(Line { text, arrived: Instant::now() }).is_err() {
                break;
            }
            bytes.clear();
        }
    });
    receiver
}
