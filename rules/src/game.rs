//! A game: the crate's main type, which hides the choice of engine.
//!
//! A [`Game`] holds its variant, its moves, and a [`History`] of positions on whichever engine the
//! variant needs. Most methods here only pass the question on to that history or its last position.
//! Notation, and the reasons why a move is illegal, add their methods in other files.

use crate::engine::{Engine, LastMove};
use crate::history::History;
use crate::setup::Setup;
use crate::{
    Checks, Color, Facing, IllegalMove, Move, MoveKind, Outcome, Phase, Piece, Reason, Role,
    Square, SquareSet, Survey, Variant, bitboard, fen, general,
};

/// A game's positions, on one engine or the other.
#[derive(Clone, Debug)]
pub(crate) enum AnyHistory {
    Bitboard(History<bitboard::Board>),
    General(History<general::Board>),
}

/// Runs the same code on the history of whichever engine the game uses. The branch is always
/// predicted, so nothing above this crate need be generic over the engine.
macro_rules! with_history {
    ($any:expr, $history:ident => $body:expr) => {
        match $any {
            $crate::game::AnyHistory::Bitboard($history) => $body,
            $crate::game::AnyHistory::General($history) => $body,
        }
    };
}
pub(crate) use with_history;

/// Runs the same code on a game's current position, whichever engine holds it.
macro_rules! with_position {
    ($game:expr, $position:ident => $body:expr) => {
        $crate::game::with_history!(&$game.positions, history => {
            let $position = history.current();
            $body
        })
    };
}
pub(crate) use with_position;

/// A position, with the moves that led to it and the rules that they follow.
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) variant: Variant,
    pub(crate) positions: AnyHistory,
    moves: Vec<Move>,
}

impl Game {
    /// A game from the variant's starting position, unshuffled. See also [`Game::shuffled`].
    pub fn new(variant: &Variant) -> Game {
        Game::from_valid(variant, variant.start())
    }

    pub(crate) fn from_setup(variant: &Variant, setup: &Setup) -> Result<Game, String> {
        setup.validate(variant)?;
        let game = Game::from_valid(variant, setup);
        let rule = variant.options().facing_kings;
        let kings_face = rule != Facing::Allowed
            && with_position!(game, position => position.kings_face(variant));
        if kings_face && rule == Facing::Illegal {
            return Err("the kings face each other; move one, or put a piece between them".into());
        }
        // A player in check may have passed to accept bikjang.
        match game.checkers(!setup.turn).first().filter(|_| !kings_face) {
            None => Ok(game),
            Some(checker) => Err(format!(
                "it is {}'s move, but {}'s king is attacked from {}; change the side to move, or \
                 move one of the two",
                setup.turn,
                !setup.turn,
                variant.grid().name(checker)
            )),
        }
    }

    /// A game from a setup that is known to be sound.
    pub(crate) fn from_valid(variant: &Variant, setup: &Setup) -> Game {
        let positions = if variant.uses_bitboards() {
            AnyHistory::Bitboard(History::new(Engine::new(variant, setup)))
        } else {
            AnyHistory::General(History::new(Engine::new(variant, setup)))
        };
        Game { variant: variant.clone(), positions, moves: Vec::new() }
    }

    /// A game that goes on as this one would, and is cheap to make however long this one is. Its
    /// first position is this one's last, but it still knows which earlier ones may not recur.
    #[doc(hidden)]
    pub fn tail(&self) -> Game {
        let positions = match &self.positions {
            AnyHistory::Bitboard(history) => AnyHistory::Bitboard(history.tail()),
            AnyHistory::General(history) => AnyHistory::General(history.tail()),
        };
        Game { variant: self.variant.clone(), positions, moves: Vec::new() }
    }

    /// The rules of this game.
    #[inline]
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// The moves played since the game's first position.
    #[inline]
    pub fn history(&self) -> &[Move] {
        &self.moves
    }

    /// The position as a FEN.
    pub fn fen(&self) -> String {
        fen::write(&self.variant, &self.setup())
    }

    pub(crate) fn setup(&self) -> Setup {
        with_position!(self, position => position.to_setup())
    }

    /// The game's first position as a FEN.
    pub fn start_fen(&self) -> String {
        let start =
            with_history!(&self.positions, history => history.before(self.moves.len()).to_setup());
        fen::write(&self.variant, &start)
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        with_position!(self, position => position.clock().turn())
    }

    /// The plies since White's first move, including those before the game's first position.
    #[inline]
    pub fn ply(&self) -> u32 {
        with_position!(self, position => position.clock().ply)
    }

    /// The move number, from 1.
    #[inline]
    pub fn fullmove(&self) -> u32 {
        self.ply() / 2 + 1
    }

