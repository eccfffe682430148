//! A position as a request names it, and all that the board shows of it.

use andernach_messages::{
    self as messages, BarredStep, BySide, Ending, HeldPieces, LastStep, LegalStep, Phase, Place,
    State, Step, WaitingStep,
};
use andernach_rules::{Color, Game, Grid, IllegalMove, Move, MoveKind, Piece, PieceKind, Square};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Library, ending};

pub const MAX_PLIES: usize = 5000;

impl Library {
    pub fn game_at(&self, place: &Place) -> Result<Game> {
        ensure!(place.moves.len() <= MAX_PLIES, "the game is over {MAX_PLIES} plies long");
        let variant = self.variant_of(&place.ruleset)?;
        let mut game = match &place.fen {
            Some(fen) => Game::from_fen(&variant, fen)?,
            None => Game::new(&variant),
        };
        for text in &place.moves {
            game.play_unchecked(game.parse_move(text)?);
        }
        Ok(game)
    }
}

fn side(color: Color) -> messages::Color {
    color.pick(messages::Color::White, messages::Color::Black)
}

pub fn by_side<T>(value: impl Fn(Color) -> T) -> BySide<T> {
    BySide { white: value(Color::White), black: value(Color::Black) }
}

pub fn square_names(grid: &Grid, squares: impl Iterator<Item = Square>) -> Vec<String> {
    squares.map(|square| grid.name(square)).collect()
}

/// Whether it is still known to have been another piece, which its symbol in a FEN then shows.
pub fn is_promoted(kind: &PieceKind) -> bool {
    kind.symbol(Color::White) != kind.letter.to_string()
}

/// The square of the rook with which this move castles, if it does.
fn castling_rook(game: &Game, mv: Move) -> Option<Square> {
    let rooks = game.castling() & game.owned(game.turn());
    let on_its_side = |&rook: &Square| (rook > mv.from) == (mv.to > mv.from);
    rooks.iter().find(on_its_side).filter(|_| game.is_castling(mv))
}

fn describe_move(game: &Game, whole: Move) -> Step {
    let variant = game.variant();
    let ungated = game.ungated(whole);
    let mv = ungated.unwrap_or(whole);
    let is_drop = game.move_kind(mv) == MoveKind::Drop;
    let arriving = mv.promotion.or(game.piece_at(mv.from).map(Piece::role));
    let held = whole.promotion.filter(|_| is_drop || ungated.is_some());
    Step {
        uci: variant.uci(whole),
        from: variant.grid().name(mv.from),
        to: variant.grid().name(mv.to),
        letter: arriving.map(|role| variant.kind(role).letter),
        flips: game.changes_color(mv),
        rook: castling_rook(game, mv).map(|square| variant.grid().name(square)),
        is_drop,
        is_pass: mv.is_pass(),
        is_promoted: arriving.is_some_and(|role| is_promoted(variant.kind(role))),
        held: held.map(|role| variant.kind(variant.role_in_hand(role)).letter),
        gate: ungated.map(|_| variant.grid().name(whole.from)),
    }
}

fn explain(fault: IllegalMove) -> String {
    match fault {
        IllegalMove::Repeats => "That would repeat an earlier position, which loses.".into(),
        IllegalMove::SelfCheck => "That would leave the king attacked.".into(),
        IllegalMove::TurnsOnKing => "The piece would change colour and attack its own king.".into(),
        other => format!("That move is illegal: {other}."),
    }
}

/// The moves that the pieces could make.
#[derive(Default)]
struct Moves {
    legal: Vec<LegalStep>,
    /// Those that a rule forbids, each with its reason.
    barred: Vec<BarredStep>,
    /// Those of the side that is not to move.
    waiting: Vec<WaitingStep>,
}

impl Moves {
    fn of(game: &Game) -> Moves {
        let mut moves = Moves::default();
        if game.outcome().is_some() {
            return moves;
        }
        for mv in game.pseudo_legal_moves() {
            let step = describe_move(game, mv);
            match game.check(mv) {
                Ok(()) => moves.legal.push(LegalStep { step, san: game.san(mv) }),
                // A pass that is not allowed is no move that a player tries.
                Err(_) if mv.is_pass() => {}
                Err(fault) => moves.barred.push(BarredStep { step, why: explain(fault) }),
            }
        }
        let grid = game.variant().grid();
        let waiting = game.waiting_moves().into_iter().filter(|mv| mv.from != mv.to);
        let ends = |mv: Move| WaitingStep { from: grid.name(mv.from), to: grid.name(mv.to) };
        moves.waiting = waiting.map(ends).collect();
        moves
    }
}

