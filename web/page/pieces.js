// Pictures of pieces, and diagrams of their moves.

import { svg } from "./dom.js";

/** @import { Color, Kind, Offset, Pattern, Rules } from "./answers.js" */

/** The side of a square, in the units of every drawing. */
export const SQUARE = 100;
/** A diagram has room for so many stops of each route, which shows how it goes on. */
const STOPS_SHOWN = 3;
/** It reaches no further than this for any but a route's first stop. */
const USUAL_RADIUS = 6;

/**
 * @param {Rules} rules
 * @param {string} letter
 * @returns {string}
 */
export function pieceName(rules, letter) {
  return rules.pieces.find((kind) => kind.letter === letter)?.name ?? letter;
}

/**
 * A wedge of shogi or a disc of xiangqi, with its letter.
 * @param {"wedge" | "disc"} shape
 * @param {string} letter
 * @param {string} promotion What it is called as a promoted piece, if it is one.
 * @returns {SVGElement}
 */
function tile(shape, letter, promotion) {
  const outline =
    shape === "wedge"
      ? svg("path", { d: "M50 6l29 14 9 74H12l9-74z" })
      : svg("circle", { cx: 50, cy: 50, r: 43 });
  return svg(
    "g",
    { class: promotion ? `${shape} is-promoted` : shape },
    outline,
    svg("text", { x: 50, y: promotion ? 60 : shape === "wedge" ? 72 : 67 }, letter),
    promotion ? svg("text", { x: 50, y: 87, class: "origin" }, promotion) : "",
  );
}

/**
 * A piece that fills a square. One that has no drawing of its own shows its letter.
 * @param {Rules} rules
 * @param {string} letter
 * @param {Color} color
 * @param {string} [promotion] Its symbol, such as +P, if it has been promoted.
 * @returns {SVGElement}
 */
export function pieceArt(rules, letter, color, promotion = "") {
  if (rules.look.shape !== "figure") {
    return svg("g", { class: color }, tile(rules.look.shape, letter, promotion));
  }
  const art = rules.pieces.find((kind) => kind.letter === letter)?.art ?? "other";
  const shape = svg("use", { href: `#${art}`, width: SQUARE, height: SQUARE });
  return svg(
    "g",
    { class: color },
    shape,
    art === "other" ? svg("text", { x: 50, y: 61 }, letter) : "",
  );
}

/**
 * One square's shapes as a picture of their own.
 * @param {SVGElement[]} shapes
 * @returns {SVGElement}
 */
export function icon(...shapes) {
  return svg(
    "svg",
    { class: "icon", viewBox: `0 0 ${SQUARE} ${SQUARE}`, "aria-hidden": "true" },
    ...shapes,
  );
}

/**
 * @param {Offset} offset
 * @returns {number}
 */
function distance([x, y]) {
  return Math.max(Math.abs(x), Math.abs(y));
}

/**
 * The squares from the middle of a diagram to its edge.
 * @param {Pattern[]} patterns
 * @returns {number}
 */
function radiusFor(patterns) {
  const reach = (/** @type {Pattern["routes"][number]} */ { passes, stops }) => {
    const further = Math.min(USUAL_RADIUS, Math.max(...stops.slice(0, STOPS_SHOWN).map(distance)));
    return Math.max(further, distance(stops[0]), ...passes.map(distance));
  };
  return Math.max(2, ...patterns.flatMap(({ routes }) => routes.map(reach)));
}

/**
 * @param {Offset} offset
 * @returns {{cx: number, cy: number}}
 */
function centre([x, y]) {
  return { cx: SQUARE * x, cy: -SQUARE * y };
}

/**
 * Whether a route turns on its way. Such routes cross each other, and are hard to tell apart.
 * @param {Pattern["routes"][number]} route
 * @returns {boolean}
 */
export function isCrooked({ passes, stops }) {
  const [[firstX, firstY], ...later] = [...passes, ...stops];
  return later.some(([x, y]) => x * firstY !== y * firstX);
}

/**
 * A dot for a move and a ring for a capture, on a line where the piece goes step by step. Of
 * crooked routes one stands out, as an example.
 * @param {Pattern} pattern
 * @returns {SVGElement[]}
 */
function routeShapes({ moves, captures, routes }) {
  const shapes = [];
  const example = routes.find(isCrooked);
  for (const route of routes) {
    const { passes, stops, screen } = route;
    const kind = route === example ? "route example" : "route";
    const points = [...passes, ...stops].map(centre).map(({ cx, cy }) => `${cx},${cy}`);
    if (points.length > 1) {
      shapes.push(svg("polyline", { class: kind, points: `0,0 ${points.join(" ")}` }));
    }
    for (const stop of stops) {
      if (moves) shapes.push(svg("circle", { ...centre(stop), r: 17, class: "stop" }));
      if (captures) shapes.push(svg("circle", { ...centre(stop), r: 34, class: "stop capture" }));
    }
    if (screen) {
      const { cx, cy } = centre(screen);
      shapes.push(svg("rect", { x: cx - 30, y: cy - 30, width: 60, height: 60, class: "screen" }));
    }
  }
  return shapes;
}

/**
 * The diagrams of a piece's moves. A way that needs a screen has one to itself, since the screen
 * would block the others.
 * @param {Rules} rules
 * @param {Kind} kind
 * @returns {SVGElement[]}
 */
export function diagrams(rules, { letter, name, patterns }) {
  const screened = patterns.filter(({ routes }) => routes.some(({ screen }) => screen));
  const open = patterns.filter((pattern) => !screened.includes(pattern));
  const groups = [open, ...screened.map((pattern) => [pattern])].filter(
    (group) => group.length > 0,
  );
  return groups.map((group) => {
    const radius = radiusFor(group);
    const edge = SQUARE * (radius + 0.5);
    const piece = svg(
      "g",
      { transform: `translate(${-SQUARE / 2} ${-SQUARE / 2})` },
      pieceArt(rules, letter, "white"),
    );
    const attributes = {
      class: "diagram",
      viewBox: `${-edge} ${-edge} ${2 * edge} ${2 * edge}`,
      role: "img",
      "aria-label": `The moves of the ${name}`,
    };
    const ground = svg("rect", {
      x: -edge,
      y: -edge,
      width: 2 * edge,
      height: 2 * edge,
      fill: "url(#chequers)",
    });
    return svg("svg", attributes, ground, ...group.flatMap(routeShapes), piece);
  });
}
