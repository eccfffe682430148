// A tree of moves: an analysis, with its variations, marks and comments.

/** @import { FlatNode, Loaded, Move, Place, Ruleset, Tag } from "./answers.js" */

/**
 * @typedef {object} Node A position, and the move that led to it.
 * @property {Node | null} parent
 * @property {Node[]} children The main line first.
 * @property {number} ply The plies since White's first move.
 * @property {string} uci
 * @property {string} san
 * @property {string} preface The comment before the move.
 * @property {string} comment
 * @property {number[]} glyphs
 */

/**
 * @typedef {object} Stored
 * @property {string} [id]
 * @property {number} [revision]
 * @property {number} [changed]
 * @property {number} [gameEnd] The place of that node, or -1. By default the main line's end.
 */

/** @typedef {Loaded & Stored} SavedTree */

/**
 * @param {Node | null} parent
 * @param {number} ply
 * @param {Omit<FlatNode, "parent">} move
 * @returns {Node}
 */
function newNode(parent, ply, { uci, san, preface = "", comment = "", glyphs = [] }) {
  const node = { parent, children: [], ply, uci, san, preface, comment, glyphs };
  parent?.children.push(node);
  return node;
}

/**
 * The nodes from the first move to this one.
 * @param {Node} node
 * @returns {Node[]}
 */
export function pathTo(node) {
  const path = [];
  for (let at = node; at.parent; at = at.parent) path.push(at);
  return path.reverse();
}

/**
 * False also for a node that has been deleted.
 * @param {Node} node
 * @returns {boolean}
 */
export function isOnMainLine(node) {
  return pathTo(node).every((step) => step.parent?.children[0] === step);
}

/**
 * Which branch is taken at each move on the way to a node. The moves alone do not tell, since a
 * variation may repeat the main line's.
 * @param {Node} node
 * @returns {string}
 */
export function branchesTo(node) {
  return String(pathTo(node).map((step) => step.parent?.children.indexOf(step)));
}

/**
 * Equal for rulesets that are.
 * @param {Ruleset} ruleset
 * @returns {string}
 */
export function rulesetKey({ variant, rules, definition }) {
  return JSON.stringify({ variant, rules, definition });
}

