// The board as a drawing. input.js turns pointing at it into moves.

import { find, svg } from "./dom.js";
import { other } from "./game.js";
import { gridLines, shadeOf } from "./ground.js";
import { pieceArt, SQUARE } from "./pieces.js";
import { settings } from "./storage.js";

/** @import { Color, Piece, Rules, Square, State, Step } from "./answers.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Pick<State, "fen" | "pieces"> & Partial<State>} Shown A position, which may be half set up. */

const SLIDE_MS = 140;
const FLIP_MS = 420;
/** From the bottom up. */
const LAYERS = ["squares", "marks", "pieces", "hints", "arrows", "cursor"];

/** The shapes that mark a square, which the legend shows too. */
export const marks = {
  /** @type {(kind: string) => SVGElement} */
  tint: (kind) => svg("rect", { width: SQUARE, height: SQUARE, class: kind }),
  /** @type {(isTaken: boolean, kind: string) => SVGElement} */
  target: (isTaken, kind) =>
    svg("circle", {
      cx: 50,
      cy: 50,
      r: isTaken ? 45 : 14,
      class: isTaken ? `${kind} capture` : kind,
    }),
  /** @type {() => SVGElement} */
  cross: () => svg("path", { d: "M35 35l30 30m0-30l-30 30", class: "barred" }),
  /** @type {(sides: string) => SVGElement} */
  goal: (sides) =>
    svg("rect", { x: 7, y: 7, width: 86, height: 86, rx: 10, class: `goal for-${sides}` }),
  /** @type {() => SVGElement} */
  forced: () => svg("rect", { x: 5, y: 5, width: 90, height: 90, class: "forced" }),
  /** @type {() => SVGElement} */
  promoted: () => svg("circle", { cx: 84, cy: 16, r: 10, class: "promoted" }),
  /** @type {() => SVGElement} */
  gate: () => svg("path", { d: "M6 6h22L6 28z", class: "gate" }),
  /** @type {() => SVGElement} */
  blast: () =>
    svg("path", {
      d: "M50 8l9 25 24-14-11 25 21 11-25 7 9 25-23-15-14 21-3-26-27 3 19-19-17-20 26 3z",
      class: "blast",
    }),
  /**
   * A piece as it will be once it has changed colour.
   * @type {(art: SVGElement, isTaken: boolean) => SVGElement}
   */
  ghost: (art, isTaken) => {
    const transform = isTaken ? "translate(48 0) scale(.52)" : "translate(20 20) scale(.6)";
    return svg("g", { class: isTaken ? "turned" : "turned ghost", transform }, art);
  },
};

