// A game against the bot, between two people at one board, or with a friend by link.

import { listen } from "./api.js";
import { newGame, startOf } from "./app.js";
import { showStatus } from "./banner.js";
import { capitalised, counted, element, find, offer } from "./dom.js";
import { copyLink, hasNewsForFriend, startMatch } from "./friend.js";
import { moveName } from "./moves.js";
import { attempt, notify, on, onSingleClick } from "./notice.js";
import { review } from "./review.js";
import { remember, settings, store } from "./storage.js";

/** @import { Move, NetId, Rules } from "./answers.js" */
/** @import { App, Tab, View } from "./app.js" */
/** @import { Board } from "./board.js" */
/** @import { Game, Side } from "./game.js" */

/** The bot waits this long, so that the user's own move can be seen to end. */
const PAUSE_MS = 450;
/** Strong enough to be trusted, and still quick. */
const HINT_LEVEL = 7;

/**
 * The move that the bot would make where the game stands.
 * @param {Game} game
 * @param {{net: NetId | null, level: number}} player
 * @param {AbortSignal} signal
 * @returns {Promise<Move>}
 */
async function botMove(game, player, signal) {
  /** @type {Move[]} */
  const answers = [];
  await listen(
    "move",
    { ...game.place(game.head), ...player },
    signal,
    (/** @type {Move} */ move) => answers.push(move),
  );
  if (!answers[0]?.uci) throw new Error("The bot found no move.");
  return answers[0];
}

/** Makes the bot's moves. It thinks on while the user looks through earlier positions. */
class Bot {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.search = new AbortController();
    /** @type {object | null} The node for which it is thinking. */
    this.head = null;
  }

  /** @returns {void} */
  stop() {
    this.search.abort();
    this.head = null;
  }

  /**
   * Starts to think if it is the bot's turn, and stops if it is not.
   * @param {Game} game
   * @param {Rules} rules
   * @returns {Promise<void>}
   */
  async update(game, rules) {
    const { head } = game;
    if (game.awaitsBot() && head === this.head) return;
    this.stop();
    if (!game.awaitsBot()) return;
    this.search = new AbortController();
    this.head = head;
    const { signal } = this.search;
    const level = Number(settings.level);
    try {
      const pause = new Promise((resume) => setTimeout(resume, PAUSE_MS));
      const [move] = await Promise.all([
        botMove(game, { net: this.app.net(rules), level }, signal),
        pause,
      ]);
      if (signal.aborted || game.head !== head || !game.awaitsBot()) return;
      game.play(move, level);
    } finally {
      // After a failure, the next update tries again.
      if (!signal.aborted) this.head = null;
    }
    // A game is stored from the user's first move on.
    await (game.isKept() ? this.app.commit(game) : this.app.show());
  }
}

/**
 * @param {App} app
 * @returns {Promise<void>}
 */
async function reviewGame(app) {
  await app.replace("analyse", app.analysisOfGame());
  await review.run(app);
}

/**
 * Says what the banner cannot know: that the game is elsewhere, is over, or waits for the bot.
 * @param {App} app
 * @param {View} view
 * @returns {void}
 */
function showGameStatus(app, { node, state }) {
  const { game } = app;
  if (node !== game.head) {
    const place = node.parent ? `after ${moveName(node)}` : "at the start";
    const text = `This is the position ${place}, ${counted(game.head.ply - node.ply, "ply", "plies")} ago.`;
    showStatus(text, {
      kind: "earlier",
      action: { label: "Back to the game", work: () => app.go(game.head) },
    });
  } else if (game.ending) {
    const { winner } = game.ending;
    const verdict =
      game.side === "both" || !winner ? "" : `You ${winner === game.side ? "won" : "lost"}. `;
    const action = { label: "Review the game", work: () => reviewGame(app) };
    const words = state.ending?.words ?? `${capitalised(winner ?? "nobody")} wins by resignation.`;
    showStatus(verdict + words, { kind: "ending", action });
  } else if (game.awaitsBot()) {
    showStatus("The bot is thinking…");
  } else if (hasNewsForFriend(game)) {
    const action = { label: "Copy the link", work: copyLink };
    showStatus("It is your friend's move. Send them the link.", { action });
  }
}

