//! Hashes the sources that go into the WebAssembly module. The module and the program are built
//! apart, and `publish` takes only a module whose hash is its own.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

const FOLDERS: [&str; 9] = [
    "../answers/src",
    "../bot/src",
    "../messages/src",
    "../network/src",
    "../rules/src",
    "../rules/variants",
    "../search/src",
    "../support/src",
    "../wasm/src",
];

fn add(hash: &mut Xxh3, path: &Path) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths: Vec<PathBuf> = entries.collect::<io::Result<_>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| add(hash, path));
    }
    // An editor's swap file is no source.
    if path.extension().is_some_and(|kind| kind == "rs" || kind == "toml" || kind == "ini") {
        hash.update(&fs::read(path)?);
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        add(&mut hash, Path::new(folder))?;
    }
    println!("cargo::rustc-env=SOURCES_HASH={:016x}", hash.digest());
    Ok(())
}
