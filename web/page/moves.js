// The list of moves, with its variations.

import { attempt, find, html } from "./dom.js";

/** @import { Game, Turn } from "./game.js" */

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
 * @param {Game} game
 * @param {Turn} first
 * @returns {(HTMLElement | string)[]}
 */
function line(game, first) {
  const parts = [];
  for (let turn = first; turn; turn = turn.children[0]) {
    const [here, siblings] = [turn, turn.parent?.children ?? []];
    const button = html("button", { "aria-current": String(turn === game.shown) }, moveNumber(turn.ply - 1, turn === first) + turn.san);
    button.addEventListener("click", () => attempt(game.go(here)));
    parts.push(button, " ");
    if (turn.comment) parts.push(html("span", { class: "comment" }, turn.comment), " ");
    if (siblings[0] === turn) parts.push(...siblings.slice(1).map((other) => html("span", { class: "variation" }, ...line(game, other))));
  }
  return parts;
}

/**
 * @param {Game} game
 * @returns {void}
 */
export function showMoves(game) {
  const tags = new Map(game.loaded.tags);
  const [white, black] = ["White", "Black"].map((side) => tags.get(side) ?? "?");
  find("players", HTMLElement).textContent = white === "?" && black === "?" ? "" : `${white} – ${black}  ${tags.get("Result") ?? ""}`;
  const list = find("moves", HTMLElement);
  list.replaceChildren(...game.root.children.slice(0, 1).flatMap((first) => line(game, first)));
  const current = list.querySelector('[aria-current="true"]');
  list.scrollTop = current instanceof HTMLElement ? current.offsetTop - list.clientHeight / 2 : 0;
}