export class Board {
  /**
   * @param {SVGSVGElement} [drawing]
   * @param {() => boolean} [hasBlackBelow]
   */
  constructor(drawing = find("board", SVGSVGElement), hasBlackBelow = () => settings.isFlipped) {
    this.element = drawing;
    this.hasBlackBelow = hasBlackBelow;
    this.layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));
    this.element.replaceChildren(...Object.values(this.layers));
    /** @type {Rules | null} */
    this.rules = null;
    /** @type {Shown} */
    this.position = { fen: "", pieces: [] };
    this.isFlipped = false;
    /** @type {Map<string, Point>} Each square's top left corner, by its name. */
    this.corners = new Map();
  }

  /**
   * @param {string} square
   * @returns {Point}
   */
  corner(square) {
    return this.corners.get(square) ?? { x: 0, y: 0 };
  }

  /**
   * @param {Point} point
   * @returns {string | undefined}
   */
  squareAt(point) {
    const holds = (/** @type {Point} */ { x, y }) =>
      x <= point.x && point.x < x + SQUARE && y <= point.y && point.y < y + SQUARE;
    return [...this.corners].find(([, corner]) => holds(corner))?.[0];
  }

  /**
   * Where a pointer is, in the drawing's units.
   * @param {PointerEvent} event
   * @returns {Point}
   */
  pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
  }

  /**
   * @param {string} square
   * @returns {Piece | undefined}
   */
  pieceAt(square) {
    return this.position.pieces.find((piece) => piece.square === square);
  }

  /**
   * @param {string} square
   * @returns {SVGElement | null}
   */
  drawnPiece(square) {
    return this.layers.pieces.querySelector(`[data-on="${square}"]`);
  }

  /**
   * @param {string} square
   * @param {SVGElement[]} shapes
   * @returns {SVGElement}
   */
  on(square, ...shapes) {
    const { x, y } = this.corner(square);
    return svg("g", { transform: `translate(${x} ${y})`, "data-on": square }, ...shapes);
  }

  /**
   * @param {Rules} rules
   * @param {Square} square
   * @returns {SVGElement[]}
   */
  squareShapes(rules, square) {
    const { name } = square;
    const { x, y } = this.corner(name);
    const shade = shadeOf(rules, square);
    const shapes = [
      svg("rect", { x, y, width: SQUARE, height: SQUARE, class: shade, "data-square": name }),
    ];
    const runners = Object.entries(rules.goals).filter(([, goal]) => goal.includes(name));
    if (runners.length > 0) {
      shapes.push(this.on(name, marks.goal(runners.length > 1 ? "both" : runners[0][0])));
    }
    if (!this.squareAt({ x, y: y + SQUARE })) {
      shapes.push(svg("text", { x: x + 86, y: y + 95, class: "coordinate" }, name[0]));
    }
    if (!this.squareAt({ x: x - SQUARE, y })) {
      shapes.push(svg("text", { x: x + 3, y: y + 17, class: "coordinate" }, name.slice(1)));
    }
    return shapes;
  }

  /**
   * @param {Rules} rules
   * @returns {void}
   */
  drawSquares(rules) {
    this.rules = rules;
    this.isFlipped = this.hasBlackBelow();
    this.element.dataset.below = this.isFlipped ? "black" : "white";
    this.corners.clear();
    this.layers.pieces.replaceChildren();
    for (const { name, file, rank } of rules.squares) {
      const column = this.isFlipped ? rules.files - 1 - file : file;
      const row = this.isFlipped ? rank : rules.ranks - 1 - rank;
      this.corners.set(name, { x: SQUARE * column, y: SQUARE * row });
    }
    this.element.setAttribute("viewBox", `0 0 ${SQUARE * rules.files} ${SQUARE * rules.ranks}`);
    this.layers.squares.replaceChildren(
      ...rules.squares.flatMap((square) => this.squareShapes(rules, square)),
      ...gridLines(rules, this),
    );
  }

  /**
   * Draws only the pieces that have changed, since laying out all of them anew delays every move.
   * @param {Rules} rules
   * @param {Piece[]} pieces
   * @returns {void}
   */
  drawPieces(rules, pieces) {
    const layer = this.layers.pieces;
    const missing = new Map(
      pieces.map((piece) => [`${piece.color} ${piece.symbol} ${piece.square}`, piece]),
    );
    for (const drawn of [...layer.children]) {
      drawn.classList.remove("lifted");
      if (!missing.delete(drawn.getAttribute("data-piece") ?? "")) drawn.remove();
    }
    for (const [key, { square, letter, symbol, color, isPromoted }] of missing) {
      const drawn = this.on(square, pieceArt(rules, letter, color, isPromoted ? symbol : ""));
      if (isPromoted && rules.look.shape === "figure") drawn.append(marks.promoted());
      drawn.dataset.piece = key;
      layer.append(drawn);
    }
  }

  /**
   * @param {Rules} rules
   * @param {Shown} position
   * @returns {void}
   */
  show(rules, position) {
    if (rules !== this.rules || this.hasBlackBelow() !== this.isFlipped) this.drawSquares(rules);
    this.position = position;
    this.element.dataset.fen = position.fen;
    this.drawPieces(rules, position.pieces);
    this.drawArrows([]);
    this.select(null, new Map());
  }

  /** @returns {void} */
  clear() {
    this.rules = null;
    for (const layer of Object.values(this.layers)) layer.replaceChildren();
  }

  /**
   * @param {string | null} square The one that is chosen.
   * @param {Map<string, SVGElement[]>} hints What to draw over the squares to which its piece goes.
   * @returns {void}
   */
  select(square, hints) {
    const { last, check, mustCapture, legal = [], gates = [] } = this.position;
    const capturers = new Set(mustCapture ? legal.map(({ from }) => from) : []);
    const tinted = [
      { squares: last ? [...new Set([last.from, last.to])] : [], kind: "moved" },
      { squares: check ? [check] : [], kind: "checked" },
      { squares: square ? [square] : [], kind: "chosen" },
    ];
    this.layers.marks.replaceChildren(
      ...tinted.flatMap(({ squares, kind }) =>
        squares.map((name) => this.on(name, marks.tint(kind))),
      ),
      ...(last?.blast ?? []).map((name) => this.on(name, marks.blast())),
      ...[...capturers].map((name) => this.on(name, marks.forced())),
      ...gates.map((name) => this.on(name, marks.gate())),
    );
    this.layers.hints.replaceChildren(
      ...[...hints].map(([name, shapes]) => this.on(name, ...shapes)),
    );
  }

  /**
   * Draws a piece on another square, until the next position is shown.
   * @param {string} from
   * @param {string} to
   * @returns {void}
   */
  shift(from, to) {
    const { x, y } = this.corner(to);
    this.drawnPiece(to)?.remove();
    const piece = this.drawnPiece(from);
    piece?.setAttribute("transform", `translate(${x} ${y})`);
    // It is then no piece of any position, and the next one replaces it.
    piece?.removeAttribute("data-piece");
    this.select(null, new Map());
  }

  /**
   * Shows the last move being made.
   * @param {Rules} rules
   * @param {State} state
   * @param {boolean} slides False for a piece that the user has dragged there.
   * @returns {void}
   */
  animate(rules, { last, turn }, slides) {
    const piece = last && this.drawnPiece(last.to);
    if (!piece || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const slide = slides ? SLIDE_MS : 0;
    const places = [last.from, last.to].map((square) => this.corner(square));
    this.layers.pieces.append(piece);
    piece.animate(
      { transform: places.map(({ x, y }) => `translate(${x}px, ${y}px)`) },
      { duration: slide, easing: "ease-out" },
    );
    if (!last.flips) return;

    // The piece turns over like a coin, from its old colour to its new one.
    const face = "translateX(0) scaleX(1)";
    const edge = "translateX(50px) scaleX(0)";
    const after = piece.firstElementChild;
    const before = pieceArt(rules, last.letter, other(turn));
    const timing = {
      duration: FLIP_MS / 2,
      delay: slide + 60,
      fill: /** @type {const} */ ("both"),
    };
    piece.append(before);
    before.animate({ transform: [face, edge] }, timing).onfinish = () => before.remove();
    after?.animate(
      { transform: [edge, face] },
      { ...timing, delay: timing.delay + timing.duration },
    );
  }

  /**
   * An arrow for a move, or for a drop or a pass a ring with the piece in it.
   * @param {Step} move
   * @param {Color} mover
   * @param {number} weight From 0 to 1.
   * @returns {SVGElement}
   */
  arrow(move, mover, weight) {
    const width = 7 + 9 * weight;
    const style = { class: "arrow", opacity: 0.3 + 0.45 * weight, "data-uci": move.uci };
    if (move.from === move.to && this.rules) {
      const ring = svg("circle", {
        cx: 50,
        cy: 50,
        r: 42,
        fill: "none",
        "stroke-width": width / 2,
      });
      return svg(
        "g",
        style,
        this.on(move.to, ring, marks.ghost(pieceArt(this.rules, move.letter, mover), false)),
      );
    }
    const from = this.corner(move.from);
    const to = this.corner(move.to);
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const neck = length - 2.6 * width;
    const shaft = svg("line", { x1: 20, x2: neck + 1, "stroke-width": width });
    const head = svg("polygon", {
      points: `${neck},${-1.6 * width} ${length},0 ${neck},${1.6 * width}`,
    });
    return svg(
      "g",
      { ...style, transform: `translate(${from.x + 50} ${from.y + 50}) rotate(${degrees})` },
      shaft,
      head,
    );
  }

  /**
   * @param {{uci: string, weight: number}[]} arrows With weights from 0 to 1.
   * @returns {void}
   */
  drawArrows(arrows) {
    const { legal, turn } = this.position;
    const drawn = arrows.flatMap(({ uci, weight }) => {
      const move = legal?.find((candidate) => candidate.uci === uci);
      return move && turn ? [this.arrow(move, turn, weight)] : [];
    });
    this.layers.arrows.replaceChildren(...drawn);
  }
}
