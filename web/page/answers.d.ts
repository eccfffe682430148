// Generated from the crate in messages/, which says how. Do not edit it here.

export type Color = "white" | "black";

export type BySide<T> = { white: T, black: T, };

/**
 * A variant, as any server understands it.
 */
export type Ruleset = {
/**
 * The page always gives a name.
 */
variant: string,
/**
 * `KEY=VALUE` changes to that variant.
 */
rules: Array<string>,
/**
 * A variant file, or sections of a `variants.ini`. It takes the place of `variant`.
 */
definition: string | null, };

/**
 * A position, with the moves that led to it in UCI's notation.
 */
export type Place = { fen: string | null, moves: Array<string>,
/**
 * The page always gives a name.
 */
variant: string,
/**
 * `KEY=VALUE` changes to that variant.
 */
rules: Array<string>,
/**
 * A variant file, or sections of a `variants.ini`. It takes the place of `variant`.
 */
definition: string | null, };

export type Move = { uci: string, san: string, };

export type Piece = { square: string, letter: string, symbol: string, color: Color, isPromoted?: boolean, };

/**
 * A move, which may be illegal. A drop starts on its target, and a pass on the king.
 */
export type Step = { uci: string, from: string, to: string,
/**
 * Of the piece as it arrives. A pass may have none.
 */
letter: string,
/**
 * Whether the piece changes colour.
 */
flips: boolean,
/**
 * The square of the rook, if it is castling.
 */
rook: string | null, isDrop: boolean, isPass: boolean,
/**
 * Whether the piece arrives promoted.
 */
isPromoted: boolean,
/**
 * The letter of what leaves the hand, by a drop or at a gate.
 */
held: string | null,
/**
 * The square on which that piece enters, if it is a gating.
 */
gate: string | null, };

export type LegalStep = { san: string, uci: string, from: string, to: string,
/**
 * Of the piece as it arrives. A pass may have none.
 */
letter: string,
/**
 * Whether the piece changes colour.
 */
flips: boolean,
/**
 * The square of the rook, if it is castling.
 */
rook: string | null, isDrop: boolean, isPass: boolean,
/**
 * Whether the piece arrives promoted.
 */
isPromoted: boolean,
/**
 * The letter of what leaves the hand, by a drop or at a gate.
 */
held: string | null,
/**
 * The square on which that piece enters, if it is a gating.
 */
gate: string | null, };

/**
 * A move that a rule forbids.
 */
export type BarredStep = { why: string, uci: string, from: string, to: string,
/**
 * Of the piece as it arrives. A pass may have none.
 */
letter: string,
/**
 * Whether the piece changes colour.
 */
flips: boolean,
/**
 * The square of the rook, if it is castling.
 */
rook: string | null, isDrop: boolean, isPass: boolean,
/**
 * Whether the piece arrives promoted.
 */
isPromoted: boolean,
/**
 * The letter of what leaves the hand, by a drop or at a gate.
 */
held: string | null,
/**
 * The square on which that piece enters, if it is a gating.
 */
gate: string | null, };

export type LastStep = {
/**
 * The squares that its explosion emptied.
 */
blast: Array<string>, uci: string, from: string, to: string,
/**
 * Of the piece as it arrives. A pass may have none.
 */
letter: string,
/**
 * Whether the piece changes colour.
 */
flips: boolean,
/**
 * The square of the rook, if it is castling.
 */
rook: string | null, isDrop: boolean, isPass: boolean,
/**
 * Whether the piece arrives promoted.
 */
isPromoted: boolean,
/**
 * The letter of what leaves the hand, by a drop or at a gate.
 */
held: string | null,
/**
 * The square on which that piece enters, if it is a gating.
 */
gate: string | null, };

/**
 * Where a piece of the side that is not to move could go.
 */
export type WaitingStep = { from: string, to: string, };

export type HeldPieces = { letter: string, count: number, };

