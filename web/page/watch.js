// A run's curves, which follow it while it trains.

import { ask } from "./api.js";
import { attempt, find, html, offer, onClick, say } from "./dom.js";

/** @import { Loaded } from "./api.js" */
/** @import { Tab } from "./game.js" */
/** @import { App } from "./main.js" */
/**
 * @typedef {{save: number | null, summary: string, warnings: string[],
 *   charts: {svg: string, caption: string}[], game: Loaded | null}} Run
 */

const POLL_MS = 3000;
const MOVE_MS = 800;

/**
 * @param {App} app
 * @returns {Tab}
 */
export function watchTab(app) {
  const [select, summary] = [find("run", HTMLSelectElement), find("run-summary", HTMLElement)];
  let drawn = "";
  /** @type {object | null} The game that steps on by itself. */
  let replayed = null;
  offer(select, app.library.runs.map((name, id) => ({ id, name })));
  select.parentElement?.parentElement?.toggleAttribute("hidden", !select.value);

  const update = async () => {
    const run = /** @type {Run} */ (await ask(`runs/${select.value}`));
    if (drawn === `${select.value} ${run.save}`) return run;
    drawn = `${select.value} ${run.save}`;
    summary.textContent = [run.summary, ...run.warnings.map((warning) => `Warning: ${warning}.`)].join(" ");
    const figures = run.charts.map(({ svg, caption }) => {
      const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: caption, width: 520 });
      return html("figure", {}, image, html("figcaption", {}, caption));
    });
    find("charts", HTMLElement).replaceChildren(...figures);
    return run;
  };
  setInterval(() => select.value && select.checkVisibility() && !document.hidden && attempt(update()), POLL_MS);
  select.addEventListener("change", () => attempt(update()));
  onClick("replay", async () => {
    const { game } = await update();
    replayed = game;
    if (game) await app.load(game);
    else say("The run has stored no game yet.");
  });

  let furthest = -1;
  return {
    mayMove: () => false,
    async show(signal) {
      const { game } = app;
      if (!select.value) summary.textContent = "There is no run to watch. Start andernach serve with --run DIR.";
      else if (!drawn) await update();
      // Stepping back takes the replay over.
      if (game.shown !== game.root && game.shown.ply < furthest) replayed = null;
      furthest = game.shown.ply;
      if (game.loaded === replayed) setTimeout(() => signal.aborted || attempt(game.go(game.shown.children[0])), MOVE_MS);
    },
  };
}
