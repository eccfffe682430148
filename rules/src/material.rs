//! Which material draws at once.
//!
//! The option [`InsufficientMaterial`] says what may draw. It does so only where the other rules
//! leave no way to win with it: a lone knight cannot mate, but it can stalemate.

use crate::engine::Engine;
use crate::setup::Setup;
use crate::{Color, Game, InsufficientMaterial, Piece, Role, Square, SquareSet, Variant, Verdict};

/// The material that draws under the rules in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadMaterial {
    None,
    BareKings,
    /// Also a lone knight, or only bishops on one colour, where the variant has those of chess.
    Minors {
        knight: Option<Role>,
        bishop: Option<Role>,
    },
}

/// Whether, with only the two kings left, there is a position that one of them has lost.
fn bare_king_can_win(variant: &Variant) -> bool {
    let squares = variant.grid().squares();
    let is_lost = |turn: Color, ours: Square, theirs: Square| {
        let mut setup = Setup::empty(variant, turn);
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
    pub fn of(variant: &Variant) -> DeadMaterial {
        let options = variant.options();
        let grid = variant.grid();
        let orthodox =
            |letter| variant.role(letter).filter(|&role| variant.kind(role).is_orthodox());
        let layout = variant.layout();
        let only_mate_wins = options.stalemate == Verdict::Draw && !variant.has_goals();
        // Two pieces on the board need not be a dead position if there are hands, if they need not
        // be the kings, or if repeating wins.
        if layout.drops.is_some() || !layout.royalty.is_usual || options.repetition == Verdict::Win
        {
            return DeadMaterial::None;
        }
        // On a whole rectangle a king has neighbours along both its rank and its file. The other
        // king cannot guard both, and a minor piece that checks guards neither.
        let is_rectangle = grid.squares().len() == grid.area();
        let kings_are_harmless = orthodox('K').is_some()
            && (is_rectangle || only_mate_wins)
            && layout.reach.is_none()
            && layout.extinction.is_none();
        match options.insufficient_material {
            InsufficientMaterial::Never => DeadMaterial::None,
            // Even a bare king can leave the other nothing but repetitions.
            InsufficientMaterial::Chess if options.repetition == Verdict::Loss => {
                DeadMaterial::None
            }
            InsufficientMaterial::Chess if kings_are_harmless && is_rectangle && only_mate_wins => {
                let never_promotes = |&role: &Role| !layout.promotions.changes(role);
                let [knight, bishop] =
                    ['N', 'B'].map(|letter| orthodox(letter).filter(never_promotes));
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
                let kings: SquareSet =
                    Color::ALL.into_iter().map(|color| position.king(color)).collect();
                let others = position.occupied() ^ kings;
                let all_are = |role: Option<Role>| {
                    let mut pieces = others.iter().filter_map(|at| position.board()[at.index()]);
                    pieces.all(|piece| Some(piece.role()) == role)
                };
                let grid = variant.grid();
                let light = || others.iter().filter(|&at| (grid.file(at) + grid.rank(at)) % 2 == 1);
                others.len() == 1 && all_are(knight)
                    || all_are(bishop) && [0, others.len()].contains(&light().count())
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
        }
    }
}