/// A royal piece of the mover's that is in check.
fn checked_royal(game: &Game) -> Option<Square> {
    let turn = game.turn();
    let attacked = game.royals(turn) & game.survey().attacked[!turn];
    game.is_check().then(|| attacked.first().unwrap_or(game.king(turn)))
}

fn pieces(game: &Game) -> Vec<messages::Piece> {
    let variant = game.variant();
    let piece_on = |square| {
        let piece = game.piece_at(square)?;
        let kind = variant.kind(piece.role());
        Some(messages::Piece {
            square: variant.grid().name(square),
            letter: kind.letter,
            symbol: kind.symbol(Color::White),
            color: side(piece.color()),
            is_promoted: is_promoted(kind),
        })
    };
    variant.grid().squares().iter().filter_map(piece_on).collect()
}

fn hand(game: &Game, color: Color) -> Vec<HeldPieces> {
    let variant = game.variant();
    let held = |role| {
        let count = game.in_hand(Piece::new(color, role));
        (count > 0).then(|| HeldPieces { letter: variant.kind(role).letter, count })
    };
    variant.roles().filter_map(held).collect()
}

/// The last move, with the squares that its explosion emptied.
fn last_move(game: &Game) -> Option<LastStep> {
    let mut before = game.clone();
    let mv = before.undo()?;
    let grid = game.variant().grid();
    let explodes = game.variant().options().explosions && before.victim(mv).is_some();
    let is_blown_up = |&square: &Square| {
        let was_emptied = before.piece_at(square).is_some() && game.piece_at(square).is_none();
        explodes && square != mv.from && (was_emptied || square == mv.to)
    };
    let blast = square_names(grid, grid.squares().iter().filter(is_blown_up));
    Some(LastStep { step: describe_move(&before, mv), blast })
}

fn phase(game: &Game) -> Phase {
    let phase = game.phase();
    let options = game.variant().options();
    Phase {
        index: phase.index,
        rule: phase.rule.name(),
        words: phase.rule.describe(),
        next: (options.phases.len() > 1).then_some(phase.next.name()),
        moves_left: phase.plies_left.div_ceil(2),
        length: options.moves_in_phase(phase.index.into()),
    }
}

pub fn state(game: &Game) -> State {
    let variant = game.variant();
    let moves = Moves::of(game);
    let outcome = game.outcome();
    let can_capture = || game.legal_moves().into_iter().any(|mv| game.victim(mv).is_some());
    let counts_checks = game.checks_left(Color::White).is_some();
    let has_gating = !game.gates().is_empty() && variant.outline().has_gating;
    State {
        fen: game.fen(),
        ply: game.ply(),
        turn: side(game.turn()),
        pieces: pieces(game),
        hands: variant.has_hands().then(|| by_side(|color| hand(game, color))),
        checks_left: counts_checks.then(|| by_side(|color| game.checks_left(color).unwrap_or(0))),
        count_left: game.count_left(),
        gates: square_names(variant.grid(), game.gates().iter().filter(|_| has_gating)),
        check: checked_royal(game).map(|square| variant.grid().name(square)),
        last: last_move(game),
        phase: phase(game),
        must_capture: variant.options().must_capture && can_capture(),
        legal: moves.legal,
        barred: moves.barred,
        waiting: moves.waiting,
        outcome: outcome.map(|outcome| format!("{}, {outcome}", outcome.result())),
        ending: outcome.map(|outcome| Ending {
            winner: outcome.winner.map(side),
            reason: outcome.reason.name(),
            words: ending::in_words(game, outcome),
        }),
    }
}

#[derive(Deserialize)]
pub struct MoveRequest {
    #[serde(flatten)]
    position: Place,
    text: String,
}

pub fn read_move(library: &Library, request: MoveRequest) -> Result<Value> {
    let game = library.game_at(&request.position)?;
    Ok(json!({ "uci": game.variant().uci(game.parse_move(&request.text)?) }))
}
