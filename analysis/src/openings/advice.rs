//! How to open, in sentences: which first moves to play, and which would make the game fair.
//!
//! Only forced games can show one move to be better than another, since players choose a move when
//! it suits them.

use super::report::MIN_LINE_GAMES;
use super::{MoveFigures, Openings};
use crate::balance::FAIR_SCORES;
use crate::report::{line, list, numbered, percent_within};

/// The most moves that a sentence names.
const MAX_NAMED_MOVES: usize = 8;

impl Openings {
    fn name(&self, figures: &MoveFigures) -> String {
        numbered(self.root(), figures.mv)
    }

    fn with_score(&self, figures: &MoveFigures) -> String {
        let name = self.name(figures);
        let score = percent_within(figures.white_score, figures.interval);
        match figures.white_score {
            Some(_) => format!("{name}, after which White scores {score}"),
            None => name,
        }
    }

    /// The forced moves of the first tier.
    fn leaders(&self) -> Vec<&MoveFigures> {
        let moves = self.forced.iter().flat_map(|forced| &forced.moves);
        moves.take_while(|mv| mv.tier == 1).map(|mv| &mv.figures).collect()
    }

    /// The same in SAN.
    pub fn leading_moves(&self) -> Vec<&str> {
        self.leaders().into_iter().map(|figures| figures.san.as_str()).collect()
    }

    fn most_played(&self) -> Option<&MoveFigures> {
        let chosen = self.moves.iter().filter(|figures| figures.chosen() > 0);
        chosen.max_by_key(|figures| figures.chosen())
    }

    pub fn advice(&self) -> Option<String> {
        let Some(forced) = &self.forced else {
            return Some(format!(
                "The most played move is {}.",
                self.with_score(self.most_played()?)
            ));
        };
        let leaders = self.leaders();
        let first = self.with_score(leaders.first()?);
        let worse = || forced.moves[leaders.len()..].iter().map(|mv| self.name(&mv.figures));
        Some(match leaders.len() {
            _ if forced.moves.len() == 1 => format!("The only move is {first}."),
            all if all == forced.moves.len() => {
                "Open as you like: no first move was shown to be better than another.".into()
            }
            1 => format!("Open with {first}. No other move comes close."),
            2..=MAX_NAMED_MOVES => format!(
                "Open with one of {}, which the games cannot tell apart.",
                list(leaders.iter().map(|figures| self.name(figures)))
            ),
            _ if worse().len() <= MAX_NAMED_MOVES => format!(
                "Avoid {}. Of the other first moves, none was shown to be the best.",
                list(worse())
            ),
            many => format!(
                "Open with one of the {many} moves of the first tier, such as {}. None of them \
                 was shown to be the best.",
                self.name(leaders[0])
            ),
        })
    }

    /// The most played moves, after the leading forced move if there is one. None if the games go no
    /// further than that move.
    pub(super) fn main_line(&self) -> Option<String> {
        let first = self.leaders().first().copied().or(self.most_played())?;
        let mut game = self.root().clone();
        game.play(first.mv).ok()?;
        let end = self.tree.main_line(&game, MIN_LINE_GAMES);
        (end.history().len() > game.history().len()).then(|| line(&end, 0))
    }

    /// Whether the leading move, on its fresh games, clearly gave one side more than a fair score.
    pub fn seems_unfair(&self) -> bool {
        let leader = self.forced.as_ref().and_then(|forced| forced.confirmation.first());
        let figures = leader.and_then(|leader| leader.white_score.zip(leader.interval));
        figures.is_some_and(|(score, [low, high])| {
            !FAIR_SCORES.contains(&score) && !(low..=high).contains(&0.5)
        })
    }

    /// The first moves that would make an unfair game fairest.
    pub fn fairest_moves(&self) -> Option<String> {
        let fairest = &self.forced.as_ref()?.fairest;
        let nearest = fairest.first()?;
        let is_fair = |figures: &&MoveFigures| {
            figures.white_score.is_some_and(|at| FAIR_SCORES.contains(&at))
        };
        let scoring = |figures: &MoveFigures| {
            let score = percent_within(figures.white_score, figures.interval);
            format!("{score} after {}", self.name(figures))
        };
        let fair: Vec<String> = fairest.iter().filter(is_fair).map(scoring).collect();
        Some(if fair.is_empty() {
            format!(
                "No first move made the game fair, so an opening ballot or the pie rule would need \
                 longer lines. The nearest is {}.",
                self.with_score(nearest)
            )
        } else {
            format!(
                "For an opening ballot or the pie rule, these first moves made the game fairest: \
                 White scores {}.",
                list(fair)
            )
        })
    }
}
