//! How a player plays one game against itself for a measurement, and what makes the games differ.
//!
//! A search always gives the same move, so something must be left to chance. By default that costs
//! next to nothing, and is the same at every ply: see [`Method::NearBest`].

use andernach_rules::{Game, Move};
use andernach_search::{Limits, Line, Proof, Random, Searcher, Unwatched};
use andernach_support::refuse;
use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::bot::pvs_over;
use crate::taste::Taste;
use crate::{Bot, MoveLimit};

/// From this budget on PVS plays better than MCTS for its time. docs/search.md has the curve.
const MIN_PVS_NODES: u64 = 600;
/// Each move's budget is drawn from between these parts of the stated one.
const BUDGET_PARTS: std::ops::Range<f64> = 0.5..1.5;
/// The most expected score that a drawn move may give away in a level position.
const MARGIN: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Every move gets a random budget. That alone leaves a net a few lines, which then decide the
    /// score. So MCTS also draws, by their visits, among the moves that it finds about as good as its
    /// best, and PVS gets a [`Taste`].
    NearBest,
    /// For so many plies any move may be drawn, with a chance that goes as its visits to the power of
    /// 1 / `temperature`. Many such moves are mistakes, which pull the score towards a half.
    Sampling { plies: usize, temperature: f64 },
}

/// The search with which a net plays the moves that are not sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchChoice {
    /// The one that plays better at the budget. After sampled plies it is MCTS.
    Auto,
    Mcts,
    Pvs,
}

/// What makes one game differ from the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveSampling {
    pub method: Method,
    pub max_plies: usize,
    pub search: SearchChoice,
}

impl Default for MoveSampling {
    fn default() -> MoveSampling {
        MoveSampling {
            method: Method::NearBest,
            max_plies: andernach_arena::MAX_PLIES,
            search: SearchChoice::Auto,
        }
    }
}

/// Stored terms that lack a key have it off, so those from before `near_best` mean sampling.
impl Serialize for MoveSampling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (sample_plies, temperature) = match self.method {
            Method::NearBest => (0, 0.0),
            Method::Sampling { plies, temperature } => (plies, temperature),
        };
        let near_best = self.method == Method::NearBest;
        let keys = json!({
            "near_best": near_best,
            "sample_plies": sample_plies,
            "temperature": temperature,
            "max_plies": self.max_plies,
            "pvs": self.search == SearchChoice::Pvs,
            "mcts": self.search == SearchChoice::Mcts && near_best,
        });
        keys.serialize(serializer)
    }
}

/// The searches that play both sides of a game.
pub(crate) struct SelfPlayer {
    main: Box<dyn Searcher>,
    /// For the sampled plies, if `main` is not the net's MCTS.
    sampler: Option<Box<dyn Searcher>>,
    /// Whether `main` is the net's MCTS, which gives a value for every move at no cost.
    is_mcts: bool,
    taste: Taste,
}

impl MoveSampling {
    /// The plies at the start of a game in which any move may be drawn.
    pub(crate) fn sampled_plies(&self) -> usize {
        match self.method {
            Method::NearBest => 0,
            Method::Sampling { plies, .. } => plies,
        }
    }

    /// Whether this bot's net plays by PVS at this budget.
    pub(crate) fn uses_pvs(&self, bot: &Bot, nodes: u64) -> bool {
        match self.search {
            SearchChoice::Auto => {
                self.method == Method::NearBest && bot.has_sparse_net() && nodes >= MIN_PVS_NODES
            }
            SearchChoice::Mcts => false,
            SearchChoice::Pvs => true,
        }
    }

