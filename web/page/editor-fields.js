// The position editor's controls for all but the pieces on the board.

import { capitalised, element, find, html, offer } from "./dom.js";
import { heldOf } from "./draft.js";
import { icon, pieceArt, pieceName } from "./pieces.js";

/** @import { Color, Rules } from "./answers.js" */
/** @import { View } from "./app.js" */
/** @import { Draft } from "./draft.js" */

/** The draft's texts that each have one control, by its id. */
const FIELDS = /** @type {const} */ ({
  "edit-turn": "turn",
  "edit-move": "move",
  "edit-en-passant": "enPassant",
  "edit-halfmoves": "halfmoves",
});
/** @type {Color[]} */
const COLORS = ["white", "black"];
/** @type {Record<string, string>} */
const CASTLING_SIDES = { K: "O-O", Q: "O-O-O" };
const MAX_HELD = 99;

/**
 * @param {string} id
 * @returns {HTMLInputElement[]}
 */
function inputsIn(id) {
  return [...element(id).querySelectorAll("input")];
}

/**
 * @param {string} letter A right, as a FEN writes it.
 * @returns {string}
 */
function castlingName(letter) {
  const capital = letter.toUpperCase();
  return `${letter === capital ? "White" : "Black"} ${CASTLING_SIDES[capital] ?? `with the ${letter.toLowerCase()}-rook`}`;
}

/**
 * A count for each piece that this side can hold.
 * @param {Rules} rules
 * @param {Draft} draft
 * @param {Color} color
 * @returns {HTMLElement}
 */
function handRow(rules, draft, color) {
  const held = heldOf(rules, draft);
  const counts = rules.held.map((letter) => {
    const symbol = color === "white" ? letter : letter.toLowerCase();
    const name = `${capitalised(color)}'s ${pieceName(rules, letter)} in hand`;
    const value = held.filter((each) => each === symbol).length;
    const attributes = { type: "number", min: 0, max: MAX_HELD, value, name: symbol };
    const count = html("input", { ...attributes, "aria-label": name });
    return html("label", { title: name }, icon(pieceArt(rules, letter, color)), count);
  });
  return html("div", { class: "row" }, html("p", {}, `${capitalised(color)} holds`), ...counts);
}

/**
 * @param {View} view
 * @param {Draft} draft
 * @returns {void}
 */
export function showFields({ rules, state }, draft) {
  for (const [id, field] of Object.entries(FIELDS)) {
    Object.assign(element(id), { value: draft[field] });
  }
  const phases = rules.phases.map(({ rule, firstMove }) => ({
    value: String(firstMove),
    label: `${rule}, from move ${firstMove}`,
  }));
  const menu = find("edit-phase", HTMLSelectElement);
  offer(menu, phases, menu.value);
  menu.parentElement?.toggleAttribute("hidden", phases.length < 2);

  element("edit-hands").hidden = !state.hands;
  element("edit-hands").replaceChildren(...COLORS.map((color) => handRow(rules, draft, color)));
  element("edit-checks").hidden = !state.checksLeft;
  const checks = draft.checks.split("+");
  for (const [index, input] of inputsIn("edit-checks").entries()) input.value = checks[index] ?? "";
}

/**
 * A box for each right. One whose king or rook is not in place cannot be ticked.
 * @param {{offered: string[], usable: string[], ticked: string[]}} rights
 * @returns {void}
 */
export function showCastling({ offered, usable, ticked }) {
  const letters = [...new Set([...offered, ...usable])];
  // Boxes that stay the same keep the focus.
  if (String(inputsIn("edit-castling").map(({ value }) => value)) !== String(letters)) {
    const box = (/** @type {string} */ value) => html("input", { type: "checkbox", value });
    element("edit-castling").replaceChildren(
      ...letters.map((letter) => html("label", {}, box(letter), ` ${castlingName(letter)}`)),
    );
  }
  for (const box of inputsIn("edit-castling")) {
    box.disabled = !usable.includes(box.value);
    box.checked = ticked.includes(box.value);
  }
}

/**
 * What the user has changed with this control.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @returns {Partial<Draft>}
 */
export function changeBy(control) {
  const { id, value } = control;
  if (Object.hasOwn(FIELDS, id)) return { [FIELDS[/** @type {keyof FIELDS} */ (id)]]: value };
  // A FEN has no field for the phase, which follows from the move's number.
  if (id === "edit-phase") {
    find("edit-move", HTMLInputElement).value = value;
    return { move: value };
  }
  if (control.closest("#edit-castling")) {
    const ticked = inputsIn("edit-castling").filter(({ checked }) => checked);
    return { castling: ticked.map((box) => box.value).join("") };
  }
  if (control.closest("#edit-checks")) {
    return {
      checks: inputsIn("edit-checks")
        .map((input) => input.value)
        .join("+"),
    };
  }
  const letters = inputsIn("edit-hands").map(({ name, valueAsNumber }) =>
    name.repeat(Math.min(MAX_HELD, Math.max(0, valueAsNumber || 0))),
  );
  return { hands: letters.join("") };
}
