// White's expected score through the line that the position is in.

import { listen } from "./api.js";
import { find, svg } from "./dom.js";
import { attempt } from "./notice.js";
import { markOf, review } from "./review.js";
import { pathTo } from "./tree.js";

/** @import { Judgement } from "./answers.js" */
/** @import { App, View } from "./app.js" */
/** @import { Node } from "./tree.js" */

const WIDTH = 1000;
const HEIGHT = 100;

export class Graph {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = find("graph", SVGSVGElement);
    /** @type {Node[]} From the start to the end of the line. */
    this.nodes = [];
    /** @type {WeakMap<Node, number>} As far as `net` has judged them. */
    this.scores = new WeakMap();
    /** The net and its version. */
    this.net = "";
    this.search = new AbortController();
    /** @type {Node | null} The end of the line that is being searched. */
    this.searched = null;
    this.element.addEventListener("click", ({ clientX }) => {
      const { left, width } = this.element.getBoundingClientRect();
      const index = Math.round(((clientX - left) / width) * (this.nodes.length - 1));
      attempt(() => app.go(this.nodes[index]));
    });
  }

  /**
   * A review has searched longer than the graph does.
   * @param {Node} node
   * @returns {number | undefined}
   */
  scoreOf(node) {
    return review.scores.get(node) ?? this.scores.get(node);
  }

  /** @returns {void} */
  draw() {
    const x = (/** @type {number} */ index) => (WIDTH * index) / Math.max(1, this.nodes.length - 1);
    const points = [];
    const mistakes = [];
    for (const [index, node] of this.nodes.entries()) {
      const score = this.scoreOf(node);
      if (score === undefined) break;
      const y = HEIGHT * (1 - score);
      points.push(`${x(index)},${y}`);
      // A line of no length is a dot that keeps its shape however the graph is stretched.
      const mark = markOf(node);
      if (mark) mistakes.push(svg("path", { d: `M${x(index)} ${y}h0`, "data-glyphs": mark.glyph }));
    }
    const cursor = x(this.nodes.indexOf(this.app.analysis.cursor));
    this.element.replaceChildren(
      svg("polygon", {
        points: `0,${HEIGHT} ${points.join(" ")} ${x(Math.max(0, points.length - 1))},${HEIGHT}`,
      }),
      svg("line", { x1: 0, x2: WIDTH, y1: HEIGHT / 2, y2: HEIGHT / 2 }),
      svg("line", { x1: cursor, x2: cursor, y1: 0, y2: HEIGHT, class: "cursor" }),
      ...mistakes,
    );
  }

  /** @returns {void} */
  stop() {
    this.search.abort();
    this.searched = null;
  }

  /**
   * @param {View} view
   * @param {boolean} maySearch
   * @returns {Promise<void>}
   */
  async show({ tree, node, rules }, maySearch) {
    const net = this.app.net(rules);
    const end = tree.endOfLine(node);
    const version = `${net} ${this.app.netVersion}`;
    if (!maySearch || version !== this.net || end !== this.searched) this.stop();
    if (version !== this.net) this.scores = new WeakMap();
    this.net = version;
    this.nodes = [tree.root, ...pathTo(end)];
    const isWhole = this.nodes.every((each) => this.scoreOf(each) !== undefined);
    this.element.toggleAttribute("hidden", end === tree.root || !(maySearch || isWhole));
    this.draw();
    if (isWhole || !maySearch || this.searched || end === tree.root) return;

    this.search = new AbortController();
    this.searched = end;
    const { signal } = this.search;
    const { nodes } = this;
    let index = 0;
    try {
      await listen(
        "graph",
        { ...tree.place(end), net },
        signal,
        (/** @type {Judgement} */ { whiteScore }) => {
          if (!this.scores.has(nodes[index])) this.scores.set(nodes[index], whiteScore);
          index += 1;
          if (index % 8 === 0 || index === nodes.length) this.draw();
        },
      );
    } finally {
      if (!signal.aborted) this.searched = null;
    }
  }
}
