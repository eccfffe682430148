//! Sets of squares as a definition writes them: `"d4 e4"`, `"*8"` for a rank, `"a*"` for a file,
//! `"*"` for all, or a list of ranks.

use toml::Value;

use super::fields::{Fault, Field};
use crate::grid::{parse_file, parse_rank};
use crate::suggest::quoted;
use crate::{ByColor, Color, Grid, Square, SquareSet};

const WANTED: &str = "squares, such as \"d4 e4\", with \"*1\" for a rank and \"a*\" for a file";

/// The board's squares that one word names, if it is well formed.
pub fn named(grid: &Grid, word: &str) -> Option<SquareSet> {
    if word == "*" {
        return Some(grid.squares());
    }
    let (file, rank) = word.split_at_checked(1)?;
    let file = if file == "*" { None } else { Some(parse_file(file.chars().next()?)?) };
    let rank = if rank == "*" { None } else { Some(parse_rank(rank)?) };
    Some(grid.select(|at| {
        file.is_none_or(|file| file == grid.file(at))
            && rank.is_none_or(|rank| rank == grid.rank(at))
    }))
}

/// One side's region. Where both share one, it is written for White, and Black's is as far from
/// Black's side. Ranks in a list always count from their owner's side.
pub fn of_side(field: &Field, grid: &Grid, color: Color) -> Result<Option<SquareSet>, Fault> {
    let field = field.side(color)?;
    if !field.is_given() {
        return Ok(None);
    }
    let mut squares = SquareSet::EMPTY;
    for item in field.items(Square::LIMIT)? {
        if item.value.is_some_and(Value::is_integer) {
            squares |=
                grid.whole_rank(color, item.number(1..=Grid::MAX_RANKS as i32)? as usize - 1);
            continue;
        }
        for word in item.text(WANTED)?.split([' ', ',']).filter(|word| !word.is_empty()) {
            let named = named(grid, word).filter(|named| !named.is_empty()).ok_or_else(|| {
                item.fault(format!(
                    "{} is no square of this board, which has {} files and {} ranks; write {WANTED}",
                    quoted(word),
                    grid.files(),
                    grid.ranks()
                ))
            })?;
            let is_flipped = color == Color::Black && !field.is_one_sided;
            squares |= if is_flipped { grid.flipped(named) } else { named };
        }
    }
    Ok(Some(squares))
}

/// Each side's region, or `default` for a side that has none.
pub fn read(field: &Field, grid: &Grid, default: SquareSet) -> Result<ByColor<SquareSet>, Fault> {
    ByColor::try_from_fn(|color| Ok(of_side(field, grid, color)?.unwrap_or(default)))
}

/// A region, split up for writing.
struct Parts {
    /// The numbers of its whole ranks, from 1.
    ranks: Vec<String>,
    /// The names of its other squares.
    others: Vec<String>,
}

fn parts(grid: &Grid, squares: SquareSet) -> Parts {
    let mut ranks = Vec::new();
    let mut others = Vec::new();
    for rank in 0..grid.ranks() {
        let whole = grid.whole_rank(Color::White, rank);
        if whole & squares == whole && !whole.is_empty() {
            ranks.push((rank + 1).to_string());
        } else {
            others.extend((whole & squares).iter().map(|at| grid.name(at)));
        }
    }
    Parts { ranks, others }
}

/// The region as a definition writes it.
pub fn write(grid: &Grid, squares: SquareSet) -> String {
    if squares == grid.squares() {
        return "*".into();
    }
    let Parts { ranks, others } = parts(grid, squares);
    ranks.iter().map(|rank| format!("*{rank}")).chain(others).collect::<Vec<_>>().join(" ")
}

/// The region in words, such as `rank 8 and d4, e4`.
pub fn describe(grid: &Grid, squares: SquareSet) -> String {
    let Parts { ranks, others } = parts(grid, squares);
    let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
    match (ranks.join(", "), others.join(", ")) {
        _ if squares.is_empty() => "no square".into(),
        _ if squares == grid.squares() => "any square".into(),
        (ranks, others) if ranks.is_empty() => others,
        (ranks, others) if others.is_empty() => format!("{noun} {ranks}"),
        (ranks, others) => format!("{noun} {ranks} and {others}"),
    }
}
