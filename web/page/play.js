// A game against the bot.

import { listen } from "./api.js";
import { attempt, find, offer, onClick, say } from "./dom.js";

/** @import { Tab } from "./game.js" */
/** @import { App } from "./main.js" */

/** The bot waits this long, so that the user's own move can be seen to end. */
const PAUSE_MS = 450;

/**
 * @param {App} app
 * @returns {Tab}
 */
export function playTab(app) {
  const [side, level] = [find("side", HTMLSelectElement), find("level", HTMLSelectElement)];
  const isUsers = (/** @type {number} */ ply) => side.value === "both" || side.value === (ply % 2 === 0 ? "white" : "black");
  offer(level, app.library.levels.map((name, index) => ({ id: index + 1, name })));
  level.value = "3";

  side.addEventListener("change", () => {
    app.board.isFlipped = side.value === "black";
    app.refresh();
  });
  onClick("new-game", () => app.load({ variant: app.game.loaded.variant, rules: app.game.loaded.rules, fen: null, moves: [] }));
  onClick("take-back", async () => {
    let turn = app.game.shown.parent;
    if (turn && !isUsers(turn.ply)) turn = turn.parent;
    if (turn) turn.children = [];
    await app.game.go(turn);
  });

  return {
    forgets: true,
    mayMove: () => isUsers(app.game.state.ply),
    async show(signal) {
      const { game } = app;
      // An earlier position is only being looked at.
      if (game.state.outcome || isUsers(game.state.ply) || game.shown.children.length > 0) return;
      say("The bot is thinking…");
      const pause = new Promise((resume) => setTimeout(resume, PAUSE_MS));
      const answer = (/** @type {{uci: string}} */ { uci }) => attempt(pause.then(() => (signal.aborted ? undefined : game.play(uci))));
      await listen("move", { ...game.place(), net: app.net(), level: Number(level.value) }, signal, answer);
    },
  };
}
