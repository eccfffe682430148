// The opening tree of a run, a PGN file, or the shipped games.

import { ask, siteName } from "./api.js";
import { broughtFile } from "./brought.js";
import { barParts, counted, element, find, html, offer, percent } from "./dom.js";
import { attempt, button, explain, on } from "./notice.js";
import { remember, settings } from "./storage.js";
import { Tree } from "./tree.js";
import { chooseVariant } from "./variants.js";

/** @import { Choice, Color, Explored, Loaded, Place, PlayedMove } from "./answers.js" */
/** @import { App, Tab, View } from "./app.js" */
/** @import { Board } from "./board.js" */

/**
 * @typedef {object} Source Games to explore.
 * @property {string} name
 * @property {boolean} isBrought Whether it is a file that was opened here, and not the server's.
 * @property {(place: Place, signal: AbortSignal) => Promise<Explored>} explore
 */

/** How often the page asks whether the source has changed. */
const POLL_MS = 3000;
/** A count that takes longer than this is announced. */
const SLOW_MS = 200;
/** A move with fewer games is too little known to be starred, or to deny another its star. */
const MIN_GAMES = 20;

/**
 * @param {number} seconds
 * @returns {string}
 */
function ago(seconds) {
  if (seconds < 120) return seconds < 2 ? "just now" : `${seconds} seconds ago`;
  return seconds < 7200
    ? `${Math.round(seconds / 60)} minutes ago`
    : `${Math.round(seconds / 3600)} hours ago`;
}

/**
 * @param {Explored} explored
 * @param {Source} source
 * @returns {string}
 */
function describeCount({ total, games, moves, ageSeconds, isCurrent }, { isBrought }) {
  const origin = isBrought || siteName ? "" : ", which come with the program";
  const age = ageSeconds === null ? origin : `, counted ${ago(ageSeconds)}`;
  const newer = isCurrent ? "" : " Newer games will be counted soon.";
  const forced = moves.reduce((sum, move) => sum + move.forced, 0);
  const chosen = `Of those, ${(games - forced).toLocaleString("en")} chose a move here.`;
  const others = forced > 0 ? ` In ${forced.toLocaleString("en")} the move was forced.` : "";
  return `${counted(total, "game")} in all${age}. ${chosen}${others}${newer}`;
}

/**
 * The move whose interval lies wholly above those of all other well-tried moves, if there is one.
 * @param {PlayedMove[]} moves
 * @param {Color} mover
 * @returns {PlayedMove | undefined}
 */
function surelyBest(moves, mover) {
  const tried = moves.flatMap((move) => {
    if (!move.interval || move.games < MIN_GAMES) return [];
    const [low, high] = move.interval;
    return [mover === "white" ? { move, low, high } : { move, low: 1 - high, high: 1 - low }];
  });
  if (tried.length < 2) return undefined;
  return tried.find((own) => tried.every((other) => other === own || own.low > other.high))?.move;
}

/**
 * @param {PlayedMove} move
 * @param {boolean} isBest
 * @returns {HTMLElement}
 */
function row(move, isBest) {
  const finished = Math.max(1, move.white_wins + move.draws + move.black_wins);
  const { interval } = move;
  const share = move.games > move.forced ? percent(move.share) : "forced";
  const cells = [
    [
      html("button", {}, move.san),
      isBest ? html("span", { class: "best", title: "Surely the best for its side" }, " ★") : "",
    ],
    [move.games.toLocaleString("en"), html("span", { class: "quiet" }, ` ${share}`)],
    [
      html(
        "div",
        { class: "bar" },
        ...barParts([
          move.white_wins / finished,
          move.draws / finished,
          move.black_wins / finished,
        ]),
      ),
    ],
    [move.white_score === null ? "–" : percent(move.white_score, 1)],
    [interval ? `${(100 * interval[0]).toFixed(0)}–${percent(interval[1])}` : "–"],
  ];
  return html("tr", { "data-uci": move.uci }, ...cells.map((parts) => html("td", {}, ...parts)));
}

