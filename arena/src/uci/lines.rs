//! The lines that come from the other side of a pipe, with the time at which each came.

use std::io::{BufRead, BufReader, Read};
use std::time::Instant;

use crossbeam_channel::Receiver;

/// The most bytes of a line that are read. The rest of it is dropped.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// The reading thread waits once this many lines are unread.
const MAX_QUEUED_LINES: usize = 64;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A line of text, trimmed, and when it was read.
pub struct ReceivedLine {
    pub text: String,
    pub arrived: Instant,
}

/// Reads lines on a thread of their own, so that waiting for one can be cut short.
pub fn spawn(input: impl Read + Send + 'static) -> Receiver<ReceivedLine> {
    let (sender, receiver) = crossbeam_channel::bounded(MAX_QUEUED_LINES);
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        let mut bytes = Vec::new();
        while let Ok(1..) = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes) {
            if bytes.len() as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
                let _ = input.skip_until(b'\n');
            }
            let text =
                String::from_utf8_lossy(&bytes).trim_start_matches(BYTE_ORDER_MARK).trim().into();
            if sender.send(ReceivedLine { text, arrived: Instant::now() }).is_err() {
                break;
            }
            bytes.clear();
        }
    });
    receiver
}