export type Phase = {
/**
 * Its place in the cycle.
 */
index: number, rule: string, words: string, next: string | null, movesLeft: number, length: number, };

export type Ending = { winner: Color | null, reason: string,
/**
 * Why it is over, and who has won.
 */
words: string, };

/**
 * All that the board shows of a position.
 */
export type State = { fen: string, ply: number, turn: Color, pieces: Array<Piece>, hands: BySide<Array<HeldPieces>> | null,
/**
 * The checks that each side must still give, where they win.
 */
checksLeft: BySide<number> | null,
/**
 * The plies until a count draws, if one is running.
 */
countLeft: number | null,
/**
 * The squares at which a piece from the hand can still enter.
 */
gates: Array<string>,
/**
 * The square of a royal piece that is in check.
 */
check: string | null, last: LastStep | null, phase: Phase,
/**
 * Whether a capture is possible, and so forced.
 */
mustCapture: boolean, legal: Array<LegalStep>, barred: Array<BarredStep>, waiting: Array<WaitingStep>, ending: Ending | null, };

/**
 * How a request names its net.
 */
export type NetId = "learned" | number;

export type NetChoice = { id: NetId, name: string, };

/**
 * A source of games for the explorer.
 */
export type Choice = { id: number, name: string, };

export type ListedVariant = { name: string, ruleset: Ruleset, nets: Array<NetChoice>, sources: Array<Choice>, };

/**
 * What the server was started with.
 */
export type Library = { variants: Array<ListedVariant>, catalogue: Array<string>, hasServer: boolean, runs: Array<string>, levels: Array<string>, };

/**
 * Files to the right of a piece, and ranks forward.
 */
export type Offset = [number, number];

/**
 * A way of moving, in one direction.
 */
export type Route = {
/**
 * The squares that it passes before it may first stop.
 */
passes: Array<Offset>, stops: Array<Offset>,
/**
 * Where another piece must stand.
 */
screen: Offset | null, };

/**
 * One way in which a piece moves.
 */
export type Pattern = { words: string, moves: boolean, captures: boolean, routes: Array<Route>, };

/**
 * A kind of piece.
 */
export type Kind = { letter: string,
/**
 * How a FEN writes White's.
 */
symbol: string, name: string, art: string, patterns: Array<Pattern>, };

export type Square = { name: string, file: number, rank: number, };

/**
 * Figures stand on chequered squares, wedges in a grid, and discs on the points of one.
 */
export type Shape = "figure" | "wedge" | "disc";

/**
 * How the board and the pieces are drawn.
 */
export type Look = { shape: Shape,
/**
 * The ends of each line that crosses a palace.
 */
diagonals: Array<[string, string]>,
/**
 * The number of ranks on White's side of the river.
 */
river: number | null, };

/**
 * One phase of the cycle of colour-changing rules.
 */
export type CyclePhase = { rule: string, words: string,
/**
 * The move on which it first begins.
 */
firstMove: number, length: number, };

export type Rules = {
/**
 * With any changed rules.
 */
name: string, description: string, words: Array<string>,
/**
 * As a variant file, without the changed rules.
 */
definition: string,
/**
 * The same with them.
 */
file: string, startFen: string, files: number, ranks: number, squares: Array<Square>, look: Look, pieces: Array<Kind>, goals: BySide<Array<string>>, changesColor: boolean, phases: Array<CyclePhase>,
/**
 * The letters of the pieces that a hand can hold.
 */
held: Array<string>,
/**
 * Whether a promoted piece differs from one that began as such.
 */
marksPromoted: boolean, forcesCaptures: boolean, hasPasses: boolean, hasGating: boolean, hasDrops: boolean, hasRoyals: boolean, explosions: boolean,
/**
 * The first is the one to use unless the user chooses.
 */
nets: Array<NetChoice>, sources: Array<Choice>, };

/**
 * A tag of PGN, as its name and its value.
 */
