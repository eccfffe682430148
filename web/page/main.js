// Puts the page together. app.js explains how it works.

import { followAddress } from "./address.js";
import { analyseTab } from "./analyse.js";
import { ask, connection } from "./api.js";
import { App, newGame, startOf } from "./app.js";
import { showBanner } from "./banner.js";
import { Board } from "./board.js";
import { navigation, typedMoves } from "./controls.js";
import { element } from "./dom.js";
import { editorTab } from "./editor.js";
import { exchange } from "./exchange.js";
import { exploreTab } from "./explore.js";
import { friendPanel } from "./friend.js";
import { Game } from "./game.js";
import { BoardInput } from "./input.js";
import { moveList } from "./moves.js";
import { attempt } from "./notice.js";
import { playTab } from "./play.js";
import { rulesPanel } from "./rules.js";
import { earlierGames } from "./saved.js";
import { sitePart } from "./site.js";
import { remember, restore, settings } from "./storage.js";
import { rulesetKey } from "./tree.js";
import { variantMenu } from "./variants.js";
import { watchTab } from "./watch.js";
import { workshopPanel } from "./workshop.js";

/** @import { Library } from "./answers.js" */
/** @import { Tree } from "./tree.js" */

/**
 * A stored tree, if this server can show it.
 * @param {string | undefined} id
 * @returns {Promise<Tree | undefined>}
 */
async function usableTree(id) {
  const tree = id ? restore(id) : undefined;
  if (!tree) return undefined;
  tree.cursor = tree.endOfLine();
  return ask("position", tree.place(tree.cursor)).then(
    () => tree,
    () => undefined,
  );
}

/**
 * The model as the user left it, unless the server has since been started for another variant.
 * @returns {Promise<App>}
 */
async function restoredApp() {
  /** @type {Library} */
  const library = await ask("library");
  const served = library.variants[0].ruleset;
  if (settings.served !== rulesetKey(served)) {
    remember({ served: rulesetKey(served), ruleset: served, game: undefined, analysis: undefined });
  }
  const [lastGame, lastAnalysis] = await Promise.all(
    [settings.game, settings.analysis].map(usableTree),
  );
  const start = () => startOf(settings.ruleset ?? served).catch(() => startOf(served));
  const game = lastGame instanceof Game ? lastGame : newGame(await start());
  return new App(library, game, lastAnalysis ?? game.analysis());
}

/**
 * Catches up with a server that is back, and may have been started with other nets and games.
 * @param {App} app
 * @returns {Promise<void>}
 */
async function reconnect(app) {
  app.library = await ask("library");
  app.knownRules.clear();
  await (app.view ? app.show() : followAddress(app));
}

/** @type {App | undefined} */
let running;

/** @returns {Promise<void>} */
async function start() {
  const app = await restoredApp();
  running = app;
  const board = new Board();
  const input = new BoardInput(app, board);
  app.tabs = {
    play: playTab(app, board),
    analyse: analyseTab(app, board),
    edit: editorTab(app, board),
    explore: exploreTab(app, board),
    watch: watchTab(app),
  };
  app.parts = [
    sitePart(app),
    navigation(app),
    variantMenu(app),
    showBanner,
    (view) => input.show(view),
    moveList(app),
    rulesPanel(),
    earlierGames(app),
    typedMoves(app),
    friendPanel(app),
    workshopPanel(app),
  ];
  exchange(app);
  window.addEventListener("popstate", () => attempt(() => followAddress(app)));
  await followAddress(app);
}

connection.addEventListener("lost", () => (element("offline").hidden = false));
connection.addEventListener("restored", () => {
  element("offline").hidden = true;
  attempt(() => (running ? reconnect(running) : start()));
});
// The server's token is in a cookie by now, and should not go into copied links.
if (location.search) history.replaceState(history.state, "", location.pathname + location.hash);
attempt(start);
