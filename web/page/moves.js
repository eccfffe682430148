// The list of moves, with its variations, and the buttons that promote and delete them.

import { annotator } from "./annotator.js";
import { element, find, html } from "./dom.js";
import { attempt, notifyDeletion, on, onSingleClick } from "./notice.js";
import { isOnMainLine } from "./tree.js";

/** @import { App, Part } from "./app.js" */
/** @import { Node, Tree } from "./tree.js" */

/**
 * How PGN's commonest glyphs are printed. Any other shows its number.
 * @type {Record<number, string>}
 */
const GLYPHS = {
  1: "!",
  2: "?",
  3: "!!",
  4: "??",
  5: "!?",
  6: "?!",
  7: " □",
  10: " =",
  13: " ∞",
  14: " +=",
  15: " =+",
  16: " ±",
  17: " ∓",
  18: " +−",
  19: " −+",
  146: " N",
};

/**
 * `12. ` before White's move, and `12... ` before Black's if it starts a line.
 * @param {number} ply The plies before the move.
 * @param {boolean} isFirst
 * @returns {string}
 */
export function moveNumber(ply, isFirst) {
  const number = Math.floor(ply / 2) + 1;
  if (ply % 2 === 0) return `${number}. `;
  return isFirst ? `${number}... ` : "";
}

/**
 * A move with its number, as it is named on its own.
 * @param {Node} node
 * @returns {string}
 */
export function moveName(node) {
  return moveNumber(node.ply - 1, true) + node.san;
}

/**
 * @param {string} text
 * @returns {(HTMLElement | string)[]}
 */
function comment(text) {
  return text ? [html("span", { class: "comment" }, text), " "] : [];
}

class MoveList {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = element("moves");
    /** @type {Map<Node, HTMLElement>} */
    this.buttons = new Map();
    /** @type {Tree | null} The tree that is drawn, and its revision then. */
    this.tree = null;
    this.revision = 0;
    /** @type {Node | null} The bot's first move extends a game without a new revision. */
    this.end = null;
  }

  /**
   * @param {Node} node
   * @param {boolean} isFirst
   * @returns {(HTMLElement | string)[]}
   */
  move(node, isFirst) {
    const glyphs = node.glyphs.map((glyph) => GLYPHS[glyph] ?? ` $${glyph}`).join("");
    const text = moveNumber(node.ply - 1, isFirst) + node.san + glyphs;
    const button = html("button", { tabindex: -1, "data-glyphs": node.glyphs.join(" ") }, text);
    button.addEventListener("click", () => attempt(() => this.app.go(node)));
    this.buttons.set(node, button);
    return [...comment(node.preface), button, " ", ...comment(node.comment)];
  }

  /**
   * The line that goes on from a node, with the variations that leave it.
   * @param {Tree} tree
   * @param {Node} from
   * @returns {DocumentFragment}
   */
  line(tree, from) {
    const parts = new DocumentFragment();
    let needsNumber = from === tree.root || from.comment !== "";
    for (let node = from; tree.continuations(node).length > 0; node = node.children[0]) {
      const [main, ...others] = node.children;
      parts.append(...this.move(main, needsNumber));
      for (const other of others) {
        parts.append(
          html("div", { class: "variation" }, ...this.move(other, true), this.line(tree, other)),
        );
      }
      needsNumber = others.length > 0 || main.comment !== "";
    }
    return parts;
  }

  /**
   * @param {Tree} tree
   * @param {Node} node
   * @returns {void}
   */
  show(tree, node) {
    const list = this.element;
    const hadFocus = list.contains(document.activeElement);
    const end = tree.endOfLine();
    if (tree !== this.tree || tree.revision !== this.revision || end !== this.end) {
      this.end = end;
      this.tree = tree;
      this.revision = tree.revision;
      this.buttons.clear();
      list.replaceChildren(...comment(tree.root.comment), this.line(tree, tree.root));
    }
    // The list is one stop for the Tab key, and the arrow keys move within it.
    for (const stop of list.querySelectorAll('[tabindex="0"]')) {
      stop.setAttribute("tabindex", "-1");
      stop.removeAttribute("aria-current");
    }
    const current = this.buttons.get(node) ?? this.buttons.get(tree.root.children[0]);
    if (!current) return;
    current.tabIndex = 0;
    current.ariaCurrent = String(node !== tree.root);
    if (hadFocus) current.focus({ preventScroll: true });
    const top = current.offsetTop - list.scrollTop;
    if (top < 0 || top + current.offsetHeight > list.clientHeight) {
      list.scrollTop = current.offsetTop - list.clientHeight / 2;
    }
  }
}

/**
 * @param {App} app
 * @returns {Promise<void>}
 */
async function deleteFromCursor(app) {
  const { analysis } = app;
  const node = analysis.cursor;
  if (!node.parent) return;
  const putBack = analysis.remove(node);
  const undo = () => {
    putBack();
    return app.commit(analysis);
  };
  notifyDeletion(`Deleted ${moveName(node)} and all after it.`, undo);
  await app.commit(analysis);
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function moveList(app) {
  const list = new MoveList(app);
  const showAnnotations = annotator(app, ({ tree, node }) => list.show(tree, node));
  onSingleClick("delete", () => deleteFromCursor(app));
  on("promote", "click", () => {
    app.analysis.promote(app.analysis.cursor);
    return app.commit(app.analysis);
  });

  return (view) => {
    const { tree, node } = view;
    element("players").textContent = tree.title();
    list.show(tree, node);
    showAnnotations(view);
    find("delete", HTMLButtonElement).disabled = node === tree.root;
    find("promote", HTMLButtonElement).disabled = isOnMainLine(node);
  };
}