/**
 * @param {App} app
 * @param {View} view
 * @returns {void}
 */
function showControls(app, { node, rules }) {
  const { game } = app;
  const enabled = {
    "take-back": game.canTakeBack(),
    redo: !game.ending && game.head.children.length > 0,
    hint: !game.ending && !game.match && node === game.head && game.isUsersTurn(node),
    resign: !game.ending && game.head !== game.root,
  };
  for (const [id, isEnabled] of Object.entries(enabled)) {
    find(id, HTMLButtonElement).disabled = !isEnabled;
  }
  find("side", HTMLSelectElement).value = settings.side;
  const levels = app.library.levels.map((label, index) => ({ value: String(index + 1), label }));
  offer(find("level", HTMLSelectElement), levels, settings.level);
  element("next-side").hidden = settings.side === game.side;
  element("no-net").hidden = app.net(rules) !== null || game.side === "both" || !!game.match;
}

/**
 * @param {App} app
 * @param {Board} board
 * @returns {Promise<void>}
 */
async function hint(app, board) {
  const view = app.currentView();
  if (!view) return;
  const { uci, san } = await botMove(
    app.game,
    { net: app.net(view.rules), level: HINT_LEVEL },
    app.work.signal,
  );
  board.drawArrows([{ uci, weight: 1 }]);
  notify(`Try ${san}.`, { isBrief: true });
}

/**
 * A game in which the user has moved keeps its sides, and the choice waits for the next.
 * @param {App} app
 * @returns {Promise<void>}
 */
async function chooseSide(app) {
  remember({ side: /** @type {Side} */ (find("side", HTMLSelectElement).value) });
  const { game } = app;
  const hasBegun = game.isKept() && game.root.children.length > 0;
  if (hasBegun) return app.show();
  if (game.match) return startMatch(app);
  return app.open("play", newGame(game.start()), { isNewEntry: false });
}

/**
 * @param {App} app
 * @param {Board} board
 * @returns {Tab}
 */
export function playTab(app, board) {
  const bot = new Bot(app);
  const change = (/** @type {(game: Game) => void} */ act) => () => {
    act(app.game);
    return app.commit(app.game);
  };
  on("side", "change", () => chooseSide(app));
  on("level", "change", () => remember({ level: find("level", HTMLSelectElement).value }));
  onSingleClick("new-game", async () =>
    app.replace("play", newGame(await startOf(app.game.ruleset))),
  );
  on(
    "take-back",
    "click",
    change((game) => game.takeBack()),
  );
  on(
    "redo",
    "click",
    change((game) => game.redo()),
  );
  on(
    "resign",
    "click",
    change((game) => game.resign()),
  );
  on("hint", "click", () => hint(app, board));
  on("analyse-game", "click", () => app.replace("analyse", app.analysisOfGame()));

  return {
    tree: () => app.game,
    hide: () => bot.stop(),
    obstacle() {
      const { game } = app;
      if (game.cursor !== game.head) {
        return "This is an earlier position. Go back to the game, or try moves in Analyse.";
      }
      if (game.ending) return "The game is over.";
      if (hasNewsForFriend(game)) return "It is your friend's move.";
      return game.awaitsBot() ? "It is the bot's move." : null;
    },
    async show(view, signal) {
      const { game } = app;
      const { head } = game;
      const { ending } = await app.stateOf(game, head);
      if (signal.aborted) return;
      if (ending && !game.ending) {
        game.end(ending);
        if (game.isKept()) store(game);
        // The players' line and the earlier games give the result too.
        return app.show();
      }
      showControls(app, view);
      showGameStatus(app, view);
      attempt(() => bot.update(game, view.rules));
    },
  };
}
