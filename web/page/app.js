// The page's one model of state, and the one path by which it gets on screen.
//
// There is a played game, and apart from it an analysis. Each tab shows one of them. An action
// changes a tree at once, stores it, and calls `show`. That asks the server about the position at
// the tree's cursor, and hands the resulting view to every part of the page. So a request that fails
// loses nothing: the next `show` catches up.

import { writeAddress } from "./address.js";
import { ask, Offline } from "./api.js";
import { ANALYSIS_SUFFIX, Game } from "./game.js";
import { attempt, dismiss, notify } from "./notice.js";
import { remember, restore, setAside, settings, store } from "./storage.js";
import { rulesetKey, Tree } from "./tree.js";

/** @import { Library, Loaded, Move, NetId, Rules, Ruleset, State } from "./answers.js" */
/** @import { Node, SavedTree } from "./tree.js" */

/**
 * @typedef {object} View What is on screen.
 * @property {Tree} tree
 * @property {Node} node
 * @property {Rules} rules
 * @property {State} state
 * @property {boolean} isStep Whether it is one move on from the view before it.
 */

/**
 * @typedef {object} Tab
 * @property {() => Tree} tree
 * @property {(view: View, signal: AbortSignal) => Promise<void> | void} show The signal ends with the view.
 * @property {() => void} [hide] Ends any work that outlives a view.
 * @property {() => string | null} [obstacle] Why the user cannot move now, if they cannot.
 * @property {(square: string, isPress: boolean) => void} [touch] Takes over presses and releases on the board.
 */

/** @typedef {(view: View) => void} Part Draws a part of the page that all tabs share. */

/**
 * Turns the board and the menu of sides to a game that is being opened.
 * @param {Game} game
 * @returns {void}
 */
function takeSeat({ side }) {
  remember(side === "both" ? { side } : { side, isFlipped: side === "black" });
}

export class App {
  /**
   * @param {Library} library
   * @param {Game} game
   * @param {Tree} analysis
   */
  constructor(library, game, analysis) {
    this.library = library;
    this.game = game;
    this.analysis = analysis;
    /** @type {Record<string, Tab>} */
    this.tabs = {};
    /** @type {Part[]} */
    this.parts = [];
    this.tabName = "play";
    /** @type {View | null} */
    this.view = null;
    /** Ends the work on the view. */
    this.work = new AbortController();
    /** Counts the requests to open a tree, of which only the last may win. */
    this.navigations = 0;
    /** Whether the next address is a new entry of the browser's history. */
    this.owesEntry = false;
    /** Counts the times that the learned net has changed under its name. */
    this.netVersion = 0;
    /** @type {Map<string, Rules>} By the ruleset's key. */
    this.knownRules = new Map();
    /** @type {WeakMap<Node, State>} */
    this.knownStates = new WeakMap();
  }

  /** @returns {Tab} */
  get tab() {
    return this.tabs[this.tabName];
  }

  /** @returns {Tree} */
  get tree() {
    return this.tab.tree();
  }

  /**
   * The net that the user chose if it fits, or else the first that does.
   * @param {Rules} rules
   * @returns {NetId | null}
   */
  net(rules) {
    if (settings.net === "") return null;
    return (rules.nets.find(({ name }) => name === settings.net) ?? rules.nets.at(0))?.id ?? null;
  }

  /**
   * @param {Ruleset} ruleset
   * @returns {Promise<Rules>}
   */
  async rulesOf(ruleset) {
    const key = rulesetKey(ruleset);
    /** @type {Rules} */
    const rules = this.knownRules.get(key) ?? (await ask("rules", ruleset));
    this.knownRules.set(key, rules);
    return rules;
  }

  /**
   * @param {Tree} tree
   * @param {Node} node
   * @returns {Promise<State>}
   */
  async stateOf(tree, node) {
    /** @type {State} */
    const state = this.knownStates.get(node) ?? (await ask("position", tree.place(node)));
    this.knownStates.set(node, state);
    return state;
  }

  /**
   * Puts the open tab's tree on screen.
   * @returns {Promise<void>}
   */
  async show() {
    this.work.abort();
    this.work = new AbortController();
    const { signal } = this.work;
    const { tree } = this;
    const node = tree.cursor;
    try {
      const [rules, state] = await Promise.all([
        this.rulesOf(tree.ruleset),
        this.stateOf(tree, node),
      ]);
      if (signal.aborted) return;
      this.view = { tree, node, rules, state, isStep: node.parent === this.view?.node };
    } catch (error) {
      // The server will never show this position, so the board must not wait for it.
      if (!signal.aborted && !(error instanceof Offline) && this.view?.tree === tree) {
        tree.cursor = this.view.node;
      }
      throw error;
    }
    const { view } = this;
    writeAddress(this.tabName, view, this.owesEntry);
    this.owesEntry = false;
    for (const part of this.parts) part(view);
    attempt(() => this.tab.show(view, signal));
  }

  /**
   * Stores a tree that the user has changed, and shows it.
   * @param {Tree} tree
   * @returns {Promise<void>}
   */
  async commit(tree) {
    store(tree);
    this.rememberOpenTrees();
    await this.show();
  }

  /** @returns {void} */
  rememberOpenTrees() {
    remember({ game: this.game.id, analysis: this.analysis.id });
  }

  /**
   * @param {Node | null | undefined} node
   * @returns {Promise<void>}
   */
  async go(node) {
    if (!node) return;
    this.tree.cursor = node;
    await this.show();
  }

