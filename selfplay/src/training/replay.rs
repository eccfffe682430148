//! The positions that the learner draws from.
//!
//! They are kept as games, at some twenty bytes a position, and played through again when sampled.
//! To spread the cost of that, a sampled game gives several positions, far enough apart to differ.
//! The buffer is a window over the newest shards, and drops the oldest one whole.

use std::collections::VecDeque;
use std::sync::Arc;

use andernach_network::Target;
use andernach_rules::{Game, Variant};
use andernach_search::{Random, Value, WhiteValue};
use andernach_store::{Games, PlayedGame, ShardId, Targets};
use rand::Rng;

use crate::config::Learning;

/// A sampled game gives every so-manyth position. It is odd, so that both sides get their turn.
const STRIDE: usize = 17;

/// A game in the buffer.
struct Episode {
    game: PlayedGame,
    /// Search's policies, and the TD(λ) returns in place of its values.
    targets: Targets,
}

impl Episode {
    /// An estimate of its memory.
    fn bytes(&self) -> usize {
        const ALLOCATOR_OVERHEAD: usize = 96;
        const MOVE: usize = 3;
        const VALUE_AND_COUNT: usize = 3;
        const WEIGHTED_MOVE: usize = 4;
        let Targets { values, policy, .. } = &self.targets;
        size_of::<Episode>()
            + self.game.start.as_ref().map_or(0, String::len)
            + ALLOCATOR_OVERHEAD
            + MOVE * self.game.moves.len()
            + VALUE_AND_COUNT * values.len()
            + WEIGHTED_MOVE * policy.len()
    }
}

/// What the buffer remembers of a shard, to drop its games together.
struct ShardSize {
    id: ShardId,
    games: usize,
    positions: u64,
    bytes: usize,
}

/// A shard's games, ready to join the buffer.
pub struct PreparedShard {
    size: ShardSize,
    episodes: Vec<Arc<Episode>>,
}

/// Some positions of one game, which stay valid if the buffer drops it.
pub struct SampledGame {
    episode: Arc<Episode>,
    /// The first one's place among the game's searched positions. The others follow by [`STRIDE`].
    first: usize,
    count: usize,
}

#[derive(Default)]
pub struct Replay {
    episodes: VecDeque<Arc<Episode>>,
    shards: VecDeque<ShardSize>,
    positions: u64,
    bytes: usize,
}

/// Turns search's values into TD(λ) returns (Sutton, 1988), which end in the game's result.
/// `end` is for the side to move after the last move.
fn to_td_returns(values: &mut [i16], end: Option<Value>, lambda: f32) {
    let mut later = end.map(|value| value.0 * Targets::ONE);
    for value in values.iter_mut().rev() {
        let own = f32::from(*value);
        // The later return is the other side's, hence the minus.
        let blended = later.map_or(own, |later| (1.0 - lambda) * own - lambda * later);
        *value = blended as i16;
        later = Some(blended);
    }
}

impl PreparedShard {
    /// The games must be legal, and start from the variant's position or a shuffle of it.
    /// `inherited` has the steps that are credited to the net which the run started from.
    pub fn new(
        variant: &Variant,
        games: Games,
        targets: Vec<Targets>,
        settings: &Learning,
        inherited: u64,
    ) -> PreparedShard {
        let Games { header, games } = games;
        let lambda = settings.lambda_for(&games, inherited.saturating_add(header.net));
        let first_mover = Game::new(variant).turn();
        let mut size = ShardSize { id: header.id, games: games.len(), positions: 0, bytes: 0 };
        let mut episodes = Vec::with_capacity(games.len());
        for (game, mut targets) in games.into_iter().zip(targets) {
            let final_turn =
                if game.moves.len().is_multiple_of(2) { first_mover } else { !first_mover };
            let end = game.outcome.map(|outcome| WhiteValue::of(outcome).for_mover(final_turn));
            to_td_returns(&mut targets.values, end, lambda as f32);
            size.positions += targets.values.len() as u64;
            let episode = Episode { game, targets };
            size.bytes += episode.bytes();
            episodes.push(Arc::new(episode));
        }
        PreparedShard { size, episodes }
    }

    pub fn positions(&self) -> u64 {
        self.size.positions
    }

    /// For each game, samples that together have each of its positions once.
    pub fn whole_games(&self) -> impl Iterator<Item = impl Iterator<Item = SampledGame>> {
        self.episodes
            .iter()
            .map(|episode| (0..STRIDE).map(|first| SampledGame::of(episode, first, usize::MAX)))
    }
}

impl SampledGame {
    /// Every [`STRIDE`]th position from `first` on, but no more than `most`.
    fn of(episode: &Arc<Episode>, first: usize, most: usize) -> SampledGame {
        let count = (first..episode.targets.values.len()).step_by(STRIDE).len().min(most);
        SampledGame { episode: episode.clone(), first, count }
    }

    /// Plays the game through on `cursor`, which is any game of its variant, and shows `take` each
    /// sampled position.
    pub fn replay(&self, cursor: &mut Game, mut take: impl FnMut(&Game, Target)) {
        let Episode { game, targets } = &*self.episode;
        let is_drawn = game.has_no_winner();
        cursor.rewind(0);
        if cursor.variant().options().shuffle {
            *cursor = game.start(cursor.variant()).expect("the games are legal");
        }
        // The positions that have been passed, and their entries in the policy's list.
        let mut passed = 0;
        let mut entries = 0;
        for place in (self.first..).step_by(STRIDE).take(self.count) {
            for &mv in &game.moves[cursor.history().len()..game.random_plies + place] {
                cursor.play_unchecked(mv);
            }
            entries += targets.counts[passed..place].iter().map(|&n| usize::from(n)).sum::<usize>();
            passed = place;
            let policy = &targets.policy[entries..][..targets.counts[place].into()];
            let value = Value(f32::from(targets.values[place]) / Targets::ONE);
            take(cursor, Target { value, is_drawn, policy });
        }
    }
}

