// What each side has off the board, shown at its edge: pieces in hand, checks still to give, and a count.

import { capitalised, counted, element, html } from "./dom.js";
import { icon, pieceArt, pieceName } from "./pieces.js";
import { settings } from "./storage.js";

/** @import { Color } from "./answers.js" */
/** @import { View } from "./app.js" */

/**
 * @param {Pick<View, "rules" | "state">} view
 * @param {Color} color
 * @returns {HTMLElement[]}
 */
export function holdings({ rules, state }, color) {
  const parts = [];
  if (state.hands) {
    for (const { letter, count } of state.hands[color]) {
      const label = `${capitalised(color)}'s ${pieceName(rules, letter)} in hand: ${count}`;
      const attributes = {
        "aria-label": label,
        title: label,
        "data-letter": letter,
        "data-color": color,
      };
      parts.push(
        html(
          "button",
          attributes,
          icon(pieceArt(rules, letter, color)),
          html("b", {}, String(count)),
        ),
      );
    }
    if (parts.length === 0) {
      parts.push(html("span", { class: "quiet" }, `${capitalised(color)}'s hand is empty.`));
    }
  }
  if (state.checksLeft) {
    const checks = counted(state.checksLeft[color], "more check");
    parts.push(html("span", { class: "checks" }, `${capitalised(color)} needs ${checks}.`));
  }
  if (state.countLeft && color === "white") {
    const moves = counted(Math.ceil(state.countLeft / 2), "move");
    parts.push(html("span", { class: "checks" }, `The count ends in ${moves}.`));
  }
  return parts;
}

/**
 * @param {View} view
 * @returns {void}
 */
export function showHands(view) {
  element("far-hand").replaceChildren(...holdings(view, settings.isFlipped ? "white" : "black"));
  element("near-hand").replaceChildren(...holdings(view, settings.isFlipped ? "black" : "white"));
}
