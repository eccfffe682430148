//! A game as a static site: the page, with a WebAssembly module in the server's place.
//!
//! The large files are compressed here and unpacked by the page, since not every host would compress
//! them. They are zlib streams and not gzip files, which some hosts unpack on the way.

mod download;
mod module;
mod openings;

use std::collections::BTreeMap;
use std::io::Write;

use andernach_answers::site::{Openings, game_file, openings_file};
use andernach_network::Net;
use andernach_rules::Variant;
use andernach_support::refuse;
use anyhow::Result;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use html_escape::encode_safe as escape;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

pub(crate) use self::download::download;
pub use self::module::Module;
pub use self::openings::{abridged, usual_openings};
use crate::page;

/// The browser holds the page to this, so that it can ask nothing of any other host.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    worker-src 'self' blob:; img-src 'self' data:; base-uri 'none'";
/// The service worker, and its line that stands for the site's files.
const OFFLINE_SCRIPT: &str = "offline.js";
const OFFLINE_BLANK: &str = r#"{ version: "", files: ["index.html"] }"#;
const STUDY_FOLDER: &str = "study";

/// By their paths in the site.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Site {
    variant: Variant,
    net: Net,
    pub openings: Vec<Openings>,
    /// A study's `report.html` and the reports that it links to, by their paths in its folder.
    pub study: Files,
}

fn compressed(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// Blanks the lines that hold only a comment, which are a third of the page's compressed size. The
/// others keep their numbers. No string in the page's files has a line that starts like a comment.
fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    let mut is_in_block = false;
    for line in text.lines() {
        let mut code = line.trim_start();
        is_in_block |= code.starts_with("/*");
        if is_in_block {
            let after = code.split_once("*/").map(|(_, after)| after);
            is_in_block = after.is_none();
            code = after.unwrap_or_default();
        } else if code.starts_with("//") {
            code = "";
        } else {
            code = line;
        }
        kept.extend([code, "\n"]);
    }
    kept
}

/// Gives the service worker the list of files to keep. The hash makes its text change with any of
/// theirs, which is how a browser learns to fetch them again.
fn fill_in_offline_script(files: &mut Files) {
    let script = files.remove(OFFLINE_SCRIPT).expect("the page has a service worker");
    let mut hash = Xxh3::new();
    for content in files.values() {
        hash.update(content);
    }
    let version = format!("{:016x}", hash.digest());
    let site = json!({ "version": version, "files": files.keys().collect::<Vec<_>>() });
    let script = String::from_utf8_lossy(&script).replace(OFFLINE_BLANK, &site.to_string());
    files.insert(OFFLINE_SCRIPT.into(), script.into());
}

impl Site {
    /// The net must fit the variant.
    pub fn new(variant: Variant, net: Net) -> Result<Site> {
        if !net.architecture.is_sparse() {
            refuse!("a resnet needs libtorch, which no browser has; publish a sparse net");
        }
        Ok(Site { variant, net, openings: Vec::new(), study: Files::new() })
    }

    /// The page learns from the `andernach-site` tag that it has no server.
    fn index(&self) -> String {
        let name = self.variant.to_string();
        let name = escape(&name);
        let description = escape(self.variant.description());
        let mut head = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n  \
             <title>{name}</title>\n  \
             <meta name=\"description\" content=\"{description}\">\n  \
             <meta name=\"andernach-site\" content=\"{name}\">\n  \
             <link rel=\"stylesheet\" href=\"site.css\">"
        );
        if !self.study.is_empty() {
            let report = format!("{STUDY_FOLDER}/report.html");
            head += &format!("\n  <meta name=\"andernach-study\" content=\"{report}\">");
        }
        let heading = format!(
            "<h1>{name}</h1>\n    \
             <p id=\"loading\">Loading the game…<span id=\"from-disk\"> If nothing happens, this \
             page was opened from a disk. It has to come from a web server.</span></p>"
        );
        page::index_html()
            .replace("<title>andernach</title>", &head)
            .replace("<h1>andernach</h1>", &heading)
    }

    pub fn files(&self, module: &Module) -> Result<Files> {
        let game = game_file(&self.variant, &self.net, &self.openings)?;
        let mut files = Files::from([
            ("index.html".into(), self.index().into()),
            ("engine.bin".into(), compressed(module.bytes())?),
            ("game.bin".into(), compressed(&game)?),
            ("openings.bin".into(), compressed(&openings_file(&self.openings)?)?),
            ("andernach-license.txt".into(), include_bytes!("../../../LICENSE-MIT").into()),
        ]);
        for (name, text) in page::scripts_and_styles() {
            files.insert(name.into(), without_comments(text).into());
        }
        for (path, report) in &self.study {
            files.insert(format!("{STUDY_FOLDER}/{path}"), report.clone());
        }
        fill_in_offline_script(&mut files);
        Ok(files)
    }
}
