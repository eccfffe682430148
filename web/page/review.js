// The review of a game: it searches each position of the main line, and marks the moves that gave
// away much of their player's expected score.

import { listen } from "./api.js";
import { capitalised, counted, element, find, html, percent } from "./dom.js";
import { moverAt } from "./game.js";
import { pathTo } from "./tree.js";

/** @import { Color, Judgement } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Node, Tree } from "./tree.js" */
/** @typedef {{name: string, names: string, loss: number, glyph: number}} Mark */

/**
 * With the least loss that earns each, as the `analyse` command has it.
 * @type {Mark[]}
 */
const MARKS = [
  { name: "blunder", names: "blunders", loss: 0.15, glyph: 4 },
  { name: "mistake", names: "mistakes", loss: 0.1, glyph: 2 },
  { name: "inaccuracy", names: "inaccuracies", loss: 0.05, glyph: 6 },
];
/** PGN's glyphs up to this one judge a move. */
const LAST_MOVE_GLYPH = 6;
/** For each position. The server gives a long game's less. */
const SEARCH_MS = 100;

/**
 * @param {Node} node
 * @returns {Mark | undefined}
 */
export function markOf(node) {
  return MARKS.find(({ glyph }) => node.glyphs.includes(glyph));
}

/**
 * Marks a move if it deserves it, and adds the better one as a variation. A move that someone has
 * judged already is left as it is.
 * @param {Tree} tree
 * @param {Node} node
 * @param {Judgement} before
 * @param {Judgement} after
 * @returns {void}
 */
function judgeMove(tree, node, before, after) {
  const mover = moverAt(node.ply - 1);
  const own = (/** @type {Judgement} */ { whiteScore }) =>
    mover === "white" ? whiteScore : 1 - whiteScore;
  const mark = MARKS.find(({ loss }) => own(before) - own(after) >= loss);
  const { best } = before;
  const isJudged = node.glyphs.some((glyph) => glyph <= LAST_MOVE_GLYPH);
  if (!mark || !best || best.uci === node.uci || !node.parent || isJudged) return;
  const fall = `${capitalised(mover)}'s score falls from ${percent(own(before))} to ${percent(own(after))}`;
  node.glyphs.unshift(mark.glyph);
  node.comment = `${node.comment} ${capitalised(mark.name)}: ${fall}.`.trim();
  tree.add(node.parent, best);
}

/**
 * @param {Node[]} line
 * @param {Color} color
 * @returns {HTMLElement}
 */
function tally(line, color) {
  const own = line.filter((node) => moverAt(node.ply - 1) === color).map(markOf);
  const counts = MARKS.map((mark) =>
    counted(own.filter((given) => given === mark).length, mark.name, mark.names),
  );
  return html("p", {}, `${capitalised(color)}: ${counts.join(", ")}.`);
}

class Review {
  constructor() {
    /** @type {WeakMap<Node, number>} White's, in each position that has been reviewed. */
    this.scores = new WeakMap();
    this.search = new AbortController();
    /** @type {Tree | null} The tree that is being reviewed. */
    this.tree = null;
  }

  /** @returns {void} */
  stop() {
    this.search.abort();
    this.tree = null;
  }

  /**
   * Reviews the analysis that is open.
   * @param {App} app
   * @returns {Promise<void>}
   */
  async run(app) {
    const tree = app.analysis;
    const end = tree.endOfLine();
    const nodes = [tree.root, ...pathTo(end)];
    const net = app.net(await app.rulesOf(tree.ruleset));
    this.stop();
    this.search = new AbortController();
    this.tree = tree;
    const { signal } = this.search;
    /** @type {Judgement[]} */
    const judged = [];
    try {
      await app.show();
      await listen(
        "graph",
        { ...tree.place(end), net, milliseconds: SEARCH_MS },
        signal,
        (/** @type {Judgement} */ judgement) => {
          judged.push(judgement);
          element("review-result").textContent =
            `Reviewing position ${judged.length} of ${nodes.length}…`;
        },
      );
    } finally {
      if (!signal.aborted) this.tree = null;
    }
    for (const [index, judgement] of judged.entries()) {
      this.scores.set(nodes[index], judgement.whiteScore);
      if (index > 0) judgeMove(tree, nodes[index], judged[index - 1], judgement);
    }
    await app.commit(tree);
    if (judged.length < nodes.length) {
      throw new Error(`The review ran out of time after ${counted(judged.length, "position")}.`);
    }
  }

  /**
   * The next marked move of the main line, or after the last one the first.
   * @param {Tree} tree
   * @returns {Node | undefined}
   */
  nextMistake(tree) {
    const marked = pathTo(tree.endOfLine()).filter(markOf);
    return marked.find(({ ply }) => ply > tree.cursor.ply) ?? marked.at(0);
  }

  /**
   * @param {Tree} tree
   * @returns {void}
   */
  show(tree) {
    if (tree !== this.tree) this.stop();
    const line = pathTo(tree.endOfLine());
    const hasMarks = line.some(markOf);
    find("review", HTMLButtonElement).disabled = line.length === 0 || this.tree !== null;
    element("next-mistake").hidden = !hasMarks;
    if (this.tree) return;
    const isReviewed = hasMarks || this.scores.has(tree.root);
    element("review-result").replaceChildren(
      ...(isReviewed ? [tally(line, "white"), tally(line, "black")] : []),
    );
  }
}

/** There is one review at a time, which Play and Analyse can both start. */
export const review = new Review();