    /// What a user can do about too few distinct games, as the end of a sentence.
    pub(crate) fn advice_for_more(&self) -> &'static str {
        match self.method {
            Method::NearBest => "; the player finds little choice among good moves.",
            Method::Sampling { .. } => "; raise --sample-plies or --temperature.",
        }
    }

    pub fn describe(&self) -> String {
        let pvs = self.search == SearchChoice::Pvs;
        let best = if pvs { "best move of an alpha-beta search (PVS)" } else { "most visited" };
        let choice = match self.method {
            Method::NearBest => self.describe_near_best(),
            Method::Sampling { plies, temperature } if plies > 0 && temperature > 0.0 => format!(
                "For the first {plies} plies a move is picked at random, weighted by its visits in \
                 the search, at temperature {temperature}; after that the {best} is played."
            ),
            Method::Sampling { .. } if pvs => format!("The {best} is always played."),
            Method::Sampling { .. } => "The most visited move is always played.".into(),
        };
        let max_plies = self.max_plies;
        format!("{choice} Nobody resigns, and a game is left unfinished after {max_plies} plies.")
    }

    fn describe_near_best(&self) -> String {
        let search = match self.search {
            SearchChoice::Auto => {
                format!("MCTS, or by alpha-beta (PVS) from {MIN_PVS_NODES} nodes on")
            }
            SearchChoice::Mcts => "MCTS".into(),
            SearchChoice::Pvs => "alpha-beta (PVS)".into(),
        };
        format!(
            "Each move gets a random budget, from half the stated one to one and a half times it. \
             A net plays by {search}. To vary the games, MCTS picks at random among the moves \
             within {points:.0} percentage points of its best. For PVS, each game shifts the net's \
             evaluations at random by up to {points:.0} points. Any other player plays its best \
             move.",
            points = 100.0 * MARGIN
        )
    }

    /// For games that start a ply later, so that their sampling ends where that of free games does.
    /// A sampled move is often not the best, so one more of them would cost its side some points.
    pub(crate) fn after_forced_move(mut self) -> MoveSampling {
        if let Method::Sampling { plies, .. } = &mut self.method {
            *plies = plies.saturating_sub(1);
        }
        self
    }

    pub(crate) fn player(&self, bot: &Bot, start: &Game, nodes: u64) -> Result<SelfPlayer> {
        let is_pvs = self.uses_pvs(bot, nodes);
        let is_mcts = bot.own_search.is_none() && !is_pvs;
        let taste = Taste::default();
        let main = match &bot.own_search {
            Some(own) => own.start(start.variant())?,
            None if is_pvs && self.method == Method::NearBest => {
                pvs_over(|| taste.given_to(bot.loaded_net.evaluator(), MARGIN))
            }
            None if is_pvs => bot.pvs(),
            None => bot.mcts(),
        };
        let sampler = (!is_mcts && self.sampled_plies() > 0).then(|| bot.mcts());
        Ok(SelfPlayer { main, sampler, is_mcts, taste })
    }

    /// The limits of one search, with a fresh draw of its budget.
    fn limits(&self, bot: &Bot, nodes: u64, random: &mut Random) -> Limits {
        let part = match self.method {
            Method::NearBest => random.random_range(BUDGET_PARTS),
            Method::Sampling { .. } => 1.0,
        };
        let own = bot.own_search.as_ref().and_then(|own| own.limit);
        own.unwrap_or(MoveLimit::Nodes(nodes)).times(part)
    }

    /// Fails if an outside engine does, since a forfeit says nothing of the game's balance.
    pub(crate) fn play(
        &self,
        player: &mut SelfPlayer,
        bot: &Bot,
        start: &Game,
        nodes: u64,
        random: &mut Random,
    ) -> Result<Game> {
        let mut game = andernach_arena::openings::shuffled(start, random);
        let seed = random.random();
        player.main.new_game(seed);
        player.taste.set(seed);
        if let Some(sampler) = &mut player.sampler {
            sampler.new_game(seed);
        }
        let draws_near_best = self.method == Method::NearBest && player.is_mcts;
        for ply in 0..self.max_plies {
            if game.outcome().is_some() {
                break;
            }
            let temperature = self.temperature_at(ply);
            let wanted_lines =
                if draws_near_best || temperature.is_some() { usize::MAX } else { 1 };
            let limits = self.limits(bot, nodes, random).with_lines(wanted_lines);
            let sampler = player.sampler.as_mut().filter(|_| temperature.is_some());
            let searcher = sampler.unwrap_or(&mut player.main);
            let mut lines = match searcher.search(&game, &limits, &mut Unwatched) {
                Ok(report) => report.lines,
                Err(fault) => refuse!("{} {}, at {}", bot.name, fault.0, game.fen()),
            };
            if draws_near_best {
                keep_near_best(&mut lines);
            }
            let Some(mv) = draw(lines, temperature.unwrap_or(1.0), random) else { break };
            game.play_unchecked(mv);
        }
        Ok(game)
    }

    /// None unless this ply is sampled.
    fn temperature_at(&self, ply: usize) -> Option<f64> {
        match self.method {
            Method::Sampling { plies, temperature } if ply < plies && temperature > 0.0 => {
                Some(temperature)
            }
            _ => None,
        }
    }
}

/// Drops the lines that the search finds clearly worse than its first.
fn keep_near_best(lines: &mut Vec<Line>) {
    let score = |line: &Line| Some(line.proof.value().or(line.value)?.score());
    let Some(best) = lines.first().and_then(score) else { return lines.truncate(1) };
    // The margin shrinks with the slope of the score. Or else all moves would do in a won position,
    // and its winner would dither.
    let margin = MARGIN * 4.0 * best * (1.0 - best);
    lines.retain(|line| score(line).is_some_and(|score| score >= best - margin.max(0.0)));
}

/// Draws a move by its visits, unless the result is proved.
fn draw(mut lines: Vec<Line>, temperature: f64, random: &mut Random) -> Option<Move> {
    if matches!(lines.first()?.proof, Proof::Win(_) | Proof::Loss(_)) || lines.len() == 1 {
        return Some(lines[0].moves[0]);
    }
    lines.retain(|line| !line.proof.is_loss());
    let most = lines[0].visits.max(1) as f64;
    let drawn =
        lines.choose_weighted(random, |line| (line.visits as f64 / most).powf(1.0 / temperature));
    Some(drawn.unwrap_or(&lines[0]).moves[0])
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;
    use andernach_search::Value;

    use super::*;

    /// Of moves with these expected scores, the best first, how many may be drawn.
    fn kept(scores: &[f32]) -> usize {
        let moves = Game::new(&Variant::default()).legal_moves();
        let line = |(&mv, score): (&Move, &f32)| Line {
            value: Some(Value(2.0 * score - 1.0)),
            ..Line::bare(mv)
        };
        let mut lines: Vec<Line> = moves.iter().zip(scores).map(line).collect();
        // One that was never tried.
        lines.push(Line::bare(moves[19]));
        keep_near_best(&mut lines);
        lines.len()
    }

    #[test]
    fn only_moves_about_as_good_as_the_best_are_drawn() {
        assert_eq!(kept(&[0.5, 0.51, 0.485, 0.47, 0.1]), 3);
        assert_eq!(kept(&[0.98, 0.979, 0.97]), 2);
    }
}
