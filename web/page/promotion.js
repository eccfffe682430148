// The chooser that asks what a piece shall become, or which of several moves is meant.

import { element, html } from "./dom.js";
import { other } from "./game.js";
import { icon, pieceArt, pieceName } from "./pieces.js";

/** @import { Step } from "./answers.js" */
/** @import { View } from "./app.js" */

/**
 * What sets a move apart from the others between its squares.
 * @param {View["rules"]} rules
 * @param {Step} move
 * @returns {string}
 */
function nameOf(rules, { to, rook, letter, isPass, held, gate }) {
  if (isPass) return "pass";
  if (held && gate) return `${pieceName(rules, held)} enters on ${gate}`;
  // A king may have two ways to castle with one rook.
  return rook ? `castle to ${to}` : pieceName(rules, letter);
}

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
    const buttons = moves.map((move) => {
      const { uci, letter, held, gate, flips, isPromoted, why } = move;
      const name = nameOf(rules, move);
      const color = flips && !gate ? other(state.turn) : state.turn;
      const art = pieceArt(rules, (gate && held) ?? letter, color, isPromoted ? "+" : "");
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
