//! Analysing a file of positions. Each answer is handed over as soon as those before it are.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use andernach_analysis::report::joined;
use andernach_arena::openings::Opening;
use andernach_support::Observer;
use anyhow::Result;
use serde_json::json;

use crate::problem::{Problem, Scoreboard, SolutionWatch, Verdict};
use crate::{Analyst, Answer, Question, share_out};

/// The positions of a file, and what is asked of them.
pub struct SuiteTask<'a> {
    pub path: &'a Path,
    /// Never empty.
    pub openings: &'a [Opening],
    pub question: Question,
    /// Of a position that has a `bm` or an `am`.
    pub scored_question: Question,
}

impl SuiteTask<'_> {
    /// By position. One whose expected moves cannot be played is analysed, but not scored.
    fn problems(&self, observer: &dyn Observer) -> Vec<Option<Problem>> {
        let problem = |opening: &Opening| {
            Problem::of(opening).unwrap_or_else(|error| {
                let place = format!("{}:{}", self.path.display(), opening.line);
                let variant = opening.game.variant();
                observer
                    .warn(&format!("{place}: in {variant}, {error}, so the line is not scored"));
                None
            })
        };
        self.openings.iter().map(problem).collect()
    }

    /// The answer, under a heading that names the position, and the verdict if it is scored.
    fn answer(
        &self,
        analyst: &mut Analyst,
        opening: &Opening,
        problem: Option<&Problem>,
        mut stop: &AtomicBool,
    ) -> (Answer, Option<Verdict>) {
        let game = &opening.game;
        let mut json = json!({ "fen": game.fen() });
        let mut heading = game.fen();
        if let Some(id) = &opening.id {
            json["id"] = id.as_str().into();
            heading += &format!("  {id}");
        }
        let mut verdict = None;
        let answer = match problem {
            None => analyst.answer(game, &self.question, &mut stop),
            Some(problem) => {
                let mut watch = SolutionWatch::new(problem, stop);
                let answer = analyst.answer(game, &self.scored_question, &mut watch);
                let verdict = *verdict.insert(watch.verdict(answer.best, answer.nodes));
                json = joined(json, &problem.json(game, verdict));
                heading += &format!("\n{}", problem.text(game, verdict));
                answer
            }
        };
        let text = format!("{heading}\n{}\n\n", answer.text.trim_end());
        (Answer { json: joined(json, &answer.json), text, ..answer }, verdict)
    }

    /// Hands each position's answer to `take`, in order, until `stop` is set.
    pub fn run(
        &self,
        analysts: &mut [Analyst],
        observer: &dyn Observer,
        stop: &AtomicBool,
        mut take: impl FnMut(Answer) -> Result<()>,
    ) -> Result<Scoreboard> {
        let problems = self.problems(observer);
        let total = self.openings.len();
        let mut scoreboard = Scoreboard::default();
        let mut done = 0;
        let work = |analyst: &mut Analyst, index: usize| {
            self.answer(analyst, &self.openings[index], problems[index].as_ref(), stop)
        };
        share_out(analysts, total, stop, work, |(answer, verdict)| {
            take(answer)?;
            if let Some(verdict) = verdict {
                scoreboard.add(&self.openings[done], verdict);
            }
            done += 1;
            observer.update(done as f64 / total as f64, &|| format!("{done} positions"));
            Ok(())
        })?;
        Ok(scoreboard)
    }
}
