// The list of earlier games and analyses.

import { counted, dateAndTime, element, find, html } from "./dom.js";
import { Game } from "./game.js";
import { notifyDeletion, on, singleClickButton } from "./notice.js";
import { discard, restore, store, storedIds } from "./storage.js";

/** @import { App, Part } from "./app.js" */
/** @import { Tree } from "./tree.js" */

/**
 * @param {Tree} tree
 * @returns {HTMLElement}
 */
function details(tree) {
  const moves = Math.ceil((tree.endOfLine().ply - tree.root.ply) / 2);
  const variant = [tree.ruleset.variant, ...tree.ruleset.rules].join(" ");
  const time = dateAndTime(tree.changed);
  return html("span", { class: "quiet" }, `${variant}, ${counted(moves, "move")}, ${time}`);
}

/**
 * @param {App} app
 * @param {Tree} tree
 * @returns {HTMLElement}
 */
function item(app, tree) {
  const isGame = tree instanceof Game;
  const isOpen = [app.game.id, app.analysis.id].includes(tree.id);
  const title = [isGame ? "Game" : "Analysis", tree.title()].filter(Boolean).join(": ");
  const reopen = () => app.open(isGame ? "play" : "analyse", app.findTree(tree.id) ?? tree);
  const open = singleClickButton({ label: title, work: reopen });
  open.append(details(tree));
  open.ariaCurrent = String(tree.id === app.tree.id);

  const undo = () => {
    store(tree);
    showList(app);
  };
  const remove = singleClickButton({
    label: "Delete",
    work() {
      discard(tree.id);
      showList(app);
      notifyDeletion(`Deleted “${title}”.`, undo);
    },
  });
  // Its next move would store it again.
  remove.disabled = isOpen;
  return html("li", {}, open, remove);
}

/**
 * Draws the list if it is open, the latest first.
 * @param {App} app
 * @returns {void}
 */
function showList(app) {
  if (!find("saved-panel", HTMLDetailsElement).open) return;
  const stored = storedIds().map(restore);
  const trees = stored.filter((tree) => tree !== undefined).sort((a, b) => b.changed - a.changed);
  const damaged = stored.length - trees.length;
  element("saved").replaceChildren(...trees.map((tree) => item(app, tree)));
  element("saved-damaged").textContent =
    damaged > 0 ? `${counted(damaged, "stored game")} cannot be read.` : "";
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function earlierGames(app) {
  let drawn = "";
  on("saved-panel", "toggle", () => showList(app));

  return ({ tree }) => {
    // Stepping through moves changes nothing here, and the list may be long.
    const current = `${tree.id} ${tree.revision}`;
    if (current !== drawn) showList(app);
    drawn = current;
  };
}
