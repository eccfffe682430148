// The review of a game: it searches each position of the main line, and marks the moves that gave
// away much of their player's expected score.

import { judge, judgementOf, JUDGEMENTS } from "./annotator.js";
import { listen } from "./api.js";
import { capitalised, counted, element, find, html, percent } from "./dom.js";
import { moverAt } from "./game.js";
import { store } from "./storage.js";
import { pathTo } from "./tree.js";

/** @import { Color, Judgement, NetId } from "./answers.js" */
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
/** The sentence that an earlier review has added to a comment. */
const OWN_REMARK = / ?\w+: \w+'s score falls from \d+% to \d+%\./;
/** For each position. The server gives a long game's less. */
const SEARCH_MS = 60;
const SECOND_LOOK_MS = 400;

/**
 * @param {Node} node
 * @returns {Mark | undefined}
 */
export function markOf(node) {
  return MARKS.find(({ glyph }) => node.glyphs.includes(glyph));
}

/**
 * The mover's expected score.
 * @param {Node} node
 * @param {Judgement} judgement
 * @returns {number}
 */
function scoreForMover(node, { whiteScore }) {
  return moverAt(node.ply - 1) === "white" ? whiteScore : 1 - whiteScore;
}

/**
 * The mark that a move deserves, if any. One that is marked as at least that bad keeps its mark.
 * @param {Node} node
 * @param {Judgement} before
 * @param {Judgement} after
 * @returns {Mark | undefined}
 */
function markFor(node, before, after) {
  if (before.best?.uci === node.uci) return undefined;
  const lost = scoreForMover(node, before) - scoreForMover(node, after);
  const mark = MARKS.find(({ loss }) => lost >= loss);
  return mark && mark.loss > (markOf(node)?.loss ?? 0) ? mark : undefined;
}

/**
 * Marks a move if it deserves it, and adds the better one as a variation.
 * @param {Tree} tree
 * @param {Node} node
 * @param {Judgement} before
 * @param {Judgement} after
 * @returns {void}
 */
function annotate(tree, node, before, after) {
  const mark = markFor(node, before, after);
  if (!mark || !before.best || !node.parent) return;
  const [from, to] = [before, after].map((judgement) => percent(scoreForMover(node, judgement)));
  const fall = `${capitalised(moverAt(node.ply - 1))}'s score falls from ${from} to ${to}`;
  const comment = node.comment.replace(OWN_REMARK, "");
  // A mark that someone else gave is not lost, but goes into the comment.
  const given = comment === node.comment && JUDGEMENTS.get(judgementOf(node) ?? 0);
  const remarks = [
    comment,
    given && `(It was marked ${given})`,
    `${capitalised(mark.name)}: ${fall}.`,
  ];
  node.comment = remarks.filter(Boolean).join(" ").trim();
  judge(node, mark.glyph);
  tree.add(node.parent, before.best);
}

/**
 * Judges each position of a line. A short search can be wrong about a move, so one that looks like a
 * mistake gets a longer second look.
 * @param {Tree} tree
 * @param {Node[]} nodes From the start.
 * @param {NetId | null} net
 * @param {AbortSignal} signal
 * @returns {Promise<{judged: Judgement[], suspects: {node: Node, before: Judgement, after: Judgement}[]}>}
 */
async function judgeLine(tree, nodes, net, signal) {
  const progress = element("review-result");
  /** @type {(first: number, last: number, milliseconds: number) => Promise<Judgement[]>} */
  const search = async (first, last, milliseconds) => {
    /** @type {Judgement[]} */
    const answers = [];
    const order = { ...tree.place(nodes[last]), net, milliseconds, skip: first };
    await listen("graph", order, signal, (/** @type {Judgement} */ answer) => {
      answers.push(answer);
      const look = milliseconds === SEARCH_MS ? "Reviewing" : "Looking again at";
      progress.textContent = `${look} position ${first + answers.length} of ${nodes.length}…`;
    });
    if (answers.length <= last - first) {
      throw new Error("The review ran out of time. Try it again.");
    }
    return answers;
  };

  const judged = await search(0, nodes.length - 1, SEARCH_MS);
  const suspects = [];
  for (let index = 1; index < nodes.length; index++) {
    const node = nodes[index];
    if (!markFor(node, judged[index - 1], judged[index])) continue;
    const [before, after] = await search(index - 1, index, SECOND_LOOK_MS);
    judged.splice(index - 1, 2, before, after);
    suspects.push({ node, before, after });
  }
  return { judged, suspects };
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
    const nodes = [tree.root, ...pathTo(tree.endOfLine())];
    const net = app.net(await app.rulesOf(tree.ruleset));
    this.stop();
    this.search = new AbortController();
    this.tree = tree;
    const { signal } = this.search;
    try {
      await app.show();
      const { judged, suspects } = await judgeLine(tree, nodes, net, signal);
      for (const [index, { whiteScore }] of judged.entries()) {
        this.scores.set(nodes[index], whiteScore);
      }
      for (const { node, before, after } of suspects) annotate(tree, node, before, after);
      store(tree);
      app.rememberOpenTrees();
    } finally {
      // After a failure too, the engine goes on and the review can be asked for again.
      if (!signal.aborted) {
        this.tree = null;
        await app.show();
      }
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