  /**
   * The view, unless the tree has moved on and the screen has yet to follow.
   * @returns {View | null}
   */
  currentView() {
    return this.view?.node === this.tree.cursor ? this.view : null;
  }

  /** @returns {boolean} */
  mayMove() {
    return this.currentView() !== null && !this.tab.obstacle?.();
  }

  /**
   * Makes the user's move in the position on view.
   * @param {string} uci
   * @returns {Promise<void>}
   */
  async play(uci) {
    const view = this.currentView();
    if (!view || !this.mayMove()) return;
    const { tree, node, state } = view;
    /** @type {Move | undefined} */
    const move = state.legal.find((legal) => legal.uci === uci);
    if (!move) {
      throw new Error(
        state.barred.find((barred) => barred.uci === uci)?.why ?? "That move is not legal here.",
      );
    }
    dismiss();
    if (tree instanceof Game) {
      tree.play(move);
    } else {
      tree.cursor = tree.add(node, move);
    }
    await this.commit(tree);
  }

  /**
   * The tree with this id, whether it is open, stored, or a game's untouched analysis.
   * @param {string | undefined} id
   * @returns {Tree | undefined}
   */
  findTree(id) {
    if (!id) return undefined;
    const found = [this.game, this.analysis].find((open) => open.id === id) ?? restore(id);
    if (found || !id.endsWith(ANALYSIS_SUFFIX)) return found;
    const game = this.findTree(id.slice(0, -ANALYSIS_SUFFIX.length));
    return game instanceof Game ? game.analysis() : undefined;
  }

  /**
   * The played game as a tree to analyse, with any variations that the user has tried in it. An
   * analysis whose main line they have changed is work of its own, and stays as it is.
   * @returns {Tree}
   */
  analysisOfGame() {
    const found = this.findTree(this.game.id + ANALYSIS_SUFFIX);
    const earlier = found?.isKept() ? found : undefined;
    const hasLeft = earlier?.hasLeftGame();
    if (earlier && hasLeft) setAside(earlier);
    const tree = this.game.analysis(hasLeft ? undefined : earlier);
    if (tree.isKept()) store(tree);
    return tree;
  }

  /**
   * Calls off any earlier request to open a tree that is still waiting for the server.
   * @returns {() => boolean} Whether no later one has been made.
   */
  claimNavigation() {
    const number = ++this.navigations;
    return () => number === this.navigations;
  }

  /**
   * Opens a tab on a tree. The tree that this replaces stays among the earlier games.
   * @param {string} tabName
   * @param {Tree} tree
   * @param {{isNewEntry?: boolean}} [manner] Whether Back shall undo it.
   * @returns {Promise<void>}
   */
  async open(tabName, tree, { isNewEntry = true } = {}) {
    const isCurrent = this.claimNavigation();
    // A tree that the server refuses must not take the place of one that works.
    await Promise.all([this.rulesOf(tree.ruleset), this.stateOf(tree, tree.cursor)]);
    if (!isCurrent()) return;
    if (tabName !== this.tabName) this.tab.hide?.();
    if (tree instanceof Game) {
      if (tree !== this.game) takeSeat(tree);
      this.game = tree;
    } else if (tabName !== "watch") {
      this.analysis = tree;
    }
    this.tabName = tabName;
    this.owesEntry = isNewEntry;
    this.rememberOpenTrees();
    dismiss();
    await this.show();
  }

  /**
   * Opens a new tree, and offers the way back to any work that it replaces.
   * @param {string} tabName
   * @param {Tree} tree
   * @param {{isNewEntry?: boolean, cause?: string}} [manner] The cause is told if the user may not
   *   have expected another tree.
   * @returns {Promise<void>}
   */
  async replace(tabName, tree, { isNewEntry, cause } = {}) {
    const before = this.tabs[tabName].tree();
    await this.open(tabName, tree, { isNewEntry });
    if (this.tree !== tree || tree.id === before.id) return;
    if (!before.isKept()) {
      if (cause) notify(cause, { isBrief: true });
      return;
    }
    const kept = `The last ${before instanceof Game ? "game" : "analysis"} is kept under “Earlier games”.`;
    notify(cause ? `${cause} ${kept}` : kept, {
      action: { label: "Undo", work: () => this.open(tabName, this.findTree(before.id) ?? before) },
    });
  }

  /**
   * Goes to a tab. The analysis follows the played game, unless it holds other work.
   * @param {string} tabName
   * @returns {Promise<void>}
   */
  async switchTo(tabName) {
    if (tabName === this.tabName) return;
    const tree = this.tabs[tabName].tree();
    const isOfGame =
      this.analysis.id === this.game.id + ANALYSIS_SUFFIX && !this.analysis.hasLeftGame();
    const holdsOtherWork = this.analysis.isKept() && !isOfGame;
    const follows = this.tabName === "play" && tree === this.analysis && !holdsOtherWork;
    await this.open(tabName, follows ? this.analysisOfGame() : tree);
  }
}

/**
 * A variant's first position, which some variants shuffle.
 * @param {Ruleset} ruleset
 * @returns {Promise<Loaded>}
 */
export function startOf(ruleset) {
  return ask("line", ruleset);
}

/**
 * @param {Loaded} start
 * @returns {Game}
 */
export function newGame(start) {
  return new Game({ ...start, play: { side: settings.side } });
}

/**
 * A tree that came from outside. It counts as the user's work, and so is stored.
 * @param {SavedTree} loaded
 * @returns {Tree}
 */
export function keptTree(loaded) {
  const tree = new Tree(loaded);
  store(tree);
  return tree;
}
