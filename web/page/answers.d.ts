// What the page sends to the server, and what the server answers.

export type Color = "white" | "black";
export type BySide<T> = Record<Color, T>;
export type Tag = [name: string, value: string];

/** A variant, as any server understands it. */
export interface Ruleset {
  variant: string;
  /** KEY=VALUE changes. */
  rules: string[];
  /** The text of a variant that is not built in. */
  definition: string | null;
}

/** A position, with the moves that led to it in UCI's notation. */
export interface Place extends Ruleset {
  fen: string | null;
  moves: string[];
}

export interface Choice {
  id: number;
  name: string;
}

export type NetId = number | "learned";

/** The server's last job, which may have ended. */
export interface WorkshopJob {
  kind: "firstLesson" | "learning" | "study";
  game: string;
  /** Whether that is the game that was asked about. */
  isOnView: boolean;
  state: "running" | "finished" | "stopped" | "failed";
  /** What it is doing, or why it failed. */
  message: string;
  /** The seconds since it began, and those that it was given. */
  spent: number;
  seconds: number;
}

/** Where learning and studying stand for one game. */
export interface Workshop {
  canLearn: boolean;
  job: WorkshopJob | null;
  learned: { seconds: number; games: number; run: string } | null;
  /** The address of its study's report. */
  report: string | null;
}

/** What the server was started with. */
export interface Library {
  variants: { name: string; ruleset: Ruleset; sources: Choice[] }[];
  catalogue: string[];
  hasServer: boolean;
  runs: string[];
  levels: string[];
}

/** Files to the right of a piece, and ranks forward. */
export type Offset = [x: number, y: number];

/** One way in which a piece moves. */
export interface Pattern {
  words: string;
  moves: boolean;
  captures: boolean;
  routes: { passes: Offset[]; stops: Offset[]; screen: Offset | null }[];
}

export interface Kind {
  letter: string;
  /** How a FEN writes White's. */
  symbol: string;
  name: string;
  art: string;
  patterns: Pattern[];
}

export interface Square {
  name: string;
  file: number;
  rank: number;
}

/** How the board and the pieces are drawn. */
export interface Look {
  /** Figures stand on chequered squares, wedges in a grid, and discs on the points of one. */
  shape: "figure" | "wedge" | "disc";
  /** The ends of each line that crosses a palace. */
  diagonals: [string, string][];
  /** The number of ranks on White's side of the river. */
  river: number | null;
}

export interface Rules {
  /** With any changed rules. */
  name: string;
  description: string;
  words: string[];
  /** As a variant file, without the changed rules. */
  definition: string;
  /** The same with them. */
  file: string;
  startFen: string;
  files: number;
  ranks: number;
  squares: Square[];
  look: Look;
  pieces: Kind[];
  goals: BySide<string[]>;
  changesColor: boolean;
  /** The cycle of colour-changing rules. */
  phases: { rule: string; words: string; firstMove: number; length: number }[];
  /** The letters of the pieces that a hand can hold. */
  held: string[];
  /** Whether a promoted piece differs from one that began as such. */
  marksPromoted: boolean;
  forcesCaptures: boolean;
  hasPasses: boolean;
  hasGating: boolean;
  hasDrops: boolean;
  hasRoyals: boolean;
  explosions: boolean;
  /** The first is the one to use unless the user chooses. */
  nets: { id: NetId; name: string }[];
  sources: Choice[];
}

export interface Piece {
  square: string;
  letter: string;
  symbol: string;
  color: Color;
  isPromoted?: boolean;
}

/** A move, which may be illegal. A drop starts on its target, and a pass on the king. */
export interface Step {
  uci: string;
  from: string;
  to: string;
  /** Of the piece as it arrives. */
  letter: string;
  /** Whether the piece changes colour. */
  flips: boolean;
  /** The square of the rook, if it is castling. */
  rook: string | null;
  isDrop: boolean;
  isPass: boolean;
  /** Whether the piece arrives promoted. */
  isPromoted: boolean;
  /** The letter of what leaves the hand, by a drop or at a gate. */
  held: string | null;
  /** The square on which that piece enters, if it is a gating. */
  gate: string | null;
}

export interface Move {
  uci: string;
  san: string;
}

export interface Phase {
  /** Its place in the cycle. */
  index: number;
  rule: string;
  words: string;
  next: string | null;
  movesLeft: number;
  length: number;
}

export interface Ending {
  winner: Color | null;
  reason: string;
  /** Why it is over, and who has won. */
  words: string;
}

/** All that the board shows of a position. */
export interface State {
  fen: string;
  ply: number;
  turn: Color;
  pieces: Piece[];
  hands: BySide<{ letter: string; count: number }[]> | null;
  /** The checks that each side must still give, where they win. */
  checksLeft: BySide<number> | null;
  /** The square of a royal piece that is in check. */
  check: string | null;
  last: (Step & { blast: string[] }) | null;
  phase: Phase;
  /** Whether a capture is possible, and so forced. */
  /** The plies until a count draws, if one is running. */
  countLeft: number | null;
  /** The squares at which a piece from the hand can still enter. */
  gates: string[];
  mustCapture: boolean;
  legal: (Step & Move)[];
  barred: (Step & { why: string })[];
  /** Where the pieces of the side that is not to move could go. */
  waiting: { from: string; to: string }[];
  ending: Ending | null;
}

/** A move in a flat tree. The first node is the start, and each other follows its parent. */
export interface FlatNode extends Move {
  parent: number;
  /** The comment before the move. */
  preface?: string;
  comment?: string;
  /** PGN's numeric annotation glyphs. */
  glyphs?: number[];
}

/** A whole game. */
export interface Loaded {
  ruleset: Ruleset;
  fen: string;
  /** The plies before its first position. */
  ply: number;
  nodes: FlatNode[];
  tags?: Tag[];
  result?: string;
  /** What the user should know about how it was read. */
  notes?: string[];
}

export interface Line {
  whiteScore: number;
  /** The moves to White's win, or negative to Black's. */
  mate: number | null;
  visits: number;
  uci: string;
  san: string[];
}

/** The chances that White wins, that neither does, and that Black does. */
export type Chances = [white: number, draw: number, black: number];

export interface Analysis {
  nodes: number;
  lines: Line[];
  /** Only from a net that tells draws apart. */
  chances?: Chances | null;
}

/** One position of a graph. */
export interface Judgement {
  whiteScore: number;
  best?: Move | null;
}

export interface PlayedMove extends Move {
  games: number;
  share: number;
  white_wins: number;
  draws: number;
  black_wins: number;
  white_score: number | null;
  interval: [number, number] | null;
}

export interface Explored {
  /** The best for the mover first. */
  moves: PlayedMove[];
  depth: number;
  /** In this position, and in the whole source. */
  games: number;
  total: number;
  /** The commonest positions in which the games start. */
  starts?: { fen: string; games: number }[];
  /** Of the count. Games that cannot change have none. */
  ageSeconds: number | null;
  isCurrent: boolean;
  warnings: string[];
}

export interface Run {
  save: number | null;
  ruleset: Ruleset;
  state: "live" | "finished" | "stalled";
  standing: string;
  summary: string;
  /** The ratings behind the standing. */
  figures: string;
  warnings: string[];
  charts: { svg: string; caption: string; hasLine: boolean }[];
  game: Loaded | null;
}
