// Turns the mouse, a finger and the keys into moves on the board.
//
// All three come down to pressing a square. The first press chooses a piece and shows where it goes,
// and a second press, or a release on another square, moves it there.

import { marks } from "./board.js";
import { element, svg } from "./dom.js";
import { other } from "./game.js";
import { showHands } from "./hands.js";
import { attempt, notify } from "./notice.js";
import { pieceArt, pieceName, SQUARE } from "./pieces.js";
import { Chooser } from "./promotion.js";

/** @import { Color, Step } from "./answers.js" */
/** @import { App, View } from "./app.js" */
/** @import { Board } from "./board.js" */
/** @typedef {{square: string | null, letter: string, color: Color}} Chosen A piece. One in hand has no square. */

/**
 * Columns to the right and rows down, by key.
 * @type {Record<string, [number, number]>}
 */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Chosen} piece
 * @param {Step} move
 * @returns {boolean}
 */
function makes({ square, letter }, move) {
  return move.isDrop ? square === null && move.held === letter : square === move.from;
}

/**
 * What to draw on each square to which a piece goes.
 * @param {View} view
 * @param {Chosen} piece
 * @returns {Map<string, SVGElement[]>}
 */
function hintsFor({ rules, state }, piece) {
  const isTaken = (/** @type {string} */ to) => state.pieces.some(({ square }) => square === to);
  if (piece.color !== state.turn) {
    const threats = state.waiting.filter(({ from }) => from === piece.square);
    return new Map(threats.map(({ to }) => [to, [marks.target(isTaken(to), "threat")]]));
  }
  const hints = new Map();
  for (const { to } of state.barred.filter((move) => makes(piece, move))) {
    hints.set(to, [marks.cross()]);
  }
  for (const { to, flips, rook } of state.legal.filter((move) => makes(piece, move))) {
    if (rook) hints.set(rook, [marks.target(true, "hint")]);
    const shapes = isTaken(to) || !flips ? [marks.target(isTaken(to), "hint")] : [];
    if (flips) {
      shapes.push(marks.ghost(pieceArt(rules, piece.letter, other(piece.color)), isTaken(to)));
    }
    hints.set(to, shapes);
  }
  return hints;
}

export class BoardInput {
  /**
   * @param {App} app
   * @param {Board} board
   */
  constructor(app, board) {
    this.app = app;
    this.board = board;
    /** @type {Chosen | null} */
    this.chosen = null;
    /** @type {{piece: Chosen, wasChosen: boolean, drawn: SVGElement | null} | null} While a pointer is down. */
    this.drag = null;
    /** Whether the user's last move was dragged, and so need not slide. */
    this.wasDragged = false;
    /** The square that the arrow keys have reached. */
    this.keySquare = "";
    this.chooser = new Chooser(
      (uci) => attempt(() => app.play(uci)),
      () => this.choose(null),
    );

    board.element.addEventListener("pointerdown", (event) => this.pressBoard(event));
    board.element.addEventListener("keydown", (event) => this.pressKey(event));
    board.element.addEventListener("focus", () => this.moveKeySquare(0, 0));
    for (const hand of [element("far-hand"), element("near-hand")]) {
      hand.addEventListener("pointerdown", (event) => event.button === 0 && this.pressHand(event));
      hand.addEventListener("click", (event) => event.detail === 0 && this.pressHand(event));
    }
    // The board takes the focus only from the keyboard, so that after a click the arrow keys still
    // step through the moves.
    for (const part of [board.element, element("far-hand"), element("near-hand")]) {
      part.addEventListener("mousedown", (event) => event.preventDefault());
    }
    document.addEventListener("pointermove", (event) => this.follow(event));
    document.addEventListener("pointerup", (event) => this.release(event));
    document.addEventListener("pointercancel", () => this.endDrag());
  }

  /**
   * @param {View} view
   * @returns {void}
   */
  show(view) {
    this.chosen = null;
    this.drag = null;
    this.chooser.close();
    this.board.show(view.rules, view.state);
    showHands(view);
    this.moveKeySquare(0, 0);
    if (view.isStep) this.board.animate(view.rules, view.state, !this.wasDragged);
    this.wasDragged = false;
  }

  /**
   * @param {Chosen | null} piece
   * @returns {void}
   */
  choose(piece) {
    const { view } = this.app;
    this.chosen = piece;
    this.board.select(piece?.square ?? null, piece && view ? hintsFor(view, piece) : new Map());
    for (const held of document.querySelectorAll(".hand button")) {
      const isSame =
        held.getAttribute("data-letter") === piece?.letter &&
        held.getAttribute("data-color") === piece.color;
      held.ariaPressed = String(isSame && piece.square === null);
    }
  }

