//! `variants`: lists the variants or the sections of a `variants.ini`, or explains one variant.

use std::path::Path;

use andernach_analysis::WinSearch;
use andernach_files::{ini_file, is_ini};
use andernach_players::kinship::comes_with_net;
use andernach_rules::{Color, Game, Variant};
use andernach_support::{Mistake, refuse};
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::common::Common;
use crate::nets;
use crate::output::{joined, table, wrapped};

/// Lists the variants, or checks one and explains its rules
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  andernach variants amiral
  andernach variants my-game.toml
  andernach variants variants.ini
  andernach variants variants.ini:coffeehouse --toml
  andernach variants my-game.toml --ini")]
pub struct Args {
    /// A variant, its file, a net or run that carries it, or a variants.ini to list
    #[arg(value_name = "NAME|FILE|FILE.ini:NAME")]
    name: Option<String>,
    /// Prints the variant's whole definition as a variant file
    #[arg(long)]
    toml: bool,
    /// Prints the variant as a section of Fairy-Stockfish's variants.ini
    #[arg(long, conflicts_with = "toml")]
    ini: bool,
}

const SKETCH_LEGEND: &str = "Below, x marks a move or a capture, m only a move, c only a capture, and # a piece that the \
     move needs as a screen.";

fn engine(variant: &Variant) -> &'static str {
    if variant.uses_bitboards() { "bitboard" } else { "general" }
}

fn summary(variant: &Variant) -> Value {
    json!({
        "name": variant.name(),
        "description": variant.description(),
        "files": variant.grid().files(),
        "ranks": variant.grid().ranks(),
        "start": variant.start_fen(),
        "engine": engine(variant),
        "has_net": comes_with_net(variant),
    })
}

fn list(common: &Common) -> Result<()> {
    let ours = Variant::builtin_names().map(Variant::builtin).collect::<Result<Vec<_>, _>>()?;
    let others = Variant::catalogue_names().map(Variant::builtin).collect::<Result<Vec<_>, _>>()?;
    let summaries = |variants: &[Variant]| variants.iter().map(summary).collect::<Vec<_>>();
    let tabled = |variants: Vec<&Variant>| {
        let row = |variant: &Variant| vec![variant.name().into(), variant.description().into()];
        table(&["name", "in short"], variants.into_iter().map(row))
    };
    common.print(&json!({ "variants": summaries(&ours), "catalogue": summaries(&others) }), || {
        let (with_nets, without) = ours.iter().chain(&others).partition(|it| comes_with_net(it));
        let heading = "These come without nets, and are learned on first use.";
        format!("{}\n\n{heading}\n\n{}", tabled(with_nets), tabled(without))
    })
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    playable: bool,
    /// Why not.
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// Says of each section of a variants.ini whether it can be played.
fn list_sections(path: &str, common: &Common) -> Result<()> {
    let file = ini_file(Path::new(path))?;
    let section = |name| {
        let variant = file.variant(name);
        let note = variant.as_ref().ok().and_then(Variant::note).map(String::from);
        let why = variant.err().map(|error| error.to_string());
        Section { name, playable: why.is_none(), why, note }
    };
    let sections: Vec<Section> = file.names().map(section).collect();
    common.print(&json!({ "sections": sections }), || {
        let playable = sections.iter().filter(|section| section.playable);
        let playable: Vec<&str> = playable.map(|section| section.name).collect();
        let remarks =
            sections.iter().filter_map(|section| section.why.as_ref().or(section.note.as_ref()));
        let remarks: Vec<&str> = remarks.map(String::as_str).collect();
        let mut parts = vec![format!(
            "{} of {} sections can be played, as --variant {path}:NAME.",
            playable.len(),
            sections.len()
        )];
        parts.extend([wrapped(&playable.join(", ")), remarks.join("\n")]);
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    })
}

fn explain(variant: &Variant, common: &Common) -> Result<()> {
    let pieces = variant.pieces().iter().zip(variant.sketches());
    let described = pieces.clone().map(|(kind, sketch)| {
        json!({
            "letter": kind.letter,
            "symbol": kind.symbol(Color::White),
            "name": kind.name,
            "value": kind.value,
            "moves": kind.describe(),
            "diagram": sketch,
        })
    });
    let start = Game::new(variant);
    let proof = WinSearch::run(&start, None, WinSearch::nodes_in_a_second(&start));
    let details = json!({
        "rules": variant.describe(),
        "options": variant.options(),
        "pieces": described.collect::<Vec<_>>(),
    });
    common.print(&joined(joined(summary(variant), &details), &proof), || {
        let engine = engine(variant);
        let heading = format!("{variant}, on the {engine} engine. {}", variant.description());
        let mut parts = vec![wrapped(&heading), start.to_string(), variant.start_fen().into()];
        parts.extend(variant.describe().iter().map(|paragraph| wrapped(paragraph)));
        parts.push(SKETCH_LEGEND.into());
        for (kind, sketch) in pieces.filter(|(kind, _)| kind.is_distinct()) {
            let words = format!(
                "{}, the {}, {}.",
                kind.symbol(Color::White),
                kind.name,
                kind.describe().join("; or ")
            );
            parts.push(format!("{}\n{sketch}", wrapped(&words)));
        }
        parts.extend(proof.describe().map(|sentence| wrapped(&sentence)));
        parts.join("\n\n")
    })
}

/// The variant of a name, a file, a net or a run, with the changes of `--rule`.
fn find(name: String, common: &Common) -> Result<Variant> {
    let is_run = Path::new(&name).is_dir() && Variant::builtin(&name).is_err();
    if is_run || name.ends_with(".safetensors") {
        let net = nets::load(&name)?;
        return Common { variant: None, ..common.clone() }.variant_or(net.variant());
    }
    Common { variant: Some(name), ..common.clone() }.variant_or(None)
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let name = match (args.name.or(common.variant.clone()), args.toml || args.ini) {
        (None, true) => {
            refuse!("--{} needs a variant; name one", if args.ini { "ini" } else { "toml" })
        }
        (None, false) => return list(common),
        (Some(path), false) if is_ini(&path) => return list_sections(&path, common),
        (Some(name), _) => name,
    };
    let variant = find(name, common)?;
    if args.ini {
        let ini = variant.to_ini().map_err(|lack| Mistake(lack.to_string()))?;
        return common.print(&json!({ "ini": ini }), || ini.trim_end().into());
    }
    if !args.toml {
        return explain(&variant, common);
    }
    let toml = variant.to_toml();
    common.print(&json!({ "toml": toml }), || toml.trim_end().into())
}
