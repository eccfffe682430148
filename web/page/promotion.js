// The chooser that asks what a piece shall become.

import { element, html } from "./dom.js";
import { other } from "./game.js";
import { icon, pieceArt, pieceName } from "./pieces.js";

/** @import { Step } from "./answers.js" */
/** @import { View } from "./app.js" */

export class Chooser {
  /**
   * @param {(uci: string) => void} choose
   * @param {() => void} cancel
   */
  constructor(choose, cancel) {
    this.element = element("promotion");
    /** @type {Element | null} What had the focus before it opened. */
    this.opener = null;
    /** The tap that opens the chooser ends in a click on it, which must choose nothing. */
    this.wasPressed = false;
    this.element.addEventListener("pointerdown", () => (this.wasPressed = true));
    this.element.addEventListener("click", ({ target, detail }) => {
      const isByKeyboard = detail === 0;
      if (!this.wasPressed && !isByKeyboard) return;
      const uci = target instanceof Element && target.closest("button")?.value;
      this.close();
      if (uci) {
        choose(uci);
      } else {
        cancel();
      }
    });
    document.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || this.element.hidden) return;
      this.close();
      cancel();
    });
  }

  /**
   * @param {View} view
   * @param {(Step & {why?: string})[]} moves Those that are barred say why.
   * @returns {void}
   */
  open({ rules, state }, moves) {
    const buttons = moves.map(({ uci, to, rook, letter, flips, why }) => {
      // A king may have two ways to castle with one rook.
      const name = rook ? `castle to ${to}` : pieceName(rules, letter);
      const art = pieceArt(rules, letter, flips ? other(state.turn) : state.turn);
      const choice = html("button", { value: uci, title: why ?? name }, icon(art), name);
      choice.disabled = why !== undefined;
      return choice;
    });
    this.opener = document.activeElement;
    this.wasPressed = false;
    // A finger cannot hover, so the reasons are written out.
    const reasons = new Set(moves.flatMap(({ why }) => (why ? [why] : [])));
    const notes = [...reasons].map((why) => html("p", {}, `Greyed out: ${why}`));
    this.element.replaceChildren(...buttons, ...notes);
    this.element.hidden = false;
    buttons[0].focus({ preventScroll: true });
  }

  /** @returns {void} */
  close() {
    if (this.element.hidden) return;
    this.element.hidden = true;
    if (this.opener instanceof SVGElement) this.opener.focus();
  }
}
