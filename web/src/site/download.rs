//! The site of the variant on view, as a zip file for the page to download.

use std::io::{Cursor, Write};

use andernach_analysis::Job;
use andernach_messages::{NetId, Ruleset};
use andernach_support::Observer;
use anyhow::{Context, Result};
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Files, Module, Site, usual_openings};
use crate::{Library, Reply, Shared};

#[derive(Deserialize)]
pub struct Request {
    #[serde(flatten)]
    ruleset: Ruleset,
    net: Option<NetId>,
}

/// The page shows only that it is waiting.
struct Unobserved;

impl Observer for Unobserved {
    fn note(&self, _: &str) {}
}

/// The large files are compressed already, so all are only stored.
fn zipped(files: &Files) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, content) in files {
        zip.start_file(path, stored)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn archive(library: &Library, request: &Request) -> Result<Vec<u8>> {
    let module = Module::find()?;
    let variant = library.contents.variant_of(&request.ruleset)?;
    let net = request.net.context("a site needs a bot, and so a net; choose one in the menu")?;
    let net = library.contents.net(net, &variant)?;
    let mut site = Site::new(variant, net)?;
    let job =
        Job { threads: library.threads, observer: &Unobserved, out: None, command: String::new() };
    site.openings.push(usual_openings(&site, 0, &job)?);
    zipped(&site.files(&module)?)
}

pub async fn download(State(app): Shared, Json(request): Json<Request>) -> Reply<Response> {
    let zip = tokio::task::spawn_blocking(move || archive(&app.library, &request)).await??;
    Ok(([(header::CONTENT_TYPE, "application/zip")], zip).into_response())
}
