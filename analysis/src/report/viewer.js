// Lets the reader step through a report's games and its opening tree. viewer.rs writes the data.

/**
 * @typedef {[number, number]} Corner The top left of a square.
 * @typedef {{ label: string, figures?: string[], marks: Corner[], to: number | null }} Move
 * @typedef {{ board: string, note: string, moves: Move[] }} Position
 * @typedef {object} Data
 * @property {Corner[]} corners Of each character of a board.
 * @property {Record<string, string>} art The SVG of each character that is a piece.
 * @property {string[]} columns The headings of the moves' figures. A game has none.
 * @property {Position[]} positions The first is the start.
 */

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action) {
  const made = element("button", "", text);
  made.addEventListener("click", action);
  return made;
}

class Viewer {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    /** @type {Data} */
    this.data = JSON.parse(figure.querySelector("script")?.textContent ?? "");
    this.figure = figure;
    this.pieces = /** @type {Element} */ (figure.querySelector(".pieces"));
    this.isTree = this.data.columns.length > 0;
    /** The moves that are listed: all of a game, or those that the reader has chosen in a tree. */
    this.line = this.isTree ? [] : this.data.positions.flatMap((position) => position.moves);
    /** How many of them have been played. */
    this.ply = 0;
    this.note = element("p", "note");
    this.moves = element("div", "moves");
    this.choices = element("div", "choices");

    const controls = element(
      "div",
      "controls",
      button("Start", () => this.goTo(0)),
      button("Back", () => this.goTo(this.ply - 1)),
      button("Next", () => this.goTo(this.ply + 1)),
      button("End", () => this.goTo(this.line.length)),
    );
    figure.querySelector(".panel")?.replaceChildren(controls, this.note, this.moves, this.choices);
    figure.tabIndex = -1;
    figure.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.goTo(this.ply + step);
    });
    this.listLine();
    this.goTo(0);
  }

  listLine() {
    // Black's move needs its number only at the start.
    const buttons = this.line.map((move, index) => {
      const text = index === 0 ? move.label : move.label.replace(/^\d+\.\.\. /, "");
      return button(text, () => this.goTo(index + 1));
    });
    this.moves.replaceChildren(...buttons);
  }

  /** @param {number} ply */
  goTo(ply) {
    this.ply = Math.max(0, Math.min(ply, this.line.length));
    const last = this.line[this.ply - 1];
    const position = this.data.positions[last?.to ?? 0];
    this.draw(position, last?.marks ?? []);
    this.note.textContent = position.note;
    [...this.moves.children].forEach((move, index) => {
      move.ariaCurrent = String(index === this.ply - 1);
    });
    const current = /** @type {HTMLElement | undefined} */ (this.moves.children[this.ply - 1]);
    this.moves.scrollTop = (current?.offsetTop ?? 0) - this.moves.clientHeight / 2;
    if (this.isTree) this.listChoices(position);
  }

  /**
   * @param {Position} position
   * @param {Corner[]} marks
   */
  draw(position, marks) {
    const { corners, art } = this.data;
    const squares = marks.map(([x, y]) => `<rect x="${x}" y="${y}" width="100" height="100"/>`);
    const pieces = [...position.board].map((character, square) =>
      art[character] ? `<g transform="translate(${corners[square]})">${art[character]}</g>` : "",
    );
    this.pieces.innerHTML = `<g class="marks">${squares.join("")}</g>${pieces.join("")}`;
  }

  /** @param {Position} position */
  listChoices(position) {
    const headings = this.data.columns.map((text) => element("th", "n", text));
    const rows = position.moves.map((move) => {
      const name = move.to === null ? move.label : button(move.label, () => this.choose(move));
      const figures = (move.figures ?? []).map((text) => element("td", "n", text));
      return element("tr", "", element("td", "", name), ...figures);
    });
    const heading = element("tr", "", element("th", "", "move"), ...headings);
    this.choices.replaceChildren(element("table", "", heading, ...rows));
    this.choices.scrollTop = 0;
  }

  /** @param {Move} move */
  choose(move) {
    this.line = [...this.line.slice(0, this.ply), move];
    this.listLine();
    this.goTo(this.line.length);
    // The button that had the keyboard is gone.
    this.figure.focus({ preventScroll: true });
  }
}

for (const figure of document.querySelectorAll("figure.viewer")) {
  new Viewer(/** @type {HTMLElement} */ (figure));
}
