// The phase in force, and the rules in words.

import { pieceArt } from "./board.js";
import { find, html, svg } from "./dom.js";

/** @import { Phase, Rules } from "./api.js" */

/** Longer phases are counted in words alone. */
const MOST_PIPS = 24;

/**
 * @param {Phase} phase
 * @returns {void}
 */
export function showPhase({ rule, words, next, movesLeft, length }) {
  const bar = find("phase", HTMLElement);
  bar.dataset.rule = rule;
  bar.hidden = rule === "none" && !next;
  const pips = Array.from({ length: length > MOST_PIPS ? 0 : length }, (_, index) => html("i", { class: index < length - movesLeft ? "spent" : "" }));
  const countdown = `${movesLeft} ${movesLeft === 1 ? "move" : "moves"} until ${next}`;
  const heading = html("div", { class: "row" }, html("strong", {}, rule), html("span", {}, next ? countdown : ""));
  bar.replaceChildren(heading, html("p", {}, words), html("div", { class: "pips" }, ...(next ? pips : [])));
}

/**
 * @param {Rules} rules
 * @returns {void}
 */
export function showRules(rules) {
  const pieces = rules.pieces.map(({ letter, name, moves }) => {
    const art = svg("svg", { viewBox: "0 0 100 100" }, pieceArt(rules, letter, "white"));
    return html("p", { class: "piece-rule" }, art, html("span", {}, html("b", {}, `${letter}, ${name}`), `: ${moves.join("; or ")}.`));
  });
  const paragraphs = [`${rules.name}. ${rules.description}`, ...rules.words].map((text) => html("p", {}, text));
  find("rules", HTMLElement).replaceChildren(...paragraphs, ...pieces);
}
