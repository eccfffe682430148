//! The rules of shogi, xiangqi, makruk and their relatives, and the fairy conditions, in words.

use super::{by_side, only_if, paragraph};
use crate::piece::RoleSet;
use crate::variant::{Gates, Mark, Variant};
use crate::{ByColor, Color, Counting, Facing, Loser, Passing, Piece, Rebirth, Tiebreak};

const HOME: &str = "A piece's home is a square on which its kind starts. If there are several, a \
    pawn uses the one on the file of the capture, and another piece the one of the same colour as \
    the capture square.";

impl Variant {
    pub(super) fn describe_conditions(&self) -> String {
        let options = self.options();
        let shunning = self.layout().shunning;
        paragraph([
            only_if(
                self.grid().wraps(),
                "The board is a cylinder: a piece that leaves it at one side comes in at the other.",
            ),
            match options.rebirth {
                Rebirth::None => String::new(),
                Rebirth::Circe => {
                    format!("A captured piece is reborn on its home square, if that is empty. {HOME}")
                }
                Rebirth::AntiCirce | Rebirth::AntiCirceCheylan => format!(
                    "A piece that captures goes on to its home square, and can capture or give \
                     check only if that square would be empty. {HOME}"
                ),
            },
            only_if(
                options.rebirth == Rebirth::AntiCirceCheylan,
                "No piece may capture on its own home square.",
            ),
            only_if(
                options.rebirth != Rebirth::None && !self.castles().is_empty(),
                "A piece that is reborn counts as unmoved for castling.",
            ),
            only_if(
                options.paralysis,
                "A piece that is attacked by an enemy of its own kind is paralysed: it cannot move, \
                 capture or give check, but it still paralyses. A king is never paralysed.",
            ),
            only_if(
                !shunning.is_empty(),
                format!("A {} neither takes its own kind nor hops over it.", self.name_roles(shunning)),
            ),
            match options.facing_kings {
                Facing::Allowed => "",
                Facing::Illegal => "The kings may not face each other along an open file or rank.",
                Facing::Bikjang => {
                    "If the kings face each other along an open file or rank, which is called \
                     bikjang, the next move must part them."
                }
            }
            .into(),
            only_if(
                !options.king_may_flee,
                "A king in check may move only to take the one piece that checks it.",
            ),
            match options.passing {
                Passing::Never => "",
                Passing::Always => "A player who is not in check may pass. Two passes in a row are a draw.",
                Passing::WhenStuck => {
                    "A player who has no move and is not in check passes. Two passes in a row are a draw."
                }
            }
            .into(),
            only_if(
                options.facing_kings == Facing::Bikjang && options.passing != Passing::Never,
                "A pass in bikjang is a draw too, and is allowed even in check.",
            ),
        ])
    }

