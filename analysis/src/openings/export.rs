//! The files that `openings` writes beside its report.

use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Game, Move};
use anyhow::Result;
use serde_json::json;

use super::{BookPosition, Openings, Position};
use crate::Job;
use crate::report::{Csv, joined, numbered, percent};

/// A suite's positions score within this of a half, in at least so many games if they are the tree's.
const BALANCED: f64 = 0.05;
const SUITE_GAMES: u64 = 30;

/// A position in a list in which each comes after its parent and its better siblings.
struct Branch<'a> {
    game: &'a Game,
    origin: Option<(usize, Move)>,
    white_score: Option<f64>,
    games: Option<u64>,
}

fn tree_branches(positions: &[Position]) -> Vec<Branch<'_>> {
    let branches = positions.iter().map(|position| {
        let counts = position.counts();
        let white_score = counts.white_score();
        Branch {
            game: &position.game,
            origin: position.origin,
            white_score,
            games: Some(position.games),
        }
    });
    branches.collect()
}

fn book_branches(book: &[BookPosition]) -> Vec<Branch<'_>> {
    book.iter()
        .map(|p| Branch {
            game: &p.game,
            origin: p.origin,
            white_score: Some(p.white_score.into()),
            games: None,
        })
        .collect()
}

/// A move as it goes into the PGN, and the branch that it leads to.
type Ply = (String, Option<usize>);

fn write_moves(plies: &[Vec<Ply>], mut from: usize, words: &mut Vec<String>) {
    while let Some(((main, next), others)) = plies[from].split_first() {
        words.push(main.clone());
        for (text, next) in others {
            words.push(format!("({text}"));
            next.iter().for_each(|&next| write_moves(plies, next, words));
            words.last_mut().expect("a word was just added").push(')');
        }
        let Some(next) = next else { break };
        from = *next;
    }
}

/// One game, whose variations are these moves.
fn variations(root: &Game, event: &str, plies: &[Vec<Ply>]) -> String {
    let mut start = root.clone();
    start.rewind(0);
    let tags = Writer::new(&start).tag("Event", event).result(GameResult::Unfinished).to_string();
    let mut words = vec![crate::report::line(root, 0)];
    write_moves(plies, 0, &mut words);
    let options = textwrap::Options::new(79)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    format!(
        "{}\n\n{}\n",
        tags.split("\n\n").next().unwrap_or_default(),
        textwrap::fill((words.join(" ") + " *").trim(), options)
    )
}

fn tree_pgn(positions: &[Position]) -> String {
    let children: std::collections::HashMap<_, _> =
        positions.iter().enumerate().filter_map(|(i, p)| Some((p.origin?, i))).collect();
    let plies = positions.iter().enumerate().map(|(index, Position { game, moves, .. })| {
        let mut moves: Vec<_> =
            moves.iter().filter(|figures| game.check(figures.mv).is_ok()).collect();
        moves.sort_by_key(|figures| std::cmp::Reverse(figures.games));
        let ply = |figures: &super::MoveFigures| {
            let text = format!(
                "{} {{{} games, White {}}}",
                numbered(game, figures.mv),
                figures.games,
                percent(figures.white_score)
            );
            (text, children.get(&(index, figures.mv)).copied())
        };
        moves.into_iter().map(ply).collect()
    });
    variations(&positions[0].game, "andernach opening tree", &plies.collect::<Vec<_>>())
}

fn book_pgn(book: &[BookPosition]) -> String {
    let mut plies = vec![Vec::new(); book.len()];
    for (index, position) in book.iter().enumerate() {
        if let Some((parent, mv)) = position.origin {
            let text = format!(
                "{} {{White {}}}",
                numbered(&book[parent].game, mv),
                percent(f64::from(position.white_score))
            );
            plies[parent].push((text, Some(index)));
        }
    }
    variations(&book[0].game, "andernach opening book", &plies)
}

/// EPD lines of the balanced positions that have no balanced one after them.
fn suite(branches: &[Branch]) -> Vec<String> {
    let is_balanced = |branch: &Branch| {
        branch.white_score.is_some_and(|score| (score - 0.5).abs() <= BALANCED)
            && branch.games.is_none_or(|games| games >= SUITE_GAMES)
            && branch.game.outcome().is_none()
    };
    let (mut is_covered, mut lines) = (vec![false; branches.len()], Vec::new());
    for (index, branch) in branches.iter().enumerate().rev() {
        if is_balanced(branch) && !is_covered[index] {
            let (game, fen) = (branch.game, branch.game.fen());
            let position = fen.split(' ').take(4).collect::<Vec<_>>().join(" ");
            lines.push(format!(
                "{position} hmvc {}; fmvn {};\n",
                game.halfmoves(),
                game.fullmove()
            ));
        }
        if let Some((parent, _)) = branch.origin {
            is_covered[parent] |= is_covered[index] || is_balanced(branch);
        }
    }
    lines
}

pub fn write(openings: &Openings, job: &Job) -> Result<()> {
    let Openings { positions, book, .. } = openings;
    let rows = positions.iter().flat_map(|p| {
        p.moves.iter().map(|figures| joined(json!({ "fen": p.fen, "line": p.line }), figures))
    });
    job.write("openings.csv", Csv::of(rows)?)?;
    job.write_json(
        "openings.json",
        &joined(json!(openings), &json!({ "positions": positions, "book": book })),
    )?;
    job.write("openings.pgn", tree_pgn(positions))?;
    if let Some(forced) = &openings.forced {
        job.write(
            "forced.csv",
            Csv::of(forced.moves.iter().map(|mv| joined(json!({ "tier": mv.tier }), &mv.figures)))?,
        )?;
    }
    if !book.is_empty() {
        job.write("book.pgn", book_pgn(book))?;
    }
    let mut lines = [suite(&tree_branches(positions)), suite(&book_branches(book))].concat();
    lines.sort();
    lines.dedup();
    // Shuffled, so that a short match does not get only one family of openings.
    lines.sort_by_key(|line| xxhash_rust::xxh3::xxh3_64(line.as_bytes()));
    if lines.is_empty() {
        job.observer.note("note: balanced.epd is empty, since no position is both level and well known; add games, or a --book");
    }
    job.write("balanced.epd", lines.concat())
}
