//! Starts in which the first rank is shuffled, as in Chess960.
//!
//! Orders of the first rank are drawn at random until one is allowed, so every allowed start is
//! equally likely. Black's pieces are moved as White's are.

use crate::setup::Setup;
use crate::{ByColor, Color, Game, Piece, Square, Variant, zobrist};

/// How many orders are drawn before the unshuffled start is used. In Chess960 one order in 5.25 is
/// allowed, so this is reached only by a variant that allows next to none.
const MAX_TRIES: usize = 10_000;

/// The occupied squares of White's first rank, each with the square of Black's that faces it.
fn facing_squares(variant: &Variant, start: &Setup) -> Vec<ByColor<Square>> {
    let grid = variant.grid();
    let first = grid.whole_rank(Color::White, 0).iter();
    let occupied = first.filter(|square| start.board[square.index()].is_some());
    occupied.filter_map(|at| Some(ByColor::new(at, grid.flipped(at.into()).first()?))).collect()
}

/// Says why this start cannot be shuffled.
pub(crate) fn validate(variant: &Variant, start: &Setup) -> Result<(), String> {
    let role = |square: Square| start.board[square.index()].map(Piece::role);
    let squares = facing_squares(variant, start);
    let differs = |pair: &ByColor<Square>| role(pair[Color::White]) != role(pair[Color::Black]);
    if squares.is_empty() || squares.iter().any(differs) {
        return Err(
            "shuffle needs the same pieces on the same files of the first and last ranks".into()
        );
    }
    let rooks = |color: Color| {
        let own = start.castles(variant).filter(move |castle| castle.color == color);
        own.map(|castle| castle.rook.from)
    };
    let is_shuffled = |color: Color, rook| squares.iter().any(|pair| pair[color] == rook);
    let kings =
        squares.iter().filter(|pair| role(pair[Color::White]) == Some(variant.king())).count();
    let is_sound = |color| rooks(color).all(|rook| kings == 1 && is_shuffled(color, rook));
    if Color::ALL.into_iter().all(is_sound) {
        Ok(())
    } else {
        Err("shuffle needs the one king and the rooks that castle on the first rank".into())
    }
}

/// The start with each pair of squares given the pieces of the pair that `order` names. None unless
/// the bishops stand on each colour as before, and each castling rook on its side of the king.
fn arranged(variant: &Variant, squares: &[ByColor<Square>], order: &[usize]) -> Option<Setup> {
    let start = variant.start();
    let mut setup = start.clone();
    let mut places: Vec<Square> = (0..start.board.len()).map(Square::at).collect();
    for (pair, &source) in squares.iter().zip(order) {
        for color in Color::ALL {
            let from = squares[source][color];
            let to = pair[color];
            setup.board[to.index()] = start.board[from.index()];
            places[from.index()] = to;
        }
    }
    let place = |square: Square| places[square.index()];
    setup.castling = start.castling.iter().map(place).collect();
    setup.gates = start.gates.iter().map(place).collect();
    let keeps_sides = start
        .castles(variant)
        .all(|castle| (place(castle.rook.from) > place(castle.king.from)) == castle.is_kingside());
    let light_bishops = |setup: &Setup| {
        let is_bishop = |at: Square| setup.board[at.index()].map(Piece::role) == variant.role('B');
        let first_rank = squares.iter().map(|pair| pair[Color::White]);
        first_rank.filter(|&at| is_bishop(at) && at.index() % 2 == 1).count()
    };
    (keeps_sides && light_bishops(&setup) == light_bishops(start)).then_some(setup)
}

impl Game {
    /// A game from the start that this seed picks, of all that the variant allows, each as likely.
    /// It is [`Game::new`] where the start is not shuffled.
    ///
    /// ```
    /// # use andernach_rules::{Game, Variant};
    /// let variant = Variant::builtin("chess960")?;
    /// assert_ne!(Game::shuffled(&variant, 1).fen(), Game::shuffled(&variant, 2).fen());
    /// # Ok::<(), andernach_rules::VariantError>(())
    /// ```
    pub fn shuffled(variant: &Variant, seed: u64) -> Game {
        if !variant.options().shuffle {
            return Game::new(variant);
        }
        let squares = facing_squares(variant, variant.start());
        let mut order: Vec<usize> = (0..squares.len()).collect();
        let mut state = seed;
        for _ in 0..MAX_TRIES {
            // Fisher and Yates's shuffle.
            for last in 1..order.len() {
                state = zobrist::scramble(state);
                order.swap(last, (state % (last as u64 + 1)) as usize);
            }
            let setup = arranged(variant, &squares, &order);
            let game = setup.and_then(|setup| Game::from_setup(variant, &setup).ok());
            if let Some(game) = game.filter(|game| game.outcome().is_none()) {
                return game;
            }
        }
        Game::new(variant)
    }
}
