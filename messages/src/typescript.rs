//! Generates the page's types, and holds the committed file to them.

use std::{env, fs};

use ts_rs::{Config, TS};

use crate::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/page/answers.d.ts");
const HEADING: &str =
    "// Generated from the crate in messages/, which says how. Do not edit it here.\n";

fn declaration<T: TS>() -> String {
    // JSON has only one kind of number.
    let config = Config::new().with_large_int("number");
    format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config))
}

/// The page's type checker finds any type that is missing here.
fn declarations() -> String {
    let all = [
        declaration::<Color>(),
        declaration::<BySide<()>>(),
        declaration::<Ruleset>(),
        declaration::<Place>(),
        declaration::<Move>(),
        declaration::<Piece>(),
        declaration::<Step>(),
        declaration::<LegalStep>(),
        declaration::<BarredStep>(),
        declaration::<LastStep>(),
        declaration::<WaitingStep>(),
        declaration::<HeldPieces>(),
        declaration::<Phase>(),
        declaration::<Ending>(),
        declaration::<State>(),
        declaration::<NetId>(),
        declaration::<NetChoice>(),
        declaration::<Choice>(),
        declaration::<ListedVariant>(),
        declaration::<Library>(),
        declaration::<Offset>(),
        declaration::<Route>(),
        declaration::<Pattern>(),
        declaration::<Kind>(),
        declaration::<Square>(),
        declaration::<Shape>(),
        declaration::<Look>(),
        declaration::<CyclePhase>(),
        declaration::<Rules>(),
        declaration::<Tag>(),
        declaration::<FlatNode>(),
        declaration::<Loaded>(),
        declaration::<PlayedMove>(),
        declaration::<Start>(),
        declaration::<Explored>(),
        declaration::<Line>(),
        declaration::<Chances>(),
        declaration::<Analysis>(),
        declaration::<Judgement>(),
        declaration::<ReviewedMove>(),
        declaration::<Grade>(),
        declaration::<JobKind>(),
        declaration::<JobState>(),
        declaration::<WorkshopJob>(),
        declaration::<Learned>(),
        declaration::<Workshop>(),
        declaration::<RunState>(),
        declaration::<RunChart>(),
        declaration::<Run>(),
    ];
    let text = HEADING.to_owned() + &all.concat();
    text.lines().map(|line| line.trim_end().to_owned() + "\n").collect()
}

#[test]
fn the_pages_types_are_those_of_this_crate() {
    let expected = declarations();
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &expected).unwrap();
    }
    let is_current = fs::read_to_string(FILE).unwrap() == expected;
    assert!(is_current, "{FILE} is out of date; run this test with UPDATE_TYPES=1");
}