export type Tag = [string, string];

/**
 * A move in a flat tree. The first node is the start, and each other follows its parent.
 */
export type FlatNode = {
/**
 * Its place in the list.
 */
parent: number, uci: string, san: string,
/**
 * The comment before the move, which only the first of a variation has.
 */
preface?: string, comment?: string,
/**
 * PGN's numeric annotation glyphs.
 */
glyphs?: Array<number>, };

/**
 * A whole game.
 */
export type Loaded = { ruleset: Ruleset, fen: string,
/**
 * The plies before its first position.
 */
ply: number, nodes: Array<FlatNode>, tags?: Array<Tag>, result?: string,
/**
 * What the user should know about how it was read.
 */
notes?: Array<string>, };

/**
 * Its keys are those of `openings --json`.
 */
export type PlayedMove = { uci: string, san: string, games: number,
/**
 * In so many of its games it was forced.
 */
forced: number,
/**
 * Of the games that chose a move in its position, or of all if none did.
 */
share: number, white_wins: number, draws: number, black_wins: number, unfinished: number, white_score: number | null, interval: [number, number] | null, };

/**
 * A position in which games start.
 */
export type Start = { fen: string, games: number, };

export type Explored = {
/**
 * The best for the mover first.
 */
moves: Array<PlayedMove>,
/**
 * The plies of each game that were counted.
 */
depth: number,
/**
 * In this position.
 */
games: number,
/**
 * In the whole source.
 */
total: number,
/**
 * The commonest first.
 */
starts: Array<Start>,
/**
 * Of the count. Games that cannot change have none.
 */
ageSeconds: number | null, isCurrent: boolean, warnings: Array<string>, };

export type Line = { whiteScore: number,
/**
 * The moves to White's win, or negative to Black's.
 */
mate: number | null, visits: number, uci: string, san: Array<string>, };

/**
 * The chances that White wins, that neither does, and that Black does.
 */
export type Chances = [number, number, number];

export type Analysis = { nodes: number, lines: Array<Line>,
/**
 * Only from a net that tells draws apart.
 */
chances?: Chances | null, };

/**
 * One position of a graph or a review.
 */
export type Judgement = { whiteScore: number, best: Move | null, };

/**
 * A move that a review asks about, with the judgements of the positions before and after it.
 */
export type ReviewedMove = { mover: Color, uci: string,
/**
 * Those that it has already.
 */
glyphs: Array<number>, before: Judgement, after: Judgement, };

export type Grade = {
/**
 * That of the mark which the move deserves, unless it is marked as at least that bad already.
 */
glyph: number | null, };

export type JobKind = "firstLesson" | "learning" | "study";

export type JobState = "running" | "finished" | "stopped" | "failed";

/**
 * The server's last job, which may have ended.
 */
export type WorkshopJob = { kind: JobKind, game: string,
/**
 * Whether that is the game that was asked about.
 */
isOnView: boolean, state: JobState,
/**
 * What it is doing, or why it failed.
 */
message: string,
/**
 * The seconds since it began.
 */
spent: number,
/**
 * The seconds that it was given.
 */
seconds: number, };

/**
 * How much training a game has had.
 */
export type Learned = { seconds: number, games: number, run: string, };

/**
 * Where learning and studying stand for one game.
 */
export type Workshop = { canLearn: boolean, job: WorkshopJob | null, learned: Learned | null,
/**
 * The address of its study's report.
 */
report: string | null, };

export type RunState = "live" | "finished" | "stalled";

export type RunChart = { svg: string, caption: string,
/**
 * Whether it has anything to show yet.
 */
hasLine: boolean, };

export type Run = {
/**
 * The number of its last save.
 */
save: number | null, ruleset: Ruleset, state: RunState, standing: string, summary: string,
/**
 * The ratings behind the standing.
 */
figures: string, warnings: Array<string>, charts: Array<RunChart>, game: Loaded | null, };
