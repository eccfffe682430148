// A game that is being played. It is one line, which only its players' moves extend.

import { pathTo, Tree } from "./tree.js";

/** @import { Color, Ending, Move, Tag } from "./answers.js" */
/** @import { Node, SavedTree } from "./tree.js" */
/** @typedef {Color | "both"} Side Whose moves are made at the board, and not by the bot. */
/** @typedef {Pick<Ending, "winner" | "reason">} Verdict */
/**
 * @typedef {object} Play
 * @property {Side} side
 * @property {number} [plies]
 * @property {Verdict | null} [ending]
 * @property {(number | null)[]} [levels]
 * @property {string | null} [match]
 */
/** @typedef {SavedTree & {play: Play}} SavedGame */

/** A game's analysis has the game's id with this after it. */
export const ANALYSIS_SUFFIX = "-analysis";

/**
 * @param {number} ply
 * @returns {Color}
 */
export function moverAt(ply) {
  return ply % 2 === 0 ? "white" : "black";
}

/**
 * @param {Color} color
 * @returns {Color}
 */
export function other(color) {
  return color === "white" ? "black" : "white";
}

/**
 * Today, as PGN writes it.
 * @returns {string}
 */
function today() {
  const now = new Date();
  const parts = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join(".");
}

export class Game extends Tree {
  /** @param {SavedGame} saved */
  constructor(saved) {
    super(saved);
    this.side = saved.play.side;
    /** The id of a game by link, in which a friend has the other side, and not the bot. */
    this.match = saved.play.match ?? null;
    /** @type {Verdict | null} */
    this.ending = saved.play.ending ?? null;
    /** Where the game stands. Any moves after it were taken back, and can be made again. */
    this.head = this.root;
    for (
      let plies = saved.play.plies ?? Infinity;
      plies > 0 && this.head.children.length > 0;
      plies--
    ) {
      this.head = this.head.children[0];
    }
    this.cursor = this.head;
    this.end(this.ending);
    /** @type {(number | null)[]} For each ply, the level at which the bot made it, if it did. */
    this.levels = saved.play.levels ?? this.levelsInTags();
    if (this.tags.length === 0) this.namePlayers();
  }

  /**
   * For a game that was stored with only its bot's name to tell the level.
   * @returns {(number | null)[]}
   */
  levelsInTags() {
    const name = this.tag(this.side === "white" ? "Black" : "White") ?? "";
    const level = Number(/level (\d+)$/.exec(name)?.[1]) || null;
    return pathTo(this.head).map((node) => (this.isUsersTurn(node) ? level : null));
  }

  /**
   * The bot, with the levels at which it has made the moves so far.
   * @returns {string}
   */
  botName() {
    const moves = pathTo(this.head).flatMap(({ ply }, index) => {
      const level = this.levels[index];
      return level ? [{ level, number: Math.ceil(ply / 2) }] : [];
    });
    const changes = moves.filter(({ level }, index) => level !== moves[index - 1]?.level);
    const [first, second] = changes;
    if (!first) return "andernach";
    if (!second) return `andernach, level ${first.level}`;
    if (changes.length === 2) {
      return `andernach, level ${first.level}, then ${second.level} from move ${second.number}`;
    }
    const levels = changes.map(({ level }) => level);
    return `andernach, levels ${Math.min(...levels)} to ${Math.max(...levels)}`;
  }

  /** @returns {void} */
  namePlayers() {
    const name = (/** @type {Color} */ color, /** @type {string} */ seat) => {
      if (this.side === "both" || this.match) return seat;
      return this.side === color ? "Human" : this.botName();
    };
    /** @type {Tag[]} */
    const tags = [
      ["Event", "Casual game"],
      ["Date", this.tag("Date") ?? today()],
      ["White", name("white", "Player 1")],
      ["Black", name("black", "Player 2")],
    ];
    this.tags = tags;
  }

