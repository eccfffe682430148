//! Variant files, with the Betza notation and the lists of squares inside them.

#![no_main]

use andernach_fuzz::{source, try_out};
use andernach_rules::Variant;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // It may extend a builtin variant, but no other file.
    if let Ok(variant) = Variant::load(source(bytes), |_, name| Err(name.into())) {
        try_out(&variant);
    }
});
