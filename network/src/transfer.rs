//! Carries a sparse net over to a related game.
//!
//! Each of the net's rows has a meaning, such as "under this rule, this piece on this square". A
//! row of the new net starts as the old net's row of the nearest meaning: a new rule looks like the
//! old game's first, a new piece like the old one nearest in worth, and a square like the one at
//! the same place on the old board. Rows of a kind that the old net lacked start at 0.

use andernach_rules::{Color, PieceKind, Variant};

use crate::architecture::{INPUT_TABLE, POLICY_TABLE, VALUE_HEAD};
use crate::features::{Axis, Features, Inputs, RowGroup};
use crate::tensors::Matrix;
use crate::{Net, Origin};

/// How the indices along one axis of the new game's rows correspond to the old game's.
#[derive(Clone)]
struct AxisMap {
    /// For each new index, the old one that stands in for it.
    sources: Vec<usize>,
    old_length: usize,
}

/// What stands in for each rule, role, file and square of the new game.
struct Mapping {
    rules: AxisMap,
    roles: AxisMap,
    files: AxisMap,
    squares: AxisMap,
}

/// For each new role, the old one of the same name, or else the nearest in worth. The first role is
/// the pawn and the last the king, in every game.
fn nearest_roles(old: &[PieceKind], new: &[PieceKind]) -> Vec<usize> {
    let king = old.len() - 1;
    let nearest = |(role, piece): (usize, &PieceKind)| {
        if role == new.len() - 1 {
            return king;
        }
        let distance = |&other: &usize| {
            let other = &old[other];
            // The symbol tells a promoted piece from a plain one of the same name.
            let is_other_symbol = other.symbol(Color::White) != piece.symbol(Color::White);
            (other.name != piece.name, other.value.abs_diff(piece.value), is_other_symbol)
        };
        if role == 0 { 0 } else { (0..king).min_by_key(distance).unwrap_or(0) }
    };
    new.iter().enumerate().map(nearest).collect()
}

/// The place along a line of `old` squares that is as far along as `place` is in one of `new`.
fn stretch(place: usize, old: usize, new: usize) -> usize {
    (2 * place + 1) * old / (2 * new)
}

impl Mapping {
    fn new(old: &Variant, new: &Variant) -> Mapping {
        let old_rules = old.color_rules();
        let like_rule = |rule| old_rules.iter().position(|known| known == rule).unwrap_or(0);
        let from = old.grid();
        let to = new.grid();
        let file = |file| stretch(file, from.files(), to.files());
        let rank = |rank| stretch(rank, from.ranks(), to.ranks());
        let square = |at| rank(at / to.files()) * from.files() + file(at % to.files());
        Mapping {
            rules: AxisMap {
                sources: new.color_rules().iter().map(like_rule).collect(),
                old_length: old_rules.len(),
            },
            roles: AxisMap {
                sources: nearest_roles(old.pieces(), new.pieces()),
                old_length: old.pieces().len(),
            },
            files: AxisMap {
                sources: (0..to.files()).map(file).collect(),
                old_length: from.files(),
            },
            squares: AxisMap {
                sources: (0..to.area()).map(square).collect(),
                old_length: from.area(),
            },
        }
    }

    fn along(&self, axis: Axis) -> AxisMap {
        match axis {
            Axis::Rule => self.rules.clone(),
            Axis::Role => self.roles.clone(),
            Axis::Victim => {
                let victims = self.roles.sources.iter().map(|role| role + 1);
                let sources = std::iter::once(0).chain(victims).collect();
                AxisMap { sources, old_length: self.roles.old_length + 1 }
            }
            Axis::File => self.files.clone(),
            Axis::Square => self.squares.clone(),
            Axis::Fixed(length) => AxisMap { sources: (0..length).collect(), old_length: length },
        }
    }

    /// For each row of a group with these axes, the old group's row.
    fn sources(&self, axes: &[Axis]) -> Vec<usize> {
        let mut rows = vec![0];
        for &axis in axes {
            let AxisMap { sources, old_length } = self.along(axis);
            let mut refined = Vec::new();
            for outer in rows {
                refined.extend(sources.iter().map(|inner| outer * old_length + inner));
            }
            rows = refined;
        }
        rows
    }

