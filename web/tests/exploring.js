// The opening trees.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addressOf, folder, inBrowser, pageTest, run, serve, write } from "./support.js";

pageTest(
  "the explorer has the counts and the scores of the openings command",
  "#explore",
  async (visit) => {
    const { games } = JSON.parse(run("status", "first", "--json"));
    await visit.sees("#tree-count", `${games.toLocaleString("en")} games in all, counted`);
    const played = [];
    for (const ply of [0, 1]) {
      const { moves } = JSON.parse(run("openings", "first", "--json", "--moves", played.join(" ")));
      await visit.reaches(ply);
      await visit.sees(`#tree [data-uci="${moves[0].uci}"]`);
      await visit.sees("#tree th", "White's score");
      const rows = await visit.at("#tree tbody tr").allInnerTexts();
      const counts = rows.map((row) =>
        row
          .match(/^(\S+)(?: ★)?\s+(\d+)/)
          .slice(1)
          .join(),
      );
      assert.deepEqual(counts.sort(), moves.map((move) => `${move.san},${move.games}`).sort());
      const score = moves[0].white_score;
      const first = rows.find((row) => row.split(/\s/)[0] === moves[0].san);
      assert.ok(first.includes(`${(100 * score).toFixed(1)}%`), first);
      const top = visit.at("#tree tbody button").first();
      played.push(await top.innerText());
      await visit.press(top);
    }
  },
);

test("with no run the shipped openings show, a double click plays one move, and the list starts at its top", () =>
  inBrowser(async (open) => {
    const visit = await open(`${await addressOf(serve())}#explore`);
    await visit.sees("#tree-count", "12,800 games in all, which come with the program.");
    await visit.sees("#tree-count", "4,000 chose a move here. In 8,800 the move was forced.");
    await visit.sees('#tree [data-uci="g1h3"]', "forced");
    const list = visit.at("#tree");
    await list.evaluate((element) => (element.style.maxHeight = "6rem"));
    const scrolled = await list.evaluate(
      (element) => ((element.scrollTop = 20), element.scrollTop),
    );
    assert.equal(scrolled, 20);
    await visit.at("#tree tbody tr").nth(1).hover();
    await visit.page.mouse.down();
    await visit.page.mouse.up();
    await visit.sees('#tree [data-uci="e7e5"]');
    assert.equal(await list.evaluate((element) => element.scrollTop), 0);
    // The second click of a double click, which finds the next table already there.
    await visit.page.mouse.down({ clickCount: 2 });
    await visit.page.mouse.up({ clickCount: 2 });
    await visit.press("#flip");
    await visit.sees('[data-square="h1"][x="0"]');
    assert.equal(await visit.at("#moves button").count(), 1);
  }));

test("a source says what it could not read, follows its file, and leaves no table when it fails", () =>
  inBrowser(async (open) => {
    const tagged = (...games) =>
      games.map((game) => `[Variant "neo-andernach"]\n\n${game}\n\n`).join("");
    write("mixed.pgn", tagged("1. e4 e5 1-0", "1. e5 1-0"));
    write("gone.pgn", tagged("1. d4 1-0"));
    write("atomic.pgn", '[Variant "Atomic"]\n\n1. Nf3 1-0\n\n');
    const address = await addressOf(
      serve("--games", "mixed.pgn", "--games", "gone.pgn", "--games", "atomic.pgn"),
    );
    const visit = await open(`${address}#explore`);
    await visit.sees("#tree-count", "1 game in all");
    await visit.sees("#tree-warnings", /could not be read.*mixed\.pgn: line 7: game 2/);
    write("mixed.pgn", tagged("1. e4 e5 1-0", "1. c4 0-1", "1. c4 0-1"));
    await visit.sees("#tree-count", "3 games in all");
    assert.ok(await visit.at("#tree-warnings").isHidden());

    rmSync(join(folder, "gone.pgn"));
    await visit.at("#source").selectOption("gone.pgn");
    await visit.sees("#tree .error", "Cannot read gone.pgn");
    assert.equal(await visit.at("#tree table").count(), 0);

    await visit.button("atomic.pgn (atomic)");
    await visit.sees("#tree td", "Nf3");
    assert.equal(await visit.variant(), "atomic");
  }));

pageTest(
  "a PGN file is opened on the page, and its games show from where they start",
  "#explore?variant=andernach",
  async (visit) => {
    const game = (fen, moves) => `[FEN "${fen} w - - 0 1"]\r\n\r\n${moves}\r\n\r\n`;
    const [rook, pawn] = ["4k3/8/8/8/8/8/8/R3K3", "4k3/8/8/8/8/8/P7/4K3"];
    const games = [
      game(pawn, "1. a4 1-0"),
      game(rook, "1. Ra7 1-0").repeat(2),
      game(rook, "1. b4 *"),
    ];
    const buffer = Buffer.from(games.join(""));
    await visit.at("#pgn-file").setInputFiles({ name: "ends.pgn", mimeType: "text/plain", buffer });
    await visit.sees("#tree td", "Ra7");
    await visit.shows(rook);
    assert.equal(await visit.variant(), "chess");
    await visit.sees("#tree-count", "3 games in all. Of those, 2");
    assert.match(await visit.at("#tree-warnings").innerText(), /ends\.pgn: line \d+: game 4/);
    assert.doesNotMatch(await visit.at("#tree-warnings").innerText(), /--/);
    await visit.at("#tree-start").selectOption({ index: 1 });
    await visit.sees("#tree td", "a4");

    await visit.press("#explore-otherwise");
    await visit.sees("#tree td", "Ra7");
    assert.equal(await visit.variant(), "andernach");

    const faulty = Buffer.from('[Variant "andernach"]\n\n1. e5 *');
    await visit.at("#pgn-file").setInputFiles({ name: "bad.pgn", mimeType: "", buffer: faulty });
    await visit.sees("#tree .error", /^No game could be read as andernach \(bad\.pgn: line 3/);
  },
);

test("a move is starred only if the games show it to be the best", () =>
  inBrowser(async (open) => {
    const games = (text, count) => `[Variant "neo-andernach"]\n\n${text}\n\n`.repeat(count);
    const clear = games("1. e4 e5 1-0", 25) + games("1. e4 d5 1-0", 2) + games("1. d4 0-1", 20);
    write("starred.pgn", clear);
    const visit = await open(`${await addressOf(serve("--games", "starred.pgn"))}#explore`);
    await visit.sees("#tree tbody", "e4 ★");
    // Both of Black's replies lost all their games.
    await visit.press(visit.at("#tree tbody button").first());
    await visit.sees('#tree [data-uci="d7d5"]');
    assert.equal(await visit.at("#tree .best").count(), 0);
  }));
