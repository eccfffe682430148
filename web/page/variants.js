// Choosing the variant and the net.

import { newGame, startOf } from "./app.js";
import { Definer } from "./definer.js";
import { find, html, offer } from "./dom.js";
import { on } from "./notice.js";
import { shelf } from "./shelf.js";
import { remember, settings } from "./storage.js";
import { rulesetKey, Tree } from "./tree.js";

/** @import { Ruleset } from "./answers.js" */
/** @import { App, Part } from "./app.js" */
/** @typedef {{name: string, ruleset: Ruleset}} Listed */

/** @type {Tree | null} The last work that a change of variant left, which changing back resumes. */
let left = null;

/**
 * Opens a variant in a tab. What that had open stays among the earlier games.
 * @param {App} app
 * @param {Ruleset} ruleset
 * @param {string} [tabName]
 * @returns {Promise<void>}
 */
export async function chooseVariant(app, ruleset, tabName = app.tabName) {
  const isCurrent = app.claimNavigation();
  const start = await startOf(ruleset);
  if (!isCurrent()) return;
  const isPlay = tabName === "play";
  const before = app.tabs[tabName].tree();
  const fits =
    left &&
    left.constructor === before.constructor &&
    rulesetKey(left.ruleset) === rulesetKey(start.ruleset);
  const resumed = fits && !before.isKept() ? app.findTree(left?.id) : undefined;
  if (before.isKept()) left = before;
  remember({ ruleset: start.ruleset });
  // Where there is nothing to lose, the other tabs come along.
  if (!isPlay && !app.game.isKept()) app.game = newGame(start);
  await app.replace(tabName, resumed ?? (isPlay ? newGame(start) : new Tree(start)));
}

/**
 * The menu's groups. Each variant is in the first that has it.
 * @param {App} app
 * @param {Listed[]} seen Those that have been on view.
 * @returns {HTMLElement[]}
 */
function groups({ library }, seen) {
  const builtin = (/** @type {string} */ name) => ({ variant: name, rules: [], definition: null });
  /** @type {Record<string, Listed[]>} */
  const byLabel = {
    Yours: shelf.versions().map((entry) => ({ name: shelf.title(entry), ruleset: entry.ruleset })),
    "With nets or games": library.variants,
    Catalogue: library.catalogue.map((name) => ({ name, ruleset: builtin(name) })),
    "From links and games": seen,
  };
  const listed = new Set();
  return Object.entries(byLabel).flatMap(([label, variants]) => {
    const group = html("optgroup", { label });
    for (const { name, ruleset } of variants) {
      const value = rulesetKey(ruleset);
      if (!listed.has(value)) group.append(html("option", { value }, name));
      listed.add(value);
    }
    return group.children.length > 0 ? [group] : [];
  });
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function variantMenu(app) {
  const menu = find("variant", HTMLSelectElement);
  const nets = find("net", HTMLSelectElement);
  /** @type {Map<string, Listed>} By the ruleset's key. */
  const seen = new Map();
  let drawn = "";
  const draw = () => {
    if (!app.view) return;
    const { ruleset } = app.view.tree;
    const key = rulesetKey(ruleset);
    // A variant that has been deleted from the library stays only while it is on view.
    for (const entry of shelf.deleted) seen.delete(rulesetKey(entry.ruleset));
    seen.set(key, { name: app.view.rules.name, ruleset });
    // A menu that stays the same is left alone, since the user may have it open.
    const isListed = [...menu.options].some(({ value }) => value === key);
    const listed = JSON.stringify([app.library.variants, shelf.versions().map(({ id }) => id)]);
    if (listed !== drawn || !isListed) menu.replaceChildren(...groups(app, [...seen.values()]));
    drawn = listed;
    menu.value = key;
  };

  new Definer(app, (ruleset, tabName) => chooseVariant(app, ruleset, tabName));
  shelf.addEventListener("change", draw);
  on("variant", "change", () => chooseVariant(app, JSON.parse(menu.value)));
  on("net", "change", () => {
    remember({ net: nets.value });
    return app.show();
  });

  return ({ rules }) => {
    draw();
    const names = rules.nets.map(({ name }) => ({ value: name, label: name }));
    offer(nets, [...names, { value: "", label: "no net" }], settings.net);
  };
}