/**
 * @param {Explored} explored
 * @param {Color} mover
 * @returns {HTMLElement}
 */
function table({ moves, depth }, mover) {
  if (moves.length === 0) {
    return html(
      "p",
      { class: "quiet" },
      `No game has a move here. Games are counted to ply ${depth}.`,
    );
  }
  const titles = ["Move", "Games", "White, draw, Black", "White's score", "95%"];
  const heading = html("tr", {}, ...titles.map((title) => html("th", {}, title)));
  const best = surelyBest(moves, mover);
  const rows = moves.toSorted((a, b) => b.games - a.games).map((move) => row(move, move === best));
  return html("table", {}, html("thead", {}, heading), html("tbody", {}, ...rows));
}

/**
 * The move of the row that an event is in.
 * @param {Event} event
 * @returns {string | undefined}
 */
function moveAt({ target }) {
  return target instanceof Element ? target.closest("tr")?.dataset.uci : undefined;
}

/**
 * @param {Choice} choice
 * @returns {Source}
 */
function servedSource({ id, name }) {
  return {
    name,
    isBrought: false,
    explore: (place, signal) => ask("explore", { ...place, source: id }, signal),
  };
}

/**
 * Lists the positions in which the games start, unless all start where the tree does.
 * @param {Explored} explored
 * @param {Tree} tree
 * @returns {void}
 */
function showStarts({ starts = [] }, tree) {
  const choices = starts.map(({ fen, games }) => ({
    value: fen,
    label: `${counted(games, "game")}: ${fen}`,
  }));
  if (!starts.some(({ fen }) => fen === tree.fen)) {
    choices.unshift({ value: "", label: "other positions: choose one" });
  }
  offer(find("tree-start", HTMLSelectElement), choices, tree.fen);
  element("tree-starts").hidden = choices.length < 2;
}

class Explorer {
  /**
   * @param {App} app
   * @param {Board} board
   */
  constructor(app, board) {
    this.app = app;
    this.list = element("tree");
    /** The moves that the table shows. It is empty while the table is of another position. */
    this.drawn = "";
    this.list.addEventListener("click", (event) => {
      const uci = moveAt(event);
      // The second click of a double click would land on the next position's table.
      if (uci && event.detail <= 1 && this.drawn) attempt(() => app.play(uci));
    });
    for (const type of ["pointerover", "focusin", "pointerleave"]) {
      this.list.addEventListener(type, (event) =>
        board.drawArrows([{ uci: moveAt(event) ?? "", weight: 1 }]),
      );
    }
  }

  /**
   * Puts a text in the table's place, and leaves nothing of the last source's figures.
   * @param {string} text
   * @param {string} [style]
   * @returns {void}
   */
  tell(text, style = "quiet") {
    this.drawn = "";
    this.list.replaceChildren(html("p", { class: style }, text));
    element("tree-count").textContent = "";
    element("tree-warnings").replaceChildren();
    element("tree-starts").hidden = true;
  }

  /**
   * @param {Explored} explored
   * @param {Source} source
   * @param {Color} mover
   * @returns {void}
   */
  draw(explored, source, mover) {
    const { list } = this;
    element("tree-count").textContent = describeCount(explored, source);
    element("tree-depth").textContent = String(explored.depth);
    element("tree-warnings").replaceChildren(
      ...explored.warnings.map((warning) => html("li", {}, warning)),
    );
    const moves = JSON.stringify(explored.moves);
    if (moves === this.drawn) return;
    const focused = list.contains(document.activeElement) && document.activeElement?.textContent;
    const scrolled = this.drawn ? list.scrollTop : 0;
    list.replaceChildren(table(explored, mover));
    list.scrollTop = scrolled;
    const buttons = [...list.querySelectorAll("button")];
    const kept = this.drawn
      ? buttons.find(({ textContent }) => textContent === focused)
      : undefined;
    if (focused) (kept ?? buttons.at(0))?.focus({ preventScroll: true });
    this.drawn = moves;
  }

