// The board: it draws what the server says, and turns pointing into moves.

import { find, html, say, svg } from "./dom.js";

/** @import { Color, Move, Rules, State } from "./api.js" */

const SLIDE_MS = 140;
const FLIP_MS = 420;

/**
 * @param {Color} color
 * @returns {Color}
 */
function other(color) {
  return color === "white" ? "black" : "white";
}

/**
 * A piece in a square of 100. One that has no drawing of its own shows its letter.
 * @param {Rules} rules
 * @param {string} letter
 * @param {Color} color
 * @returns {SVGElement}
 */
export function pieceArt(rules, letter, color) {
  const art = rules.pieces.find((kind) => kind.letter === letter)?.art;
  const shape = svg("use", { href: `#${art}`, width: 100, height: 100 });
  return svg("g", { class: color }, shape, art === "other" ? svg("text", { x: 50, y: 61 }, letter) : "");
}

export class Board {
  /**
   * @param {Rules} rules
   * @param {State} state
   * @param {{mayMove: () => boolean, play: (uci: string) => void}} player
   */
  constructor(rules, state, player) {
    this.rules = rules;
    this.state = state;
    this.player = player;
    this.isFlipped = false;
    /** @type {string | null} */
    this.selected = null;
    /** @type {{piece: SVGElement, wasSelected: boolean} | null} */
    this.drag = null;
    this.wasDropped = false;
    this.element = find("board", SVGSVGElement);
    this.chooser = find("promotion", HTMLElement);
    this.layers = Object.fromEntries(["squares", "marks", "pieces", "hints", "arrows"].map((name) => [name, svg("g", { class: name })]));
    this.element.replaceChildren(...Object.values(this.layers));
    this.element.addEventListener("pointerdown", (event) => this.press(event));
    this.element.addEventListener("pointermove", (event) => this.follow(event));
    this.element.addEventListener("pointerup", (event) => this.release(event));
    this.element.addEventListener("pointercancel", () => this.show(this.rules, this.state));
    this.chooser.addEventListener("click", (event) => event.target === this.chooser && this.show(this.rules, this.state));
  }

  /**
   * @param {string} name
   * @returns {{x: number, y: number}}
   */
  corner(name) {
    const { file, rank } = this.rules.squares.find((square) => square.name === name) ?? { file: 0, rank: 0 };
    const [x, y] = this.isFlipped ? [this.rules.files - 1 - file, rank] : [file, this.rules.ranks - 1 - rank];
    return { x: 100 * x, y: 100 * y };
  }

  /**
   * @param {string} name
   * @param {SVGElement[]} children
   * @returns {SVGElement}
   */
  on(name, ...children) {
    const { x, y } = this.corner(name);
    return svg("g", { transform: `translate(${x} ${y})`, "data-on": name }, ...children);
  }

  /** @returns {void} */
  drawSquares() {
    const { files, ranks, squares } = this.rules;
    const isEmptyAt = (/** @type {number} */ file, /** @type {number} */ rank) => !squares.some((s) => s.file === file && s.rank === rank);
    const [back, edge] = this.isFlipped ? [ranks - 1, 1] : [0, -1];
    this.element.setAttribute("viewBox", `0 0 ${100 * files} ${100 * ranks}`);
    this.layers.squares.replaceChildren();
    for (const { name, file, rank } of squares) {
      const { x, y } = this.corner(name);
      const shade = (file + rank) % 2 ? "light" : "dark";
      this.layers.squares.append(svg("rect", { x, y, width: 100, height: 100, class: shade, "data-square": name }));
      if (rank === back) this.layers.squares.append(svg("text", { x: x + 86, y: y + 95, class: "coordinate" }, name[0]));
      if (isEmptyAt(file + edge, rank)) this.layers.squares.append(svg("text", { x: x + 3, y: y + 17, class: "coordinate" }, name.slice(1)));
    }
  }

