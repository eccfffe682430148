// The opening tree.

import { ask } from "./api.js";
import { attempt, barParts, find, html, offer, percent } from "./dom.js";

/** @import { Tab } from "./game.js" */
/** @import { App } from "./main.js" */
/**
 * @typedef {{uci: string, san: string, games: number, share: number, white_wins: number, draws: number,
 *   black_wins: number, white_score: number | null, interval: [number, number] | null}} Played
 */

/**
 * @param {App} app
 * @param {Played} move
 * @returns {HTMLElement}
 */
function row(app, { uci, san, games, share, white_wins, draws, black_wins, white_score, interval }) {
  const finished = Math.max(1, white_wins + draws + black_wins);
  const cells = [
    [html("button", {}, san)],
    [games.toLocaleString("en"), html("span", { class: "quiet" }, ` ${percent(share)}`)],
    [html("div", { class: "bar" }, ...barParts([white_wins / finished, draws / finished, black_wins / finished]))],
    [white_score === null ? "–" : percent(white_score, 1)],
    [interval ? `${(100 * interval[0]).toFixed(0)}–${percent(interval[1])}` : "–"],
  ];
  const element = html("tr", {}, ...cells.map((parts) => html("td", {}, ...parts)));
  element.addEventListener("click", () => attempt(app.game.play(uci)));
  element.addEventListener("pointerenter", () => app.board.drawArrows([{ uci, weight: 1 }]));
  element.addEventListener("pointerleave", () => app.board.drawArrows([]));
  return element;
}

/**
 * @param {App} app
 * @returns {Tab}
 */
export function exploreTab(app) {
  const [source, tree] = [find("source", HTMLSelectElement), find("tree", HTMLElement)];
  const tell = (/** @type {string} */ text) => tree.replaceChildren(html("p", { class: "quiet" }, text));
  source.addEventListener("change", () => app.refresh());

  return {
    mayMove: () => true,
    async show(signal) {
      offer(source, app.library.variants[app.game.loaded.variant].sources);
      source.parentElement?.toggleAttribute("hidden", !source.value);
      if (!source.value) return tell("There are no games of this variant. Start andernach serve with --run DIR or --games FILE.");
      const slow = setTimeout(() => tell("Counting the games…"), 200);
      const asked = ask("explore", { ...app.game.place(), source: Number(source.value) }, signal);
      const { moves, depth } = /** @type {{moves: Played[], depth: number}} */ (await asked.finally(() => clearTimeout(slow)));
      if (moves.length === 0) return tell(`No game has a move here. Games are counted to ply ${depth}.`);
      const heading = html("tr", {}, ...["Move", "Games", "Results", "Score", "95%"].map((text) => html("th", {}, text)));
      const rows = moves.toSorted((a, b) => b.games - a.games).map((move) => row(app, move));
      tree.replaceChildren(html("table", {}, html("thead", {}, heading), html("tbody", {}, ...rows)));
    },
  };
}