    /// The plies since a capture or pawn move.
    #[inline]
    pub fn halfmoves(&self) -> u32 {
        with_position!(self, position => position.clock().halfmoves)
    }

    /// The colour-changing rule in force, and how long it lasts.
    #[inline]
    pub fn phase(&self) -> Phase {
        with_position!(self, position => position.clock().phase)
    }

    /// A hash of placement, side to move, castling rights, gates, en passant, hands and counts of
    /// checks. It is not for storing: another version may give another.
    #[inline]
    pub fn key(&self) -> u64 {
        with_position!(self, position => position.key())
    }

    /// What stands on each square, by its number.
    #[inline]
    pub fn board(&self) -> &[Option<Piece>] {
        with_position!(self, position => position.board())
    }

    /// What stands on this square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.board().get(square.index()).copied().flatten()
    }

    /// The squares of this side's pieces.
    #[inline]
    pub fn owned(&self, color: Color) -> SquareSet {
        with_position!(self, position => position.owned(color))
    }

    /// Where this side's king stands. Of several royal pieces it gives the first, and for none the
    /// side's left corner: games that allow those should ask [`Game::royals`].
    #[inline]
    pub fn king(&self, color: Color) -> Square {
        with_position!(self, position => position.king(color))
    }

    /// This side's pieces that may not be left attacked.
    #[inline]
    pub fn royals(&self, color: Color) -> SquareSet {
        with_position!(self, position => position.royals(&self.variant, color))
    }

    /// How many of this piece its owner has in hand.
    #[inline]
    pub fn in_hand(&self, piece: Piece) -> usize {
        with_position!(self, position => position.hands().count(piece).into())
    }

    /// The checks that this side must still give to win by them, if they are counted.
    #[inline]
    pub fn checks_left(&self, color: Color) -> Option<u8> {
        let needed = self.variant.options().checks_to_win;
        let given = with_position!(self, position => position.clock().checks[color]);
        (needed != 0).then(|| needed.saturating_sub(given))
    }

    /// The squares of the rooks that may still castle.
    #[inline]
    pub fn castling(&self) -> SquareSet {
        with_position!(self, position => position.castling())
    }

    /// The pieces of the first and last ranks that have not moved, in games that remember them.
    #[inline]
    pub fn gates(&self) -> SquareSet {
        with_position!(self, position => position.gates())
    }

    /// The plies until a count as in makruk draws the game, if one is running.
    #[inline]
    pub fn count_left(&self) -> Option<u16> {
        with_position!(self, position => position.count().plies_left())
    }

    /// Whether the last move was a pass, so that another would end the game.
    #[inline]
    pub fn follows_pass(&self) -> bool {
        with_position!(self, position => position.last_move() == LastMove::Pass)
    }

    /// A number for what [`Game::count_left`] and [`Game::follows_pass`] say, which the key leaves
    /// out. It is below 512, and is 0 in games without those rules.
    #[doc(hidden)]
    #[inline]
    pub fn unhashed_state(&self) -> u32 {
        2 * u32::from(self.count_left().unwrap_or(0).min(255)) + u32::from(self.follows_pass())
    }

    /// The square on which a pawn can capture en passant, if one legally can.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        with_position!(self, position => position.en_passant())
    }

    /// Whether the mover's king is attacked.
    pub fn is_check(&self) -> bool {
        !self.checkers(self.turn()).is_empty()
    }

    pub(crate) fn checkers(&self, color: Color) -> SquareSet {
        with_position!(self, position => position.checkers(&self.variant, color))
    }

    /// The legal moves, in no promised order. There are none once the game is over.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        if self.draw().is_none() {
            self.moves_into(&mut moves);
        }
        moves
    }

    /// Replaces the list with the legal moves, as they would be if no draw had ended the game.
    #[inline]
    pub fn moves_into(&self, moves: &mut Vec<Move>) {
        with_history!(&self.positions, history => history.moves(&self.variant, moves));
    }

    /// How the game has ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome_given(&self.survey())
    }

    /// Whether the moves since this position last occurred would draw, if they were played again
    /// and again. It is for games in which [repetition draws](crate::Options::repetition).
    #[doc(hidden)]
    #[inline]
    pub fn repeating_would_draw(&self) -> bool {
        !self.variant.has_rulings()
            || with_history!(&self.positions, history => history.repeating_would_draw(&self.variant))
    }

    /// What ends the game here, if the mover has a move. In most games that is a draw.
    #[doc(hidden)]
    #[inline]
    pub fn draw(&self) -> Option<Reason> {
        with_history!(&self.positions, history => history.draw(&self.variant))
    }

    #[doc(hidden)]
    #[inline]
    pub fn survey(&self) -> Survey {
        with_history!(&self.positions, history => history.survey(&self.variant))
    }

    #[doc(hidden)]
    #[inline]
    pub fn checks(&self, checks: &mut Checks) {
        with_position!(self, position => position.checks(&self.variant, checks));
    }

    /// [`Game::outcome`], for a caller that has this position's survey.
    #[doc(hidden)]
    #[inline]
    pub fn outcome_given(&self, survey: &Survey) -> Option<Outcome> {
        with_history!(&self.positions, history => history.outcome(&self.variant, survey))
    }

    /// What this legal move captures.
    #[inline]
    pub fn victim(&self, mv: Move) -> Option<Role> {
        // A king may castle onto its own rook's square.
        let taken = self.piece_at(mv.to).filter(|piece| piece.color() != self.turn());
        taken.or_else(|| self.piece_at(self.en_passant_victim(mv)?)).map(Piece::role)
    }

    /// Where the piece that this move captures en passant stands, if it is such a capture.
    #[inline]
    fn en_passant_victim(&self, mv: Move) -> Option<Square> {
        with_position!(self, position => {
            let is_en_passant = position.takes_en_passant(&self.variant, mv);
            if is_en_passant { position.double_stepper() } else { None }
        })
    }

    /// What this legal move does.
    pub fn move_kind(&self, mv: Move) -> MoveKind {
        if mv.is_pass() {
            MoveKind::Pass
        } else if self.piece_at(mv.from).is_none() {
            MoveKind::Drop
        } else if self.is_castling(mv) {
            MoveKind::Castling
        } else if self.en_passant_victim(mv).is_some() {
            MoveKind::EnPassant
        } else if self.victim(mv).is_some() {
            MoveKind::Capture
        } else {
            MoveKind::Quiet
        }
    }

    /// This legal move without its gating, if it brings a piece from the hand to its origin. That
    /// piece is then its [`Move::promotion`].
    #[inline]
    pub fn ungated(&self, mv: Move) -> Option<Move> {
        mv.promotion?;
        with_position!(self, position => position.ungated(&self.variant, mv))
    }

    /// Whether this legal move changes the colour of the piece that makes it.
    #[inline]
    pub fn changes_color(&self, mv: Move) -> bool {
        let mv = self.ungated(mv).unwrap_or(mv);
        let Some(piece) = self.piece_at(mv.from) else { return false };
        self.variant.flips(self.phase().rule, piece, mv.promotion, self.victim(mv))
            && !self.is_castling(mv)
            && !mv.is_pass()
    }

    /// Whether this legal move is castling.
    pub fn is_castling(&self, mv: Move) -> bool {
        let turn = self.turn();
        let mv = self.ungated(mv).unwrap_or(mv);
        self.piece_at(mv.from) == Some(Piece::new(turn, self.variant.king()))
            && (self.variant.castles_from(turn, mv.from).iter())
                .any(|castle| castle.written == mv && self.castling().contains(castle.rook.from))
    }

    /// Plays a move, or says why it is illegal.
    pub fn play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        if let Some(outcome) = self.outcome() {
            return Err(IllegalMove::GameOver(outcome));
        }
        self.check(mv)?;
        self.play_unchecked(mv);
        Ok(())
    }

    /// Plays a move from [`Game::moves_into`]. Any other may panic, or leave the game in a state
    /// that makes no sense.
    #[inline]
    pub fn play_unchecked(&mut self, mv: Move) {
        with_history!(&mut self.positions, history => history.play(&self.variant, mv));
        self.moves.push(mv);
    }

    /// Gives the turn away, as no rule allows, so that a search can see what is threatened. The
    /// mover must not be in check. [`Game::undo`] takes it back.
    #[doc(hidden)]
    pub fn pass(&mut self) {
        with_history!(&mut self.positions, history => history.pass(&self.variant));
        self.moves.push(Move::new(Square::at(0), Square::at(0)));
    }

    /// Takes back the last move, and returns it.
    #[inline]
    pub fn undo(&mut self) -> Option<Move> {
        let last = self.moves.last().copied()?;
        self.rewind(self.moves.len() - 1);
        Some(last)
    }

    /// Takes back all but the first `plies` moves.
    #[inline]
    pub fn rewind(&mut self, plies: usize) {
        let plies = plies.min(self.moves.len());
        let undone = self.moves.len() - plies;
        with_history!(&mut self.positions, history => history.take_back(&self.variant, undone));
        self.moves.truncate(plies);
    }

    /// Counts the sequences of `depth` legal moves. Draws do not end one.
    pub fn perft(&mut self, depth: u8) -> u64 {
        let Some(inner) = depth.checked_sub(1) else { return 1 };
        let mut lists = vec![Vec::new(); inner.into()];
        with_history!(&mut self.positions, history => history.perft(&self.variant, &mut lists))
    }
}
