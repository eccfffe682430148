// FEN and PGN, in and out. What is loaded becomes a new analysis, and leaves the played game alone.

import { ask } from "./api.js";
import { keptTree } from "./app.js";
import { element, find, offer } from "./dom.js";
import { onFile, textOf } from "./files.js";
import { attemptBeside, notify, on } from "./notice.js";
import { settings } from "./storage.js";
import { rulesetKey } from "./tree.js";

/** @import { Loaded, Ruleset } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Node, Tree } from "./tree.js" */

/** @type {Ruleset} */
const CHESS = { variant: "chess", rules: [], definition: null };
/** Tags that tell of the game's end, as its result does. */
const ENDING_TAGS = ["termination", "plycount"];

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
  const isAsPlayed = tree.endOfLine() === tree.gameEnd;
  const stale = ["result", ...(isAsPlayed ? [] : ENDING_TAGS)];
  const tags = [
    ...tree.tags.filter(([name]) => !stale.includes(name.toLowerCase())),
    ["Result", tree.result],
  ];
  const childrenOf = (/** @type {Node} */ node) => tree.continuations(node);
  const nodes = tree.flatten(childrenOf);
  // PGN has a result only for the main line, so another line's goes into its last comment.
  const end = nodes[tree.listed(childrenOf).findIndex(({ node }) => node === tree.gameEnd)];
  if (end && tree.gameResult !== tree.result) {
    end.comment = `${end.comment ?? ""} ${tree.gameResult}`.trim();
  }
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
  /** The variant that was on view when the text was loaded. */
  let shown = CHESS;
  /** The text that the picker's games are from, and how it is read. */
  let source = { ...CHESS, text: "", assumesVariant: false };
  /** @type {("chess" | "given" | null)[]} What each game is taken for, if it names no variant. */
  let assumed = [];

  /** A game with no Variant tag may be chess or the variant on view, whichever it was not read as. */
  const otherReading = () => {
    const assumption = assumed[picker.selectedIndex];
    const isChess = assumption === "chess" && !source.assumesVariant;
    const readAs = rulesetKey(isChess ? CHESS : source);
    return assumption ? [CHESS, shown].find((other) => rulesetKey(other) !== readAs) : undefined;
  };
  const loadPicked = async () => {
    const other = otherReading();
    element("read-otherwise").hidden = !other;
    element("read-otherwise").textContent = `Read it as ${other?.variant}`;
    const isCurrent = app.claimNavigation();
    /** @type {Loaded} */
    const loaded = await ask("import", { ...source, game: Math.max(0, picker.selectedIndex) });
    if (!isCurrent()) return;
    await app.replace("analyse", keptTree(loaded));
    if (loaded.notes?.length) notify(`Note: ${loaded.notes.join("; ")}.`);
    element("frame").scrollIntoView({ block: "nearest" });
  };
  const load = async () => {
    element("read-otherwise").hidden = true;
    shown = assumedRuleset(app.tree.ruleset);
    source = { ...shown, text: pasted.value, assumesVariant: false };
    /** @type {{titles: string[], assumed: typeof assumed}} */
    const answer = await ask("games", source);
    const { titles } = answer;
    assumed = answer.assumed;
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
  on("read-otherwise", "click", () => {
    source = { ...source, ...otherReading(), assumesVariant: true };
    return attemptBeside(fault, loadPicked);
  });
  on("pasted-game", "change", () => attemptBeside(fault, loadPicked));
  onFile("open-file", "file", (file) => attemptBeside(fault, () => loadFile(file)));
  on("copy-fen", "click", async () => copy((await app.stateOf(app.tree, app.tree.cursor)).fen));
  on("copy-pgn", "click", async () => copy(await pgnOf(app.tree)));
  on("copy-link", "click", () => copy(location.href));
}
