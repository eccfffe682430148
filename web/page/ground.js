// The lines of a board that is not chequered: shogi's grid, and xiangqi's with its river and palaces.

import { svg } from "./dom.js";
import { SQUARE } from "./pieces.js";

/** @import { Rules, Square } from "./answers.js" */
/** @import { Board } from "./board.js" */

/**
 * The class of a square's rectangle.
 * @param {Rules} rules
 * @param {Square} square
 * @returns {string}
 */
export function shadeOf({ look }, { file, rank }) {
  if (look.shape === "wedge") return "wood ruled";
  if (look.shape === "disc") return "wood";
  return (file + rank) % 2 ? "light" : "dark";
}

/**
 * Where pieces stand on points, the lines that join those. Only the outer files cross the river.
 * @param {Rules} rules
 * @param {Board} board
 * @returns {SVGElement[]}
 */
export function gridLines({ look, squares, files }, board) {
  if (look.shape !== "disc") return [];
  const names = new Map(squares.map(({ name, file, rank }) => [`${file} ${rank}`, name]));
  const pairs = [...look.diagonals];
  for (const { name, file, rank } of squares) {
    const right = names.get(`${file + 1} ${rank}`);
    const above = names.get(`${file} ${rank + 1}`);
    const isOnBank = rank + 1 === look.river && file > 0 && file < files - 1;
    if (right) pairs.push([name, right]);
    if (above && !isOnBank) pairs.push([name, above]);
  }
  const point = (/** @type {string} */ name) => {
    const { x, y } = board.corner(name);
    return `${x + SQUARE / 2} ${y + SQUARE / 2}`;
  };
  const d = pairs.map(([from, to]) => `M${point(from)}L${point(to)}`).join("");
  return [svg("path", { d, class: "grid-lines" })];
}
