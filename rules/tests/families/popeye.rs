//! The fairy conditions against the problem solver Popeye, whose program `POPEYE` must name.
//!
//! From positions of random games, both list every way to play the next two plies, or every way
//! to castle on the third.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use andernach_rules::{Color, Game, Variant};

use crate::{moves, pick};

/// Our rules, and Popeye's name for them.
const CONDITIONS: [(&str, &str); 8] = [
    ("rebirth=circe", "Circe"),
    ("rebirth=anti-circe", "AntiCirce"),
    ("rebirth=anti-circe-cheylan", "AntiCirce Cheylan"),
    ("paralysis=true", "Madrasi"),
    ("rebirth=circe paralysis=true", "Circe Madrasi"),
    ("rebirth=circe phases=andernach", "Circe Andernach"),
    ("rebirth=anti-circe phases=andernach", "AntiCirce Andernach"),
    ("paralysis=true phases=andernach", "Madrasi Andernach"),
];
/// Few pieces, of which some soon castle, promote and capture en passant.
const SPARSE: &str = "r3k2r/1P1p2b1/8/2P3N1/2n2p2/8/1B2P1p1/R3K2R w KQkq - 0 1";

/// Enough for a capturer to be reborn, and then to castle.
const PLIES_TO_CASTLE: usize = 3;

/// The position as a helpmate with another goal.
fn problem(game: &Game, condition: &str, plies: usize) -> String {
    let grid = game.variant().grid();
    let fen = game.fen();
    let board = fen.split(' ').next().unwrap().replace('N', "S").replace('n', "s");
    let mut options = String::from("NoBoard");
    let kings = Color::ALL.map(|color| game.king(color)).into_iter().collect();
    let unmoved = if condition.contains("Circe") { game.gates() } else { game.castling() | kings };
    let mut moved = vec!["a1", "e1", "h1", "a8", "e8", "h8"];
    moved.retain(|name| !unmoved.contains(grid.parse(name).unwrap()));
    if !moved.is_empty() {
        options += &format!(" NoCastling {}", moved.concat());
    }
    if let Some((skipped, last)) = game.en_passant().zip(game.history().last()) {
        options += &format!(
            " EnPassant {}",
            [last.from, skipped, last.to].map(|at| grid.name(at)).concat()
        );
    }
    // White has the last move of a helpmate.
    if (game.turn() == Color::White) == plies.is_multiple_of(2) {
        options += " HalfDuplex";
    }
    let goal = if plies == PLIES_TO_CASTLE { "00" } else { "~" };
    let length = plies as f32 / 2.0;
    format!(
        "forsyth {board}\ncondition {condition}\noption {options}\nstipulation h{goal} {length}\n"
    )
}

/// A move of Popeye's output, such as `1.g2*h1=S[bSh1->g8]`, in UCI's notation.
fn read_move(word: &str, color: Color) -> Option<String> {
    let word = word.rsplit('.').find(|part| part.contains(['-', '*']))?;
    let word = word.split('[').next()?.trim_start_matches(['K', 'Q', 'R', 'B', 'S']);
    let rank = color.pick(1, 8);
    if word.starts_with("0-0") {
        return Some(format!("e{rank}{}{rank}", if word.starts_with("0-0-0") { 'c' } else { 'g' }));
    }
    let promotion = word.get(5..)?.matches(['Q', 'R', 'B', 'S']).next().unwrap_or_default();
    Some(format!("{}{}{}", &word[..2], &word[3..5], promotion.to_lowercase().replace('s', "n")))
}

fn read_lines(solution: &str, turn: Color, plies: usize) -> BTreeSet<String> {
    let read_line = |line: &str| {
        let mut played = Vec::new();
        for word in line.split_whitespace() {
            played.extend(read_move(word, if played.len() % 2 == 0 { turn } else { !turn }));
        }
        (played.len() == plies).then(|| played.join(" "))
    };
    solution.lines().filter(|line| line.starts_with("  1.")).filter_map(read_line).collect()
}

