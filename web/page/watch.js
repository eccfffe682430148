// A run as it trains: where it stands, its curves, and a replay of one of its games.

import { ask } from "./api.js";
import { keptTree, startOf } from "./app.js";
import { showStatus } from "./banner.js";
import { element, find, html, offer } from "./dom.js";
import { attempt, explain, notify, on } from "./notice.js";
import { remember, settings } from "./storage.js";
import { rulesetKey, Tree } from "./tree.js";

/** @import { Run } from "./answers.js" */
/** @import { App, Tab, View } from "./app.js" */

const POLL_MS = 3000;
const MOVE_MS = 800;

/**
 * @param {Run["charts"][number]} chart
 * @returns {HTMLElement}
 */
function figure({ svg, caption, hasLine }) {
  const picture = hasLine
    ? html("img", {
        src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
        alt: caption,
        width: 520,
        height: 330,
      })
    : html("p", { class: "no-chart" }, "There are too few points for a curve yet.");
  return html("figure", {}, picture, html("figcaption", {}, caption));
}

class Watcher {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.menu = find("run", HTMLSelectElement);
    /** The game on the board, which is neither the user's game nor their analysis. */
    this.tree = new Tree(app.game.start());
    /** Whether the game steps on by itself. */
    this.isReplaying = false;
    /** @type {Run | null} */
    this.run = null;
    /** The run and the save that the charts are of. */
    this.drawn = "";
    /** @type {AbortController | null} While the tab is open. */
    this.polling = null;
  }

  /**
   * @param {Run} run
   * @returns {void}
   */
  draw(run) {
    const standing = element("run-standing");
    standing.className = run.state;
    standing.textContent = run.standing;
    element("run-summary").textContent = `${run.summary} ${run.figures}`;
    element("run-figures").hidden = false;
    element("run-warnings").replaceChildren(
      ...run.warnings.map((warning) => html("li", {}, `Warning: ${warning}.`)),
    );
    const drawn = `${this.menu.value} ${run.save}`;
    if (drawn !== this.drawn) element("charts").replaceChildren(...run.charts.map(figure));
    this.drawn = drawn;
  }

  /**
   * Says why there is nothing to show, and leaves nothing of the last run's figures.
   * @param {string} text
   * @returns {void}
   */
  tell(text) {
    this.run = null;
    this.drawn = "";
    for (const id of ["run-summary", "run-warnings", "charts"]) element(id).replaceChildren();
    element("run-figures").hidden = true;
    element("run-standing").className = "";
    element("run-standing").textContent = text;
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async update(signal) {
    /** @type {Run} */
    const run = await ask(`runs/${this.menu.selectedIndex}`, undefined, signal);
    this.run = run;
    this.draw(run);
    if (rulesetKey(run.ruleset) === rulesetKey(this.tree.ruleset)) return;
    const start = await startOf(run.ruleset);
    signal.throwIfAborted();
    this.tree = new Tree(start);
    await this.app.show();
  }

  /** @returns {Promise<void>} */
  async poll() {
    this.polling = new AbortController();
    const { signal } = this.polling;
    while (!signal.aborted) {
      if (!document.hidden) {
        await this.update(signal).catch((error) => signal.aborted || this.tell(explain(error)));
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  /** @returns {void} */
  stop() {
    this.polling?.abort();
    this.polling = null;
  }

  /** @returns {Promise<void>} */
  async replay() {
    if (this.polling) await this.update(this.polling.signal);
    if (!this.run?.game) return notify("The run has stored no game yet.");
    this.tree = new Tree(this.run.game);
    this.isReplaying = true;
    await this.app.show();
  }

  /** @returns {Promise<void>} */
  async analyse() {
    const { cursor } = this.tree;
    const copy = keptTree({ ...this.tree.saved(), id: undefined });
    copy.cursor = copy.nodesAfter(this.tree.place(cursor).moves).at(0) ?? copy.root;
    await this.app.replace("analyse", copy);
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   * @returns {void}
   */
  show({ tree, node, isStep }, signal) {
    const { runs } = this.app.library;
    const choices = runs.map((name) => ({ value: name, label: name }));
    offer(this.menu, choices, settings.run);
    element("run-controls").hidden = runs.length === 0;
    element("analyse-replay").hidden = tree.root.children.length === 0;
    if (tree.root.children.length === 0) {
      showStatus(runs.length > 0 ? "This board replays the run's games." : "");
    }
    if (runs.length === 0) {
      return this.tell("There is no run to watch. Start andernach serve with --run DIR.");
    }
    if (!this.polling) attempt(() => this.poll());
    // Stepping back or jumping takes the replay over.
    if (node !== tree.root && !isStep) this.isReplaying = false;
    if (this.isReplaying) {
      setTimeout(() => signal.aborted || attempt(() => this.app.go(node.children[0])), MOVE_MS);
    }
  }
}

/**
 * @param {App} app
 * @returns {Tab}
 */
export function watchTab(app) {
  const watcher = new Watcher(app);
  on("replay", "click", () => watcher.replay());
  on("analyse-replay", "click", () => watcher.analyse());
  on("run", "change", () => {
    remember({ run: watcher.menu.value });
    watcher.stop();
    watcher.tell("");
    watcher.tree = new Tree(watcher.tree.start());
    return app.show();
  });

  return {
    tree: () => watcher.tree,
    obstacle: () => "This board only replays. Analyse the game to try moves in it.",
    hide: () => watcher.stop(),
    show: (view, signal) => watcher.show(view, signal),
  };
}
