//! The engine for any variant that a file can define.

mod movegen;
mod sketch;
mod tables;

use self::movegen::Surveyor;
pub(crate) use self::tables::Tables;
use crate::engine::Engine;
use crate::schedule::Clock;
use crate::setup::Setup;
use crate::variant::Castle;
use crate::{
    ByColor, Checks, Color, Move, Piece, Role, Square, SquareSet, Survey, Variant, zobrist,
};

const PAWN: Role = Role::at(0);

#[derive(Clone, Debug)]
pub(crate) struct Board {
    colors: ByColor<SquareSet>,
    castling: SquareSet,
    key: u64,
    clock: Clock,
    kings: ByColor<Square>,
    en_passant: Option<Square>,
    area: u8,
    board: [Option<Piece>; Square::LIMIT],
}

impl Board {
    #[inline]
    fn toggle(&mut self, piece: Piece, square: Square) {
        self.colors[piece.color()] = self.colors[piece.color()] ^ square.into();
        self.key ^= zobrist::piece(piece, square);
    }

    #[inline]
    fn put(&mut self, piece: Piece, square: Square) {
        self.board[square.index()] = Some(piece);
        self.toggle(piece, square);
    }

    #[inline]
    fn take(&mut self, square: Square) -> Option<Piece> {
        let piece = self.board[square.index()].take()?;
        self.toggle(piece, square);
        Some(piece)
    }

    /// The piece on a square that has one.
    #[inline]
    fn piece(&self, square: Square) -> Piece {
        self.board[square.index()].unwrap_or(Piece::new(Color::White, PAWN))
    }

    /// Whether this piece, from this square, would attack the target.
    fn attacks(
        tables: &Tables,
        (piece, from): (Piece, Square),
        target: Square,
        occupied: SquareSet,
    ) -> bool {
        let mut attacks = false;
        tables.for_each_route(tables.reach(piece, from), target, |passed, screen| {
            attacks |= (passed | screen) & occupied == screen;
        });
        attacks
    }

    fn attackers(&self, tables: &Tables, target: Square, by: Color) -> SquareSet {
        let attacks = |&from: &Square| {
            Board::attacks(tables, (self.piece(from), from), target, self.occupied())
        };
        self.colors[by].iter().filter(attacks).collect()
    }

    fn after(&self, variant: &Variant, mv: Move) -> Board {
        let mut after = self.clone();
        after.play(variant, mv);
        after
    }

    /// The slow and sure test, for rare moves.
    fn is_safe(&self, variant: &Variant, mv: Move) -> bool {
        self.after(variant, mv).checkers(variant, self.clock.turn()).is_empty()
    }

    /// The mover's ways to castle that no piece stands in the way of.
    fn open_castles<'a>(&self, variant: &'a Variant) -> impl Iterator<Item = &'a Castle> {
        variant.castles().iter().filter(move |castle| {
            let ends = [castle.king.from, castle.king.to, castle.rook.from, castle.rook.to];
            let span = || {
                SquareSet::span(
                    ends.into_iter().fold(ends[0], Ord::min),
                    ends.into_iter().fold(ends[0], Ord::max),
                )
            };
            castle.color == self.clock.turn()
                && self.castling.contains(castle.rook.from)
                && (span() & (self.occupied() | !variant.grid().squares())).len() == 2
        })
    }

    /// The captures en passant, whether or not they are safe.
    fn en_passant_moves(&self, variant: &Variant, mut found: impl FnMut(Move)) {
        let Some(to) = self.en_passant else { return };
        let pawn = Piece::new(self.clock.turn(), PAWN);
        for from in variant
            .tables()
            .sources(pawn, to)
            .iter()
            .filter(|from| self.board[from.index()] == Some(pawn))
        {
            variant
                .promotions(pawn.color(), to)
                .iter()
                .for_each(|&promotion| found(Move { from, to, promotion }));
        }
    }

    /// Records that a pawn has just skipped `target`, if it can be taken there.
    fn offer_en_passant(&mut self, variant: &Variant, target: Square) {
        let them = !self.clock.turn();
        let step = variant.double_step_over(them, target).filter(|_| variant.pawns().en_passant);
        if step.is_some_and(|step| self.board[step.to.index()] == Some(Piece::new(them, PAWN))) {
            let mut is_possible = false;
            self.en_passant = Some(target);
            self.en_passant_moves(variant, |mv| is_possible |= self.is_safe(variant, mv));
            self.en_passant = is_possible.then_some(target);
            self.key ^= if is_possible { zobrist::en_passant(target) } else { 0 };
        }
    }
}

impl Engine for Board {
    fn new(variant: &Variant, setup: &Setup) -> Board {
        let mut board = Board {
            colors: ByColor::default(),
            castling: setup.castling,
            key: setup.turn.pick(0, zobrist::BLACK_TO_MOVE),
            clock: Clock::new(variant.options(), setup.turn, setup.halfmoves, setup.fullmove),
            kings: ByColor::new(Square::at(0), Square::at(0)),
            en_passant: None,
            area: variant.grid().area() as u8,
            board: [None; Square::LIMIT],
        };
        for (square, piece) in setup.pieces() {
            board.put(piece, square);
            if piece.role() == variant.king() {
                board.kings[piece.color()] = square;
            }
        }
        setup.castling.for_each(|rook| board.key ^= zobrist::castling(rook));
        setup.en_passant.into_iter().for_each(|target| board.offer_en_passant(variant, target));
        board
    }

