// The page's address, such as `#analyse?variant=chess&moves=e2e4,e7e5&ply=1`.
//
// It names the variant and the line on view, and so means the same in anyone's browser. Beside it,
// each entry of the browser's history holds the id of its tree and the branches of its line, so that
// a reload, Back and Forward find the whole tree, and the same place among its variations.

import { ask } from "./api.js";
import { receiveLink } from "./friend.js";
import { Game } from "./game.js";
import { notify } from "./notice.js";
import { settings, store } from "./storage.js";
import { branchesTo, rulesetKey, Tree } from "./tree.js";

/** @import { Loaded, Place } from "./answers.js" */
/** @import { App, View } from "./app.js" */
/** @import { Side } from "./game.js" */

/**
 * @param {string} tab
 * @param {View} view
 * @returns {string}
 */
function addressOf(tab, { tree, node, rules }) {
  if (tab === "watch") return "#watch";
  const end = tree.endOfLine(node);
  const { variant, rules: changed, definition, moves } = tree.place(end);
  const query = new URLSearchParams({ variant });
  for (const rule of changed) query.append("rule", rule);
  if (tree.fen !== rules.startFen) query.set("fen", tree.fen);
  if (tree instanceof Game && !tree.match) query.set("side", tree.side);
  if (moves.length > 0) query.set("moves", moves.join(","));
  if (node !== end) query.set("ply", String(node.ply - tree.root.ply));
  if (definition) query.set("definition", definition);
  if (tree instanceof Game && tree.resigner) query.set("resigned", tree.resigner);
  // It comes last, so that a link which a chat has cut short cannot pass for the game.
  if (tree instanceof Game && tree.match) query.set("match", tree.match);
  // These need no escaping after a "#", and the address reads better with them.
  return `#${tab}?${String(query).replace(/%2C|%2F|%40/g, decodeURIComponent)}`;
}

/**
 * @param {string} tab
 * @param {View} view
 * @param {boolean} isNewEntry Whether Back shall lead to the address before it.
 * @returns {void}
 */
export function writeAddress(tab, view, isNewEntry) {
  try {
    history[isNewEntry ? "pushState" : "replaceState"](
      { id: view.tree.id, branches: branchesTo(view.tree.endOfLine(view.node)) },
      "",
      addressOf(tab, view),
    );
  } catch {
    // Safari refuses a hundred changes in a few seconds. The next one makes up for it.
  }
}

/**
 * @param {URLSearchParams} query
 * @returns {Place}
 */
function placeIn(query) {
  return {
    variant: query.get("variant") ?? "",
    rules: query.getAll("rule"),
    definition: query.get("definition"),
    fen: query.get("fen"),
    // A "+" that was typed into the address arrives as a space.
    moves: (query.get("moves") ?? "").replaceAll(" ", "+").split(",").filter(Boolean),
  };
}

/**
 * @param {URLSearchParams} query
 * @returns {Side}
 */
function sideIn(query) {
  const side = query.get("side");
  return side === "white" || side === "black" || side === "both" ? side : settings.side;
}

/**
 * The tree of a link: the one that is open if the link names its line, or else a new one.
 * @param {Tree} open
 * @param {URLSearchParams} query
 * @returns {Promise<Tree>}
 */
async function linkedTree(open, query) {
  const place = placeIn(query);
  if (!query.has("variant") && !place.definition) Object.assign(place, open.ruleset);
  /** @type {Loaded} */
  const loaded = await ask("line", place);
  const resigned = query.get("resigned");
  const resigner = resigned === "white" || resigned === "black" ? resigned : null;
  const match = query.get("match");
  if (match && open instanceof Game) return receiveLink(open, loaded, match, resigner);
  const ends = open.nodesAfter(loaded.nodes.slice(1).map(({ uci }) => uci));
  const end = ends.find((node) => node === open.endOfLine(node));
  const hasSameStart =
    rulesetKey(open.ruleset) === rulesetKey(loaded.ruleset) && open.fen === loaded.fen;
  const hasSamePlay =
    !(open instanceof Game) ||
    (open.side === sideIn(query) && open.resigner === resigner && !open.match);
  if (hasSameStart && hasSamePlay && end) {
    open.cursor = end;
    return open;
  }
  const tree =
    open instanceof Game
      ? new Game({ ...loaded, play: { side: sideIn(query) } })
      : new Tree(loaded);
  if (resigner && tree instanceof Game) tree.resign(resigner);
  tree.cursor = tree.endOfLine();
  // The bot's first move is no work of the user's, and nor is a start that the page itself chose.
  const hasMoves = tree instanceof Game ? tree.beforeLastTurn() !== null : place.moves.length > 0;
  if (hasMoves || (place.fen && !history.state)) store(tree);
  return tree;
}

/**
 * The tree that an address stands for, with its cursor set.
 * @param {App} app
 * @param {string} tab
 * @param {URLSearchParams} query
 * @returns {Promise<Tree>}
 */
async function treeAt(app, tab, query) {
  const open = app.tabs[tab].tree();
  if (query.size === 0 || tab === "watch") return open;
  let tree = app.findTree(history.state?.id);
  if (tree) {
    // A game may have gone on since this address was written.
    const ends = tree instanceof Game ? [tree.head] : tree.nodesAfter(placeIn(query).moves);
    const end = ends.find((node) => branchesTo(node) === history.state.branches) ?? ends.at(0);
    tree.cursor = end ?? tree.endOfLine();
  } else {
    tree = await linkedTree(open, query);
  }
  const ply = tree.root.ply + Number(query.get("ply") ?? Infinity);
  while (tree.cursor.parent && tree.cursor.ply > ply) tree.cursor = tree.cursor.parent;
  return tree;
}

/**
 * What to tell a user whose game or analysis an address replaces, if anything of theirs is involved.
 * @param {App} app
 * @param {Tree} before
 * @param {Tree} tree
 * @returns {string | undefined}
 */
function causeOfSwap(app, before, tree) {
  if (before.id === tree.id) return;
  const isFirstView = app.view === null;
  const isLink = !history.state;
  if (isFirstView ? !isLink || !before.isKept() : !before.isKept() && !tree.isKept()) return;
  const other = `another ${tree instanceof Game ? "game" : "analysis"}`;
  return isLink ? `The link has opened ${other}.` : `Back or Forward has opened ${other}.`;
}

/**
 * Opens what the address names. If it cannot, it says why, and opens what was open before.
 * @param {App} app
 * @returns {Promise<void>}
 */
export async function followAddress(app) {
  const [name, ...rest] = location.hash.slice(1).split("?");
  const tab = Object.hasOwn(app.tabs, name) ? name : "play";
  const isCurrent = app.claimNavigation();
  try {
    const tree = await treeAt(app, tab, new URLSearchParams(rest.join("?")));
    if (!isCurrent()) return;
    const cause = causeOfSwap(app, app.tabs[tab].tree(), tree);
    const manner = { isNewEntry: false, cause };
    await (cause ? app.replace(tab, tree, manner) : app.open(tab, tree, manner));
  } catch (error) {
    await app.open(tab, app.tabs[tab].tree(), { isNewEntry: false });
    notify(`This address cannot be opened: ${error instanceof Error ? error.message : error}`, {
      isAlarm: true,
    });
  }
}
