//! A GUI's commands to our engine.

#![no_main]

use std::io::{Cursor, sink};

use andernach_players::{NamedNet, uci};
use andernach_rules::Variant;
use libfuzzer_sys::Corpus;

/// Commands with these words rightly open any file, or take all the memory or time that they ask for.
const COSTLY_WORDS: [&str; 5] = ["path", "file", "hash", "threads", "perft"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    if COSTLY_WORDS.iter().any(|word| text.contains(word)) {
        return Corpus::Reject;
    }
    let setup = uci::Setup {
        // A game with a small net starts quickly.
        variant: Variant::builtin("andernach").expect("it is built in"),
        is_variant_given: false,
        net: NamedNet::builtin(),
        search: Default::default(),
        baseline: None,
        can_learn: false,
        seed: 1,
    };
    // Each line is followed by `stop`, or a search might never end.
    let mut input = b"setoption name Hash value 1\n".to_vec();
    for line in bytes.split(|&byte| byte == b'\n') {
        input.extend([line, b"\nstop\n"].concat());
    }
    input.extend(b"quit\n");
    uci::serve(setup, Cursor::new(input), sink()).expect("the sink takes everything");
    Corpus::Keep
});
