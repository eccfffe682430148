// The engine's lines, the graph of a game, and FEN and PGN in and out.

import { ask, listen } from "./api.js";
import { attempt, barParts, find, html, onClick, percent, say, svg } from "./dom.js";
import { endOfLine, pathTo } from "./game.js";
import { moveNumber } from "./moves.js";

/** @import { Tab, Turn } from "./game.js" */
/** @import { App } from "./main.js" */
/** @typedef {{whiteScore: number, mate: number | null, visits: number, uci: string, san: string[]}} Line */

/** White's chances through the line that the position is in. */
class Graph {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = find("graph", SVGSVGElement);
    /** @type {Turn[]} */
    this.turns = [];
    /** @type {number[]} */
    this.scores = [];
    this.search = new AbortController();
    this.key = "";
    this.element.addEventListener("click", (event) => {
      const { left, width } = this.element.getBoundingClientRect();
      attempt(app.game.go(this.turns[Math.round(((event.clientX - left) / width) * (this.turns.length - 1))]));
    });
  }

  /** @returns {void} */
  draw() {
    const x = (/** @type {number} */ index) => (1000 * index) / Math.max(1, this.turns.length - 1);
    const points = this.scores.map((score, index) => `${x(index)},${100 - 100 * score}`);
    const cursor = x(this.turns.indexOf(this.app.game.shown));
    this.element.replaceChildren(
      svg("polygon", { points: `0,100 ${points.join(" ")} ${x(Math.max(0, points.length - 1))},100` }),
      svg("line", { x1: 0, x2: 1000, y1: 50, y2: 50 }),
      svg("line", { x1: cursor, x2: cursor, y1: 0, y2: 100, class: "cursor" }),
    );
  }

  /**
   * Ends its search. If that had not finished, the next update starts it again.
   * @returns {void}
   */
  stop() {
    this.search.abort();
    if (this.scores.length < this.turns.length) this.key = "";
  }

  /** @returns {Promise<void>} */
  async update() {
    const { game } = this.app;
    const end = endOfLine(game.shown);
    const order = { ...game.place(end), net: this.app.net() };
    const isNew = JSON.stringify(order) !== this.key;
    this.key = JSON.stringify(order);
    this.turns = [game.root, ...pathTo(end)];
    this.scores = isNew ? [] : this.scores;
    this.draw();
    if (!isNew) return;
    this.search.abort();
    this.search = new AbortController();
    await listen("graph", order, this.search.signal, (/** @type {{whiteScore: number}} */ { whiteScore }) => {
      if (this.scores.push(whiteScore) % 8 === 0 || this.scores.length === this.turns.length) this.draw();
    });
  }
}

/**
 * @param {App} app
 * @returns {void}
 */
function exchange(app) {
  const pasted = find("pasted", HTMLTextAreaElement);
  const copy = async (/** @type {string} */ text) => {
    pasted.value = text;
    // Browsers offer the clipboard only to some pages.
    const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (!isCopied) pasted.select();
    say(isCopied ? "Copied." : "It is in the box, ready to copy.");
  };
  onClick("load", async () => app.load(await ask("import", { ...app.game.place(app.game.root), text: pasted.value })));
  onClick("copy-fen", () => copy(app.game.state.fen));
  onClick("copy-pgn", async () => {
    const { game } = app;
    const end = endOfLine(game.shown);
    const tags = game.loaded.tags?.filter(([name]) => name !== "Result" || end === game.loadedEnd);
    /** @type {{pgn: string}} */
    const { pgn } = await ask("export", { ...game.place(end), tags, comments: pathTo(end).map(({ comment }) => comment) });
    await copy(pgn);
  });
}

/**
 * @param {App} app
 * @returns {Tab}
 */
export function analyseTab(app) {
  const [engine, list, graph] = [find("engine", HTMLInputElement), find("lines", HTMLElement), new Graph(app)];
  engine.addEventListener("change", () => app.refresh());
  window.addEventListener("hashchange", () => app.tabName() === "analyse" || graph.stop());
  exchange(app);
  // On the list, since its items are replaced between a press and its release.
  list.addEventListener("pointerdown", ({ target }) => {
    const uci = target instanceof Element && target.closest("button")?.dataset.uci;
    if (uci) attempt(app.game.play(uci));
  });

  const item = (/** @type {Line} */ { whiteScore, mate, uci, san }) => {
    const moves = san.map((text, index) => moveNumber(app.game.state.ply + index, index === 0) + text);
    return html("li", {}, html("button", { "data-uci": uci, tabindex: -1 }, html("b", {}, mate ? `#${mate}` : percent(whiteScore, 1)), moves.join(" ")));
  };
  const hear = (/** @type {{nodes: number, lines: Line[]}} */ { nodes, lines }) => {
    const most = Math.max(...lines.map(({ visits }) => visits));
    find("nodes", HTMLElement).textContent = lines.length > 0 ? `${nodes.toLocaleString("en")} nodes; scores are White's` : "";
    find("chances", HTMLElement).replaceChildren(...lines.slice(0, 1).flatMap(({ whiteScore }) => barParts([whiteScore, 0, 1 - whiteScore])));
    list.replaceChildren(...lines.map(item));
    app.board.drawArrows(lines.map(({ uci, visits }, index) => ({ uci, weight: index === 0 ? 1 : (0.6 * visits) / most })));
  };

  return {
    mayMove: () => true,
    async show(signal) {
      if (engine.checked) attempt(graph.update());
      else graph.stop();
      graph.element.toggleAttribute("hidden", !engine.checked || graph.turns.length < 2);
      list.replaceChildren();
      if (!engine.checked || app.game.state.outcome) hear({ nodes: 0, lines: [] });
      else await listen("analyse", { ...app.game.place(), net: app.net() }, signal, hear);
    },
  };
}
