//! The answer for one position, as JSON and as text.

use andernach_analysis::report::{count, percent, table};
use andernach_bot::{Algorithm, Evaluation, LineSummary};
use andernach_rules::{Game, Move};
use andernach_search::{Limits, Line, Monitor, Searcher, Solver, Win};
use serde_json::{Value, json};

use crate::{Analyst, Question};

/// The text shows no more of a line than this.
const SHOWN_PLIES: usize = 10;

pub struct Answer {
    pub json: Value,
    pub text: String,
    /// The move to play. The solver has none unless it finds a win.
    pub best: Option<Move>,
    /// The solver counts none.
    pub nodes: Option<u64>,
}

fn numbered(game: &Game, moves: &[Move]) -> String {
    let mut after = game.clone();
    for &mv in moves {
        after.play_unchecked(mv);
    }
    andernach_analysis::report::line(&after, game.history().len())
}

fn uci(game: &Game, moves: &[Move]) -> Vec<String> {
    moves.iter().map(|&mv| game.variant().uci(mv)).collect()
}

/// The words that end a heading, if the net tells draws apart.
fn chances(wdl: Option<[f32; 3]>) -> String {
    let Some(wdl) = wdl else { return String::new() };
    let [win, draw, loss] = wdl.map(|chance| percent(f64::from(chance)));
    format!(" (win {win}, draw {draw}, loss {loss})")
}

impl Analyst {
    /// The game must not be over.
    pub fn answer(
        &mut self,
        game: &Game,
        question: &Question,
        monitor: &mut dyn Monitor,
    ) -> Answer {
        match question {
            Question::Raw => self.evaluate(game),
            Question::Search(limits) => self.search(game, limits, monitor),
            Question::Mate(most) => solve(game, *most, monitor),
        }
    }

    fn evaluate(&mut self, game: &Game) -> Answer {
        let evaluation = Evaluation::of(game, &mut *self.evaluator);
        let value = evaluation.value;
        let summary = |(mv, prior)| {
            LineSummary::of(game, &Line { prior, ..Line::bare(mv) }, &mut *self.evaluator)
        };
        let ranked = evaluation.ranked();
        let best = ranked.first().map(|&(mv, _)| mv);
        let lines: Vec<LineSummary> = ranked.into_iter().map(summary).collect();
        let rows = lines.iter().map(|line| vec![percent(f64::from(line.prior)), line.san.clone()]);
        let wdl = self.evaluator.drawishness(game).map(|drawishness| value.wdl(drawishness));
        let text = format!(
            "the net's value for {} is {:+.3}, a score of {}{}\n{}",
            game.turn(),
            value.0,
            percent(f64::from(value.score())),
            chances(wdl),
            table(&["prior", "move"], rows)
        );
        let mut json = json!({
            "bestmove": lines.first().map(|line| &line.uci),
            "nodes": 0,
            "lines": lines,
            "value": value.0,
            "score": value.score(),
        });
        if let Some(wdl) = wdl {
            json["wdl"] = json!(wdl);
        }
        Answer { json, text, best, nodes: Some(0) }
    }

    fn search(&mut self, game: &Game, limits: &Limits, monitor: &mut dyn Monitor) -> Answer {
        // What was searched before must not matter, or the threads' luck would.
        self.searcher.new_game(0);
        let algorithm = self.searcher.algorithm(limits);
        let report = self.searcher.search(game, limits, monitor).unwrap_or_default();
        let lines = report.lines.iter().filter(|line| line.value.is_some());
        let summary = |line| LineSummary::of(game, line, &mut *self.evaluator);
        let summaries: Vec<LineSummary> = lines.clone().map(summary).collect();
        let json = json!({
            "bestmove": report.best_move().map(|mv| game.variant().uci(mv)),
            "nodes": report.nodes,
            "lines": summaries,
            "search": algorithm.name(),
            "depth": report.depth,
        });
        let rows = lines.map(|line| {
            let score = percent(line.value.map(|value| f64::from(value.score())));
            vec![
                line.proof.mate_in().map_or(score, |moves| format!("#{moves}")),
                count(line.visits),
                percent(f64::from(line.prior)),
                numbered(game, &line.moves[..line.moves.len().min(SHOWN_PLIES)]),
            ]
        });
        let effort = if algorithm == Algorithm::Pvs { "nodes" } else { "visits" };
        let text = format!(
            "{} nodes of {algorithm}, depth {}; scores are {}'s{}\n{}",
            count(report.nodes),
            report.depth,
            game.turn(),
            chances(summaries.first().and_then(|best| best.wdl)),
            table(&["score", effort, "prior", "line"], rows)
        );
        Answer { json, text, best: report.best_move(), nodes: Some(report.nodes) }
    }
}

fn solve(game: &Game, most: u8, monitor: &mut dyn Monitor) -> Answer {
    let wins = Solver::new(game, most.into(), monitor).all_wins();
    let key = |win: &Win| {
        json!({
            "uci": game.variant().uci(win.line[0]),
            "san": game.san(win.line[0]),
            "mate": win.moves,
            "pv": uci(game, &win.line),
        })
    };
    let pv = wins.first().map_or(Vec::new(), |best| uci(game, &best.line));
    let json = json!({
        "bestmove": pv.first(),
        "mate": wins.first().map(|best| best.moves),
        "pv": pv,
        "keys": wins.iter().map(key).collect::<Vec<_>>(),
    });
    let mover = game.turn();
    let describe =
        |win: &Win| format!("{mover} wins in {}: {}\n", win.moves, numbered(game, &win.line));
    let lines: String = wins.iter().map(describe).collect();
    let text = match wins.len() {
        0 => format!("{mover} cannot force a win in {most}."),
        1 => format!("{lines}No other first move wins in {most}."),
        keys => format!("{lines}So {keys} first moves win in {most} or fewer."),
    };
    Answer { json, text, best: wins.first().map(|win| win.line[0]), nodes: None }
}
