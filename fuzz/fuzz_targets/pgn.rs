//! PGN files, with their variations, and the tags that name or define a variant.

#![no_main]

use andernach_rules::Variant;
use andernach_rules::pgn::{Reader, Writer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for entry in Reader::new(bytes).keeping_all().flatten() {
        let Ok(variant) = entry.variant(&Variant::default()) else { continue };
        if let Ok(record) = entry.replay(&variant) {
            let (tree, _) = entry.tree(&record);
            assert!(!Writer::of_tree(&tree).to_string().is_empty());
        }
    }
});