/** @returns {string} */
export function newId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export class Tree {
  /** @param {SavedTree} saved */
  constructor(saved) {
    this.id = saved.id ?? newId();
    /** How often it has been stored. */
    this.revision = saved.revision ?? 0;
    /** When it was last stored, in milliseconds since 1970. */
    this.changed = saved.changed ?? Date.now();
    this.ruleset = saved.ruleset;
    this.fen = saved.fen;
    /** @type {Tag[]} */
    this.tags = saved.tags ?? [];
    /** Of the game that the tree began as, whatever its main line is now. */
    this.gameResult = saved.result ?? "*";

    const [start, ...moves] = saved.nodes;
    this.root = newNode(null, saved.ply, start);
    const nodes = [this.root];
    for (const move of moves) {
      const parent = nodes[move.parent];
      nodes.push(newNode(parent, parent.ply + 1, move));
    }
    /** The position that the user is looking at. */
    this.cursor = this.root;
    /** @type {Node | undefined} Where that game ends, unless the user has deleted it. */
    this.gameEnd = saved.gameEnd === undefined ? this.endOfLine() : nodes[saved.gameEnd];
  }

  /**
   * The main line's. The game's result says nothing of any other line.
   * @returns {string}
   */
  get result() {
    return this.endOfLine() === this.gameEnd ? this.gameResult : "*";
  }

  /**
   * Whether the user has taken moves of the game out of the main line.
   * @returns {boolean}
   */
  hasLeftGame() {
    return !this.gameEnd || !isOnMainLine(this.gameEnd);
  }

  /**
   * The same start, with no moves.
   * @returns {Loaded}
   */
  start() {
    return {
      ruleset: this.ruleset,
      fen: this.fen,
      ply: this.root.ply,
      nodes: [{ parent: 0, uci: "", san: "" }],
    };
  }

  /**
   * Whether it holds work of the user's, and so has been stored.
   * @returns {boolean}
   */
  isKept() {
    return this.revision > 0;
  }

  /**
   * The moves that are shown after this node.
   * @param {Node} node
   * @returns {Node[]}
   */
  continuations(node) {
    return node.children;
  }

  /**
   * @param {Node} [from]
   * @returns {Node}
   */
  endOfLine(from = this.root) {
    let end = from;
    while (this.continuations(end).length > 0) end = end.children[0];
    return end;
  }

  /**
   * @param {Node} node
   * @returns {Place}
   */
  place(node) {
    return { ...this.ruleset, fen: this.fen, moves: pathTo(node).map(({ uci }) => uci) };
  }

  /**
   * The nodes after these moves, the main line's first. A variation may repeat another's moves.
   * @param {string[]} moves
   * @returns {Node[]}
   */
  nodesAfter(moves) {
    let nodes = [this.root];
    for (const uci of moves) {
      nodes = nodes.flatMap((node) => this.continuations(node).filter((it) => it.uci === uci));
    }
    return nodes;
  }

  /**
   * The node after this move, which is added if it is new.
   * @param {Node} parent
   * @param {Move} move
   * @returns {Node}
   */
  add(parent, { uci, san }) {
    return (
      parent.children.find((child) => child.uci === uci) ??
      newNode(parent, parent.ply + 1, { uci, san })
    );
  }

  /**
   * Makes the line through this node the main line.
   * @param {Node} node
   * @returns {void}
   */
  promote(node) {
    for (const step of pathTo(node)) {
      const siblings = step.parent?.children ?? [];
      siblings.splice(siblings.indexOf(step), 1);
      siblings.unshift(step);
    }
  }

  /**
   * Takes out a move with all that follows it.
   * @param {Node} node
   * @returns {() => void} What puts it back.
   */
  remove(node) {
    const siblings = node.parent?.children ?? [];
    const index = siblings.indexOf(node);
    siblings.splice(index, 1);
    this.cursor = node.parent ?? this.root;
    return () => {
      siblings.splice(index, 0, node);
      this.cursor = node;
    };
  }

  /**
   * Each node after its parent, with that parent's place in the list.
   * @param {(node: Node) => Node[]} childrenOf
   * @returns {{node: Node, parent: number}[]}
   */
  listed(childrenOf) {
    const queue = [{ node: this.root, parent: 0 }];
    // The loop also visits what it appends.
    for (const [index, { node }] of queue.entries()) {
      queue.push(...childrenOf(node).map((child) => ({ node: child, parent: index })));
    }
    return queue;
  }

  /**
   * @param {(node: Node) => Node[]} childrenOf
   * @returns {FlatNode[]}
   */
  flatten(childrenOf) {
    return this.listed(childrenOf).map(
      ({ node: { uci, san, preface, comment, glyphs }, parent }) => ({
        parent,
        uci,
        san,
        ...(preface && { preface }),
        ...(comment && { comment }),
        ...(glyphs.length > 0 && { glyphs }),
      }),
    );
  }

  /**
   * @param {string} name
   * @returns {string | undefined}
   */
  tag(name) {
    const value = this.tags.find(([tag]) => tag.toLowerCase() === name.toLowerCase())?.[1];
    return value && !value.startsWith("?") ? value : undefined;
  }

  /**
   * Its players and result, as far as they are known.
   * @returns {string}
   */
  title() {
    const white = this.tag("White");
    const black = this.tag("Black");
    const players = white || black ? `${white ?? "?"} – ${black ?? "?"}` : "";
    return [players, this.result === "*" ? "" : this.result].filter(Boolean).join(", ");
  }

  /** @returns {SavedTree} */
  saved() {
    const { id, revision, changed, tags } = this;
    return {
      ...this.start(),
      id,
      revision,
      changed,
      tags,
      result: this.gameResult,
      gameEnd: this.listed((node) => node.children).findIndex(({ node }) => node === this.gameEnd),
      nodes: this.flatten((node) => node.children),
    };
  }
}
