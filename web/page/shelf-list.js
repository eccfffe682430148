// The list of the user's variants, in the dialog in which they are written.

import { counted, dateAndTime, element, html } from "./dom.js";
import { downloadVariant } from "./files.js";
import { attemptBeside, singleClickButton } from "./notice.js";
import { shelf } from "./shelf.js";

/** @import { Action } from "./notice.js" */
/** @import { Entry } from "./shelf.js" */

/** More changed lines than this are only counted. */
const MAX_CHANGES = 4;

/**
 * The lines that are not empty, each with the heading of its table, since two tables may have the
 * same line.
 * @param {Entry} entry
 * @returns {string[]}
 */
function linesOf({ ruleset }) {
  const lines = [];
  let heading = "";
  for (const line of (ruleset.definition ?? "").split("\n").map((text) => text.trim())) {
    if (/^\[[a-z][^\]]*\]$/i.test(line)) {
      heading = `${line} `;
    } else if (line) {
      lines.push(heading + line);
    }
  }
  return [...lines, ...ruleset.rules];
}

/**
 * How an entry differs from the version before it.
 * @param {Entry} entry
 * @returns {HTMLElement[]}
 */
function changes(entry) {
  const earlier = shelf.versions(entry.name).find(({ changed }) => changed < entry.changed);
  if (!earlier && entry.version !== null) return [];
  const [before, after] = [earlier ? linesOf(earlier) : [], linesOf(entry)];
  const added = after.filter((line) => !before.includes(line));
  const removed = before.filter((line) => !after.includes(line));
  const lines = [
    ...added.map((line) => html("ins", { title: line }, earlier ? `+ ${line}` : line)),
    ...removed.map((line) => html("del", { title: line }, `− ${line}`)),
  ];
  const rest = lines.splice(MAX_CHANGES).length;
  const notes = [];
  if (rest > 0) notes.push(`and ${counted(rest, "more line")}`);
  if (earlier && lines.length === 0) notes.push(`the lines of version ${earlier.version}`);
  return [...lines, ...notes.map((note) => html("span", { class: "quiet" }, note))];
}

/**
 * A notice would lie behind the dialog, so a failure is shown beneath the list.
 * @param {string} title Of the entry that it acts on.
 * @param {Action} action
 * @returns {HTMLElement}
 */
function actionButton(title, { label, work }) {
  const made = singleClickButton({
    label,
    work: () => attemptBeside(element("shelf-error"), work),
  });
  made.ariaLabel = `${label} ${title}`;
  return made;
}

/**
 * @param {Entry} entry
 * @param {(entry: Entry) => Promise<void>} open
 * @returns {HTMLElement}
 */
function item(entry, open) {
  const title = shelf.title(entry);
  if (shelf.deleted.has(entry)) {
    const putBack = () => {
      if (!shelf.put(entry)) throw new Error("The browser has no room for it. Delete another.");
    };
    const undo = actionButton(title, { label: "Undo", work: putBack });
    return html("li", {}, html("p", { class: "quiet" }, `Deleted “${title}”.`), undo);
  }
  const time = html("span", { class: "quiet" }, dateAndTime(entry.changed));
  const actions = [
    { label: "Open", work: () => open(entry) },
    { label: "Download", work: () => downloadVariant(title, entry.ruleset) },
    { label: "Delete", work: () => shelf.delete(entry) },
  ];
  return html(
    "li",
    {},
    html("p", {}, html("b", {}, title), " ", time),
    ...actions.map((action) => actionButton(title, action)),
    html("div", { class: "changes" }, ...changes(entry)),
  );
}

/**
 * Draws the list. A deleted entry leaves a row in its place, which brings it back.
 * @param {(entry: Entry) => Promise<void>} open
 * @returns {void}
 */
export function showShelf(open) {
  const list = element("shelf");
  const focusedRow = [...list.children].findIndex((row) => row.contains(document.activeElement));
  const entries = [...shelf.entries, ...shelf.deleted].sort((a, b) => b.changed - a.changed);
  list.replaceChildren(...entries.map((entry) => item(entry, open)));
  list.children[focusedRow]?.querySelector("button")?.focus({ preventScroll: true });
  element("shelf-damaged").textContent =
    shelf.damaged > 0 ? `${counted(shelf.damaged, "stored variant")} cannot be read.` : "";
}
