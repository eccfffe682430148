//! The files that `openings` writes beside its report: the tables, the trees as PGN (`variations`)
//! and the balanced positions (`suite`).

use anyhow::Result;
use serde_json::{Value, json};

use super::{Openings, TreePosition, suite, variations};
use crate::Job;
use crate::report::{joined, to_csv};

fn move_rows(position: &TreePosition) -> impl Iterator<Item = Value> {
    let place = json!({ "fen": position.fen, "line": position.line });
    position.moves.iter().map(move |figures| joined(place.clone(), figures))
}

pub fn write(openings: &Openings, job: &Job) -> Result<()> {
    let Openings { positions, book, .. } = openings;
    job.write("openings.csv", to_csv(positions.iter().flat_map(move_rows))?)?;
    let lists = json!({ "positions": positions, "book": book });
    job.write_json("openings.json", &joined(json!(openings), &lists))?;
    job.write("openings.pgn", variations::tree_pgn(positions))?;
    if let Some(forced) = &openings.forced {
        let rows = forced.moves.iter().map(|mv| joined(json!({ "tier": mv.tier }), &mv.figures));
        job.write("forced.csv", to_csv(rows)?)?;
    }
    if !book.is_empty() {
        job.write("book.pgn", variations::book_pgn(book))?;
    }
    let suite = suite::balanced(positions, book);
    if suite.is_empty() {
        job.observer.note(
            "note: balanced.epd is empty, since no position is both level and well known; add \
             games, or a --book",
        );
    }
    job.write("balanced.epd", suite)
}