  /**
   * Begins a new analysis in a position where games start.
   * @param {string} fen
   * @param {{isNewEntry?: boolean}} [manner]
   * @returns {Promise<void>}
   */
  async startFrom(fen, manner) {
    const { app } = this;
    const isCurrent = app.claimNavigation();
    /** @type {Loaded} */
    const start = await ask("line", { ...app.analysis.ruleset, fen });
    if (isCurrent()) await app.replace("explore", new Tree(start), manner);
  }

  /**
   * @param {View} view
   * @param {Source} source
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async update({ tree, node, state }, source, signal) {
    const explored = await source.explore(tree.place(node), signal);
    const { starts = [], games } = explored;
    const isBlank = !tree.isKept() && tree.root.children.length === 0;
    // A board with nothing of the user's on it goes to where the games are.
    if (
      isBlank &&
      games === 0 &&
      starts.length > 0 &&
      starts.every(({ fen }) => fen !== tree.fen)
    ) {
      return this.startFrom(starts[0].fen, { isNewEntry: false });
    }
    this.draw(explored, source, state.turn);
    showStarts(explored, tree);
  }

  /**
   * Shows a source's moves, and keeps them current for as long as the view lasts.
   * @param {View} view
   * @param {Source} source
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async follow(view, source, signal) {
    this.drawn = "";
    const slow = setTimeout(() => signal.aborted || this.tell("Counting the games…"), SLOW_MS);
    do {
      try {
        await this.update(view, source, signal);
      } catch (error) {
        if (!signal.aborted) this.tell(explain(error), "error");
      }
      clearTimeout(slow);
      if (source.isBrought) return;
      do await new Promise((resume) => setTimeout(resume, POLL_MS));
      while (document.hidden && !signal.aborted);
    } while (!signal.aborted);
  }

  /**
   * Offers the sources whose games are of other variants.
   * @param {Choice[]} own
   * @returns {void}
   */
  showOthers(own) {
    const { app } = this;
    const others = app.library.variants.flatMap(({ name: variant, ruleset, sources }) => {
      const work = (/** @type {string} */ source) => {
        remember({ source });
        return chooseVariant(app, ruleset);
      };
      const foreign = sources.filter(({ id }) => !own.some((source) => source.id === id));
      return foreign.map(({ name }) =>
        button({ label: `${name} (${variant})`, work: () => work(name) }),
      );
    });
    element("other-sources").replaceChildren(
      ...(others.length > 0 ? ["Games of other variants:", ...others] : []),
    );
  }
}

/**
 * @param {App} app
 * @param {Board} board
 * @returns {Tab}
 */
export function exploreTab(app, board) {
  const explorer = new Explorer(app, board);
  const menu = find("source", HTMLSelectElement);
  const file = broughtFile(app);
  on("tree-start", "change", () => {
    const fen = find("tree-start", HTMLSelectElement).value;
    return fen ? explorer.startFrom(fen) : undefined;
  });
  on("source", "change", () => {
    remember({ source: menu.value });
    explorer.tell("");
    return app.show();
  });

  return {
    tree: () => app.analysis,
    hide: () => explorer.tell(""),
    show(view, signal) {
      const { name: variant, sources: served } = view.rules;
      const sources = [...served.map(servedSource), ...file.sourcesFor(view)];
      const choices = sources.map(({ name }) => ({ value: name, label: name }));
      offer(menu, choices, settings.source);
      explorer.showOthers(served);
      menu.parentElement?.toggleAttribute("hidden", sources.length === 0);
      element("tree-help").hidden = sources.length === 0;
      if (sources.length > 0) return explorer.follow(view, sources[menu.selectedIndex], signal);
      const advice = " Open a PGN file, or give andernach serve a --run DIR or --games FILE.";
      explorer.tell(`There are no games of ${variant}.${app.library.hasServer ? advice : ""}`);
    },
  };
}