  /**
   * Moves the chosen piece there, or says what bars it. A king that is put on its rook castles.
   * @param {string} to
   * @returns {boolean} Whether it goes there.
   */
  moveTo(to) {
    const { chosen } = this;
    const view = this.app.currentView();
    if (!view || chosen?.color !== view.state.turn) return false;
    const fits = (/** @type {Step} */ move) =>
      makes(chosen, move) && [move.to, move.rook].includes(to);
    const legal = view.state.legal.filter(fits);
    const barred = view.state.barred.filter(fits);
    const refusal = legal.length > 0 ? this.app.tab.obstacle?.() : barred.at(0)?.why;
    if (refusal) notify(refusal, { isAlarm: true });
    if (refusal || legal.length === 0) return false;
    // A second press on a piece may be meant to let it go, so a move on the spot is confirmed.
    if (legal.length + barred.length === 1 && to !== chosen.square) {
      attempt(() => this.app.play(legal[0].uci));
    } else {
      this.chooser.open(view, [...legal.toReversed(), ...barred]);
    }
    return true;
  }

  /**
   * @param {string} square
   * @returns {boolean} Whether that has chosen a piece.
   */
  press(square) {
    if (this.app.tab.touch) {
      this.app.tab.touch(square, true);
      return false;
    }
    if (this.moveTo(square)) return false;
    this.choose(this.board.pieceAt(square) ?? null);
    return this.chosen !== null;
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  pressBoard(event) {
    const square = this.board.squareAt(this.board.pointOf(event));
    if (event.button !== 0 || !event.isPrimary || !square) return;
    // Keys that are meant for the game must not go on to a menu or a box.
    const focused = document.activeElement;
    if (focused instanceof HTMLElement || focused instanceof SVGElement) focused.blur();
    const wasChosen = this.chosen?.square === square;
    if (this.press(square) && this.chosen) {
      this.drag = { piece: this.chosen, wasChosen, drawn: null };
    }
  }

  /**
   * @param {MouseEvent} event
   * @returns {void}
   */
  pressHand({ target, type }) {
    const held = target instanceof Element ? target.closest("button")?.dataset : undefined;
    if (!held?.letter) return;
    const piece = { square: null, letter: held.letter, color: /** @type {Color} */ (held.color) };
    const wasChosen = this.chosen?.square === null && this.chosen.letter === piece.letter;
    this.choose(piece);
    if (type === "pointerdown") {
      this.drag = { piece, wasChosen, drawn: null };
    } else {
      this.board.element.focus();
    }
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  follow(event) {
    const { drag, board } = this;
    const view = this.app.currentView();
    if (!drag || drag.piece.color !== view?.state.turn || !this.app.mayMove()) return;
    const { square, letter, color } = drag.piece;
    const { x, y } = board.pointOf(event);
    drag.drawn ??= board.layers.hints.appendChild(
      svg("g", {}, pieceArt(view.rules, letter, color)),
    );
    drag.drawn.setAttribute("transform", `translate(${x - SQUARE / 2} ${y - SQUARE / 2})`);
    if (square) board.drawnPiece(square)?.classList.add("lifted");
  }

  /** @returns {void} */
  endDrag() {
    this.drag?.drawn?.remove();
    this.board.element.querySelector(".lifted")?.classList.remove("lifted");
    this.drag = null;
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  release(event) {
    const { drag } = this;
    const square = this.board.squareAt(this.board.pointOf(event));
    this.endDrag();
    if (square && event.button === 0) this.app.tab.touch?.(square, false);
    if (!drag) return;
    const hasLeft = (square ?? null) !== drag.piece.square;
    this.wasDragged = hasLeft && square !== undefined && this.moveTo(square);
    // The piece stays where it was put while the server is asked for the new position.
    if (this.wasDragged && square && drag.piece.square && this.chooser.element.hidden) {
      this.board.shift(drag.piece.square, square);
    }
    if (!this.wasDragged && (hasLeft || drag.wasChosen)) this.choose(null);
  }

  /**
   * Moves the keys' square to the next one that way, and names it for a screen reader.
   * @param {number} columns
   * @param {number} rows
   * @returns {void}
   */
  moveKeySquare(columns, rows) {
    const { board } = this;
    if (!board.rules) return;
    if (!board.corners.has(this.keySquare)) this.keySquare = board.rules.squares[0].name;
    const { x, y } = board.corner(this.keySquare);
    // A board may have holes, which the keys jump.
    const steps = Array.from(
      { length: Math.max(board.rules.files, board.rules.ranks) },
      (_, index) => SQUARE * (index + 1),
    );
    const ahead = steps.map((step) =>
      board.squareAt({ x: x + step * columns, y: y + step * rows }),
    );
    this.keySquare = ahead.find(Boolean) ?? this.keySquare;
    board.layers.cursor.replaceChildren(board.on(this.keySquare, marks.tint("key-square")));
    if (document.activeElement !== board.element) return;
    const piece = board.pieceAt(this.keySquare);
    const promoted = piece?.isPromoted ? "promoted " : "";
    const holding = piece
      ? `${promoted}${piece.color} ${pieceName(board.rules, piece.letter)}`
      : "empty";
    element("spoken").textContent = `${this.keySquare}, ${holding}`;
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {void}
   */
  pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (Object.hasOwn(DIRECTIONS, event.key)) {
      this.moveKeySquare(...DIRECTIONS[event.key]);
    } else if (event.key === "Enter" || event.key === " ") {
      this.press(this.keySquare);
    } else if (event.key === "Escape") {
      this.choose(null);
    } else {
      return;
    }
    event.preventDefault();
  }
}
