//! A sparse net's samples, as the index lists that libtorch's embedding operations take.
//!
//! A [`SparseBatch`] encodes positions as they come, and keeps its memory from step to step.
//! Packing it joins the samples of all rules into the flat lists of a [`Packed`].

use andernach_rules::{Game, Move};

use super::Target;
use super::bags::Bags;
use super::loss::push_policy;
use crate::features::{Features, Scratch};

/// How many of a group's input rows and moves are one sample's.
#[derive(Debug)]
struct SampleLength {
    inputs: usize,
    moves: usize,
}

/// The samples under one rule.
#[derive(Debug, Default)]
struct Group {
    inputs: Vec<u16>,
    policy_rows: Vec<u16>,
    lengths: Vec<SampleLength>,
    values: Vec<f32>,
    draws: Vec<f32>,
    policy: Vec<f32>,
}

/// Samples, kept apart by rule so that each value head sees one slice of them.
#[derive(Debug)]
pub struct SparseBatch {
    features: Features,
    groups: Vec<Group>,
    // Scratch space.
    moves: Vec<Move>,
    scratch: Scratch,
}

/// A batch in one piece, with its samples ordered by rule.
#[derive(Debug)]
pub struct Packed {
    /// For each rule, its number of samples.
    pub samples: Vec<i64>,
    /// For each rule, the number of moves in its samples.
    pub moves: Vec<i64>,
    /// A bag of input rows for each sample.
    pub inputs: Bags,
    /// A bag of policy rows for each sample, move after move.
    pub policy_rows: Bags,
    pub rows_per_move: usize,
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

impl SparseBatch {
    pub fn new(features: Features) -> SparseBatch {
        let groups = features.rules().iter().map(|_| Group::default()).collect();
        SparseBatch { features, groups, moves: Vec::new(), scratch: Scratch::default() }
    }

    pub fn push(&mut self, game: &Game, target: Target) {
        let group = &mut self.groups[self.features.slot(game)];
        let survey = game.survey();
        let first_input = group.inputs.len();
        game.moves_into(&mut self.moves);
        self.features.position(game, &survey, &mut group.inputs);
        self.features.moves(game, &survey, &self.moves, &mut self.scratch, &mut group.policy_rows);
        let inputs = group.inputs.len() - first_input;
        group.lengths.push(SampleLength { inputs, moves: self.moves.len() });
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
        let rows_per_move = self.features.rows_per_move();
        let packed = Packed {
            samples: groups.iter().map(|group| group.values.len() as i64).collect(),
            moves: groups.iter().map(|group| group.policy.len() as i64).collect(),
            inputs: Bags::new(
                groups.iter().map(|group| group.inputs.as_slice()),
                lengths().map(|length| length.inputs),
            ),
            policy_rows: Bags::new(
                groups.iter().map(|group| group.policy_rows.as_slice()),
                lengths().map(|length| rows_per_move * length.moves),
            ),
            rows_per_move,
            move_counts: lengths().map(|length| length.moves as i64).collect(),
            value_targets: joined(|group| &group.values),
            draw_targets: joined(|group| &group.draws),
            policy_targets: joined(|group| &group.policy),
            bias_rows: self.features.bias_rows(),
        };
        for Group { inputs, policy_rows, lengths, values, draws, policy } in &mut self.groups {
            inputs.clear();
            policy_rows.clear();
            lengths.clear();
            values.clear();
            draws.clear();
            policy.clear();
        }
        packed
    }
}
