//! Serves the reports of the page's studies, and the files that they link to.

use std::path::{Component, Path};

use andernach_rules::Variant;
use andernach_store::{DataFolder, Directory, Storage};
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::Shared;

const REPORT: &str = "report.html";
/// A report is one file, with its style and its script inside. It may ask the server for nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
    img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// Where the page finds the report of this game's study, if there is one.
pub fn address(data: &DataFolder, variant: &Variant) -> Option<String> {
    let folder = data.study_path(variant);
    let name = folder.file_name()?.to_str()?;
    folder.join(REPORT).is_file().then(|| format!("studies/{name}/{REPORT}"))
}

/// None unless the path stays among the studies, and names a kind of file that reports link to.
fn content_type(path: &Path) -> Option<&'static str> {
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    match path.extension().filter(|_| is_inside)?.to_str()? {
        "html" => Some("text/html; charset=utf-8"),
        "csv" | "epd" | "json" | "md" | "pgn" | "toml" => Some("text/plain; charset=utf-8"),
        _ => None,
    }
}

pub async fn file(State(app): Shared, extract::Path(path): extract::Path<String>) -> Response {
    let Some(kind) = content_type(Path::new(&path)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let studies = Directory(app.workshop.data.studies_folder());
    let Ok(Ok(Some(bytes))) = tokio::task::spawn_blocking(move || studies.get(&path)).await else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)];
    (headers, bytes).into_response()
}
