//! The main line after each first move: every net searches each position, and they vote on the move.

use std::collections::HashSet;
use std::ops::ControlFlow;

use andernach_rules::{Color, Game, Move};
use andernach_search::{Limits, Unwatched, WhiteValue};
use andernach_support::in_order;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::report::{Block, Diagram, Report, count, joined, line, percent};
use crate::{Bot, Job};

const MIN_PLIES: usize = 20;
const MAX_PLIES: usize = 60;
/// A line goes so many plies into the second phase.
const SECOND_PHASE_PLIES: usize = 4;
const MAX_BOARDS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub san: String,
    /// How many of the nets found it best.
    pub votes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MainLine {
    pub first_move: String,
    /// What the nets' searches expect after the first move, on average.
    pub white_score: Option<f64>,
    /// From the reply on.
    pub steps: Vec<Step>,
    pub line: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MainLines {
    /// Of each net's search for each move.
    pub nodes: u64,
    pub nets: usize,
    pub lines: Vec<MainLine>,
}

/// A line's length, which takes it two moves into the second phase if there is one.
pub fn plies(start: &Game) -> usize {
    match start.variant().color_rules().len() {
        1 => MIN_PLIES,
        _ => {
            let wanted = usize::from(start.phase().plies_left) + SECOND_PHASE_PLIES;
            wanted.clamp(MIN_PLIES, MAX_PLIES)
        }
    }
}

/// One net's opinion of a position.
struct Ballot {
    /// Each move's share of the visits, the best move first.
    shares: Vec<(Move, f64)>,
    white_score: f64,
}

fn ballot(bot: &Bot, game: &Game, nodes: u64) -> Option<Ballot> {
    let limits = Limits::nodes(nodes).with_lines(usize::MAX);
    let lines = bot.mcts().search(game, &limits, &mut Unwatched).ok()?.lines;
    let value: WhiteValue = lines.first()?.value.unwrap_or_default().for_white(game.turn());
    let visits = lines.iter().map(|line| line.visits).sum::<u64>().max(1) as f64;
    Some(Ballot {
        shares: lines.iter().map(|line| (line.moves[0], line.visits as f64 / visits)).collect(),
        white_score: value.for_mover(Color::White).score().into(),
    })
}

/// The move that most nets find best, with their number. Their visits break a tie.
fn elect(ballots: &[Ballot]) -> Option<(Move, usize)> {
    let favourites = || ballots.iter().map(|ballot| ballot.shares[0].0);
    let votes = |mv: Move| favourites().filter(|&favourite| favourite == mv).count();
    let visits = |mv: Move| -> f64 {
        let shares = ballots.iter().flat_map(|ballot| &ballot.shares);
        shares.filter(|(other, _)| *other == mv).map(|(_, share)| share).sum()
    };
    let compare =
        |&a: &Move, &b: &Move| votes(a).cmp(&votes(b)).then(visits(a).total_cmp(&visits(b)));
    let winner = favourites().max_by(compare)?;
    Some((winner, votes(winner)))
}

/// The nets that vote.
pub struct Voters<'a> {
    pub start: &'a Game,
    pub bots: &'a [Bot],
    /// Of each net's search for each move.
    pub nodes: u64,
}

