//! The page's files, which are part of the program.

use andernach_analysis::report::PIECE_ART;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

macro_rules! page_files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = page_files! {
    "style.css" "board.css"
    "address.js" "analyse.js" "api.js" "app.js" "banner.js" "board.js" "controls.js" "dom.js"
    "editor.js" "exchange.js" "explore.js" "game.js" "graph.js" "hands.js" "input.js" "lines.js"
    "main.js" "moves.js" "notice.js" "pieces.js" "play.js" "promotion.js" "review.js" "rules.js"
    "saved.js" "storage.js" "tree.js" "variants.js" "watch.js"
};

pub async fn index() -> Html<String> {
    Html(include_str!("../page/index.html").replace("<!-- pieces -->", PIECE_ART))
}

pub async fn file(Path(name): Path<String>) -> Response {
    let Some(&(_, text)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = if name.ends_with(".css") {
        "text/css; charset=utf-8"
    } else {
        "text/javascript; charset=utf-8"
    };
    ([(header::CONTENT_TYPE, kind)], text).into_response()
}
