//! Which material draws at once.
//!
//! The option [`InsufficientMaterial`] says what may draw. It does so only where the other rules
//! leave no way to win with it: a lone knight cannot mate, but it can stalemate.

use crate::engine::Engine;
use crate::piece::RoleSet;
use crate::setup::Setup;
use crate::variant::DeadMaterial;
use crate::{
    Color, Facing, Game, InsufficientMaterial, Loser, Piece, Role, Square, SquareSet, Variant,
    Verdict,
};

fn is_light(variant: &Variant, square: Square) -> bool {
    (variant.grid().file(square) + variant.grid().rank(square)) % 2 == 1
}

/// Whether no piece on these squares stands on the colour of one of the other side's.
fn keep_to_opposite_colors(variant: &Variant, position: &impl Engine, squares: SquareSet) -> bool {
    let white = position.owned(Color::White);
    let mut kinds =
        squares.iter().map(|square| is_light(variant, square) == white.contains(square));
    kinds.next().is_none_or(|first| kinds.all(|kind| kind == first))
}

/// The squares of all pieces but the two kings.
#[inline]
fn beside_kings(position: &impl Engine) -> SquareSet {
    let kings: SquareSet = Color::ALL.into_iter().map(|color| position.king(color)).collect();
    position.occupied() ^ kings
}

#[inline]
fn all_are(position: &impl Engine, squares: SquareSet, role: Option<Role>) -> bool {
    let mut pieces = squares.iter().filter_map(|square| position.board()[square.index()]);
    pieces.all(|piece| Some(piece.role()) == role)
}

/// The role of this letter, if it moves as in chess and never promotes.
fn lasting_role(variant: &Variant, letter: char) -> Option<Role> {
    let role = variant.role(letter).filter(|&role| variant.kind(role).is_orthodox());
    role.filter(|&role| !variant.layout().promotions.changes(role))
}

/// Whether, with only the two kings left, there is a position that one of them has lost.
fn bare_king_can_win(variant: &Variant) -> bool {
    let squares = variant.grid().squares();
    let is_lost = |turn: Color, ours: Square, theirs: Square| {
        let mut setup = Setup::empty(variant.grid(), turn);
        setup.board[ours.index()] = Some(Piece::new(turn, variant.king()));
        setup.board[theirs.index()] = Some(Piece::new(!turn, variant.king()));
        let game = Game::from_valid(variant, &setup);
        let is_won = game.outcome().is_some_and(|outcome| outcome.winner.is_some());
        is_won && game.checkers(!turn).is_empty()
    };
    squares.iter().any(|ours| {
        let mut others = (squares ^ ours.into()).iter();
        others.any(|theirs| Color::ALL.into_iter().any(|turn| is_lost(turn, ours, theirs)))
    })
}

impl DeadMaterial {
    /// The dead material of atomic and antichess, and of games that differ from them only in ways
    /// that give it no win.
    fn of_capturing_games(variant: &Variant) -> Option<DeadMaterial> {
        let options = variant.options();
        let layout = variant.layout();
        let is_plain = options.insufficient_material == InsufficientMaterial::Chess
            && options.repetition == Verdict::Draw
            && options.checks_to_win == 0
            && variant.grid().is_chessboard()
            && !variant.changes_color()
            && !variant.has_unusual_mates()
            && layout.drops.is_none()
            && layout.reach.is_none();
        if !is_plain {
            return None;
        }
        let [knight, bishop, rook, king] =
            ['N', 'B', 'R', 'K'].map(|letter| lasting_role(variant, letter));
        if let Some(goal) = &layout.extinction {
            let counts_all = goal.kinds.iter().all(|kinds| *kinds == [RoleSet::ALL]);
            let bishop = bishop.filter(|_| counts_all && !layout.royalty.has_any());
            return bishop.map(DeadMaterial::OppositeBishops);
        }
        let is_atomic = options.explosions
            && options.stalemate == Verdict::Draw
            && !options.must_capture
            && layout.royalty.is_usual
            && king.is_some();
        is_atomic.then_some(DeadMaterial::Atomic { knight, bishop, rook })
    }