    /// A table of `rows` rows in the groups `to`, from the `old` one in the groups `from`.
    fn table(&self, old: &Matrix, from: &[RowGroup], to: &[RowGroup], rows: usize) -> Matrix {
        let mut table = Matrix::zeros([rows, old.columns]);
        for group in to {
            let Some(source) = from.iter().find(|other| other.name == group.name) else { continue };
            let new_rows = table.values.chunks_exact_mut(old.columns).skip(group.first);
            for (row, place) in new_rows.zip(self.sources(&group.axes)) {
                row.copy_from_slice(old.row(source.first + place));
            }
        }
        table
    }

    /// A matrix of the heads, which has equally many rows for each rule.
    fn heads(&self, old: &Matrix) -> Matrix {
        let each = Axis::Fixed(old.shape()[0] / self.rules.old_length);
        let rows = self.sources(&[Axis::Rule, each]).into_iter();
        Matrix {
            columns: old.columns,
            values: rows.flat_map(|row| old.row(row)).copied().collect(),
        }
    }
}

/// A net with the weights that this sparse one would have in another game, or with other inputs.
pub fn transfer(net: &Net, variant: &Variant, inputs: Inputs, origin: Origin) -> Net {
    let mapping = Mapping::new(&net.variant, variant);
    let old = net.features();
    let new = Features::new(variant, inputs);
    let input = &net.weights[INPUT_TABLE];
    let policy = &net.weights[POLICY_TABLE];
    let mut weights = vec![
        mapping.table(input, &old.input_groups(), &new.input_groups(), new.input_rows()),
        mapping.table(policy, &old.policy_groups(), &new.policy_groups(), new.policy_rows()),
    ];
    weights.extend(net.weights[VALUE_HEAD..].iter().map(|matrix| mapping.heads(matrix)));
    Net {
        variant: variant.clone(),
        architecture: net.architecture.with_inputs(inputs),
        origin,
        weights,
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Game;
    use andernach_search::Evaluator;
    use rand::Rng;

    use super::*;
    use crate::{Architecture, FastNet, SparseEvaluator};

    fn noisy_net(name: &str) -> Net {
        let variant = Variant::builtin(name).unwrap();
        let mut net = Net::random(
            &variant,
            Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL },
            1,
        );
        let mut random = andernach_search::seeded(&[1]);
        for weight in net.weights.iter_mut().flat_map(|matrix| &mut matrix.values) {
            *weight += random.random_range(0.01..0.05);
        }
        net
    }

    fn carried(net: &Net, name: &str) -> Net {
        let net = transfer(net, &Variant::builtin(name).unwrap(), Inputs::ALL, net.origin);
        Net::decode(&net.encode()).unwrap()
    }

    #[test]
    fn every_row_has_a_meaning_so_a_game_carries_over_to_itself_whole() {
        let names = "neo-andernach nachtmahr crazyhouse 3check racingkings horde extinction grand";
        for name in names.split(' ') {
            let net = noisy_net(name);
            assert!(
                transfer(&net, &net.variant, Inputs::ALL, net.origin).weights == net.weights,
                "{name}"
            );
        }
    }

    #[test]
    fn a_new_goal_leaves_the_nets_opinion_of_a_position_as_it_was() {
        let opinion = |net: &Net| {
            let fen = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 9";
            let game = Game::from_fen(&net.variant, fen).unwrap();
            SparseEvaluator::new(FastNet::new(net)).raw_value(&game, &game.survey())
        };
        let chess = carried(&noisy_net("chess"), "chess");
        assert_eq!(opinion(&carried(&chess, "kingofthehill")), opinion(&chess));
        assert_ne!(opinion(&chess), 0.0);
    }

    #[test]
    fn new_pieces_and_squares_stand_for_the_nearest_old_ones() {
        let chess = noisy_net("chess");
        let capablanca = carried(&chess, "capablanca").variant;
        let mapping = Mapping::new(&chess.variant, &capablanca);
        for (piece, &role) in capablanca.pieces().iter().zip(&mapping.roles.sources) {
            let expected = match piece.letter {
                'A' => 'R',
                'C' => 'Q',
                same => same,
            };
            assert_eq!(chess.variant.pieces()[role].letter, expected);
        }
        assert_eq!(mapping.files.sources, [0, 1, 2, 2, 3, 4, 5, 6, 6, 7]);
        assert_eq!(mapping.squares.sources[79], 63);
    }
}
