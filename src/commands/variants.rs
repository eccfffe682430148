use std::path::Path;

use andernach_rules::{Game, Variant};
use anyhow::Result;
use serde_json::{Value, json};

use crate::common::Common;
use crate::nets;
use crate::output::table;

/// Lists the variants, or checks one and explains its rules
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  andernach variants amiral\n  andernach variants my-game.toml")]
pub struct Args {
    /// A variant, its file, or a net or run that carries it
    #[arg(value_name = "NAME|FILE")]
    name: Option<String>,
}

fn summary(variant: &Variant) -> Value {
    json!({
        "name": variant.name(),
        "description": variant.description(),
        "files": variant.grid().files(),
        "ranks": variant.grid().ranks(),
        "start": variant.start_fen(),
        "engine": if variant.uses_bitboards() { "bitboard" } else { "general" },
    })
}

fn list(common: &Common) -> Result<()> {
    let variants = Variant::builtin_names().map(Variant::builtin).collect::<Result<Vec<_>, _>>()?;
    common.print(&json!({ "variants": variants.iter().map(summary).collect::<Vec<_>>() }), || {
        table(
            &["name", "in short"],
            variants
                .iter()
                .map(|variant| vec![variant.name().into(), variant.description().into()]),
        )
    })
}

fn explain(variant: &Variant, common: &Common) -> Result<()> {
    let pieces = variant.pieces().iter().zip(variant.sketches());
    let described = pieces.clone().map(|(kind, sketch)| {
        json!({ "letter": kind.letter, "name": kind.name, "value": kind.value, "moves": kind.describe(), "diagram": sketch })
    });
    let details = json!({ "rules": variant.describe(), "options": variant.options(), "pieces": described.collect::<Vec<_>>() });
    common.print(&crate::output::joined(summary(variant), &details), || {
        let engine = if variant.uses_bitboards() { "bitboard" } else { "general" };
        let heading = format!("{variant}, on the {engine} engine. {}", variant.description());
        let mut parts = vec![
            textwrap::fill(&heading, 100),
            Game::new(variant).to_string(),
            variant.start_fen().into(),
        ];
        parts.extend(variant.describe().iter().map(|paragraph| textwrap::fill(paragraph, 100)));
        parts.push(
            "Below, x marks a move or a capture, m only a move, c only a capture, and # a screen."
                .into(),
        );
        for (kind, sketch) in pieces {
            let words =
                format!("{}, the {}, {}.", kind.letter, kind.name, kind.describe().join("; or "));
            parts.push(format!("{}\n{sketch}", textwrap::fill(&words, 100)));
        }
        parts.join("\n\n")
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let Some(name) = args.name.or(common.variant.clone()) else { return list(common) };
    let is_net = name.ends_with(".safetensors")
        || Path::new(&name).is_dir() && Variant::builtin(&name).is_err();
    let variant = match is_net {
        true => {
            Common { variant: None, ..common.clone() }.variant_or(nets::load(&name)?.variant())?
        }
        false => Common { variant: Some(name), ..common.clone() }.variant_or(None)?,
    };
    explain(&variant, common)
}
