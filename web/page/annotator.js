// The boxes in which the user comments on the move on view, and marks it.

import { find, offer } from "./dom.js";
import { on } from "./notice.js";
import { store } from "./storage.js";

/** @import { App, Part } from "./app.js" */
/** @import { Node } from "./tree.js" */

/**
 * The glyphs by which PGN judges a move. A move has at most one of them.
 * @type {Map<number, string>}
 */
export const JUDGEMENTS = new Map([
  [3, "!!"],
  [1, "!"],
  [5, "!?"],
  [6, "?!"],
  [2, "?"],
  [4, "??"],
]);

/**
 * @param {Node} node
 * @returns {number | undefined}
 */
export function judgementOf(node) {
  return node.glyphs.find((glyph) => JUDGEMENTS.has(glyph));
}

/**
 * Gives a move a judgement in place of any that it has. Its glyphs about the position stay.
 * @param {Node} node
 * @param {number | null} glyph
 * @returns {void}
 */
export function judge(node, glyph) {
  const others = node.glyphs.filter((each) => !JUDGEMENTS.has(each));
  node.glyphs = glyph === null ? others : [glyph, ...others];
}

/**
 * @param {App} app
 * @param {Part} redraw Shows a change in the list of moves.
 * @returns {Part}
 */
export function annotator(app, redraw) {
  const comment = find("comment", HTMLTextAreaElement);
  const preface = find("preface", HTMLTextAreaElement);
  const mark = find("mark", HTMLSelectElement);
  const choices = [...JUDGEMENTS].map(([glyph, label]) => ({ value: String(glyph), label }));
  // The position stays the same, so the engine need not start again with each letter.
  const change = (/** @type {(node: Node) => void} */ act) => () => {
    const { view } = app;
    if (!view) return;
    act(view.node);
    store(view.tree);
    app.rememberOpenTrees();
    redraw(view);
  };
  on(
    "comment",
    "input",
    change((node) => (node.comment = comment.value)),
  );
  on(
    "preface",
    "input",
    change((node) => (node.preface = preface.value)),
  );
  on(
    "mark",
    "change",
    change((node) => judge(node, mark.value ? Number(mark.value) : null)),
  );

  return ({ node }) => {
    comment.value = node.comment;
    comment.placeholder = node.parent ? "Comment on this move" : "Comment on the game";
    preface.value = node.preface;
    preface.hidden = node.preface === "";
    offer(mark, [{ value: "", label: "No mark" }, ...choices], String(judgementOf(node)));
    mark.disabled = node.parent === null;
  };
}
