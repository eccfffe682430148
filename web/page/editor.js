// The position editor. It writes a FEN, and leaves it to the server to say what is wrong with that.

import { ask } from "./api.js";
import { keptTree } from "./app.js";
import { showPhase, showStatus } from "./banner.js";
import { element, find, html } from "./dom.js";
import { attempt, explain, on } from "./notice.js";
import { icon, pieceArt } from "./pieces.js";
import { remember, settings } from "./storage.js";
import { rulesetKey } from "./tree.js";

/** @import { Color, Piece, Rules, State } from "./answers.js" */
/** @import { App, Tab, View } from "./app.js" */
/** @import { Board } from "./board.js" */

/**
 * @typedef {object} Draft A position that is being set up. Its texts are fields of a FEN.
 * @property {string} origin The variant and the position that it began as.
 * @property {Piece[]} pieces
 * @property {string} hands
 * @property {string} turn
 * @property {string} castling
 * @property {string} enPassant
 * @property {string} checks
 * @property {string} halfmoves
 * @property {string} move
 */

/** @typedef {Omit<Piece, "square"> | "move" | "remove"} Tool What a press on a square does. */

/** The draft's texts that each have one control, by its id. */
const FIELDS = /** @type {const} */ ({
  "edit-turn": "turn",
  "edit-move": "move",
  "edit-en-passant": "enPassant",
  "edit-halfmoves": "halfmoves",
  "edit-hands": "hands",
  "edit-checks": "checks",
});

/** @type {Record<string, string>} */
const CASTLING_SIDES = { K: "O-O", Q: "O-O-O" };

/**
 * @param {State} state
 * @param {string} origin
 * @returns {Draft}
 */
function draftOf({ fen, pieces, checksLeft }, origin) {
  const [placement, turn, castling, enPassant, ...counters] = fen.split(" ");
  const checks = checksLeft ? counters[0] : "";
  const [halfmoves, move] = counters.slice(-2);
  const hands = /\[(.*)\]/.exec(placement)?.[1] ?? "";
  const unlessDash = (/** @type {string} */ field) => (field === "-" ? "" : field);
  return {
    origin,
    pieces,
    hands,
    turn,
    castling: unlessDash(castling),
    enPassant: unlessDash(enPassant),
    checks,
    halfmoves,
    move,
  };
}

/**
 * @param {Rules} rules
 * @param {Piece[]} pieces
 * @returns {string}
 */
function placementOf(rules, pieces) {
  const rows = Array.from({ length: rules.ranks }, () => Array(rules.files).fill("*"));
  for (const { name, file, rank } of rules.squares) {
    const piece = pieces.find(({ square }) => square === name);
    rows[rules.ranks - 1 - rank][file] =
      piece?.color === "black" ? piece.symbol.toLowerCase() : (piece?.symbol ?? " ");
  }
  return rows.map((row) => row.join("").replace(/ +/g, (gap) => String(gap.length))).join("/");
}

/**
 * @param {View} view
 * @param {Draft} draft
 * @returns {string}
 */
function fenOf({ rules, state }, draft) {
  const placement = placementOf(rules, draft.pieces) + (state.hands ? `[${draft.hands}]` : "");
  const checks = state.checksLeft ? [draft.checks] : [];
  const fields = [
    placement,
    draft.turn,
    draft.castling || "-",
    draft.enPassant || "-",
    ...checks,
    draft.halfmoves || "0",
    draft.move || "1",
  ];
  return fields.map((field) => field.replace(/\s/g, "")).join(" ");
}

/**
 * @param {string} letter A right, as a FEN writes it.
 * @returns {string}
 */
function castlingName(letter) {
  const capital = letter.toUpperCase();
  return `${letter === capital ? "White" : "Black"} ${CASTLING_SIDES[capital] ?? `with the ${letter.toLowerCase()}-rook`}`;
}

class Editor {
  /**
   * @param {App} app
   * @param {Board} board
   * @param {View} view The position to begin with.
   */
  constructor(app, board, view) {
    this.app = app;
    this.board = board;
    this.view = view;
    const origin = rulesetKey(view.tree.ruleset) + view.state.fen;
    this.draft = settings.draft?.origin === origin ? settings.draft : draftOf(view.state, origin);
    /** @type {Tool} */
    this.tool = "move";
    /** @type {string | null} The square of a piece that is being moved. */
    this.lifted = null;
    this.checking = new AbortController();
    element("edit-hands").parentElement?.toggleAttribute("hidden", !view.state.hands);
    element("edit-checks").parentElement?.toggleAttribute("hidden", !view.state.checksLeft);
    this.drawPalette();
    this.drawFields();
  }

  /** @returns {void} */
  drawPalette() {
    const { rules } = this.view;
    const choice = (
      /** @type {Tool} */ tool,
      /** @type {string} */ name,
      /** @type {Element | string} */ face,
    ) => {
      const button = html(
        "button",
        { "aria-label": name, title: name, "aria-pressed": String(tool === this.tool) },
        face,
      );
      button.addEventListener("click", () => {
        this.tool = tool;
        for (const each of element("palette").querySelectorAll("button")) {
          each.ariaPressed = String(each === button);
        }
      });
      return button;
    };
    const pieces = (/** @type {Color} */ color) =>
      rules.pieces.map(({ letter, symbol, name }) =>
        choice({ letter, symbol, color }, `${color} ${name}`, icon(pieceArt(rules, letter, color))),
      );
    const tools = [
      choice("move", "Move pieces", "Move"),
      choice("remove", "Remove pieces", "Remove"),
    ];
    const rows = [tools, pieces("white"), pieces("black")];
    element("palette").replaceChildren(
      ...rows.map((buttons) => html("div", { class: "row" }, ...buttons)),
    );
  }

