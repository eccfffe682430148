// The controls that every tab has: the tabs themselves, stepping through moves, and typing one.

import { ask } from "./api.js";
import { element, find } from "./dom.js";
import { attempt, dismiss, notify, on } from "./notice.js";
import { remember, settings } from "./storage.js";

/** @import { App, Part } from "./app.js" */
/** @import { Work } from "./notice.js" */
/** @import { Node } from "./tree.js" */

/**
 * @param {App} app
 * @returns {{id: string, keys: string[], work: Work}[]}
 */
function steppers(app) {
  const flip = () => {
    remember({ isFlipped: !settings.isFlipped });
    return app.show();
  };
  return [
    { id: "first", keys: ["ArrowUp", "Home"], work: () => app.go(app.tree.root) },
    { id: "back", keys: ["ArrowLeft"], work: () => app.go(app.tree.cursor.parent) },
    {
      id: "forward",
      keys: ["ArrowRight"],
      work: () => app.go(app.tree.continuations(app.tree.cursor)[0]),
    },
    {
      id: "last",
      keys: ["ArrowDown", "End"],
      work: () => app.go(app.tree.endOfLine(app.tree.cursor)),
    },
    { id: "flip", keys: ["f", "F"], work: flip },
  ];
}

/**
 * Whether a key is meant for the control that has the focus, or for the browser.
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
function isTaken({ target, defaultPrevented, altKey, ctrlKey, metaKey }) {
  const takers = "input:not([type=checkbox]), textarea, select, dialog, #promotion";
  return (
    defaultPrevented ||
    altKey ||
    ctrlKey ||
    metaKey ||
    (target instanceof Element && !!target.closest(takers))
  );
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function navigation(app) {
  const controls = steppers(app);
  for (const { id, work } of controls) on(id, "click", work);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") dismiss();
    const control = controls.find(({ keys }) => keys.includes(event.key));
    if (!control || isTaken(event) || element(control.id).hidden) return;
    event.preventDefault();
    attempt(control.work);
  });

  const links = [...element("tabs").querySelectorAll("a")];
  for (const link of links) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      attempt(() => app.switchTo(link.hash.slice(1)));
    });
  }

  return () => {
    const { tabName } = app;
    document.body.dataset.tab = tabName;
    for (const part of document.querySelectorAll("[data-tabs]")) {
      part.toggleAttribute("hidden", !part.getAttribute("data-tabs")?.split(" ").includes(tabName));
    }
    const current = tabName === "edit" ? "#analyse" : `#${tabName}`;
    for (const link of links) link.ariaCurrent = String(link.hash === current);
  };
}

/**
 * The box for typing a move. One that is entered too early waits there for its turn.
 * @param {App} app
 * @returns {Part}
 */
export function typedMoves(app) {
  const box = find("typed", HTMLInputElement);
  /** @type {Node | null} The position in which the waiting move was entered. */
  let enteredAt = null;
  const wait = (/** @type {Node | null} */ node) => {
    enteredAt = node;
    box.classList.toggle("waiting", node !== null);
  };

  const play = async () => {
    const { game, tree } = app;
    const view = app.currentView();
    const text = box.value;
    const awaitsBot = tree === game && game.awaitsBot() && game.cursor === game.head;
    if (awaitsBot) notify(`${text} will be played after the bot's move.`, { isBrief: true });
    if (!view || awaitsBot) return wait(tree.cursor);
    wait(null);
    const obstacle = app.tab.obstacle?.();
    if (obstacle) throw new Error(obstacle);
    /** @type {{uci: string}} */
    const { uci } = await ask("read-move", { ...tree.place(view.node), text });
    if (app.currentView()?.node !== view.node) return;
    // The user may have begun to type the next move.
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
    await app.play(uci);
  };

  box.addEventListener("input", () => wait(null));
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && box.value.trim()) attempt(play);
  });

  return ({ node }) => {
    // The move is meant for that position or the next. Anywhere else it only stays in the box.
    if (node !== enteredAt && node.parent !== enteredAt) wait(null);
    if (enteredAt) attempt(play);
  };
}