    pub(super) fn describe_gates(&self) -> &'static str {
        match self.layout().gates {
            Gates::None => "",
            Gates::Entry => {
                "When a piece of the first rank moves for the first time, a piece from the hand may \
                 enter on the square that it leaves. The move must be legal without that piece."
            }
            Gates::FirstMoves => {
                "A piece of the first rank has its first moves only until it has moved. A king has \
                 none in check, and loses them once an enemy rook moves to its rank or file."
            }
        }
    }

    /// The rules on drops that concern placing pieces, and those of shogi.
    pub(super) fn describe_placing(&self) -> String {
        let Some(drops) = &self.layout().drops else { return String::new() };
        let about = |roles: ByColor<RoleSet>, words: &dyn Fn(String) -> String| {
            let names = |color: Color| {
                let is_all = self.roles().all(|role| roles[color].contains(role));
                self.name_roles(if is_all { RoleSet::ALL } else { roles[color] })
            };
            only_if(roles != ByColor::default(), words(by_side(names)))
        };
        paragraph([
            only_if(
                self.roles().any(|role| self.role_in_hand(role) != role),
                "A piece may be dropped with either side up, promoted or not.",
            ),
            about(drops.forced, &|name| format!("A player who can drop a {name} must.")),
            about(drops.both_colors, &|name| {
                format!(
                    "A side must be able to place one {name} on a light square and one on a dark."
                )
            }),
            only_if(
                drops.gives_castling,
                "A king and a rook that are dropped in place may castle.",
            ),
            about(drops.may_not_mate, &|name| {
                format!("A player who mates by dropping a {name} loses.")
            }),
        ])
    }

    pub(super) fn describe_winning_castles(&self) -> String {
        let sentence = |color: Color| {
            let wins = |letter: char| {
                self.options()
                    .castling_wins
                    .contains(color.pick(letter, letter.to_ascii_lowercase()))
            };
            let side = match [wins('K'), wins('Q')] {
                [false, false] => return String::new(),
                [true, true] => "",
                [true, false] => " on the king's side",
                [false, true] => " on the queen's side",
            };
            format!("{color} wins by castling{side}, and loses once it has no right left to do so.")
        };
        paragraph(Color::ALL.map(sentence))
    }

    /// The end of the sentence about a repetition that somebody loses.
    pub(super) fn describe_repetition_loser(&self) -> Option<&'static str> {
        match self.options().repetition_loser {
            Loser::Nobody => None,
            Loser::Mover => Some("whoever brings it about"),
            Loser::White => Some("White"),
            Loser::Black => Some("Black"),
        }
    }

    fn describe_chase(&self) -> String {
        let Some(chase) = &self.layout().chase else { return String::new() };
        let of_rank = |rank: u8| -> RoleSet {
            self.roles().filter(|role| chase.ranks[role.index()] == rank).collect()
        };
        let ranks = 1..=chase.ranks.iter().copied().max().unwrap_or(0);
        let order: Vec<String> = ranks.map(|rank| self.name_roles(of_rank(rank))).collect();
        let mut sentences = vec![
            format!(
                "If there is no perpetual check, a player who has chased one piece with every move \
                 of the repetition loses, unless both players have. To chase is to make a new \
                 attack on a piece that is undefended, or that ranks higher than its attacker in \
                 the order {}.",
                order.join("; ")
            ),
            format!("A {} may chase freely.", self.name_roles(of_rank(0))),
        ];
        for role in self.roles() {
            let squares = ByColor::from_fn(|color| chase.spared[Piece::new(color, role).index()]);
            let name = &self.kind(role).name;
            let sentence = format!("A {name} may be chased on {}.", self.name_regions(squares));
            sentences.push(only_if(squares != ByColor::default(), sentence));
        }
        paragraph(sentences)
    }

    pub(super) fn describe_perpetuals(&self) -> String {
        let options = self.options();
        paragraph([
            only_if(
                options.perpetual_check_loses,
                "But a player loses who has given check with every move of that repetition, unless \
                 both have.",
            ),
            self.describe_chase(),
            only_if(
                options.shuttling_loses,
                "A player loses who moves one piece five times running without a capture, the last \
                 four back and forth, unless it is in answer to check or the piece is kept to its palace.",
            ),
        ])
    }

    fn describe_count(&self) -> String {
        let kinds = self.named_kinds();
        let [rook, khon, knight] =
            [kinds.rooks, kinds.khons, kinds.knights].map(|roles| self.name_roles(roles));
        let bare_king = format!(
            "For a bare king it starts anew from the number of pieces on the board, and runs to 8 \
             against two {rook}s, 16 against one, 22 against two {khon}s, 32 against two \
             {knight}s, 44 against one {khon}, and else 64."
        );
        match self.options().counting {
            Counting::None => String::new(),
            Counting::Makruk => format!(
                "Once no pawn is left, moves are counted, and the game is drawn after 64. {bare_king}"
            ),
            Counting::Cambodian => format!(
                "Once a side has at most three pieces, moves are counted, and the game is drawn at \
                 64. {bare_king} A bare king does not count while there are pawns."
            ),
            Counting::Asean => format!(
                "Once no pawn is left, a bare king must be mated within 16 moves by a side with a \
                 {rook}, or else 44 with a {khon}, or else 64 with a {knight}. If not, the game is drawn."
            ),
        }
    }

    fn describe_tiebreak(&self) -> String {
        let kinds =
            self.pieces().iter().filter(|kind| kind.points != 0 && kind.mark != Mark::FromPawn);
        let points: Vec<String> =
            kinds.map(|kind| format!("{} {}", kind.name, kind.points)).collect();
        match self.options().tiebreak {
            Tiebreak::None => String::new(),
            Tiebreak::White => "Every draw counts as a win for White.".into(),
            Tiebreak::Black => "Every draw counts as a win for Black.".into(),
            Tiebreak::Pieces => {
                "A draw counts as a win for a side with more pieces on the board.".into()
            }
            Tiebreak::Points => format!(
                "Every draw is decided by the points on the board: {}. White wins with a lead of {} \
                 or more, and else Black does.",
                points.join(", "),
                self.options().tiebreak_lead
            ),
        }
    }

    pub(super) fn describe_long_games(&self) -> String {
        let has_limit = self.options().no_progress_plies != 0;
        paragraph([
            only_if(
                has_limit && self.layout().chase.is_some(),
                "After a side has given ten checks, each further one delays that draw by a move.",
            ),
            self.describe_count(),
            self.describe_tiebreak(),
        ])
    }
}
