// The legend of the board's marks, and the variant's rules with a diagram of each piece's moves.

import { marks } from "./board.js";
import { capitalised, element, find, html, svg } from "./dom.js";
import { on } from "./notice.js";
import { diagrams, icon, isCrooked, pieceArt } from "./pieces.js";
import { remember, settings } from "./storage.js";

/** @import { Kind, Rules } from "./answers.js" */
/** @import { Part, View } from "./app.js" */

/**
 * @param {Element} picture
 * @param {string} text
 * @returns {HTMLElement}
 */
function entry(picture, text) {
  return html("li", {}, picture, html("span", {}, text));
}

/**
 * Only the marks that this variant can have.
 * @param {View} view
 * @returns {HTMLElement[]}
 */
function legend({ rules }) {
  const entries = [entry(icon(marks.target(false, "hint")), "The chosen piece can go here.")];
  if (rules.changesColor) {
    const ghost = marks.ghost(pieceArt(rules, rules.pieces[0].letter, "black"), false);
    entries.push(
      entry(icon(ghost), "A ghost piece: it can go here, and then changes colour."),
      entry(
        html("code", {}, "(=bP)"),
        "After a move: the piece became a black pawn. (=wN) is a white knight.",
      ),
    );
  }
  entries.push(
    entry(icon(marks.cross()), "A rule bars the move. Press the cross for the reason."),
    entry(icon(marks.target(false, "threat")), "Press an enemy piece to see where it goes."),
  );
  const { white, black } = rules.goals;
  const isShared = String(white) === String(black);
  for (const [sides, squares] of Object.entries(isShared ? { both: white } : rules.goals)) {
    const whose = isShared ? "either side" : capitalised(sides);
    if (squares.length > 0) {
      entries.push(entry(icon(marks.goal(sides)), `A goal square for ${whose}.`));
    }
  }
  if (rules.explosions) {
    entries.push(entry(icon(marks.blast()), "The last capture blew up what stood here."));
  }
  if (rules.forcesCaptures) {
    entries.push(entry(icon(marks.forced()), "This piece can capture, and captures are forced."));
  }
  if (rules.marksPromoted && rules.look.shape === "figure") {
    entries.push(entry(icon(marks.promoted()), "This piece has been promoted."));
  }
  if (rules.look.shape === "wedge") {
    const promoted = pieceArt(rules, rules.pieces[0].letter, "white", "+");
    entries.push(entry(icon(promoted), "A piece points away from its owner. Red means promoted."));
  }
  if (rules.hasGating) {
    entries.push(entry(icon(marks.gate()), "A piece from the hand can enter as this one leaves."));
  }
  if (rules.hasPasses) {
    entries.push(entry(icon(marks.target(true, "hint")), "To pass, press the ringed piece again."));
  }
  if (rules.hasDrops) {
    entries.push(
      entry(
        html("code", {}, "N@f3"),
        "A drop. Press a piece in your hand, and then an empty square.",
      ),
    );
  }
  return entries;
}

/**
 * @param {Rules} rules
 * @param {Kind} kind
 * @returns {HTMLElement}
 */
function pieceRule(rules, kind) {
  const ways = [...new Set(kind.patterns.map(({ words }) => words))];
  const words = ways.length > 0 ? ways.join("; or ") : "cannot move";
  const caption = html(
    "figcaption",
    {},
    html("b", {}, `${capitalised(kind.name)} (${kind.letter})`),
    `: ${words}.`,
  );
  return html("figure", { class: "piece-rule" }, ...diagrams(rules, kind), caption);
}

/**
 * @param {Rules} rules
 * @returns {HTMLElement[]}
 */
export function ruleParagraphs(rules) {
  return [`${rules.name}. ${rules.description}`, ...rules.words].map((text) => html("p", {}, text));
}

/**
 * The diagram of each piece, after a key to their marks.
 * @param {Rules} rules
 * @returns {HTMLElement[]}
 */
export function pieceRules(rules) {
  const key = [
    entry(
      icon(svg("circle", { cx: 50, cy: 50, r: 17, class: "stop" })),
      "White's piece moves here.",
    ),
    entry(
      icon(svg("circle", { cx: 50, cy: 50, r: 34, class: "stop capture" })),
      "It captures here.",
    ),
  ];
  const routes = rules.pieces.flatMap(({ patterns }) =>
    patterns.flatMap((pattern) => pattern.routes),
  );
  if (routes.some(({ screen }) => screen)) {
    key.push(
      entry(
        icon(svg("rect", { x: 20, y: 20, width: 60, height: 60, class: "screen" })),
        "Any other piece, as a screen.",
      ),
    );
  }
  if (routes.some(isCrooked)) {
    const line = svg("polyline", { points: "15,80 45,30 85,50", class: "route example" });
    key.push(entry(icon(line), "One of its routes, as an example."));
  }
  const pieces = rules.pieces.map((kind) => pieceRule(rules, kind));
  return [html("ul", { class: "key" }, ...key), html("div", { class: "piece-rules" }, ...pieces)];
}

/** @returns {Part} */
export function rulesPanel() {
  const panel = find("legend-panel", HTMLDetailsElement);
  panel.open = settings.hasLegend;
  on("legend-panel", "toggle", () => remember({ hasLegend: panel.open }));
  /** @type {Rules | null} */
  let drawn = null;

  return (view) => {
    if (view.rules === drawn) return;
    drawn = view.rules;
    element("legend").replaceChildren(...legend(view));
    element("rules").replaceChildren(...ruleParagraphs(view.rules), ...pieceRules(view.rules));
  };
}
