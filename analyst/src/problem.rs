//! Scoring a search against a test suite's `bm` (best moves) and `am` (moves to avoid).
//!
//! A position is solved if the search's last choice is right. The solution took the nodes up to the
//! first report from which the choice stayed right.

use std::sync::atomic::{AtomicBool, Ordering};

use andernach_arena::openings::Opening;
use andernach_rules::{Game, Move, MoveError, Variant};
use andernach_search::{Monitor, Report};
use andernach_support::{count, plural};
use serde_json::{Value, json};

/// The search is asked for its choice each time that its nodes have grown by one part in so many.
const GROWTH_BETWEEN_REPORTS: u64 = 8;

/// The moves that a suite expects in one position.
pub struct Problem {
    best: Vec<Move>,
    bad: Vec<Move>,
}

/// How a search did on a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The exact solver counts no nodes.
    Solved {
        nodes: Option<u64>,
    },
    Missed,
}

impl Problem {
    /// None if the opening expects nothing.
    pub fn of(opening: &Opening) -> Result<Option<Problem>, MoveError> {
        let parse = |operands: &[String]| {
            let texts = operands.iter().flat_map(|operand| operand.split([',', ' ']));
            let texts = texts.filter(|text| !text.is_empty());
            texts.map(|text| opening.game.parse_move(text)).collect::<Result<Vec<_>, _>>()
        };
        let best = parse(&opening.best_moves)?;
        let bad = parse(&opening.bad_moves)?;
        Ok((!best.is_empty() || !bad.is_empty()).then_some(Problem { best, bad }))
    }

    fn accepts(&self, choice: Option<Move>) -> bool {
        let is_best = |mv| self.best.is_empty() || self.best.contains(&mv);
        choice.is_some_and(|mv| is_best(mv) && !self.bad.contains(&mv))
    }

    pub fn json(&self, game: &Game, verdict: Verdict) -> Value {
        let uci =
            |moves: &[Move]| -> Vec<_> { moves.iter().map(|&mv| game.variant().uci(mv)).collect() };
        json!({
            "bm": uci(&self.best),
            "am": uci(&self.bad),
            "solved": verdict != Verdict::Missed,
            "solved_nodes": verdict.nodes(),
        })
    }

    /// As in `bm Qg6: solved after 1,234 nodes`.
    pub fn text(&self, game: &Game, verdict: Verdict) -> String {
        let mut words = Vec::new();
        for (opcode, moves) in [("bm", &self.best), ("am", &self.bad)] {
            words.extend(moves.first().map(|_| opcode.to_string()));
            words.extend(moves.iter().map(|&mv| game.san(mv)));
        }
        let verdict = match verdict {
            Verdict::Solved { nodes: Some(nodes) } => {
                format!("solved after {}", plural(nodes, "node"))
            }
            Verdict::Solved { nodes: None } => "solved".into(),
            Verdict::Missed => "not solved".into(),
        };
        format!("{}: {verdict}", words.join(" "))
    }
}

impl Verdict {
    fn nodes(self) -> Option<u64> {
        match self {
            Verdict::Solved { nodes } => nodes,
            Verdict::Missed => None,
        }
    }
}

/// Follows a search, to learn when it settled on a right move.
pub struct SolutionWatch<'a> {
    problem: &'a Problem,
    stop: &'a AtomicBool,
    /// At the last report.
    nodes: u64,
    right_since: Option<u64>,
}

impl<'a> SolutionWatch<'a> {
    pub fn new(problem: &'a Problem, stop: &'a AtomicBool) -> Self {
        SolutionWatch { problem, stop, nodes: 0, right_since: None }
    }

    /// From the search's last choice, and all its nodes.
    pub fn verdict(&self, choice: Option<Move>, nodes: Option<u64>) -> Verdict {
        match self.problem.accepts(choice) {
            true => Verdict::Solved { nodes: self.right_since.or(nodes) },
            false => Verdict::Missed,
        }
    }
}

impl Monitor for SolutionWatch<'_> {
    fn should_stop(&mut self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn report(&mut self, report: &Report) {
        self.nodes = report.nodes;
        let is_right = self.problem.accepts(report.best_move());
        self.right_since = is_right.then(|| self.right_since.unwrap_or(report.nodes));
    }

    fn next_report_at(&self) -> u64 {
        self.nodes + self.nodes / GROWTH_BETWEEN_REPORTS + 1
    }
}

/// The verdicts on a suite so far.
#[derive(Default)]
pub struct Scoreboard {
    solved: u64,
    solution_nodes: Vec<u64>,
    /// Each by its `id`, or else its line.
    missed: Vec<String>,
}

impl Scoreboard {
    pub(crate) fn add(&mut self, opening: &Opening, verdict: Verdict) {
        self.solution_nodes.extend(verdict.nodes());
        match verdict {
            Verdict::Solved { .. } => self.solved += 1,
            Verdict::Missed => {
                self.missed.push(opening.id.clone().unwrap_or(format!("line {}", opening.line)));
            }
        }
    }

    pub fn scored(&self) -> u64 {
        self.solved + self.missed.len() as u64
    }

    /// Of two in the middle, the larger.
    fn median_nodes(&self) -> Option<u64> {
        let mut nodes = self.solution_nodes.clone();
        nodes.sort_unstable();
        nodes.get(nodes.len() / 2).copied()
    }

    pub fn json(&self) -> Value {
        json!({
            "scored": self.scored(),
            "solved": self.solved,
            "median_solved_nodes": self.median_nodes(),
        })
    }

    pub fn text(&self, variant: &Variant) -> String {
        let positions = plural(self.scored(), "position");
        let mut text = format!("Solved {} of {positions} of {variant}.", count(self.solved));
        if let Some(nodes) = self.median_nodes() {
            text += &format!(" The median solution took {}.", plural(nodes, "node"));
        }
        if !self.missed.is_empty() {
            text += &format!("\nNot solved: {}.", self.missed.join(", "));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use andernach_search::Line;

    use super::*;

    #[test]
    fn a_solution_counts_from_when_the_choice_last_became_right() {
        let game = Game::new(&Variant::default());
        let [right, wrong] = ["e4", "d4"].map(|text| game.parse_move(text).unwrap());
        let problem = Problem { best: vec![right], bad: Vec::new() };
        let stop = AtomicBool::new(false);
        let mut watch = SolutionWatch::new(&problem, &stop);
        for (nodes, mv) in [(10, right), (20, wrong), (30, right), (40, right)] {
            watch.report(&Report { lines: vec![Line::bare(mv)], nodes, ..Report::default() });
        }
        assert_eq!(watch.verdict(Some(right), Some(50)), Verdict::Solved { nodes: Some(30) });
        assert_eq!(watch.verdict(Some(wrong), Some(50)), Verdict::Missed);
    }
}