    pub fn of(variant: &Variant) -> DeadMaterial {
        if let Some(dead_material) = DeadMaterial::of_capturing_games(variant) {
            return dead_material;
        }
        let options = variant.options();
        let grid = variant.grid();
        let orthodox =
            |letter| variant.role(letter).filter(|&role| variant.kind(role).is_orthodox());
        let layout = variant.layout();
        let only_mate_wins = options.stalemate == Verdict::Draw && !variant.has_goals();
        // Two pieces on the board need not be a dead position if there are hands, if they need not
        // be the kings, or if repeating wins.
        if layout.drops.is_some()
            || !layout.royalty.is_usual
            || options.repetition == Verdict::Win
            || options.repetition_loser != Loser::Nobody
            || options.facing_kings != Facing::Allowed
        {
            return DeadMaterial::None;
        }
        // On a whole rectangle a king has neighbours along both its rank and its file. The other
        // king cannot guard both, and a minor piece that checks guards neither.
        let is_rectangle = grid.squares().len() == grid.area();
        let kings_are_harmless = orthodox('K').is_some()
            && (is_rectangle || only_mate_wins)
            && layout.reach.is_none()
            && layout.extinction.is_none()
            && !options.rebirth.moves_capturer();
        let only_mate_wins = only_mate_wins && !variant.has_unusual_mates();
        match options.insufficient_material {
            InsufficientMaterial::Never => DeadMaterial::None,
            // Even a bare king can leave the other nothing but repetitions.
            InsufficientMaterial::Chess if options.repetition == Verdict::Loss => {
                DeadMaterial::None
            }
            InsufficientMaterial::Chess if kings_are_harmless && is_rectangle && only_mate_wins => {
                let [knight, bishop] = ['N', 'B'].map(|letter| lasting_role(variant, letter));
                DeadMaterial::Minors { knight, bishop }
            }
            // Kings that move unlike each other can check each other.
            _ if options.checks_to_win != 0 && orthodox('K').is_none() => DeadMaterial::None,
            _ if kings_are_harmless || !bare_king_can_win(variant) => DeadMaterial::BareKings,
            _ => DeadMaterial::None,
        }
    }

    /// Whether the position has only this material.
    #[inline]
    pub fn holds_in(self, variant: &Variant, position: &impl Engine) -> bool {
        match self {
            DeadMaterial::None => false,
            DeadMaterial::BareKings => position.occupied().len() == 2,
            DeadMaterial::Minors { knight, bishop } => {
                let others = beside_kings(position);
                let light = || others.iter().filter(|&square| is_light(variant, square));
                others.len() == 1 && all_are(position, others, knight)
                    || all_are(position, others, bishop)
                        && [0, others.len()].contains(&light().count())
            }
            DeadMaterial::Atomic { .. } if position.occupied().len() > 4 => false,
            DeadMaterial::Atomic { knight, bishop, rook } => {
                let others = beside_kings(position);
                let are = |role| all_are(position, others, role);
                match Color::ALL.map(|color| (others & position.owned(color)).len()) {
                    [1, 1] => are(bishop) && keep_to_opposite_colors(variant, position, others),
                    [2, 0] | [0, 2] => are(knight),
                    _ => are(knight) || are(bishop) || are(rook),
                }
            }
            DeadMaterial::OppositeBishops(bishop) => {
                all_are(position, position.occupied(), Some(bishop))
                    && keep_to_opposite_colors(variant, position, position.occupied())
            }
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            DeadMaterial::None => "",
            DeadMaterial::BareKings | DeadMaterial::Minors { knight: None, bishop: None } => {
                "Bare kings are a draw."
            }
            DeadMaterial::Minors { bishop: None, .. } => "Bare kings or a lone knight are a draw.",
            DeadMaterial::Minors { knight: None, .. } => {
                "Bare kings, or only bishops on one colour, are a draw."
            }
            DeadMaterial::Minors { .. } => {
                "Bare kings, a lone knight, or only bishops on one colour are a draw."
            }
            DeadMaterial::Atomic { .. } => {
                "A bare king draws against at most a rook, a bishop or two knights that move as in \
                 chess, and so does one such bishop against one on the other colour."
            }
            DeadMaterial::OppositeBishops(_) => {
                "Only bishops, White's on one colour and Black's on the other, are a draw."
            }
        }
    }
}