  /** @returns {void} */
  drawFields() {
    for (const [id, field] of Object.entries(FIELDS)) {
      Object.assign(element(id), { value: this.draft[field] });
    }
    const rights = [this.view.rules.startFen, this.view.state.fen].map((fen) => fen.split(" ")[2]);
    const boxes = [...new Set(rights.join("").replaceAll("-", ""))].map((letter) => {
      const box = html("input", { type: "checkbox", value: letter });
      box.checked = this.draft.castling.includes(letter);
      return html("label", {}, box, ` ${castlingName(letter)}`);
    });
    element("edit-castling").replaceChildren(...boxes);
  }

  /** @returns {Promise<void>} */
  readFields() {
    for (const [id, field] of Object.entries(FIELDS)) {
      this.draft[field] = /** @type {HTMLInputElement} */ (element(id)).value;
    }
    const boxes = [...element("edit-castling").querySelectorAll("input")];
    this.draft.castling = boxes.map((box) => (box.checked ? box.value : "")).join("");
    return this.show();
  }

  /**
   * @param {Partial<Draft>} changes
   * @returns {Promise<void>}
   */
  change(changes) {
    Object.assign(this.draft, changes);
    this.lifted = null;
    this.drawFields();
    return this.show();
  }

  /**
   * @param {string} square
   * @param {boolean} isPress
   * @returns {Promise<void> | void}
   */
  touch(square, isPress) {
    const { tool, lifted } = this;
    const { pieces } = this.draft;
    const standing = this.board.pieceAt(square);
    const others = pieces.filter((piece) => piece !== standing);
    if (tool === "move" && lifted && lifted !== square) {
      return this.change({
        pieces: others.map((piece) => (piece.square === lifted ? { ...piece, square } : piece)),
      });
    }
    if (!isPress) return;
    if (tool === "move") {
      this.lifted = standing && lifted !== square ? square : null;
      return this.board.select(this.lifted, new Map());
    }
    // Putting a piece on its like takes that off.
    const isRemoved =
      tool === "remove" || (standing?.symbol === tool.symbol && standing.color === tool.color);
    return this.change({ pieces: isRemoved ? others : [...others, { ...tool, square }] });
  }

  /**
   * Draws the draft, and then the phase of its move and any fault that it has.
   * @returns {Promise<void>}
   */
  async show() {
    const { tree, rules } = this.view;
    const fen = fenOf(this.view, this.draft);
    remember({ draft: this.draft });
    this.board.show(rules, { fen, pieces: this.draft.pieces });
    element("edit-fen").textContent = fen;
    this.checking.abort();
    this.checking = new AbortController();
    const { signal } = this.checking;
    /** @type {(text: string) => Promise<State>} */
    const stateOf = (text) => ask("position", { ...tree.ruleset, fen: text }, signal);
    // The phase goes by the move's number alone, so the start tells it even of a faulty position.
    const start = stateOf(rules.startFen.replace(/\d+$/, fen.slice(fen.lastIndexOf(" ") + 1)));
    const [numbered, whole] = await Promise.allSettled([start, stateOf(fen)]);
    if (signal.aborted) return;
    if (numbered.status === "fulfilled") showPhase(rules, numbered.value.phase);
    const fault =
      whole.status === "rejected"
        ? explain(whole.reason).replace(/^Bad FEN ".*?": /, "Not yet a position: ")
        : "";
    element("edit-error").textContent = fault;
    find("edit-done", HTMLButtonElement).disabled = fault !== "";
  }

  /** @returns {Promise<void>} */
  async reset() {
    const { tree, rules } = this.view;
    await this.change(
      draftOf(await ask("position", { ...tree.ruleset, fen: rules.startFen }), this.draft.origin),
    );
  }

  /** @returns {Promise<void>} */
  async finish() {
    const loaded = await ask("line", {
      ...this.view.tree.ruleset,
      fen: fenOf(this.view, this.draft),
    });
    await this.app.replace("analyse", keptTree(loaded));
    remember({ draft: undefined });
  }
}

/**
 * @param {App} app
 * @param {Board} board
 * @returns {Tab}
 */
export function editorTab(app, board) {
  /** @type {Editor | null} */
  let editor = null;
  on("edit-fields", "input", () => editor?.readFields());
  on("edit-clear", "click", () =>
    editor?.change({ pieces: [], hands: "", castling: "", enPassant: "" }),
  );
  on("edit-reset", "click", () => editor?.reset());
  on("edit-done", "click", () => editor?.finish());
  on("edit-cancel", "click", () => {
    remember({ draft: undefined });
    return app.switchTo("analyse");
  });

  return {
    tree: () => app.analysis,
    obstacle: () => "Finish setting up the position first.",
    touch: (square, isPress) => void attempt(() => editor?.touch(square, isPress)),
    hide() {
      editor?.checking.abort();
      editor = null;
    },
    show(view) {
      if (editor?.view.node !== view.node) editor = new Editor(app, board, view);
      showStatus("Move pieces, or choose one and press squares to place it.");
      return editor.show();
    },
  };
}
