// The user's library of variants, as the browser stores it. shelf-list.js shows it.
//
// A variant that is saved or played becomes a version, which never changes afterwards. A text that
// is typed and not saved stays as a draft, whether or not it has faults.

import { read, remember, settings, storedKeys, write } from "./storage.js";
import { newId, rulesetKey } from "./tree.js";

/** @import { Ruleset } from "./answers.js" */

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} name The versions of a variant share it.
 * @property {number | null} version From 1. A draft has none.
 * @property {Ruleset} ruleset
 * @property {number} changed In milliseconds since 1970.
 */

/** Each entry has a key of its own, so that two windows cannot overwrite each other's. */
const PREFIX = "andernach.variant.";

/**
 * @param {unknown} stored
 * @returns {stored is Entry}
 */
function isEntry(stored) {
  const { name, ruleset } = Object(stored);
  return typeof name === "string" && Array.isArray(ruleset?.rules);
}

/** Fires `change` when an entry comes, changes or goes, in this window or another. */
class Shelf extends EventTarget {
  constructor() {
    super();
    /** @type {Entry[]} The latest first. */
    this.entries = [];
    /** The stored entries that cannot be read. */
    this.damaged = 0;
    /** @type {Set<Entry>} Those that this window has deleted, and can still put back. */
    this.deleted = new Set();
    this.load();
    window.addEventListener("storage", ({ key }) => {
      if (key === null || key.startsWith(PREFIX)) this.load();
    });
  }

  /** @returns {void} */
  load() {
    const stored = storedKeys(PREFIX).map(read);
    this.entries = stored.filter(isEntry).sort((a, b) => b.changed - a.changed);
    this.damaged = stored.length - this.entries.length;
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {Entry} entry
   * @returns {boolean} Whether the browser took it.
   */
  put(entry) {
    const isStored = write(PREFIX + entry.id, entry);
    if (isStored) this.deleted.delete(entry);
    this.load();
    return isStored;
  }

  /**
   * @param {string} id
   * @returns {void}
   */
  discard(id) {
    if (!this.entries.some((entry) => entry.id === id)) return;
    localStorage.removeItem(PREFIX + id);
    this.load();
  }

  /**
   * Deletes an entry so that `put` can bring it back.
   * @param {Entry} entry
   * @returns {void}
   */
  delete(entry) {
    this.deleted.add(entry);
    this.discard(entry.id);
  }

  /**
   * @param {string} [name] Of the one variant that is wanted.
   * @returns {Entry[]} The latest first.
   */
  versions(name) {
    const isWanted = (/** @type {Entry} */ entry) => name === undefined || entry.name === name;
    return this.entries.filter((entry) => entry.version !== null && isWanted(entry));
  }

  /**
   * A deleted version may come back, and so keeps its number.
   * @param {string} name
   * @returns {number} 0 if there is none.
   */
  highestVersion(name) {
    const namesakes = [...this.entries, ...this.deleted].filter((entry) => entry.name === name);
    return Math.max(0, ...namesakes.map(({ version }) => version ?? 0));
  }

  /**
   * Keeps a variant as the next version of its name, unless it is there already.
   * @param {string} name
   * @param {Ruleset} ruleset
   * @returns {Entry | null} Null if the browser did not take it.
   */
  save(name, ruleset) {
    const same = this.versions().find((entry) => rulesetKey(entry.ruleset) === rulesetKey(ruleset));
    if (same) return same;
    const version = this.highestVersion(name) + 1;
    const entry = { id: newId(), name, version, ruleset, changed: Date.now() };
    return this.put(entry) ? entry : null;
  }

  /**
   * @param {string} id
   * @param {string} name
   * @param {Ruleset} ruleset
   * @returns {boolean} Whether the browser took it.
   */
  keepDraft(id, name, ruleset) {
    return this.put({ id, name, version: null, ruleset, changed: Date.now() });
  }

  /**
   * Its name, and as much more as tells it from the others.
   * @param {Entry} entry
   * @returns {string}
   */
  title({ name, version }) {
    if (version === null) return `${name}, draft`;
    return this.highestVersion(name) === 1 ? name : `${name}, version ${version}`;
  }
}

export const shelf = new Shelf();

// Where the settings hold a typed text, it moves here.
if (settings.definition) {
  const ruleset = { variant: "", rules: [], definition: settings.definition };
  if (shelf.keepDraft(newId(), "my-variant", ruleset)) remember({ definition: undefined });
}
