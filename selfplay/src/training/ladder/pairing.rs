//! Chooses the two rungs that play the ladder's next round.
//!
//! A whitewash says who is stronger, but not by how much. So the first need is that every player
//! has met another with both of them scoring.

use andernach_arena::elo;

use super::{ALPHA_BETA, BASELINES, Ladder, RANDOM, Record, Rung};

/// A rung's need of games falls with its age, but no further than for the fourth newest.
const MAX_AGE_FACTOR: usize = 4;
/// Added to the games that two rungs have played, so that a pair with none is not worth endlessly
/// much.
const PRIOR_GAMES: u64 = 8;
/// A whitewash between neighbours is played on, until it has so many games. A run's first few nets
/// are often too far apart for any number to help.
const MAX_WHITEWASH_GAMES: u64 = 24;
/// Alpha-beta's games are slow, so it plays only one in so many.
const ALPHA_BETA_ONE_IN: u64 = 8;

impl Ladder {
    /// The two rungs whose games would tell most, the higher first.
    pub fn next_meeting(&self) -> [usize; 2] {
        if let Some(rungs) = self.unlinked_neighbours() {
            return rungs;
        }
        if ALPHA_BETA_ONE_IN * self.games(|rungs| rungs[1] == ALPHA_BETA) < self.all_games()
            && let Some(net) = self.opponent_for_alpha_beta()
        {
            return [net, ALPHA_BETA];
        }
        // The net with the fewest games against those below it. The newest count as having fewer.
        let weighted_games = |&net: &usize| {
            self.games_against_lower(net) * (self.rungs() - net).min(MAX_AGE_FACTOR) as u64
        };
        match (BASELINES..self.rungs()).min_by_key(weighted_games) {
            Some(net) => [net, self.opponent_for(net)],
            None => [ALPHA_BETA, RANDOM],
        }
    }

    /// Two who are yet to meet, or else the newest two who are yet to get past a whitewash.
    fn unlinked_neighbours(&self) -> Option<[usize; 2]> {
        let with_previous = |net: usize| [net, if net == BASELINES { RANDOM } else { net - 1 }];
        let neighbours = || (BASELINES..self.rungs()).map(with_previous);
        let is_short_whitewash = |record: &Record| {
            record.is_whitewash() && 2 * record.pairs.count() < MAX_WHITEWASH_GAMES
        };
        let unmet = neighbours().find(|&rungs| self.record_of(rungs).is_none());
        unmet.or_else(|| {
            neighbours().rfind(|&rungs| self.record_of(rungs).is_some_and(is_short_whitewash))
        })
    }

    /// The newest net until one has scored against it, and then one that is near it in strength.
    fn opponent_for_alpha_beta(&self) -> Option<usize> {
        let nets = BASELINES..self.rungs();
        let has_scored =
            |record: &Record| record.rungs[1] == ALPHA_BETA && record.pairs.scores().mean() > 0.0;
        if !self.meetings.iter().any(has_scored) {
            return nets.last();
        }
        self.most_telling(nets.map(|net| [net, ALPHA_BETA])).map(|[net, _]| net)
    }

    /// Two in three of a net's games are against the net of half its steps, and the others against
    /// a rung that is near it in strength.
    fn opponent_for(&self, net: usize) -> usize {
        if let Rung::Net { step } = self.rung(net)
            && let Some(halfway) = self.halfway_rung(step)
            && 3 * self.games_between(net, halfway) < 2 * self.games_against_lower(net)
        {
            return halfway;
        }
        let lower = (0..net).filter(|&rung| rung != ALPHA_BETA);
        self.most_telling(lower.map(|rung| [net, rung])).map_or(RANDOM, |[_, rung]| rung)
    }

    /// The meeting whose result is least certain, and that has had the fewest games.
    fn most_telling(&self, meetings: impl Iterator<Item = [usize; 2]>) -> Option<[usize; 2]> {
        let ratings = self.fit();
        let worth = |&[higher, lower]: &[usize; 2]| {
            let score = elo::to_score(ratings.difference(higher, lower));
            score * (1.0 - score) / (PRIOR_GAMES + self.games_between(higher, lower)) as f64
        };
        meetings.max_by(|a, b| worth(a).total_cmp(&worth(b)))
    }

    fn games_against_lower(&self, rung: usize) -> u64 {
        self.games(|rungs| rungs[0] == rung)
    }

    fn games_between(&self, higher: usize, lower: usize) -> u64 {
        self.games(|&rungs| rungs == [higher, lower])
    }
}
