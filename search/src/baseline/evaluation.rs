//! The classical player's hand-written evaluation: material, space and the kings' freedom.

use andernach_rules::{Color, Game, Move, Piece, Square, SquareSet, Survey};

/// For each square that a side attacks.
const SPACE_BONUS: i32 = 2;
/// For each square that its king can flee to, up to [`MAX_FLIGHTS`].
const FLIGHT_BONUS: i32 = 8;
const MAX_FLIGHTS: i32 = 4;
/// For each square beside its king that the other side attacks.
const PRESSURE_PENALTY: i32 = 10;

/// The mover's lead in material, on the board and in hand.
pub fn material(game: &Game) -> i32 {
    let worth = |piece: &Piece| {
        let value = game.variant().kind(piece.role()).value;
        if piece.color() == game.turn() { value } else { -value }
    };
    let pieces =
        game.variant().roles().flat_map(|role| Color::ALL.map(|color| Piece::new(color, role)));
    let held: i32 = pieces.map(|piece| game.in_hand(piece) as i32 * worth(&piece)).sum();
    held + game.board().iter().flatten().map(worth).sum::<i32>()
}

/// What a move adds to the mover's lead in material, leaving aside explosions and hands.
#[inline]
pub fn gain(game: &Game, mv: Move) -> i32 {
    let worth = |role| game.variant().kind(role).value;
    let before = game.piece_at(mv.from).map(Piece::role).or(mv.dropped()).map_or(0, worth);
    let after = mv.promotion.map_or(before, worth);
    game.victim(mv).map_or(0, worth) - before + if game.changes_color(mv) { -after } else { after }
}

/// Scores all but material, which the search keeps up to date itself.
pub struct Positional {
    /// By square, the squares beside it.
    neighbours: Vec<SquareSet>,
}

impl Positional {
    pub fn new(game: &Game) -> Positional {
        let grid = game.variant().grid();
        let squares = (0..grid.area()).filter_map(Square::new);
        Positional { neighbours: squares.map(|square| grid.neighbours(square)).collect() }
    }

    /// The mover's lead.
    #[inline]
    pub fn score(&self, game: &Game, survey: &Survey) -> i32 {
        let side_score = |color: Color| {
            let ring = self.neighbours[game.king(color).index()];
            let space = survey.attacked[color].len() as i32;
            let flights = (ring & !survey.attacked[!color] & !game.owned(color)).len() as i32;
            let pressure = (ring & survey.attacked[!color]).len() as i32;
            SPACE_BONUS * space + FLIGHT_BONUS * flights.min(MAX_FLIGHTS)
                - PRESSURE_PENALTY * pressure
        };
        side_score(game.turn()) - side_score(!game.turn())
    }
}
