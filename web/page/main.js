// Puts the page together.

import { analyseTab } from "./analyse.js";
import { ask } from "./api.js";
import { Board } from "./board.js";
import { attempt, find, offer, onClick, say } from "./dom.js";
import { exploreTab } from "./explore.js";
import { endOfLine, Game } from "./game.js";
import { showMoves } from "./moves.js";
import { playTab } from "./play.js";
import { showPhase, showRules } from "./rules.js";
import { watchTab } from "./watch.js";

/** @import { Library, Loaded } from "./api.js" */
/** @import { Tab } from "./game.js" */

const variants = find("variant", HTMLSelectElement);
const nets = find("net", HTMLSelectElement);

export class App {
  /**
   * @param {Library} library
   * @param {Game} game
   */
  constructor(library, game) {
    this.library = library;
    this.game = game;
    this.work = new AbortController();
    this.loads = 0;
    const mayMove = () => this.tabs[this.tabName()].mayMove() && this.game.current === this.game.shown;
    this.board = new Board(game.rules, game.state, { mayMove, play: (uci) => attempt(this.play(uci)) });
    /** @type {Record<string, Tab>} */
    this.tabs = { play: playTab(this), analyse: analyseTab(this), explore: exploreTab(this), watch: watchTab(this) };
  }

  /** @returns {string} */
  tabName() {
    return Object.keys(this.tabs).find((name) => location.hash === `#${name}`) ?? "play";
  }

  /**
   * Makes the user's move.
   * @param {string} uci
   * @returns {Promise<void>}
   */
  async play(uci) {
    if (this.tabs[this.tabName()].forgets) this.game.shown.children = [];
    await this.game.play(uci);
  }

  /** @returns {number | null} */
  net() {
    return nets.value ? Number(nets.value) : null;
  }

  /**
   * @param {Loaded} loaded
   * @returns {Promise<void>}
   */
  async load(loaded) {
    const ticket = ++this.loads;
    const game = await Game.open(loaded, (isStep) => game === this.game && this.refresh(isStep));
    if (ticket !== this.loads) return;
    if (nets.length === 0 || loaded.variant !== this.game.loaded.variant) {
      offer(nets, [...this.library.variants[loaded.variant].nets, { id: "", name: "no net" }]);
    }
    this.game = game;
    variants.value = String(loaded.variant);
    showRules(game.rules);
    this.refresh();
    if (loaded.notes?.length) say(`Note: ${loaded.notes.join("; ")}.`);
  }

  /**
   * Draws the position, and lets the open tab work on it.
   * @param {boolean} [isStep]
   * @returns {void}
   */
  refresh(isStep = false) {
    const [{ rules, state }, open] = [this.game, this.tabName()];
    this.work.abort();
    this.work = new AbortController();
    document.body.dataset.tab = open;
    for (const name of Object.keys(this.tabs)) {
      find(`${name}-panel`, HTMLElement).hidden = name !== open;
      document.querySelector(`nav a[href="#${name}"]`)?.setAttribute("aria-current", String(name === open));
    }
    find("exchange", HTMLElement).hidden = open !== "analyse";
    this.board.show(rules, state, isStep);
    showPhase(state.phase);
    showMoves(this.game);
    say(state.outcome ? `${state.outcome}.` : `${state.turn === "white" ? "White" : "Black"} to move${state.check ? ", in check" : ""}.`);
    attempt(this.tabs[open].show(this.work.signal));
  }
}

/**
 * @param {App} app
 * @returns {void}
 */
function listenToControls(app) {
  const flip = () => {
    app.board.isFlipped = !app.board.isFlipped;
    app.refresh();
  };
  /** @type {[string, string[], () => Promise<void> | void][]} */
  const controls = [
    ["first", ["ArrowUp", "Home"], () => app.game.go(app.game.root)],
    ["back", ["ArrowLeft"], () => app.game.go(app.game.current.parent)],
    ["forward", ["ArrowRight"], () => app.game.go(app.game.current.children[0])],
    ["last", ["ArrowDown", "End"], () => app.game.go(endOfLine(app.game.current))],
    ["flip", ["f", "F"], flip],
  ];
  controls.forEach(([id, , work]) => onClick(id, work));
  document.addEventListener("keydown", (event) => {
    const control = controls.find(([, keys]) => keys.includes(event.key));
    const isTyping = event.target instanceof Element && event.target.matches("input:not([type]), textarea, select");
    if (!control || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    find(control[0], HTMLElement).click();
  });

  const typed = find("typed", HTMLInputElement);
  const playTyped = async () => {
    const { game } = app;
    /** @type {{uci: string}} */
    const { uci } = await ask("read-move", { ...game.place(), text: typed.value });
    typed.value = "";
    await app.play(uci);
  };
  typed.addEventListener("keydown", ({ key }) => key === "Enter" && app.board.player.mayMove() && attempt(playTyped()));
  variants.addEventListener("change", () => attempt(app.load({ variant: Number(variants.value), rules: [], fen: null, moves: [] })));
  nets.addEventListener("change", () => app.refresh());
  window.addEventListener("hashchange", () => app.refresh());
}

/** @returns {Promise<void>} */
async function start() {
  /** @type {Library} */
  const library = await ask("library");
  const first = { variant: 0, rules: [], fen: null, moves: [] };
  const app = new App(library, await Game.open(first, () => {}));
  offer(variants, library.variants.map(({ name }, id) => ({ id, name })));
  listenToControls(app);
  await app.load(first);
}

attempt(start());
