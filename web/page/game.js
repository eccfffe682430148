// The game on the board, as a tree of moves that every tab shares.

import { ask } from "./api.js";

/** @import { Loaded, Move, Place, Rules, State } from "./api.js" */

/**
 * @typedef {object} Turn A position, and the move that led to it.
 * @property {Turn | null} parent
 * @property {Turn[]} children The main line first.
 * @property {number} ply
 * @property {string} uci
 * @property {string} san
 * @property {string} comment
 * @property {State} [state]
 */

/**
 * @typedef {object} Tab
 * @property {() => boolean} mayMove Whether the user may move a piece now.
 * @property {boolean} [forgets] Whether a move replaces all that followed it before.
 * @property {(signal: AbortSignal) => Promise<void>} show Aborted when the position or tab changes.
 */

/**
 * @param {Turn} parent
 * @param {{uci: string, san: string, comment?: string}} move
 * @returns {Turn}
 */
function childOf(parent, { uci, san, comment = "" }) {
  const known = parent.children.find((child) => child.uci === uci);
  if (known) return known;
  const child = { parent, children: [], ply: parent.ply + 1, uci, san, comment };
  parent.children.push(child);
  return child;
}

/**
 * The turns from the first move to this one.
 * @param {Turn} turn
 * @returns {Turn[]}
 */
export function pathTo(turn) {
  const path = [];
  for (let at = turn; at.parent; at = at.parent) path.push(at);
  return path.reverse();
}

/**
 * @param {Turn} turn
 * @returns {Turn}
 */
export function endOfLine(turn) {
  let end = turn;
  while (end.children.length > 0) end = end.children[0];
  return end;
}

export class Game {
  /**
   * @param {Loaded} loaded
   * @param {Rules} rules
   * @param {State} state At the start.
   * @param {(isStep: boolean) => void} changed
   */
  constructor(loaded, rules, state, changed) {
    this.loaded = loaded;
    this.rules = rules;
    this.changed = changed;
    /** @type {Turn} */
    this.root = { parent: null, children: [], ply: state.ply, uci: "", san: "", comment: "", state };
    /** The turn on the board. */
    this.shown = this.root;
    this.state = state;
    /** The turn last asked for, which is on the board once the server has answered. */
    this.current = this.root;
    /** Where the loaded moves end. */
    this.loadedEnd = loaded.moves.reduce(childOf, this.root);
  }

  /**
   * @param {Loaded} loaded
   * @param {(isStep: boolean) => void} changed
   * @returns {Promise<Game>}
   */
  static async open(loaded, changed) {
    const start = { variant: loaded.variant, rules: loaded.rules, fen: loaded.fen, moves: [] };
    /** @type {[Rules, State]} */
    const [rules, state] = await Promise.all([ask("rules", start), ask("position", start)]);
    return new Game(loaded, rules, state, changed);
  }

  /**
   * @param {Turn} [turn]
   * @returns {Place}
   */
  place(turn = this.shown) {
    const { variant, rules, fen } = this.loaded;
    return { variant, rules, fen, moves: pathTo(turn).map(({ uci }) => uci) };
  }

  /**
   * @param {Turn | null | undefined} turn
   * @returns {Promise<void>}
   */
  async go(turn) {
    if (!turn) return;
    this.current = turn;
    /** @type {State} */
    const state = turn.state ?? (await ask("position", this.place(turn)));
    turn.state = state;
    if (this.current !== turn) return;
    const isStep = turn.parent === this.shown;
    this.shown = turn;
    this.state = state;
    this.changed(isStep);
  }

  /**
   * @param {string} uci
   * @returns {Promise<void>}
   */
  async play(uci) {
    /** @type {Move | undefined} */
    const move = this.state.legal.find((legal) => legal.uci === uci);
    if (!move) throw new Error(this.state.barred.find((barred) => barred.uci === uci)?.why ?? "That move is not legal here.");
    await this.go(childOf(this.shown, move));
  }
}
