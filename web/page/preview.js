// The picture of a variant while it is being written: its start, its pieces' moves and its rules.

import { Board } from "./board.js";
import { element, find } from "./dom.js";
import { holdings } from "./hands.js";
import { pieceRules, ruleParagraphs } from "./rules.js";

/** @import { Kind, Rules, State } from "./answers.js" */

export class Preview {
  constructor() {
    this.element = element("preview");
    this.board = new Board(find("preview-board", SVGSVGElement), () => false);
  }

  /**
   * @param {Rules} rules
   * @param {State} state
   * @returns {void}
   */
  show(rules, state) {
    this.element.hidden = false;
    this.element.classList.remove("stale");
    this.board.show(rules, state);
    element("preview-black").replaceChildren(...holdings({ rules, state }, "black"));
    element("preview-white").replaceChildren(...holdings({ rules, state }, "white"));
    // The writer is looking for the pieces that are new, so those come first.
    const isFamiliar = (/** @type {Kind} */ kind) => Number(kind.art !== "other");
    const pieces = rules.pieces.toSorted((a, b) => isFamiliar(a) - isFamiliar(b));
    element("preview-rules").replaceChildren(
      ...pieceRules({ ...rules, pieces }),
      ...ruleParagraphs(rules),
    );
  }

  /**
   * Most keystrokes leave a text with a fault for a moment, so the last picture stays, but fades.
   * @returns {void}
   */
  fade() {
    this.element.classList.add("stale");
  }

  /** @returns {void} */
  clear() {
    this.element.hidden = true;
    this.board.clear();
    for (const id of ["preview-black", "preview-white", "preview-rules"]) {
      element(id).replaceChildren();
    }
  }
}