  /**
   * @param {Node} node
   * @returns {Node[]}
   */
  continuations(node) {
    return node === this.head ? [] : node.children;
  }

  /**
   * Whether a person, and not the bot, is to move there.
   * @param {Node} node
   * @returns {boolean}
   */
  isUsersTurn(node) {
    return this.side === "both" || this.side === moverAt(node.ply);
  }

  /** @returns {boolean} */
  awaitsBot() {
    return !this.ending && !this.match && !this.isUsersTurn(this.head);
  }

  /**
   * @param {Verdict | null} ending
   * @returns {void}
   */
  end(ending) {
    this.ending = ending;
    this.gameEnd = this.head;
    this.gameResult = ending
      ? { white: "1-0", black: "0-1", none: "1/2-1/2" }[ending.winner ?? "none"]
      : "*";
  }

  /** @returns {Color | null} */
  get resigner() {
    const { reason, winner } = this.ending ?? {};
    return reason === "resignation" && winner ? other(winner) : null;
  }

  /**
   * @param {Color} [loser] By default the user.
   * @returns {void}
   */
  resign(loser = this.side === "both" ? moverAt(this.head.ply) : this.side) {
    this.end({ winner: other(loser), reason: "resignation" });
    this.cursor = this.head;
  }

  /**
   * Makes the next move. A user who is looking at an earlier position stays there.
   * @param {Move} move
   * @param {number | null} [level] The bot's, if the move is.
   * @returns {void}
   */
  play(move, level = null) {
    const isFollowed = this.cursor === this.head;
    this.head.children = [];
    this.levels[this.head.ply - this.root.ply] = level;
    this.head = this.add(this.head, move);
    this.namePlayers();
    if (isFollowed) this.cursor = this.head;
  }

  /**
   * Where the game stood before the user's last move, if they have made one.
   * @returns {Node | null}
   */
  beforeLastTurn() {
    const { parent } = this.head;
    return parent && !this.isUsersTurn(parent) ? parent.parent : parent;
  }

  /**
   * What a friend has sent cannot be taken back.
   * @returns {boolean}
   */
  canTakeBack() {
    if (this.resigner) return !this.match || this.resigner === this.side;
    return this.beforeLastTurn() !== null && !(this.match && this.isUsersTurn(this.head));
  }

  /**
   * Takes back a resignation, or else the user's last move, whichever position is on view.
   * @returns {void}
   */
  takeBack() {
    if (this.ending?.reason !== "resignation") this.head = this.beforeLastTurn() ?? this.head;
    this.end(null);
    this.namePlayers();
    this.cursor = this.head;
  }

  /**
   * Makes the user's move that was taken back, and the bot's answer to it.
   * @returns {void}
   */
  redo() {
    do {
      this.head = this.head.children[0] ?? this.head;
    } while (!this.isUsersTurn(this.head) && this.head.children.length > 0);
    this.namePlayers();
    this.cursor = this.head;
  }

  /**
   * A tree in which to try moves, with this game as its main line and the same position on view.
   * @param {Tree} [earlier] The user's analysis of this game so far, which is brought up to date.
   * @returns {Tree}
   */
  analysis(earlier) {
    const tree = earlier ?? new Tree({ ...this.start(), id: this.id + ANALYSIS_SUFFIX });
    tree.tags = this.root.children.length > 0 ? this.tags : [];
    tree.gameResult = this.result;
    tree.cursor = tree.root;
    let node = tree.root;
    for (const played of pathTo(this.head)) {
      node = tree.add(node, played);
      if (played === this.cursor) tree.cursor = node;
    }
    tree.promote(node);
    tree.gameEnd = node;
    return tree;
  }

  /** @returns {SavedGame} */
  saved() {
    const { side, ending, levels, match } = this;
    const play = { side, plies: this.head.ply - this.root.ply, ending, levels, match };
    return { ...super.saved(), play };
  }
}
