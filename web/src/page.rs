//! The page's files, which are part of the program.

use andernach_analysis::report::PIECE_ART;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use include_dir::{Dir, include_dir};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

pub fn index_html() -> String {
    include_str!("../page/index.html").replace("<!-- pieces -->", PIECE_ART)
}

pub async fn index() -> Html<String> {
    Html(index_html())
}

/// None for a file that no browser loads.
fn content_type(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.')? {
        (_, "css") => Some("text/css; charset=utf-8"),
        (_, "js") => Some("text/javascript; charset=utf-8"),
        _ => None,
    }
}

/// Each with its name.
pub fn scripts_and_styles() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files =
        PAGE.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    files.filter(|(name, _)| content_type(name).is_some())
}

pub async fn file(Path(name): Path<String>) -> Response {
    match PAGE.get_file(&name).zip(content_type(&name)) {
        Some((file, kind)) => ([(header::CONTENT_TYPE, kind)], file.contents()).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
