// The position editor. It writes a FEN, and leaves it to the server to say what is wrong with that.

import { ask } from "./api.js";
import { keptTree } from "./app.js";
import { showPhase, showStatus } from "./banner.js";
import { counted, element, find, html } from "./dom.js";
import { draftOf, fenOf, heldOf, piecesOf, rightsIn } from "./draft.js";
import { changeBy, showCastling, showFields } from "./editor-fields.js";
import { attempt, explain, on } from "./notice.js";
import { icon, pieceArt } from "./pieces.js";
import { remember, settings } from "./storage.js";
import { rulesetKey } from "./tree.js";

/** @import { Color, Piece, State } from "./answers.js" */
/** @import { App, Tab, View } from "./app.js" */
/** @import { Board } from "./board.js" */
/** @import { Draft } from "./draft.js" */

/** @typedef {Omit<Piece, "square"> | "move" | "remove"} Tool What a press on a square does. */

/** Rights that any variant reads, and drops if it cannot use them. */
const USUAL_RIGHTS = [..."KQkq"];

class Editor {
  /**
   * @param {App} app
   * @param {Board} board
   * @param {View} view The position to begin with.
   * @param {Draft} [carried] What was being set up in another variant, which takes its place.
   */
  constructor(app, board, view, carried) {
    this.app = app;
    this.board = board;
    this.view = view;
    const origin = rulesetKey(view.tree.ruleset) + view.state.fen;
    const own = settings.draft?.origin === origin ? settings.draft : draftOf(view.state, origin);
    /** The castling rights that the variant is known to have. */
    this.rights = [view.state.fen, view.rules.startFen].flatMap(rightsIn);
    this.draft = own;
    if (carried) {
      const known = [...this.rights, ...USUAL_RIGHTS];
      const castling = [...carried.castling].filter((right) => known.includes(right)).join("");
      this.draft = { ...carried, origin, castling, checks: carried.checks || own.checks };
    }
    /** @type {Tool} */
    this.tool = "move";
    /** @type {string | null} The square of a piece that is being moved. */
    this.lifted = null;
    this.checking = new AbortController();
    this.drawPalette();
    showFields(view, this.draft);
    showCastling({ offered: this.rights, usable: this.rights, ticked: [...this.draft.castling] });
  }

  /**
   * The draft, unless it is only a variant's start, which the user would not miss.
   * @returns {Draft | undefined}
   */
  work() {
    const { tree, node, rules, state } = this.view;
    const isFresh = node === tree.root && !tree.isKept();
    const starts = isFresh ? [rules.startFen, state.fen] : [rules.startFen];
    return starts.includes(fenOf(this.view, this.draft)) ? undefined : this.draft;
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

  /**
   * @param {Partial<Draft>} changes
   * @returns {Promise<void>}
   */
  change(changes) {
    // An en passant square is of the last move, which other pieces or another mover did not follow.
    if (changes.pieces || changes.turn) {
      this.draft.enPassant = changes.enPassant ?? "";
      find("edit-en-passant", HTMLInputElement).value = this.draft.enPassant;
    }
    Object.assign(this.draft, changes);
    this.lifted = null;
    return this.show();
  }

  /**
   * As `change`, where the controls have yet to show it.
   * @param {Partial<Draft>} changes
   * @returns {Promise<void>}
   */
  overwrite(changes) {
    showFields(this.view, { ...this.draft, ...changes });
    return this.change(changes);
  }

  /**
   * @param {string} square
   * @param {boolean} isPress
   * @returns {Promise<void> | void}
   */
  touch(square, isPress) {
    const { tool, lifted } = this;
    const { pieces } = this.board.position;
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
   * Says how to go on, and what of another variant's position has no place in this one.
   * @returns {void}
   */
  showAdvice() {
    const { draft } = this;
    const { rules } = this.view;
    const shown = piecesOf(rules, draft).length + heldOf(rules, draft).length;
    const missing = draft.pieces.length + draft.hands.length - shown;
    showStatus(
      missing > 0
        ? `This variant has no place for ${counted(missing, "piece")} of your position.`
        : "Move pieces, or choose one and press squares to place it.",
    );
  }

  /**
   * Draws the draft, and then the phase of its move, its castling rights and any fault that it has.
   * @returns {Promise<void>}
   */
  async show() {
    const { view, draft } = this;
    const { tree, rules } = view;
    const fen = fenOf(view, draft);
    remember({ draft });
    this.board.show(rules, { fen, pieces: piecesOf(rules, draft) });
    this.showAdvice();
    this.checking.abort();
    this.checking = new AbortController();
    const { signal } = this.checking;
    /** @type {(text: string) => Promise<State>} */
    const stateOf = (text) => ask("position", { ...tree.ruleset, fen: text }, signal);
    const castling = [...new Set([...draft.castling, ...this.rights, ...USUAL_RIGHTS])].join("");
    const [numbered, whole, withAllRights] = await Promise.allSettled([
      // The phase goes by the move's number alone, so the start tells it even of a faulty position.
      stateOf(rules.startFen.replace(/\d+$/, fen.slice(fen.lastIndexOf(" ") + 1))),
      stateOf(fen),
      // The server drops the rights that cannot be used, and so tells which can.
      stateOf(fenOf(view, { ...draft, castling, enPassant: "" })),
    ]);
    if (signal.aborted) return;
    if (numbered.status === "fulfilled") {
      showPhase(rules, numbered.value.phase);
      find("edit-phase", HTMLSelectElement).selectedIndex = numbered.value.phase.index;
    }
    const read = whole.status === "fulfilled" ? whole.value.fen : fen;
    const isLegal = withAllRights.status === "fulfilled";
    const usable = isLegal ? rightsIn(withAllRights.value.fen) : this.rights;
    showCastling({ offered: this.rights, usable, ticked: rightsIn(read) });
    element("edit-fen").textContent = read;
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
    await this.overwrite(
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
  element("edit-fields").addEventListener("input", ({ target }) => {
    const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isControl) attempt(() => editor?.change(changeBy(target)));
  });
  on("edit-clear", "click", () =>
    editor?.overwrite({ pieces: [], hands: "", castling: "", enPassant: "" }),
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
      if (editor?.view.node !== view.node) {
        const key = rulesetKey(view.tree.ruleset);
        const hasOtherVariant = editor && rulesetKey(editor.view.tree.ruleset) !== key;
        editor = new Editor(app, board, view, hasOtherVariant ? editor?.work() : undefined);
      }
      return editor.show();
    },
  };
}
