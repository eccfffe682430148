// The lines above and below the board: changed rules, the phase in force, and whose move it is.

import { capitalised, counted, element, html } from "./dom.js";
import { button } from "./notice.js";

/** @import { Phase, Rules } from "./answers.js" */
/** @import { View } from "./app.js" */
/** @import { Action } from "./notice.js" */

/** Longer phases are counted in words alone. */
const MAX_PIPS = 24;

/**
 * @param {Rules} rules
 * @param {Omit<Phase, "index">} phase
 * @returns {HTMLElement}
 */
function phaseFace(rules, { rule, words, next, movesLeft, length }) {
  const countdown = next ? `${counted(movesLeft, "move")} until ${next}` : "";
  const exception = rule !== "none" && rules.hasRoyals ? " Kings never do." : "";
  const pipCount = next && length <= MAX_PIPS ? length : 0;
  const pips = Array.from({ length: pipCount }, (_, index) =>
    html("i", { class: index < length - movesLeft ? "spent" : "" }),
  );
  return html(
    "div",
    {},
    html("div", { class: "row" }, html("strong", {}, rule), html("span", {}, countdown)),
    html("p", {}, `${capitalised(words)}.${exception}`),
    html("div", { class: "pips" }, ...pips),
  );
}

/**
 * Every phase lies unseen behind the one in force, so that the banner always has the height of the
 * longest, and the board never jumps.
 * @param {Rules} rules
 * @param {Phase} phase
 * @returns {void}
 */
export function showPhase(rules, phase) {
  const bar = element("phase");
  bar.dataset.rule = phase.rule;
  bar.hidden = !rules.changesColor;
  const all = rules.phases.map((each, index, cycle) => {
    const next = phase.next && cycle[(index + 1) % cycle.length].rule;
    return { ...each, next, movesLeft: each.length };
  });
  bar.replaceChildren(...[phase, ...all].map((each) => phaseFace(rules, each)));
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
    showStatus(state.ending.words, { kind: "ending" });
  } else {
    const check = state.check ? ", in check" : "";
    const duty = state.mustCapture ? ", and must capture" : "";
    showStatus(`${capitalised(state.turn)} to move${check}${duty}.`);
  }
}
