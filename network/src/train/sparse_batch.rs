//! Samples, as the index lists that libtorch's embedding operations take.

use andernach_rules::{Checks, Game, Move};

use super::Target;
use crate::features::{Features, MoveRows, ROWS_PER_MOVE};

/// The samples under one rule.
#[derive(Debug, Default)]
struct Group {
    inputs: Vec<u16>,
    moves: Vec<MoveRows>,
    /// For each sample, how many of `inputs` and of `moves` are its.
    lengths: Vec<(usize, usize)>,
    values: Vec<f32>,
    draws: Vec<f32>,
    policy: Vec<f32>,
}

/// Samples, kept apart by rule so that each value head sees one slice of them.
#[derive(Debug)]
pub struct Batch {
    features: Features,
    groups: Vec<Group>,
    moves: Vec<Move>,
    checks: Checks,
}

/// A sparse matrix of ones, row by row.
#[derive(Debug, Default)]
pub struct Bags {
    pub indices: Vec<i32>,
    /// Where each bag starts in `indices`, and where the last one ends.
    pub offsets: Vec<i32>,
}

impl Bags {
    fn new(indices: impl Iterator<Item = u16>, lengths: impl Iterator<Item = usize>) -> Bags {
        let mut bags = Bags { indices: Vec::new(), offsets: vec![0] };
        indices.for_each(|index| bags.indices.push(index.into()));
        bags.offsets.extend(lengths.scan(0, |end, length| {
            *end += length as i32;
            Some(*end)
        }));
        bags
    }

    /// For each entry, the bag that it is in.
    pub fn owners(&self) -> Vec<i32> {
        let mut owners = Vec::with_capacity(self.indices.len());
        for (bag, &end) in self.offsets[1..].iter().enumerate() {
            owners.resize(end as usize, bag as i32);
        }
        owners
    }

    /// For each of `columns` indices, the bags that hold it. `moved` hears each entry's old place
    /// and its new one.
    pub fn transpose(&self, columns: usize, mut moved: impl FnMut(usize, usize)) -> Bags {
        let mut offsets = vec![0; columns + 2];
        self.indices.iter().for_each(|&index| offsets[index as usize + 2] += 1);
        (2..offsets.len()).for_each(|i| offsets[i] += offsets[i - 1]);
        let mut indices = vec![0; self.indices.len()];
        for (bag, range) in self.offsets.windows(2).enumerate() {
            for entry in range[0] as usize..range[1] as usize {
                let next = &mut offsets[self.indices[entry] as usize + 1];
                indices[*next as usize] = bag as i32;
                moved(entry, *next as usize);
                *next += 1;
            }
        }
        offsets.pop();
        Bags { indices, offsets }
    }
}

/// A batch in one piece, with its samples ordered by rule.
#[derive(Debug)]
pub struct Packed {
    /// The samples under each rule.
    pub samples: Vec<i64>,
    /// Their moves.
    pub moves: Vec<i64>,
    /// A bag of input rows for each sample.
    pub inputs: Bags,
    /// A bag of policy rows for each sample, move after move.
    pub policy_rows: Bags,
    /// For each sample, its number of moves.
    pub move_counts: Vec<i64>,
    /// For each sample, its expected score.
    pub value_targets: Vec<f32>,
    /// For each sample, 1 if its game was drawn and else 0.
    pub draw_targets: Vec<f32>,
    /// For each move, its probability.
    pub policy_targets: Vec<f32>,
    /// See [`Features::bias_rows`].
    pub bias_rows: std::ops::Range<usize>,
}

/// Appends each legal move's probability, from the relative weights of some.
pub fn push_policy(targets: &mut Vec<f32>, moves: &[Move], weights: &[(Move, u8)]) {
    let first = targets.len();
    let total: f32 = weights.iter().map(|&(_, weight)| f32::from(weight)).sum();
    targets.resize(first + moves.len(), 0.0);
    for &(mv, weight) in weights {
        if let Some(place) = moves.iter().position(|&legal| legal == mv) {
            targets[first + place] = f32::from(weight) / total.max(1.0);
        }
    }
}

impl Batch {
    pub fn new(features: Features) -> Batch {
        let groups = features.rules().iter().map(|_| Group::default()).collect();
        Batch { features, groups, moves: Vec::new(), checks: Checks::default() }
    }

    pub fn push(&mut self, game: &Game, target: Target) {
        let group = &mut self.groups[self.features.slot(game)];
        let survey = game.survey();
        let inputs = group.inputs.len();
        game.moves_into(&mut self.moves);
        self.features.position(game, &survey, &mut group.inputs);
        self.features.moves(game, &survey, &self.moves, &mut self.checks, &mut group.moves);
        group.lengths.push((group.inputs.len() - inputs, self.moves.len()));
        group.values.push(target.value.score());
        group.draws.push(f32::from(target.is_drawn));
        push_policy(&mut group.policy, &self.moves, target.policy);
    }

    /// Takes every sample out.
    pub fn pack(&mut self) -> Packed {
        let groups = &self.groups;
        let lengths = || groups.iter().flat_map(|group| &group.lengths);
        let joined =
            |list: fn(&Group) -> &[f32]| groups.iter().map(list).collect::<Vec<_>>().concat();
        let packed = Packed {
            samples: groups.iter().map(|group| group.values.len() as i64).collect(),
            moves: groups.iter().map(|group| group.moves.len() as i64).collect(),
            inputs: Bags::new(
                groups.iter().flat_map(|group| group.inputs.iter().copied()),
                lengths().map(|&(inputs, _)| inputs),
            ),
            policy_rows: Bags::new(
                groups.iter().flat_map(|group| group.moves.as_flattened().iter().copied()),
                lengths().map(|&(_, moves)| ROWS_PER_MOVE * moves),
            ),
            move_counts: lengths().map(|&(_, moves)| moves as i64).collect(),
            value_targets: joined(|group| &group.values),
            draw_targets: joined(|group| &group.draws),
            policy_targets: joined(|group| &group.policy),
            bias_rows: self.features.bias_rows(),
        };
        for Group { inputs, moves, lengths, values, draws, policy } in &mut self.groups {
            inputs.clear();
            moves.clear();
            lengths.clear();
            values.clear();
            draws.clear();
            policy.clear();
        }
        packed
    }
}
