// A game between two friends, who send each other a link after each move.
//
// The link is the page's address, which holds the whole game, and the id of the match. It names no
// side: whoever opens it for the first time has the side that must answer it. From then on their
// browser knows the match, and each new link carries on the game that it has stored.

import { siteName } from "./api.js";
import { startOf } from "./app.js";
import { element, find, html } from "./dom.js";
import { Game, moverAt, other } from "./game.js";
import { button, notify, singleClickButton } from "./notice.js";
import { restore, settings, store } from "./storage.js";
import { newId, pathTo, rulesetKey } from "./tree.js";

/** @import { Color, Loaded } from "./answers.js" */
/** @import { App, Part } from "./app.js" */

/** @type {WeakMap<object, string>} By the game's last node, what was odd about the last link. */
const remarks = new WeakMap();

/**
 * @param {Loaded} loaded
 * @param {string} match
 * @param {Color} side
 * @returns {Game}
 */
function matchGame(loaded, match, side) {
  return new Game({ ...loaded, id: `match-${match}`, play: { side, match } });
}

/**
 * Whether the shorter of two games is the beginning of the longer.
 * @param {Game} first
 * @param {Game} second
 * @returns {boolean}
 */
function agree(first, second) {
  const others = pathTo(second.head);
  return (
    rulesetKey(first.ruleset) === rulesetKey(second.ruleset) &&
    first.fen === second.fen &&
    pathTo(first.head).every(({ uci }, index) => uci === (others[index]?.uci ?? uci))
  );
}

/**
 * Brings the stored game up to date with a link that agrees with it.
 * @param {Game} known
 * @param {Game} linked
 * @returns {void}
 */
function carryOn(known, linked) {
  const { resigner } = linked;
  const isNews = !known.ending && (resigner !== null || linked.head.ply > known.head.ply);
  if (isNews) {
    const newMoves = pathTo(linked.head).slice(pathTo(known.head).length);
    for (const move of newMoves) known.play(move);
    if (resigner) known.resign(resigner);
  } else if (linked.head.ply !== known.head.ply || resigner !== known.resigner) {
    remarks.set(known.head, "That link is out of date, so this is the game as it stands.");
  }
}

/**
 * The game that a friend's link stands for, which is then stored.
 * @param {Game} open The game in the Play tab.
 * @param {Loaded} loaded
 * @param {string} match
 * @param {Color | null} resigner
 * @returns {Game}
 */
export function receiveLink(open, loaded, match, resigner) {
  const mover = moverAt(loaded.ply + loaded.nodes.length - 1);
  // The stored game comes first, since a link often opens in another window.
  const known = [restore(`match-${match}`), open].find(
    /** @returns {tree is Game} */ (tree) => tree instanceof Game && tree.match === match,
  );
  const side = known?.side ?? (resigner ? other(resigner) : mover);
  let game = matchGame(loaded, match, /** @type {Color} */ (side));
  if (resigner) game.resign(resigner);
  if (known && agree(known, game)) {
    carryOn(known, game);
    game = known;
  } else if (known) {
    game.revision = known.revision;
    known.id = newId();
    store(known);
    const remark = "This link has other moves than the game had here, which is kept under";
    remarks.set(game.head, `${remark} “Earlier games”.`);
  }
  store(game);
  return game;
}

/**
 * @param {App} app
 * @returns {Promise<void>}
 */
export async function startMatch(app) {
  const side = settings.side === "black" ? "black" : "white";
  const game = matchGame(await startOf(app.game.ruleset), newId(), side);
  store(game);
  await app.replace("play", game);
}

/**
 * The link to the game as it stands, whichever position is on view.
 * @returns {string}
 */
function link() {
  return location.href.replace(/&ply=\d+/, "");
}

/** @returns {Promise<void>} */
export async function copyLink() {
  try {
    await navigator.clipboard.writeText(link());
    notify("Copied. Send it to your friend.", { isBrief: true });
  } catch {
    // Browsers offer the clipboard only to some pages.
    find("friend-link", HTMLInputElement).select();
    notify("The link is in the box, ready to copy.", { isBrief: true });
  }
}

/**
 * Whether the user has done something that the friend has yet to hear of.
 * @param {Game} game
 * @returns {boolean}
 */
export function hasNewsForFriend(game) {
  if (!game.match) return false;
  return game.resigner ? game.resigner === game.side : !game.isUsersTurn(game.head);
}

/**
 * @param {Game} game
 * @returns {string}
 */
function advice(game) {
  if (!hasNewsForFriend(game)) {
    return game.ending ? "" : "Make your move, and you will get a link to send to your friend.";
  }
  if (game.ending) return "Send your friend this link, so that they see the end too.";
  return "Send your friend this link. They make their move, and send you a link back.";
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function friendPanel(app) {
  const remark = html("p", { id: "friend-remark", class: "warnings" });
  const words = html("p", { id: "friend-advice" });
  const box = html("input", { id: "friend-link", "aria-label": "The link", readonly: "" });
  const share = { label: "Share…", work: () => navigator.share({ url: link() }) };
  const sending = html(
    "div",
    { id: "friend-sending", class: "row" },
    box,
    button({ label: "Copy", work: copyLink }),
    "share" in navigator ? button(share) : "",
  );
  const panel = html("div", { id: "friend" }, remark, words, sending);
  element("new-game").closest(".panel")?.prepend(panel);
  // A server's address is of no use to a friend.
  if (siteName) {
    const start = { label: "Play a friend by link", work: () => startMatch(app) };
    element("new-game").after(singleClickButton(start));
  }

  return () => {
    const { game } = app;
    panel.hidden = !game.match;
    remark.textContent = remarks.get(game.head) ?? "";
    words.textContent = advice(game);
    sending.hidden = !hasNewsForFriend(game);
    find("friend-link", HTMLInputElement).value = link();
  };
}
