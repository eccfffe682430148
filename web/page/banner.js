// The lines above and below the board: changed rules, the phase in force, and whose move it is.

import { capitalised, counted, element, html } from "./dom.js";
import { button } from "./notice.js";

/** @import { Ending, Phase, Rules } from "./answers.js" */
/** @import { View } from "./app.js" */
/** @import { Action } from "./notice.js" */

/** Longer phases are counted in words alone. */
const MOST_PIPS = 24;

/**
 * The reasons whose names do not explain them.
 * @type {Record<string, string>}
 */
const REASONS = {
  "no-progress": "too many moves without a capture or a pawn move",
  "insufficient-material": "too few pieces to win with",
  "bare-king": "the bare king rule",
  goal: "reaching the goal",
  checks: "the count of checks",
  explosion: "blowing up the king",
};

/**
 * @param {Ending} ending
 * @returns {string}
 */
export function describeEnding({ winner, reason }) {
  const result = winner ? `${capitalised(winner)} wins` : "Drawn";
  return `${result} by ${REASONS[reason] ?? reason}.`;
}

/**
 * @param {Rules} rules
 * @param {Phase} phase
 * @returns {void}
 */
export function showPhase(rules, { rule, words, next, movesLeft, length }) {
  const bar = element("phase");
  bar.dataset.rule = rule;
  bar.hidden = !rules.changesColor;
  const countdown = next ? `${counted(movesLeft, "move")} until ${next}` : "";
  const exception = rule !== "none" && rules.hasRoyals ? " Kings never do." : "";
  const pipCount = next && length <= MOST_PIPS ? length : 0;
  const pips = Array.from({ length: pipCount }, (_, index) =>
    html("i", { class: index < length - movesLeft ? "spent" : "" }),
  );
  bar.replaceChildren(
    html("div", { class: "row" }, html("strong", {}, rule), html("span", {}, countdown)),
    html("p", {}, `${capitalised(words)}.${exception}`),
    html("div", { class: "pips" }, ...pips),
  );
}

/**
 * @param {string} text
 * @param {{kind?: "ending" | "earlier", action?: Action}} [manner]
 * @returns {void}
 */
export function showStatus(text, { kind, action } = {}) {
  const status = element("status");
  status.className = kind ?? "";
  status.replaceChildren(html("p", {}, text), action ? button(action) : "");
  element("frame").classList.toggle("earlier", kind === "earlier");
}

/**
 * A tab may then say more.
 * @param {View} view
 * @returns {void}
 */
export function showBanner({ tree, rules, state }) {
  const changes = tree.ruleset.rules.join(" ");
  element("changes").textContent = changes && `Changed rules: ${changes}`;
  showPhase(rules, state.phase);
  if (state.ending) {
    showStatus(describeEnding(state.ending), { kind: "ending" });
  } else {
    showStatus(`${capitalised(state.turn)} to move${state.check ? ", in check" : ""}.`);
  }
}