  /**
   * @param {Rules} rules
   * @param {State} state
   * @param {boolean} [isStep] Whether the last move has just been made.
   * @returns {void}
   */
  show(rules, state, isStep = false) {
    this.rules = rules;
    this.state = state;
    this.drag = null;
    this.chooser.hidden = true;
    this.element.setAttribute("aria-label", state.fen);
    this.drawSquares();
    this.layers.pieces.replaceChildren(...state.pieces.map(({ square, letter, color }) => this.on(square, pieceArt(rules, letter, color))));
    this.drawArrows([]);
    this.select(null);
    if (isStep && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.animate();
    this.wasDropped = false;
  }

  /**
   * @param {string} name
   * @returns {SVGElement | null}
   */
  pieceOn(name) {
    return this.layers.pieces.querySelector(`[data-on="${name}"]`);
  }

  /** @returns {void} */
  animate() {
    const { last, turn } = this.state;
    const piece = last && this.pieceOn(last.to);
    if (!piece) return;
    const slide = this.wasDropped ? 0 : SLIDE_MS;
    const places = [last.from, last.to].map((name) => this.corner(name));
    this.layers.pieces.append(piece);
    piece.animate({ transform: places.map(({ x, y }) => `translate(${x}px, ${y}px)`) }, { duration: slide, easing: "ease-out" });
    if (!last.flips) return;
    // The piece turns over like a coin, from its old colour to its new one.
    const [face, edge] = ["translateX(0) scaleX(1)", "translateX(50px) scaleX(0)"];
    const [before, after] = [pieceArt(this.rules, last.letter, other(turn)), piece.firstElementChild];
    const timing = { duration: FLIP_MS / 2, fill: /** @type {const} */ ("both") };
    piece.append(before);
    before.animate({ transform: [face, edge] }, { ...timing, delay: slide + 60 }).onfinish = () => before.remove();
    after?.animate({ transform: [edge, face] }, { ...timing, delay: slide + 60 + FLIP_MS / 2 });
  }

  /**
   * Marks where the piece on this square can go. Where it would change colour, it is shown small
   * in its new one.
   * @param {string | null} from
   * @returns {void}
   */
  select(from) {
    const { last, check, legal, barred, pieces, turn } = this.state;
    this.selected = from;
    const marks = [[last?.from, "moved"], [last?.to, "moved"], [check, "checked"], [from, "chosen"]];
    const mark = (/** @type {string} */ name, /** @type {string} */ kind) => this.on(name, svg("rect", { width: 100, height: 100, class: kind }));
    this.layers.marks.replaceChildren(...marks.flatMap(([name, kind]) => (name && kind ? [mark(name, kind)] : [])));

    /** @type {Map<string, SVGElement[]>} */
    const hints = new Map();
    for (const { to } of barred.filter((move) => move.from === from)) {
      hints.set(to, [svg("path", { d: "M35 35l30 30m0-30l-30 30", class: "barred" })]);
    }
    const own = pieces.find(({ square }) => square === from);
    for (const { to, flips } of legal.filter((move) => move.from === from)) {
      const isTaken = pieces.some(({ square }) => square === to);
      const shapes = isTaken || !flips ? [svg("circle", { cx: 50, cy: 50, r: isTaken ? 45 : 14, class: isTaken ? "hint capture" : "hint" })] : [];
      const transform = isTaken ? "translate(48 0) scale(.52)" : "translate(20 20) scale(.6)";
      if (flips && own) shapes.push(svg("g", { class: isTaken ? "turned" : "turned ghost", transform }, pieceArt(this.rules, own.letter, other(turn))));
      hints.set(to, shapes);
    }
    this.layers.hints.replaceChildren(...[...hints].map(([to, shapes]) => this.on(to, ...shapes)));
  }

  /**
   * @param {{uci: string, weight: number}[]} arrows With weights from 0 to 1.
   * @returns {void}
   */
  drawArrows(arrows) {
    const drawn = arrows.flatMap(({ uci, weight }) => {
      const move = this.state.legal.find((legal) => legal.uci === uci);
      if (!move) return [];
      const [from, to] = [this.corner(move.from), this.corner(move.to)];
      const [length, width] = [Math.hypot(to.x - from.x, to.y - from.y), 7 + 9 * weight];
      const neck = length - 2.6 * width;
      const transform = `translate(${from.x + 50} ${from.y + 50}) rotate(${(Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI})`;
      const shaft = svg("line", { x1: 20, x2: neck + 1, "stroke-width": width });
      const head = svg("polygon", { points: `${neck},${-1.6 * width} ${length},0 ${neck},${1.6 * width}` });
      return [svg("g", { class: "arrow", transform, opacity: 0.3 + 0.45 * weight }, shaft, head)];
    });
    this.layers.arrows.replaceChildren(...drawn);
  }

  /**
   * @param {PointerEvent} event
   * @returns {{x: number, y: number, square: string | undefined}}
   */
  locate(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
    const holds = (/** @type {{x: number, y: number}} */ at) => at.x <= x && x < at.x + 100 && at.y <= y && y < at.y + 100;
    return { x, y, square: this.rules.squares.find(({ name }) => holds(this.corner(name)))?.name };
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  press(event) {
    const { square } = this.locate(event);
    if (event.button !== 0 || !square || !this.player.mayMove() || this.moveTo(square)) return;
    const isOwn = this.state.pieces.some((piece) => piece.square === square && piece.color === this.state.turn);
    const [piece, wasSelected] = [this.pieceOn(square), this.selected === square];
    this.select(isOwn ? square : null);
    if (isOwn && piece) {
      this.drag = { piece, wasSelected };
      this.element.setPointerCapture(event.pointerId);
    }
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  follow(event) {
    if (!this.drag) return;
    const { x, y } = this.locate(event);
    this.layers.hints.append(this.drag.piece);
    this.drag.piece.setAttribute("transform", `translate(${x - 50} ${y - 50})`);
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  release(event) {
    const [{ square }, drag, from] = [this.locate(event), this.drag, this.selected];
    if (!drag || !from) return;
    this.drag = null;
    this.layers.pieces.append(drag.piece);
    this.wasDropped = square !== undefined && this.moveTo(square);
    const { x, y } = this.corner(this.wasDropped && square ? square : from);
    drag.piece.setAttribute("transform", `translate(${x} ${y})`);
    if (square !== from || drag.wasSelected) this.select(null);
  }

  /**
   * Moves the selected piece there, or says what bars it.
   * @param {string} to
   * @returns {boolean} Whether it can go there.
   */
  moveTo(to) {
    const fits = (/** @type {{from: string, to: string}} */ move) => move.from === this.selected && move.to === to;
    const [moves, barred] = [this.state.legal.filter(fits), this.state.barred.filter(fits)];
    if (moves.length === 0) {
      if (barred.length > 0) say(barred[0].why, true);
      return false;
    }
    if (moves.length + barred.length === 1) this.player.play(moves[0].uci);
    else this.choose(moves, barred);
    return true;
  }

  /**
   * Asks what a pawn shall become.
   * @param {Move[]} moves
   * @param {State["barred"]} barred
   * @returns {void}
   */
  choose(moves, barred) {
    const buttons = [...moves.toReversed(), ...barred].map((move) => {
      const name = this.rules.pieces.find((kind) => kind.letter === move.letter)?.name ?? move.letter;
      const art = pieceArt(this.rules, move.letter, move.flips ? other(this.state.turn) : this.state.turn);
      const button = html("button", { "aria-label": name, title: "why" in move ? move.why : name }, svg("svg", { viewBox: "0 0 100 100" }, art));
      button.toggleAttribute("disabled", "why" in move);
      button.addEventListener("click", () => this.player.play(move.uci));
      return button;
    });
    this.chooser.replaceChildren(...buttons);
    this.chooser.hidden = false;
  }
}