    #[inline]
    fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline]
    fn key(&self) -> u64 {
        self.key
    }

    #[inline]
    fn board(&self) -> &[Option<Piece>] {
        &self.board[..self.area.into()]
    }

    #[inline]
    fn occupied(&self) -> SquareSet {
        self.colors[Color::White] | self.colors[Color::Black]
    }

    #[inline]
    fn owned(&self, color: Color) -> SquareSet {
        self.colors[color]
    }

    #[inline]
    fn king(&self, color: Color) -> Square {
        self.kings[color]
    }

    #[inline]
    fn castling(&self) -> SquareSet {
        self.castling
    }

    #[inline]
    fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    #[inline]
    fn is_married(&self, variant: &Variant) -> bool {
        let Some(bride) = variant.bride() else { return false };
        let them = !self.clock.turn();
        let beside = variant.tables().neighbours[self.kings[them].index()] & self.colors[them];
        beside.iter().any(|square| self.piece(square).role() == bride)
    }

    fn checkers(&self, variant: &Variant, color: Color) -> SquareSet {
        self.attackers(variant.tables(), self.kings[color], !color)
    }

    fn survey(&self, variant: &Variant) -> Survey {
        let mut sink = Surveyor { board: self, moves: 0, targets: Default::default() };
        let (survey, enemy) = (self.generate(variant, &mut sink), self.colors[!self.clock.turn()]);
        Survey { moves: sink.moves, prey: sink.targets.map(|targets| targets & enemy), ..survey }
    }

    /// A piece checks from where its opposite would go from the king's square. That is exact for
    /// leaps and rides, and leaves out the checks that need a screen.
    fn checks(&self, variant: &Variant, checks: &mut Checks) {
        let (tables, us, occupied) = (variant.tables(), self.clock.turn(), self.occupied());
        let king = self.kings[!us];
        for role in 0..variant.king().index() {
            checks.direct[role] = tables
                .plain_targets(tables.reach(Piece::new(!us, Role::at(role)), king), occupied)
                .captures;
        }
        (checks.direct[variant.king().index()], checks.uncovering) =
            (SquareSet::EMPTY, SquareSet::EMPTY);
        self.colors[us].for_each(|from| {
            tables.for_each_route(tables.reach(self.piece(from), from), king, |passed, screen| {
                if (passed & occupied).len() == 1 && screen & occupied == screen {
                    checks.uncovering |= passed & self.colors[us];
                }
            });
        });
    }

    fn count_moves(&self, variant: &Variant) -> u32 {
        self.survey(variant).moves
    }

    fn moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        self.generate(variant, moves);
    }

    fn pseudo_moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        let (tables, us) = (variant.tables(), self.clock.turn());
        for from in self.colors[us].iter() {
            let piece = self.piece(from);
            let targets = tables.targets(tables.reach(piece, from), self.occupied());
            for to in
                (targets.captures & self.colors[!us] | targets.moves & !self.occupied()).iter()
            {
                let choices =
                    if piece.role() == PAWN { variant.promotions(us, to) } else { &[None] };
                moves.extend(choices.iter().map(|&promotion| Move { from, to, promotion }));
            }
        }
        self.en_passant_moves(variant, |mv| moves.push(mv));
        self.castles(variant, self.survey_threats(tables), |mv| moves.push(mv));
    }

    fn reaches(&self, variant: &Variant, from: Square, to: Square) -> bool {
        let tables = variant.tables();
        !self.is_married(variant)
            && tables
                .targets(tables.reach(self.piece(from), from), self.occupied())
                .moves
                .contains(to)
    }

    fn play(&mut self, variant: &Variant, mv: Move) {
        let (Move { from, to, promotion }, us, rule) =
            (mv, self.clock.turn(), self.clock.phase.rule);
        let is_king = from == self.kings[us];
        let castle = (is_king && !self.castling.is_empty())
            .then(|| self.open_castles(variant).find(|castle| castle.king == mv))
            .flatten();
        let rook =
            castle.and_then(|castle| Some((self.take(castle.rook.from)?.role(), castle.rook.to)));

        let role = self.take(from).expect("a move starts from a piece").role();
        let (is_pawn, mut capture) = (role == PAWN, self.take(to).is_some());
        if let Some(target) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(target);
            if let Some(step) =
                variant.double_step_over(!us, target).filter(|_| is_pawn && target == to)
            {
                capture = self.take(step.to).is_some();
            }
        }
        self.put(
            Piece::new(
                if rule.flips(capture) && !is_king { !us } else { us },
                promotion.unwrap_or(role),
            ),
            to,
        );
        if let Some((role, to)) = rook {
            self.put(
                Piece::new(
                    if rule.flips(false) && variant.options().castling_rook_flips {
                        !us
                    } else {
                        us
                    },
                    role,
                ),
                to,
            );
        }

        let mut lost = self.castling & (SquareSet::from(from) | to.into());
        if is_king {
            self.kings[us] = to;
            let own = variant.castles().iter().filter(|castle| castle.color == us);
            lost |= self.castling & own.map(|castle| castle.rook.from).collect();
        }
        self.castling = self.castling ^ lost;
        lost.for_each(|rook| self.key ^= zobrist::castling(rook));

        self.key ^= zobrist::BLACK_TO_MOVE;
        let irreversible =
            capture || is_pawn && !variant.changes_color() && variant.pawns().only_advance;
        self.clock.advance(variant.options(), capture || is_pawn, irreversible);
        if is_pawn && from.index().abs_diff(to.index()) == 2 * variant.grid().files() {
            self.offer_en_passant(variant, Square::at((from.index() + to.index()) / 2));
        }
    }
}