fn our_lines(game: &mut Game, plies: usize, must_castle: bool) -> BTreeSet<String> {
    if plies == 0 {
        return BTreeSet::from([String::new()]);
    }
    let mut lines = BTreeSet::new();
    for mv in moves(game) {
        if must_castle && plies == 1 && !game.is_castling(mv) {
            continue;
        }
        let text = game.variant().uci(mv);
        game.play_unchecked(mv);
        lines.extend(
            our_lines(game, plies - 1, must_castle)
                .iter()
                .map(|rest| format!("{text} {rest}").trim().into()),
        );
        game.undo();
    }
    lines
}

/// Positions of a game in which captures and checks are frequent, each with the plies to compare.
fn positions(variant: &Variant, seed: u64) -> Vec<(Game, usize)> {
    let is_sparse = seed % 2 == 1;
    let mut game =
        if is_sparse { Game::from_fen(variant, SPARSE).unwrap() } else { Game::new(variant) };
    let mut positions = Vec::new();
    while game.ply() < if is_sparse { 12 } else { 100 } {
        let mut choices = moves(&game);
        let captures: Vec<_> =
            choices.iter().copied().filter(|&mv| game.victim(mv).is_some()).collect();
        choices.extend(captures.repeat(4));
        let Some(mv) = pick(&choices, &game, seed) else { break };
        game.play_unchecked(mv);
        if is_sparse || game.is_check() || game.ply().is_multiple_of(11) {
            positions.push((game.clone(), 2));
        }
        if is_sparse && game.ply() % 5 == 4 {
            positions.push((game.clone(), PLIES_TO_CASTLE));
        }
    }
    positions
}

fn solve(problems: &[String]) -> Vec<String> {
    let program = std::env::var("POPEYE").expect("POPEYE names the program");
    let mut command = Command::new(program);
    command.args(["-maxmem", "1M"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let input = format!("begin\n{}end\n", problems.join("next\n"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let solutions: Vec<String> = output.split("solution finished").map(String::from).collect();
    assert_eq!(solutions.len(), problems.len() + 1, "{output}");
    solutions
}

#[test]
#[ignore = "needs Popeye"]
fn random_positions_agree_with_popeye() {
    let games: u64 = std::env::var("ORACLE_GAMES").map_or(2, |games| games.parse().unwrap());
    let mut faults = Vec::new();
    let mut compared = 0;
    for ((rules, condition), seed) in
        CONDITIONS.iter().flat_map(|it| (0..games).map(move |seed| (it, seed)))
    {
        let chess = Variant::builtin("chess").unwrap();
        let variant =
            rules.split(' ').fold(chess, |variant, rule| variant.with_rule(rule).unwrap());
        // Popeye's castling rook keeps its colour.
        let positions = positions(&variant.with_rule("castling_rook_flips=false").unwrap(), seed);
        let problems: Vec<_> =
            positions.iter().map(|(game, plies)| problem(game, condition, *plies)).collect();
        for ((mut game, plies), solution) in positions.into_iter().zip(solve(&problems)) {
            let mut ours = our_lines(&mut game, plies, plies == PLIES_TO_CASTLE);
            let mut theirs = read_lines(&solution, game.turn(), plies);
            if condition.contains("Andernach") {
                // There a rook that changes colour in a corner may castle, and here it may not.
                let castles = |line: &String| {
                    [" e1c1", " e1g1", " e8c8", " e8g8"].iter().any(|it| line.contains(it))
                };
                ours.retain(|line| !castles(line));
                theirs.retain(|line| !castles(line));
            }
            compared += 1;
            if ours != theirs {
                let [extra, missing] = [&ours - &theirs, &theirs - &ours]
                    .map(|it| Vec::from_iter(it.into_iter().take(4)));
                faults.push(format!(
                    "{condition}: in {} we add {extra:?} and lack {missing:?}",
                    game.fen()
                ));
            }
        }
    }
    println!("{compared} positions were compared with Popeye");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
