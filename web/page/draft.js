// A position that is being set up, to and from a FEN. editor.js has its controls.

/** @import { Piece, Rules, State } from "./answers.js" */
/** @import { View } from "./app.js" */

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

/**
 * @param {State} state
 * @param {string} origin
 * @returns {Draft}
 */
export function draftOf({ fen, pieces, checksLeft }, origin) {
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
 * The pieces that this variant has, on the squares that it has. The draft keeps the others until
 * the board is changed, so that they are back when their own variant is.
 * @param {Rules} rules
 * @param {Draft} draft
 * @returns {Piece[]}
 */
export function piecesOf(rules, draft) {
  return draft.pieces.flatMap((piece) => {
    const kind = rules.pieces.find(({ symbol }) => symbol === piece.symbol.replace("~", ""));
    if (!kind || !rules.squares.some(({ name }) => name === piece.square)) return [];
    const plain = { ...piece, letter: kind.letter };
    return [rules.marksPromoted ? plain : { ...plain, symbol: kind.symbol, isPromoted: false }];
  });
}

/**
 * The letters in hand that this variant can have there.
 * @param {Rules} rules
 * @param {Draft} draft
 * @returns {string[]}
 */
export function heldOf(rules, draft) {
  return [...draft.hands].filter((letter) => rules.held.includes(letter.toUpperCase()));
}

/**
 * @param {string} fen
 * @returns {string[]} Each castling right's letter.
 */
export function rightsIn(fen) {
  return [...fen.split(" ")[2].replace("-", "")];
}

/**
 * @param {View} view
 * @param {Draft} draft
 * @returns {string}
 */
export function fenOf({ rules, state }, draft) {
  const hands = state.hands ? `[${heldOf(rules, draft).join("")}]` : "";
  const checks = state.checksLeft ? [draft.checks] : [];
  const fields = [
    placementOf(rules, piecesOf(rules, draft)) + hands,
    draft.turn,
    draft.castling || "-",
    draft.enPassant || "-",
    ...checks,
    draft.halfmoves || "0",
    draft.move || "1",
  ];
  return fields.map((field) => field.replace(/\s/g, "")).join(" ");
}
