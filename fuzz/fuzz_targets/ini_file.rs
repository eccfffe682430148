//! Fairy-Stockfish's `variants.ini`.

#![no_main]

use andernach_fuzz::{source, try_out};
use andernach_rules::IniFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = IniFile::parse(source(bytes)) else { return };
    for variant in file.names().flat_map(|name| file.variant(name)) {
        try_out(&variant);
    }
});
