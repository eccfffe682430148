// A game, from its first move to its review.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pageTest, post, run } from "./support.js";

/** Plays nine moves and sees the bot's answers. False if the game ends before that. */
async function playIntoSecondPhase(visit) {
  const hasEnded = () => visit.at("#status.ending").isVisible();
  for (let move = 1; move <= 9; move++) {
    const expected =
      move <= 8 ? `${9 - move} moves? until anti-andernach` : "8 moves until super-andernach";
    assert.match(await visit.at("#phase").innerText(), new RegExp(`${expected}[^]*Kings never do`));
    const flags = ["--net", "first", "--nodes", "3000", "--threads", "1", "--json"];
    const { bestmove } = JSON.parse(run("analyse", ...flags, "--moves", await visit.list()));
    await visit.squares(bestmove.slice(0, 2), bestmove.slice(2, 4));
    if (bestmove.length > 4) await visit.at("#promotion button:enabled").first().click();
    await visit.sees(`#status.ending, #board[data-fen*=" w "][data-fen$=" ${move + 1}"]`);
    if (await hasEnded()) return false;
  }
  return true;
}

pageTest(
  "a game against the bot goes across a change of phase, and a move can be taken back",
  "#play",
  async (visit) => {
    await visit.at("#level").selectOption("1");
    // The weakest bot plays partly at random, and now and then walks into an early mate.
    for (let games = 1; !(await playIntoSecondPhase(visit)); games++) {
      assert.ok(games < 10, "every game ends within nine moves");
      await visit.press("#new-game");
      await visit.reaches(0);
    }
    await visit.press("#take-back");
    await visit.reaches(16);
    assert.equal(await visit.at("#moves button").count(), 16);
  },
);

pageTest(
  "a change of colour shows before the move, is animated after it, and has a legend",
  "#analyse",
  async (visit) => {
    await visit.square("e2").dragTo(visit.square("e4"));
    await visit.shows("4P3");
    await visit.type("d5");
    await visit.shows("3p4");
    await visit.squares("e4");
    assert.equal(await visit.at('.hints [data-on="d5"] .turned .black').count(), 1);
    assert.equal(await visit.at('.hints [data-on="e5"] .turned').count(), 0);
    await visit.squares("d5");
    await visit.shows("3p4/8/8");
    assert.ok(
      await visit
        .at('.pieces [data-on="d5"] .black')
        .evaluate((piece) => piece.getAnimations().length > 0),
    );
    await visit.press("#first");
    await visit.reaches(0);
    const drawn = await visit
      .at(".pieces > g")
      .evaluateAll((all) => all.map((piece) => piece.getAttribute("transform")));
    assert.equal(drawn.length, 32);
    assert.equal(new Set(drawn.filter((place) => / (0|100|600|700)\)$/.test(place))).size, 32);
    assert.match(await visit.at("#legend").innerText(), /ghost piece[^]*\(=bP\)[^]*the cross/);
  },
);

pageTest(
  "a pawn promotes to the chosen piece, and barred moves say why",
  "#analyse",
  async (visit) => {
    await visit.load("7k/P7/8/8/8/8/8/K7 w - - 0 9");
    await visit.shows("7k/P7");
    await visit.squares("a7", "a8");
    assert.ok(await visit.page.getByRole("button", { name: "queen" }).isDisabled());
    await visit.button("knight");
    await visit.shows("n6k/8");

    await visit.load("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 9");
    await visit.shows("RNBQKBNR w");
    await visit.squares("g1", "f3");
    await visit.sees("#notice", "would change colour and attack its own king");

    await visit.load("1. Nf3 Nf6 2. Ng1");
    await visit.button("2. Ng1");
    await visit.shows("RNBQKBNR b");
    await visit.squares("f6", "g8");
    await visit.sees("#notice", "would repeat an earlier position");
  },
);

pageTest(
  "two people play to a clear end, and the review marks the blunder",
  "#play?variant=chess",
  async (visit) => {
    await visit.at("#side").selectOption("both");
    await visit.page.waitForURL(/side=both/);
    await visit.moves("e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7");
    await visit.sees("#status.ending", "White wins by checkmate.");
    await visit.button("Review the game");
    await visit.sees("#review-result", /Black: 1 blunder/);
    await visit.lists(
      /Nf6\?\? Blunder: Black's score falls from \d+% to 0%\. 3\.\.\. \S+ 4\. Qxf7#$/,
    );
    await visit.press('#moves [data-glyphs="4"]');
    await visit.reaches(6);
    assert.equal(await visit.at('#graph [data-glyphs="4"]').count(), 1);
    await visit.tab("Play");
    await visit.lists("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#");
  },
);

pageTest(
  "a hint finds the mate, and a resigned game exports with its players and date",
  "#play?variant=chess&side=white&moves=e2e4,e7e5,f1c4,b8c6,d1h5,g8f6",
  async (visit) => {
    await visit.press("#hint");
    await visit.at('.arrow[data-uci="h5f7"]').waitFor({ state: "attached" });
    await visit.press("#resign");
    await visit.sees("#status.ending", "You lost. Black wins by resignation.");
    const pgn = await visit.copyPgn();
    assert.match(
      pgn,
      /\[Date "20\d\d\.\d\d\.\d\d"\]\n.*\n\[White "Human"\]\n\[Black "andernach"\]\n\[Result "0-1"\]/,
    );
    assert.match(pgn, /3\. Qh5 Nf6 0-1\n/);
    await visit.press("#take-back");
    await visit.sees("#status", "White to move.");
    await visit.moves("h5f7");
    await visit.sees("#status.ending", "You won. White wins by checkmate.");
  },
);

pageTest(
  "the bot moves while an earlier position stays on view",
  "#play?variant=chess&side=white&moves=e2e4,e7e5",
  async (visit) => {
    const release = await visit.hold("move");
    await visit.moves("g1f3");
    await visit.press("#first");
    await visit.sees("#status.earlier", "3 plies ago");
    release();
    await visit.sees("#status.earlier", "at the start, 4 plies ago");
    await visit.button("Back to the game");
    await visit.reaches(4);
  },
);

pageTest(
  "a review marks a blunder that had another mark",
  "#analyse?variant=chess",
  async (visit) => {
    await visit.load("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6!? {bold} 4. Qxf7#");
    await visit.sees("#moves", "bold");
    await visit.press("#review");
    await visit.sees("#review-result", /Black: 1 blunder/);
    await visit.lists(/Nf6\?\? bold \(It was marked !\?\) Blunder: /);
  },
);

test("an ending is told in plain words", async () => {
  const mate = "f3 e5 g4 Qh4";
  const shuffle = "Nf3 Nf6 Ng1 Ng8 ".repeat(2).trim();
  const cases = [
    ["antichess", "8/8/8/8/8/8/p7/R7 w - - 0 1", "Rxa2", "Black has no pieces left, and so wins."],
    ["antichess", "8/8/8/8/p7/8/P7/8 w - - 0 1", "a3", "Black has no legal move, and so wins."],
    ["misere", null, mate, "White is checkmated, and so wins."],
    [
      "chess",
      "k7/8/8/1Q6/8/8/8/K7 w - - 0 1",
      "Qb6",
      "Black has no legal move, so the game is drawn.",
    ],
    ["chess", null, shuffle, "Black has made a position occur 3 times, so the game is drawn."],
  ];
  for (const [variant, fen, moves, words] of cases) {
    const { error, ending } = await post("position", { variant, fen, moves: moves.split(" ") });
    assert.equal(error ?? ending.words, words);
  }
});
