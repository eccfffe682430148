// The help beside a variant's text: the letters of Betza's notation, and the commonest keys.
// docs/variant-files.md has them all.

import { element, html, svg } from "./dom.js";
import { SQUARE } from "./pieces.js";

/** The letter of each leap, by the files and ranks that it goes. */
const LEAPS = ["·WDH", "WFNC", "DNAZ", "HCZG"];

/** @type {[code: string, meaning: string][]} */
const LETTERS = [
  ["K R B Q", "as the king, rook, bishop and queen; N is the knight"],
  ["BN", "several letters: it moves in any of those ways"],
  ["NN", "a doubled letter: the leap again and again, in a line"],
  ["R4", "a number: at most so many steps"],
  ["mR cB", "m only moves, and c only captures"],
  ["fW bF", "f only forward, and b only back"],
  ["vR sR", "v forward and back, s sideways; l left, r right"],
  ["ffN fsN fhN", "a knight's two narrow forward leaps, its two wide ones, and all four"],
  ["nN", "n can be blocked on its way"],
  ["pR", "p hops over exactly one piece"],
  ["gQ", "g hops, and lands right behind that piece"],
  ["ifD", "i only as its first move"],
  ["fmWfcF", "so this is a pawn's step and capture"],
];

/** @type {[code: string, meaning: string][]} */
const KEYS = [
  ['name = "my game"', "its name here, and in its games"],
  ['extends = "atomic"', "start from any game in the menu, and write only what differs"],
  [
    'start = "rkr/ppp/3/PPP/RKR"',
    "the ranks from Black's side, with capitals for White, a number for empty squares and * for a hole",
  ],
  ['[pieces]\nA = { name = "amazon", moves = "QN" }', "a new piece, or new moves for an old one"],
  ['[pawn]\npromotion = "QN"\ndouble_step = []', "what pawns become, and no double step"],
  ['[promotion]\npieces = { N = "Q" }', "other pieces promote too, on the last rank"],
  ['[reach]\npieces = "K"\nsquares = "*8"', "a win by reaching squares; *8 is the whole rank"],
  ['[extinction]\npieces = "Q"\nresult = "loss"', 'losing every queen loses; "*" is all pieces'],
  ['[royal]\npieces = "KQ"', 'the pieces that may not be left attacked; "" is none'],
  ["[hands]\ncaptures = true", "captured pieces can be dropped"],
  ["[rules]\nmust_capture = true", "captures are forced"],
  ["[rules]\nchecks_to_win = 3", "the third check wins"],
  ["[rules]\nexplosions = true", "a capture blows up the pieces around it"],
  ["[rules]\nshuffle = true", "the first rank is shuffled for each game"],
  ['[rules]\nstalemate = "loss"', 'or "win" or "draw", for the player who cannot move'],
  ['[rules]\nphases = ["andernach"]', "a piece that captures changes colour"],
];

/**
 * Each leap's letter on the squares to which it leads from the middle.
 * @returns {SVGElement}
 */
function leapChart() {
  const radius = LEAPS.length - 1;
  const edge = SQUARE * (radius + 0.5);
  const box = { x: -edge, y: -edge, width: 2 * edge, height: 2 * edge };
  const letters = [];
  for (let y = -radius; y <= radius; y++) {
    for (let x = -radius; x <= radius; x++) {
      const letter = LEAPS[Math.abs(y)][Math.abs(x)];
      const place = { x: SQUARE * x, y: SQUARE * y };
      letters.push(x === 0 && y === 0 ? svg("circle", { r: 30 }) : svg("text", place, letter));
    }
  }
  const attributes = {
    id: "leaps",
    viewBox: Object.values(box).join(" "),
    role: "img",
    "aria-label":
      "W leaps 1 and 0, F 1 and 1, D 2 and 0, N 2 and 1, A 2 and 2, H 3 and 0, C 3 and 1, Z 3 and 2, and G 3 and 3.",
  };
  return svg("svg", attributes, svg("rect", { ...box, fill: "url(#chequers)" }), ...letters);
}

/**
 * @param {[code: string, meaning: string][]} entries
 * @returns {HTMLElement}
 */
function glossary(entries) {
  const parts = entries.flatMap(([code, meaning]) => [
    html("dt", {}, html("code", {}, code)),
    html("dd", {}, meaning),
  ]);
  return html("dl", {}, ...parts);
}

/** @returns {void} */
export function showHelp() {
  const caption = "A capital letter is a leap from the middle to any square that has it.";
  const chart = html("figure", {}, leapChart(), html("figcaption", {}, caption));
  element("letters").replaceChildren(chart, glossary(LETTERS));
  element("keys").replaceChildren(glossary(KEYS));
}
