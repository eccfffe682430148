// The review of a game: it searches each position of the main line, and marks the moves that gave
// away much of their player's expected score.

import { judge, judgementOf, JUDGEMENTS } from "./annotator.js";
import { ask, listen } from "./api.js";
import { capitalised, counted, element, find, html, percent } from "./dom.js";
import { moverAt } from "./game.js";
import { store } from "./storage.js";
import { pathTo } from "./tree.js";

/** @import { Color, Grade, Judgement, NetId, ReviewedMove } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Node, Tree } from "./tree.js" */
/** @typedef {{name: string, names: string, glyph: number}} Mark */
/** @typedef {{node: Node, mark: Mark, before: Judgement, after: Judgement}} Mistake */

/**
 * The words for each mark. Which one a move deserves is for the server to say.
 * @type {Mark[]}
 */
const MARKS = [
  { name: "blunder", names: "blunders", glyph: 4 },
  { name: "mistake", names: "mistakes", glyph: 2 },
  { name: "inaccuracy", names: "inaccuracies", glyph: 6 },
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
 * @param {AbortSignal} signal
 * @returns {Promise<Mark | undefined>}
 */
async function markFor({ ply, uci, glyphs }, before, after, signal) {
  /** @type {ReviewedMove} */
  const move = { mover: moverAt(ply - 1), uci, glyphs, before, after };
  /** @type {Grade} */
  const { glyph } = await ask("grade", move, signal);
  return MARKS.find((mark) => mark.glyph === glyph);
}

/**
 * Marks a move, and adds the better one as a variation.
 * @param {Tree} tree
 * @param {Mistake} mistake
 * @returns {void}
 */
function annotate(tree, { node, mark, before, after }) {
  if (!before.best || !node.parent) return;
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
 * @returns {Promise<{judged: Judgement[], mistakes: Mistake[]}>}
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
  const mistakes = [];
  for (let index = 1; index < nodes.length; index++) {
    const node = nodes[index];
    if (!(await markFor(node, judged[index - 1], judged[index], signal))) continue;
    const [before, after] = await search(index - 1, index, SECOND_LOOK_MS);
    judged.splice(index - 1, 2, before, after);
    const mark = await markFor(node, before, after, signal);
    if (mark) mistakes.push({ node, mark, before, after });
  }
  return { judged, mistakes };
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
      const { judged, mistakes } = await judgeLine(tree, nodes, net, signal);
      for (const [index, { whiteScore }] of judged.entries()) {
        this.scores.set(nodes[index], whiteScore);
      }
      for (const mistake of mistakes) annotate(tree, mistake);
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
