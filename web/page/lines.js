// The engine's best lines, with their arrows and the bar of chances.

import { barParts, counted, element, html, percent } from "./dom.js";
import { moveNumber } from "./moves.js";
import { attempt } from "./notice.js";

/** @import { Analysis, Line } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Board } from "./board.js" */

const MAX_LINES = 4;
/** A move that gives up this much of the expected score gets the thinnest arrow. */
const WORST_ARROW = 0.15;

/**
 * A net that does not tell draws apart gives only an expected score, and no draws are made up.
 * @param {Analysis} analysis
 * @returns {void}
 */
function showChances({ lines, chances }) {
  const bar = element("chances");
  const words = element("chances-words");
  const score = lines.at(0)?.whiteScore;
  if (score === undefined) {
    bar.replaceChildren();
    words.textContent = "";
  } else if (chances) {
    const [white, draw, black] = chances.map((chance) => percent(chance));
    bar.replaceChildren(...barParts(chances));
    words.textContent = `White wins ${white}, draw ${draw}, Black wins ${black}.`;
  } else {
    bar.replaceChildren(...barParts([score, 0, 1 - score]));
    words.textContent = `White's expected score is ${percent(score)}.`;
  }
}

export class Lines {
  /**
   * @param {App} app
   * @param {Board} board
   */
  constructor(app, board) {
    this.board = board;
    // The buttons stay while their lines change, so that they keep the focus and can be clicked.
    this.buttons = Array.from({ length: MAX_LINES }, () => html("button"));
    element("lines").replaceChildren(...this.buttons.map((button) => html("li", {}, button)));
    for (const button of this.buttons) {
      // The line may change between the press and the click, and the user means the one they saw.
      let pressed = "";
      button.addEventListener("pointerdown", () => (pressed = button.value));
      button.addEventListener("click", ({ detail }) => {
        const uci = detail === 0 ? button.value : pressed;
        if (uci && detail <= 1) attempt(() => app.play(uci));
      });
    }
    this.show({ nodes: 0, lines: [] }, 0);
  }

  /**
   * @param {Analysis} analysis
   * @param {number} ply The plies before its position.
   * @returns {void}
   */
  show(analysis, ply) {
    const { nodes, lines } = analysis;
    element("nodes").textContent =
      lines.length > 0 ? `${counted(nodes, "node")}; scores are White's` : "";
    showChances(analysis);
    for (const [index, button] of this.buttons.entries()) {
      const line = lines.at(index);
      const moves =
        line?.san.map((san, played) => moveNumber(ply + played, played === 0) + san) ?? [];
      const score = line && (line.mate ? `#${line.mate}` : percent(line.whiteScore, 1));
      button.value = line?.uci ?? "";
      button.tabIndex = line ? 0 : -1;
      button.ariaDisabled = String(!line);
      button.replaceChildren(html("b", {}, score ?? ""), moves.join(" "));
    }
    const weight = (/** @type {Line} */ line) => {
      const loss = Math.abs(line.whiteScore - lines[0].whiteScore);
      return line === lines[0] ? 1 : 0.5 * Math.max(0, 1 - loss / WORST_ARROW);
    };
    this.board.drawArrows(lines.map((line) => ({ uci: line.uci, weight: weight(line) })));
  }
}
