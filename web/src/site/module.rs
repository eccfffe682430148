//! Finds the WebAssembly module, which is built apart from the program.

use std::path::PathBuf;
use std::{env, fs, io};

use andernach_answers::site::SOURCES;
use andernach_support::{Error, refuse};
use anyhow::Result;

/// The environment variable that names the module, if that is not beside the program.
const VARIABLE: &str = "ANDERNACH_WASM";
const FILE: &str = "andernach.wasm";

/// A module that was built from the same sources as this program.
pub struct Module(Vec<u8>);

fn path() -> io::Result<PathBuf> {
    match env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        Some(named) => Ok(named.into()),
        // The program may have been started through a link.
        None => Ok(env::current_exe()?.canonicalize()?.with_file_name(FILE)),
    }
}

impl Module {
    pub fn find() -> Result<Module> {
        let path = path()?;
        let place = path.display();
        let fix = format!(
            "run scripts/wasm in the checkout that this program was built from. If the file that \
             it prints is not this one, copy it here, or name it in {VARIABLE}"
        );
        if !path.is_file() {
            refuse!("a site needs the WebAssembly module {place}, which is missing; {fix}");
        }
        let bytes = fs::read(&path).map_err(|cause| Error::io("read", &place, cause))?;
        let has_sources = bytes.windows(SOURCES.len()).any(|text| text == SOURCES.as_bytes());
        if !bytes.starts_with(b"\0asm") || !has_sources {
            refuse!("{place} is not the WebAssembly module of this build; {fix}");
        }
        Ok(Module(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}
