//! Standard algebraic notation, with changes of colour.
//!
//! This file writes moves. Reading has two steps: `pattern` parses the text without a position, and
//! `read` finds the legal move that fits it.

mod null_move;
mod pattern;
mod read;

pub(crate) use self::null_move::is_null_move;
pub use self::read::MoveError;
use crate::engine::Engine;
use crate::game::with_position;
use crate::grid::file_letter;
use crate::variant::Mark;
use crate::{Game, Move, Piece, Role};

impl Game {
    /// A move in SAN, with any change of colour as Cute Chess writes it: `Bxb4+(=wB)`. A move that
    /// no piece can make comes out in UCI's notation.
    pub fn san(&self, mv: Move) -> String {
        self.tail().play_san(mv)
    }

    /// Each move of a line in SAN.
    pub fn san_line(&self, moves: &[Move]) -> Vec<String> {
        let mut game = self.tail();
        moves.iter().map(|&mv| game.play_san(mv)).collect()
    }

    /// Writes a move, and plays it if it is legal.
    pub(crate) fn play_san(&mut self, mv: Move) -> String {
        let mut rivals = Vec::new();
        self.moves_into(&mut rivals);
        let is_legal = rivals.contains(&mv);
        if !is_legal {
            // A record can end in a move that loses on the spot.
            rivals = self.pseudo_legal_moves();
        }
        if !rivals.contains(&mv) {
            return self.variant.uci(mv);
        }
        let piece = self.piece_at(mv.from);
        let ungated = self.ungated(mv);
        let bare = ungated.unwrap_or(mv);
        let is_castling = self.is_castling(mv);
        let mut text = match piece {
            None => self.san_drop(mv, &rivals),
            Some(_) if is_castling => self.san_castling(bare, &rivals),
            Some(piece) => self.san_body(bare, piece, &rivals),
        };
        if let Some(role) = mv.promotion.filter(|_| ungated.is_some()) {
            text.extend(['/', self.variant.kind(role).san_letter]);
            if is_castling {
                text += &self.variant.grid().name(mv.from);
            }
        }
        let color_mark = piece.filter(|_| self.changes_color(mv)).map(|piece| {
            let letter = self.variant.kind(bare.promotion.unwrap_or(piece.role())).san_letter;
            format!("(={}{letter})", self.turn().pick('b', 'w'))
        });
        if is_legal {
            self.play_unchecked(mv);
            let survey = self.survey();
            // A move can end the game in the opponent's favour, and that is no mate.
            let winner = self.outcome_given(&survey).and_then(|outcome| outcome.winner);
            if winner == Some(!self.turn()) {
                text.push('#');
            } else if survey.in_check {
                text.push('+');
            }
        }
        text + color_mark.as_deref().unwrap_or("")
    }

    /// A drop is written as in UCI, or by the piece's own letter if no other of these moves drops
    /// one with that letter.
    fn san_drop(&self, mv: Move, moves: &[Move]) -> String {
        let is_named = |&role: &Role| {
            let is_rival = |other: &Move| {
                let is_alike = |it| it != role && self.variant.is_alike(it, role);
                other.to == mv.to && other.dropped().is_some_and(is_alike)
            };
            self.variant.layout().has_own_letters && !moves.iter().any(is_rival)
        };
        match mv.promotion.filter(is_named) {
            Some(role) => {
                let letter = self.variant.kind(role).san_letter;
                format!("{letter}@{}", self.variant.grid().name(mv.to))
            }
            None => self.variant.uci(mv),
        }
    }

    /// Where the king has two ways to castle on one side, its move is spelled out.
    fn san_castling(&self, mv: Move, moves: &[Move]) -> String {
        let is_kingside = |mv: Move| mv.to > mv.from;
        let is_rival = |&other: &Move| {
            other != mv
                && other.promotion.is_none()
                && self.is_castling(other)
                && is_kingside(other) == is_kingside(mv)
        };
        if moves.iter().any(is_rival) {
            format!("K{}", self.variant.uci(mv))
        } else if is_kingside(mv) {
            "O-O".into()
        } else {
            "O-O-O".into()
        }
    }

    /// An ordinary move without its marks of check and colour. `moves` are those to tell it from.
    fn san_body(&self, mv: Move, piece: Piece, moves: &[Move]) -> String {
        let grid = self.variant.grid();
        let file = grid.file(mv.from);
        let rank = grid.rank(mv.from);
        let layout = self.variant.layout();
        let is_pawn = self.variant.is_pawn(piece.role())
            && (!layout.has_own_letters
                || layout.pawns.roles[piece.color()].contains(piece.role()));
        let captures = self.victim(mv).is_some();

        // Moves that only repetition bars count as rivals too, so that the text names one move
        // whether or not its reader applies that rule.
        let mut rivals = moves.to_vec();
        with_position!(self, position => position.moves(&self.variant, &mut rivals));
        let letter = |piece: Piece| self.variant.letter(piece);
        let is_alike = |from| self.piece_at(from).map(letter) == Some(letter(piece));
        rivals.retain(|rival| rival.to == mv.to && rival.from != mv.from && is_alike(rival.from));
        // Fairy-Stockfish tells a move only from those that promote as it does.
        if layout.has_own_letters || layout.promotions.has_standing {
            let becomes = |mv: &Move| mv.promotion.map(|role| self.variant.kind(role).letter);
            rivals.retain(|rival| becomes(rival) == becomes(&mv));
        }
        let is_standing =
            is_pawn && layout.promotions.has_standing && mv.promotion.is_some() && mv.from != mv.to;
        let shares_file = is_standing || rivals.iter().any(|rival| grid.file(rival.from) == file);
        let shares_rank = rivals.iter().any(|rival| grid.rank(rival.from) == rank);

        let mut text = String::new();
        let kind = self.variant.kind(piece.role());
        match kind.mark {
            Mark::Promoted(origin) if !layout.has_own_letters => text.extend(['+', origin]),
            _ if is_pawn => {}
            _ => text.push(kind.san_letter),
        }
        let needs_file = if is_pawn {
            captures || is_standing || file != grid.file(mv.to)
        } else {
            !rivals.is_empty() && (!shares_file || shares_rank)
        };
        if needs_file {
            text.push(file_letter(file));
        }
        if shares_file {
            text += &(rank + 1).to_string();
        }
        if captures {
            text.push('x');
        }
        text += &grid.name(mv.to);
        if let Some(role) = mv.promotion {
            text.extend(['=', self.variant.kind(role).san_letter]);
        }
        text
    }
}
