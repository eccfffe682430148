// The analysis board: the engine's lines, the graph, and the ways on to a review, the editor and a game.

import { listen } from "./api.js";
import { startOf } from "./app.js";
import { element, find } from "./dom.js";
import { Game, moverAt } from "./game.js";
import { Graph } from "./graph.js";
import { Lines } from "./lines.js";
import { attempt, on, onSingleClick } from "./notice.js";
import { review } from "./review.js";
import { remember, settings } from "./storage.js";
import { pathTo, Tree } from "./tree.js";

/** @import { Analysis } from "./answers.js" */
/** @import { App, Tab } from "./app.js" */
/** @import { Board } from "./board.js" */

/**
 * Starts a game in which the user has the move. It has the moves so far, which repetition needs.
 * @param {App} app
 * @returns {Promise<void>}
 */
async function playFromHere(app) {
  const { analysis } = app;
  const side = settings.side === "both" ? "both" : moverAt(analysis.cursor.ply);
  const game = new Game({ ...analysis.start(), play: { side } });
  for (const node of pathTo(analysis.cursor)) game.play(node);
  await app.replace("play", game);
  await app.commit(game);
}

/**
 * @param {App} app
 * @param {Board} board
 * @returns {Tab}
 */
export function analyseTab(app, board) {
  const engine = find("engine", HTMLInputElement);
  const lines = new Lines(app, board);
  const graph = new Graph(app);
  on("engine", "change", () => {
    remember({ hasEngine: engine.checked });
    return app.show();
  });
  on("review", "click", () => review.run(app));
  on("next-mistake", "click", () => app.go(review.nextMistake(app.analysis)));
  on("edit", "click", () => app.open("edit", app.analysis));
  on("play-here", "click", () => playFromHere(app));
  onSingleClick("new-analysis", async () =>
    app.replace("analyse", new Tree(await startOf(app.analysis.ruleset))),
  );
  // A window that nobody sees gives up its search.
  document.addEventListener(
    "visibilitychange",
    () => app.tabName === "analyse" && attempt(() => app.show()),
  );

  return {
    tree: () => app.analysis,
    hide() {
      graph.stop();
      review.stop();
    },
    async show(view, signal) {
      const { tree, node, rules, state } = view;
      review.show(tree);
      const maySearch = settings.hasEngine && !document.hidden && review.tree === null;
      engine.checked = settings.hasEngine;
      element("engine-lines").hidden = !settings.hasEngine;
      find("play-here", HTMLButtonElement).disabled = state.ending !== null;
      attempt(() => graph.show(view, maySearch));
      lines.show({ nodes: 0, lines: [] }, state.ply);
      if (!maySearch || state.ending) return;
      const order = { ...tree.place(node), net: app.net(rules) };
      await listen("analyse", order, signal, (/** @type {Analysis} */ analysis) =>
        lines.show(analysis, state.ply),
      );
    },
  };
}
