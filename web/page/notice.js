// Telling the user what has happened, and what went wrong. A notice floats over the page, so that
// it is seen however far that is scrolled.

import { Offline } from "./api.js";
import { capitalised, element, html } from "./dom.js";

/** @typedef {() => Promise<unknown> | void} Work */
/** @typedef {{label: string, work: Work}} Action */

/** How long a notice stays that needs no second look. */
const BRIEF_MS = 2500;

let fading = 0;
/** @type {Work[]} What undoes each of the deletions that the notice is about, the latest first. */
let undos = [];

/** @returns {void} */
export function dismiss() {
  clearTimeout(fading);
  undos = [];
  element("notice").replaceChildren();
}

/**
 * @param {string} text
 * @param {{isAlarm?: boolean, isBrief?: boolean, action?: Action}} [manner]
 * @returns {void}
 */
export function notify(text, { isAlarm = false, isBrief = false, action } = {}) {
  dismiss();
  const notice = element("notice");
  notice.classList.toggle("alarm", isAlarm);
  notice.append(html("p", {}, text));
  if (action) {
    const work = () => {
      dismiss();
      return action.work();
    };
    notice.append(button({ label: action.label, work }));
  }
  const close = button({ label: "×", work: dismiss });
  close.ariaLabel = "Close";
  notice.append(close);
  if (isBrief) fading = setTimeout(dismiss, BRIEF_MS);
}

/**
 * Tells of a deletion. Its Undo also takes back those whose notices this one replaces.
 * @param {string} text
 * @param {Work} undo
 * @returns {void}
 */
export function notifyDeletion(text, undo) {
  const all = [undo, ...undos];
  const work = async () => {
    for (const each of all) await each();
  };
  const more = all.length > 1 ? ` Undo takes back the last ${all.length} deletions.` : "";
  notify(text + more, { action: { label: "Undo", work } });
  undos = all;
}

/**
 * What to tell the user of a failure. There is nothing to tell if the work was only called off.
 * @param {unknown} error
 * @returns {string}
 */
export function explain(error) {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "AbortError") return "";
  // Only a word of the sentence gets a capital, and not a file's name or a move.
  return /^[a-z]+ /.test(error.message) ? capitalised(error.message) : error.message;
}

/**
 * Does some work, and shows the user why if it fails.
 * @param {Work} work
 * @returns {Promise<void>}
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    const text = explain(error);
    if (text && !(error instanceof Offline)) notify(text, { isAlarm: true });
  }
}

/**
 * Does some work, and shows in `place`, beside the input at fault, why it fails.
 * @param {HTMLElement} place
 * @param {Work} work
 * @returns {Promise<void>}
 */
export async function attemptBeside(place, work) {
  place.textContent = "";
  try {
    await work();
  } catch (error) {
    place.textContent = explain(error);
    place.scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {Action} action
 * @returns {HTMLButtonElement}
 */
export function button({ label, work }) {
  const made = html("button", { type: "button" }, label);
  made.addEventListener("click", () => attempt(work));
  return made;
}

/**
 * Whether a click is a later one of a double click. It was aimed at what the first one found there,
 * and may land on something else.
 * @param {MouseEvent} event
 * @returns {boolean}
 */
function isRepeated(event) {
  return event.detail > 1;
}

/**
 * A button that a double click presses only once, for a list whose rows move.
 * @param {Action} action
 * @returns {HTMLButtonElement}
 */
export function singleClickButton({ label, work }) {
  const made = html("button", { type: "button" }, label);
  made.addEventListener("click", (event) => isRepeated(event) || attempt(work));
  return made;
}

/**
 * @param {string} id
 * @param {"click" | "change" | "input" | "toggle"} event
 * @param {Work} work
 * @returns {void}
 */
export function on(id, event, work) {
  element(id).addEventListener(event, () => attempt(work));
}

/**
 * For a button whose work a double click must not do twice.
 * @param {string} id
 * @param {Work} work
 * @returns {void}
 */
export function onSingleClick(id, work) {
  element(id).addEventListener("click", (event) => isRepeated(event) || attempt(work));
}