impl Replay {
    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// The oldest first.
    pub fn shards(&self) -> Vec<ShardId> {
        self.shards.iter().map(|shard| shard.id.clone()).collect()
    }

    pub fn add(&mut self, PreparedShard { size, episodes }: PreparedShard) {
        self.episodes.extend(episodes);
        self.positions += size.positions;
        self.bytes += size.bytes;
        self.shards.push_back(size);
    }

    /// Drops the oldest shards, but never the last, as long as `positions` would remain without
    /// them or more than `bytes` are taken.
    pub fn trim(&mut self, positions: u64, bytes: usize) {
        while self.shards.len() > 1 {
            let oldest = &self.shards[0];
            if self.positions - oldest.positions < positions && self.bytes <= bytes {
                break;
            }
            self.episodes.drain(..oldest.games);
            self.positions -= oldest.positions;
            self.bytes -= oldest.bytes;
            self.shards.pop_front();
        }
    }

    /// Picks so many positions. Each has the same chance.
    pub fn sample(&self, count: u32, random: &mut Random) -> Vec<SampledGame> {
        let mut wanted = count as usize;
        let mut sampled = Vec::new();
        while wanted > 0 && self.positions > 0 {
            let episode = &self.episodes[random.random_range(0..self.episodes.len())];
            let sample = SampledGame::of(episode, random.random_range(0..STRIDE), wanted);
            wanted -= sample.count;
            sampled.push(sample);
        }
        sampled
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::{Color, Outcome, Reason};
    use andernach_search::{Uniform, seeded};
    use andernach_store::Manifest;

    use super::*;
    use crate::config::Config;
    use crate::{PlayedShard, Worker};

    #[test]
    fn returns_alternate_in_sign_and_fade_towards_searchs_values() {
        let mut values = [0; 3];
        to_td_returns(&mut values, Some(Value(-1.0)), 0.5);
        assert_eq!(values, [4095, -8191, 16383]);
        let mut unfinished = [0, 1000];
        to_td_returns(&mut unfinished, None, 0.5);
        assert_eq!(unfinished, [-500, 1000]);
    }

    #[test]
    fn lambda_is_lower_where_draws_are_common() {
        let game = |winner| PlayedGame {
            start: None,
            moves: Vec::new(),
            random_plies: 0,
            outcome: Some(Outcome { winner, reason: Reason::Stalemate }),
        };
        let settings = Learning { lambda: 0.9, drawish_lambda: 0.5, ..Config::default().learner };
        let lambda = |draws: usize| {
            let games = (0..20).map(|i| game((i >= draws).then_some(Color::White)));
            settings.lambda_for(&games.collect::<Vec<_>>(), 0)
        };
        assert_eq!([0, 4, 5, 20].map(lambda), [0.9, 0.9, 0.5, 0.5]);
    }

    #[test]
    fn lambda_falls_with_age_to_a_limit() {
        let lambdas = |lambda, lambda_steps| {
            let settings = Learning { lambda, lambda_steps, ..Config::default().learner };
            [0, 100, 200, u64::MAX].map(|age| settings.lambda_for(&[], age))
        };
        assert_eq!(lambdas(0.875, 100), [0.875, 0.75, 0.625, 0.625]);
        assert_eq!(lambdas(0.875, 0), [0.875; 4]);
        assert_eq!(lambdas(1.0, 100), [1.0; 4]);
        assert_eq!(lambdas(0.5, 100), [0.5, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn sampled_targets_fit_their_positions_and_old_shards_go_first() {
        let manifest = Manifest::new(Variant::default(), 1);
        let id = ShardId { worker: "w".into(), sequence: 0 };
        let mut worker = Worker::new(&manifest, Config::default().selfplay, id);
        let mut replay = Replay::default();
        let settings = Learning { lambda: 1.0, drawish_lambda: 1.0, ..Config::default().learner };
        for _ in 0..3 {
            for _ in 0..5 {
                worker.play_with(&mut Uniform);
            }
            let PlayedShard { games, targets } = worker.take_shard().unwrap();
            replay.add(PreparedShard::new(&manifest.variant, games, targets, &settings, 0));
        }
        let mut sampled = 0;
        let mut wins = 0;
        let mut check = |game: &Game, Target { value, is_drawn, policy }: Target| {
            assert_eq!(is_drawn, value.0.abs() < 0.999);
            let legal = game.legal_moves();
            assert!(!policy.is_empty() && policy.iter().all(|(mv, _)| legal.contains(mv)));
            let mut after = game.clone();
            after.play_unchecked(policy[0].0);
            if policy.len() == 1
                && after.outcome().is_some_and(|end| end.winner == Some(game.turn()))
            {
                assert_eq!(value, Value(1.0));
                wins += 1;
            }
            sampled += 1;
        };
        let mut cursor = Game::new(&manifest.variant);
        for sample in replay.sample(5000, &mut seeded(&[1])) {
            sample.replay(&mut cursor, &mut check);
        }
        assert!(sampled == 5000 && wins > 0);
        replay.trim(replay.positions(), replay.bytes - 1);
        assert_eq!(replay.shards().iter().map(|id| id.sequence).collect::<Vec<_>>(), [1, 2]);
    }
}
