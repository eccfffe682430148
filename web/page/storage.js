// What the browser keeps from one visit to the next: games, analyses and settings.
//
// Each tree has a key of its own, and nothing is deleted unless the user asks for it.

import { siteName } from "./api.js";
import { element } from "./dom.js";
import { Game } from "./game.js";
import { newId, Tree } from "./tree.js";

/** @import { Ruleset } from "./answers.js" */
/** @import { Draft } from "./draft.js" */
/** @import { SavedGame, Side } from "./game.js" */
/** @import { SavedTree } from "./tree.js" */

/**
 * @typedef {object} Settings
 * @property {Side} side For the next game.
 * @property {string} level
 * @property {boolean} isFlipped
 * @property {boolean} hasEngine
 * @property {boolean} hasLegend
 * @property {string} [net] The names of what was last chosen in these menus.
 * @property {string} [source]
 * @property {string} [run]
 * @property {string} [game] The ids of the trees that were last open.
 * @property {string} [analysis]
 * @property {Ruleset} [ruleset] The variant that the user last chose.
 * @property {string} [served] The key of the variant that the server last opened with.
 * @property {string} [definition] A variant's text that has yet to move to the library.
 * @property {Draft} [draft] The position that was last being set up.
 */

/** Published sites may share a host, and with it this storage. */
const OWNER = siteName ? `andernach.site.${siteName}` : "andernach";
const SETTINGS_KEY = `${OWNER}.settings`;
const TREE_PREFIX = `${OWNER}.tree.`;

/**
 * @param {string} key
 * @returns {unknown} Null if there is nothing, or the browser allows no storage.
 */
export function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {object} value
 * @returns {boolean} Whether the browser took it.
 */
export function write(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @type {Settings} */
export const settings = {
  side: "white",
  level: "3",
  isFlipped: false,
  hasEngine: true,
  hasLegend: true,
  ...Object(read(SETTINGS_KEY)),
};

/**
 * Changes some settings, and leaves the others as another window may have stored them.
 * @param {Partial<Settings>} changes
 * @returns {void}
 */
export function remember(changes) {
  Object.assign(settings, changes);
  write(SETTINGS_KEY, { ...Object(read(SETTINGS_KEY)), ...changes });
}

/**
 * Stores a tree that has changed. If another window has changed it too, both versions are kept.
 * @param {Tree} tree
 * @returns {boolean} Whether the browser took it.
 */
export function store(tree) {
  const stored = /** @type {SavedTree | null} */ (read(TREE_PREFIX + tree.id));
  if (stored && stored.revision !== tree.revision) tree.id = newId();
  tree.revision += 1;
  tree.changed = Date.now();
  const isStored = write(TREE_PREFIX + tree.id, tree.saved());
  element("unstored").hidden = isStored;
  return isStored;
}

/**
 * @param {string} id
 * @returns {Tree | undefined} Nothing if there is no such tree, or it is damaged.
 */
export function restore(id) {
  const saved = /** @type {SavedTree | SavedGame | null} */ (read(TREE_PREFIX + id));
  if (!saved?.ruleset) return undefined;
  try {
    return "play" in saved ? new Game(saved) : new Tree(saved);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} prefix
 * @returns {string[]} None if the browser allows no storage.
 */
export function storedKeys(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

/**
 * The ids of all stored trees.
 * @returns {string[]}
 */
export function storedIds() {
  return storedKeys(TREE_PREFIX).map((key) => key.slice(TREE_PREFIX.length));
}

/**
 * @param {string} id
 * @returns {void}
 */
export function discard(id) {
  localStorage.removeItem(TREE_PREFIX + id);
}

/**
 * Moves a tree to an id of its own, so that its old one is free.
 * @param {Tree} tree
 * @returns {void}
 */
export function setAside(tree) {
  const { id } = tree;
  tree.id = newId();
  if (store(tree)) discard(id);
}
