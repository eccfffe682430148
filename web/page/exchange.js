// FEN and PGN, in and out. What is loaded becomes a new analysis, and leaves the played game alone.

import { ask } from "./api.js";
import { keptTree } from "./app.js";
import { element, find, offer } from "./dom.js";
import { onFile, textOf } from "./files.js";
import { attemptBeside, notify, on } from "./notice.js";
import { settings } from "./storage.js";

/** @import { Loaded, Ruleset } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Tree } from "./tree.js" */

/**
 * The variant of a FEN, or of moves with no tags: the one on view, but without rules that only an
 * earlier text has changed.
 * @param {Ruleset} shown
 * @returns {Ruleset}
 */
function assumedRuleset(shown) {
  const chosen = settings.ruleset;
  return { ...shown, rules: chosen?.variant === shown.variant ? chosen.rules : [] };
}

/**
 * @param {Tree} tree
 * @returns {Promise<string>}
 */
async function pgnOf(tree) {
  const tags = [
    ...tree.tags.filter(([name]) => name.toLowerCase() !== "result"),
    ["Result", tree.result],
  ];
  const nodes = tree.flatten((node) => tree.continuations(node));
  /** @type {{pgn: string}} */
  const { pgn } = await ask("export", { ...tree.place(tree.root), tags, nodes });
  return pgn;
}

/**
 * @param {string} text
 * @returns {Promise<void>}
 */
async function copy(text) {
  const box = find("copied", HTMLTextAreaElement);
  box.value = text;
  box.hidden = false;
  try {
    await navigator.clipboard.writeText(text);
    notify("Copied.", { isBrief: true });
  } catch {
    // Browsers offer the clipboard only to some pages.
    box.select();
    notify("It is in the box, ready to copy.", { isBrief: true });
  }
}

/**
 * @param {App} app
 * @returns {void}
 */
export function exchange(app) {
  const pasted = find("pasted", HTMLTextAreaElement);
  const picker = find("pasted-game", HTMLSelectElement);
  const fault = element("load-error");
  /** The text that the picker's games are from. */
  let source = {};

  const loadPicked = async () => {
    const isCurrent = app.claimNavigation();
    /** @type {Loaded} */
    const loaded = await ask("import", { ...source, game: Math.max(0, picker.selectedIndex) });
    if (!isCurrent()) return;
    await app.replace("analyse", keptTree(loaded));
    if (loaded.notes?.length) notify(`Note: ${loaded.notes.join("; ")}.`);
    element("frame").scrollIntoView({ block: "nearest" });
  };
  const load = async () => {
    source = { ...assumedRuleset(app.tree.ruleset), text: pasted.value };
    /** @type {{titles: string[]}} */
    const { titles } = await ask("games", source);
    const games = titles.map((title, index) => ({
      value: String(index),
      label: `${index + 1} of ${titles.length}: ${title}`,
    }));
    offer(picker, games);
    picker.hidden = titles.length < 2;
    await loadPicked();
  };
  const loadFile = async (/** @type {File} */ file) => {
    pasted.value = await textOf(file, "Paste a part of it.");
    await load();
  };

  on("load", "click", () => attemptBeside(fault, load));
  on("pasted-game", "change", () => attemptBeside(fault, loadPicked));
  onFile("open-file", "file", (file) => attemptBeside(fault, () => loadFile(file)));
  on("copy-fen", "click", async () => copy((await app.stateOf(app.tree, app.tree.cursor)).fen));
  on("copy-pgn", "click", async () => copy(await pgnOf(app.tree)));
  on("copy-link", "click", () => copy(location.href));
}