impl Voters<'_> {
    fn follow(&self, first: Move) -> MainLine {
        let mut game = self.start.clone();
        let mut steps = Vec::new();
        let mut white_score = None;
        game.play_unchecked(first);
        while game.history().len() < plies(self.start) && game.outcome().is_none() {
            let vote = |bot| ballot(bot, &game, self.nodes);
            let ballots: Vec<Ballot> = self.bots.iter().filter_map(vote).collect();
            let Some((mv, votes)) = elect(&ballots) else { break };
            let scores = ballots.iter().map(|ballot| ballot.white_score);
            white_score.get_or_insert(scores.sum::<f64>() / ballots.len() as f64);
            steps.push(Step { san: game.san(mv), votes });
            game.play_unchecked(mv);
        }
        MainLine { first_move: self.start.san(first), white_score, steps, line: line(&game, 0) }
    }

    /// A line after each of these moves. They are kept in the job's `file`, and found only once.
    pub fn main_lines(&self, moves: &[Move], file: &str, job: &Job) -> Result<MainLines> {
        let nets = self.bots.len();
        let checksums = json!(self.bots.iter().map(|bot| &bot.checksum).collect::<Vec<_>>());
        let stored = job.read_state(file)?.filter(|lines| lines["checksums"] == checksums);
        if let Some(mut found) = stored.and_then(|lines| MainLines::deserialize(lines).ok()) {
            // More games may have changed the moves' order.
            let rank = |san: &str| moves.iter().position(|&mv| self.start.san(mv) == san);
            found.lines.sort_by_cached_key(|line| rank(&line.first_move));
            return Ok(found);
        }
        let work = |(): &mut (), index: u64| self.follow(moves[index as usize]);
        let mut lines = Vec::new();
        let _ = in_order(0..moves.len() as u64, &mut vec![(); job.threads], work, |line| {
            lines.push(line);
            let done = lines.len();
            job.observer.update(done as f64 / moves.len() as f64, &|| format!("{done} main lines"));
            job.check_stop().map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        job.check_stop()?;
        let found = MainLines { nodes: self.nodes, nets, lines };
        job.write_state(file, &joined(json!({ "checksums": checksums }), &found))?;
        Ok(found)
    }
}

impl MainLine {
    fn end(&self, start: &Game) -> Option<Game> {
        let mut game = start.clone();
        for san in [&self.first_move].into_iter().chain(self.steps.iter().map(|step| &step.san)) {
            game.play_unchecked(game.parse_move(san).ok()?);
        }
        Some(game)
    }
}

impl MainLines {
    /// Of the lines after these first moves, the one from which the searches expect the most.
    pub fn after_one_of(&self, moves: &[&str], start: &Game) -> Option<&str> {
        let merit = |line: &MainLine| {
            line.white_score.map_or(f64::MIN, |score| start.turn().pick(score, -score))
        };
        let lines = self.lines.iter().filter(|line| moves.contains(&&*line.first_move));
        Some(&lines.max_by(|a, b| merit(a).total_cmp(&merit(b)))?.line)
    }

    /// Where the first few lines lead, with each position once.
    fn boards(&self, start: &Game) -> Vec<(Game, String)> {
        let ends = self.lines.iter().filter_map(|line| Some((line.end(start)?, line.line.clone())));
        let mut shown = HashSet::new();
        ends.filter(|(game, _)| shown.insert(game.key())).take(MAX_BOARDS).collect()
    }

    pub fn describe(&self, start: &Game, report: &mut Report) {
        report.text(format!(
            "After each first move, every net searches every position to {} nodes, and the move \
             that most of them find best is played. The score is what their searches expect after \
             the first move, not a result of games.",
            count(self.nodes)
        ));
        let row = |line: &MainLine| {
            let reply = line.steps.first();
            let majorities = line.steps.iter().filter(|step| 2 * step.votes > self.nets).count();
            vec![
                line.first_move.clone(),
                percent(line.white_score),
                reply.map_or("-".into(), |reply| reply.san.clone()),
                reply.map_or("-".into(), |reply| format!("{}/{}", reply.votes, self.nets)),
                format!("{majorities}/{}", line.steps.len()),
                line.line.clone(),
            ]
        };
        report.table_of_lines(
            &["move", "White's score", "reply", "its votes", "moves most nets chose", "line"],
            self.lines.iter().map(row),
        );
        let boards = self.boards(start).into_iter();
        report.add(Block::Diagrams(boards.map(|(game, line)| Diagram::of(&game, line)).collect()));
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;

    #[test]
    fn votes_decide_and_visits_break_ties() {
        let [a, b, c] = Game::new(&Variant::default()).legal_moves()[..3] else { unreachable!() };
        let ballot = |shares: &[(Move, f64)]| Ballot { shares: shares.to_vec(), white_score: 0.5 };
        let sure = &[(a, 1.0)];
        let unsure = &[(b, 0.4), (a, 0.3), (c, 0.3)];
        assert_eq!(elect(&[ballot(sure), ballot(unsure), ballot(unsure)]), Some((b, 2)));
        assert_eq!(elect(&[ballot(sure), ballot(unsure)]), Some((a, 1)));
        assert_eq!(elect(&[ballot(unsure), ballot(sure)]), Some((a, 1)));
    }

    #[test]
    fn lines_that_transpose_share_a_board() {
        let line = |line: &str| {
            let (first, rest) = line.split_once(' ').unwrap();
            let steps = rest.split(' ').map(|san| Step { san: san.into(), votes: 1 }).collect();
            MainLine { first_move: first.into(), white_score: None, steps, line: line.into() }
        };
        let lines = ["d4 d5 a3", "a3 d5 d4", "h3 d5 d4"].map(line).into();
        let boards = MainLines { nodes: 1, nets: 1, lines }.boards(&Game::new(&Variant::default()));
        assert_eq!(
            boards.iter().map(|(_, line)| line).collect::<Vec<_>>(),
            ["d4 d5 a3", "h3 d5 d4"]
        );
    }

    #[test]
    fn a_line_passes_the_first_change_of_phase() {
        let length = |rule| plies(&Game::new(&Variant::default().with_rule(rule).unwrap()));
        let rules = ["phase_length=2", "phase_length=12", "phase_length=99", "phases=andernach"];
        assert_eq!(rules.map(length), [20, 28, 60, 20]);
    }
}
