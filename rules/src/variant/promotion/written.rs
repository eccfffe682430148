//! The promotions as a definition writes them, in letters.
//!
//! They decide which roles there are, so they are read before any role exists.

use toml::Value;

use super::Zone;
use crate::variant::fields::{Fault, Field};
use crate::variant::{region, scope};
use crate::{ByColor, Color, Grid, SquareSet};

pub struct WrittenPromotions {
    /// The letters of each side's pawns.
    pub pawns: ByColor<String>,
    pub zones: ByColor<Vec<Zone<String>>>,
    /// Each other promotion, from one letter to another.
    pub pairs: Vec<Pair>,
}

/// A promotion of `[promotion]`, by the letters of the piece before and after it.
#[derive(Clone, Copy)]
pub struct Pair {
    pub from: char,
    pub to: char,
}

/// A zone before its overlaps with the others are settled.
struct RankedZone {
    /// The rank on which it begins, counted from 0 on its owner's side.
    rank: usize,
    zone: Zone<String>,
}

/// Reads a zone, which may be just its letters. A pawn may become only the `allowed` ones.
fn read_zone(item: &Field, grid: &Grid, color: Color, allowed: &str) -> Result<RankedZone, Fault> {
    let is_short = item.value.is_some_and(Value::is_str);
    if !is_short {
        item.check_keys(&["rank", "squares", "to", "optional", "barred", "standing"])?;
    }
    let to = if is_short { item.clone() } else { item.get("to") };
    let is_barred = item.get("barred").flag(false)?;
    let choices = if is_barred && !to.is_given() {
        String::new()
    } else {
        to.text("the letters of the pieces that a pawn can become")?.to_uppercase()
    };
    let choices = choices.replace([' ', ','], "");
    if let Some(stray) = choices.chars().find(|&letter| !allowed.contains(letter)) {
        return Err(to.fault(format!(
            "a pawn cannot become {stray:?}; list pieces of [pieces] other than pawns, and K \
             only with a [royal] table"
        )));
    }
    let rank = item.get("rank").count(2..=grid.ranks() as i32, grid.ranks())? - 1;
    let squares = region::of_side(&item.get("squares"), grid, color)?;
    let zone = Zone {
        squares: squares.unwrap_or_else(|| grid.select(|at| grid.relative_rank(color, at) >= rank)),
        is_optional: (item.get("optional").flag(false)? || choices.is_empty()) && !is_barred,
        is_standing: item.get("standing").flag(false)?,
        choices,
    };
    Ok(RankedZone { rank, zone })
}

/// One side's zones, which do not overlap: a higher rank's, or else a later one, wins.
fn read_zones(
    field: &Field,
    grid: &Grid,
    color: Color,
    allowed: &str,
) -> Result<Vec<Zone<String>>, Fault> {
    let items = field.side(color)?.items(grid.ranks())?;
    let zones = items.iter().map(|item| read_zone(item, grid, color, allowed));
    let mut zones = zones.collect::<Result<Vec<_>, _>>()?;
    zones.sort_by_key(|ranked| ranked.rank);
    let mut taken = SquareSet::EMPTY;
    for RankedZone { zone, .. } in zones.iter_mut().rev() {
        zone.squares = zone.squares & !taken;
        taken |= zone.squares;
    }
    Ok(zones
        .into_iter()
        .map(|ranked| ranked.zone)
        .filter(|zone| !zone.squares.is_empty())
        .collect())
}

impl WrittenPromotions {
    pub fn read(root: &Field, grid: &Grid, known: &str) -> Result<WrittenPromotions, Fault> {
        let pawn = root.get("pawn");
        let pawns = ByColor::try_from_fn(|color| {
            let letters =
                pawn.get("pieces").side(color)?.optional(|field| scope::letters(field, known))?;
            Ok(letters.unwrap_or("P".into()))
        })?;
        // Where each side must have one king, none may come or go.
        let fixed = if root.get("royal").entries()?.is_empty() { "K" } else { "" };
        let zones = ByColor::try_from_fn(|color| {
            if pawns[color].contains('K') && !fixed.is_empty() {
                let fault = "the one king cannot be a pawn; add a [royal] table";
                return Err(pawn.get("pieces").fault(fault));
            }
            let allowed = known.replace(|c| pawns[color].contains(c) || fixed.contains(c), "");
            read_zones(&pawn.get("promotion"), grid, color, &allowed)
        })?;

        let table = root.get("promotion").get("pieces");
        let movable = known.replace(|c| fixed.contains(c), "");
        let pairs = scope::by_letter(&table, &movable, |field| {
            let letter = scope::letters(field, &movable)?.parse();
            letter.map_err(|_| field.expected("the one letter of what the piece becomes"))
        })?;
        let pairs: Vec<Pair> = pairs.into_iter().map(|(from, to)| Pair { from, to }).collect();
        for &Pair { from, to } in &pairs {
            let is_pawn = |color: Color, letter: char| pawns[color].contains(letter);
            let is_choice =
                |color: Color| zones[color].iter().any(|zone| zone.choices.contains(to));
            let clashes =
                |color: Color| is_pawn(color, to) || is_pawn(color, from) && is_choice(color);
            if pairs.iter().any(|pair| pair.from == to) || Color::ALL.into_iter().any(clashes) {
                return Err(table.get(&from.to_string()).fault(format!(
                    "{from} becomes {to}, which promotes again or is its choice as a pawn; \
                     choose another piece"
                )));
            }
        }
        let written = WrittenPromotions { pawns, zones, pairs };
        if written.has_standing() && written.zones.iter().flatten().any(|zone| !zone.is_standing) {
            let fault = "some zones are standing and some are not; make them all alike";
            return Err(pawn.get("promotion").fault(fault));
        }
        Ok(written)
    }

    pub fn has_standing(&self) -> bool {
        self.zones.iter().flatten().any(|zone| zone.is_standing)
    }

    /// Whether some pawn can become this.
    pub fn is_choice(&self, letter: char) -> bool {
        self.zones.iter().flatten().any(|zone| zone.choices.contains(letter))
    }
}
