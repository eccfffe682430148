//! Analysing a file of positions. Each answer is printed as soon as those before it are.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use andernach_analysis::Interrupted;
use andernach_arena::openings::Opening;
use andernach_support::Observer;
use anyhow::Result;
use serde_json::{Value, json};

use super::problem::{Problem, Scoreboard, SolutionWatch, Verdict};
use super::{Analyst, Question, share_out};
use crate::common::{self, Common};
use crate::output::{self, JsonStream, Meter, count, joined};

/// The positions of a file, and what is asked of them.
pub struct SuiteTask<'a> {
    pub path: &'a Path,
    /// Never empty.
    pub openings: &'a [Opening],
    pub question: Question,
    /// Of a position that has a `bm` or an `am`.
    pub scored_question: Question,
}

/// The answer for one position of the file.
struct Entry {
    json: Value,
    text: String,
    verdict: Option<Verdict>,
}

impl SuiteTask<'_> {
    /// By position. One whose expected moves cannot be played is analysed, but not scored.
    fn problems(&self) -> Vec<Option<Problem>> {
        let problem = |opening: &Opening| {
            Problem::of(opening).unwrap_or_else(|error| {
                let place = format!("{}:{}", self.path.display(), opening.line);
                let variant = opening.game.variant();
                output::warn(&format!("{place}: in {variant}, {error}, so the line is not scored"));
                None
            })
        };
        self.openings.iter().map(problem).collect()
    }

    fn entry(
        &self,
        analyst: &mut Analyst,
        opening: &Opening,
        problem: Option<&Problem>,
        mut stop: &AtomicBool,
    ) -> Entry {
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
        Entry { json: joined(json, &answer.json), text, verdict }
    }

    pub fn run(&self, analysts: &mut [Analyst], common: &Common) -> Result<()> {
        let problems = self.problems();
        let stop = common::interruption();
        let total = self.openings.len();
        let meter = Meter::start();
        let mut stream = JsonStream::new("positions");
        let mut scoreboard = Scoreboard::default();
        let mut done = 0;
        let work = |analyst: &mut Analyst, index: usize| {
            self.entry(analyst, &self.openings[index], problems[index].as_ref(), stop)
        };
        share_out(analysts, total, work, |entry| {
            meter.above_the_bar(|| match common.json {
                true => stream.push(&entry.json),
                false => output::print_verbatim(&entry.text),
            })?;
            if let Some(verdict) = entry.verdict {
                scoreboard.add(&self.openings[done], verdict);
            }
            done += 1;
            meter.update(done as f64 / total as f64, &|| format!("{done} positions"));
            Ok(())
        })?;
        drop(meter);

        let is_scored = scoreboard.scored() > 0;
        if common.json {
            let mut rest = if is_scored { scoreboard.json() } else { json!({}) };
            if done < total {
                rest["stopped"] = true.into();
            }
            stream.finish(&rest)?;
        } else if is_scored {
            output::print(&output::wrapped(&scoreboard.text(self.openings[0].game.variant())))?;
        }
        if done < total {
            let [done, total] = [done, total].map(|positions| count(positions as u64));
            return Err(
                Interrupted::Partial(format!("{done} of {total} positions are done")).into()
            );
        }
        Ok(())
    }
}
