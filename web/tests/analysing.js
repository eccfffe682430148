// The engine's lines, and the position editor.

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { addressOf, inBrowser, pageTest, PHONE, runningSearches, serve, until } from "./support.js";

const ENGINE = { hasEngine: true };

pageTest(
  "the best moves have arrows, and the line has a graph",
  "#analyse?variant=chess&moves=f2f3,e7e5,g2g4",
  async (visit) => {
    await visit.sees("#lines button", /#-1\s*2\.\.\. Qh4#/);
    await visit.at('.arrow[data-uci="d8h4"]').waitFor({ state: "attached" });
    await visit.page.waitForFunction(
      () => document.querySelector("#graph polygon").points.length === 6,
    );
  },
  ENGINE,
);

test("no draws are made up for a net with no draw head", () =>
  inBrowser(async (open) => {
    const net = resolve(import.meta.dirname, "../../tests/fixtures/v1/run");
    const visit = await open(`${await addressOf(serve("--net", net))}#analyse?moves=b2b3`);
    await visit.sees("#chances-words", /^White's expected score is \d+%/);
    assert.equal(
      await visit.at("#chances .for-neither").evaluate((part) => part.style.width),
      "0%",
    );
  }, ENGINE));

pageTest(
  "a newly trained net gives White's win, draw and loss, whoever is to move",
  "#analyse?variant=neo-andernach&moves=e2e4",
  async (visit) => {
    await visit.sees("#chances-words", "draw");
    const text = await visit.at("#engine-lines").innerText();
    const pattern = /White wins (\d+)%, draw (\d+)%, Black wins (\d+)%\.\s+([\d.]+)%/;
    const [white, draw, black, score] = text.match(pattern).slice(1).map(Number);
    // The three are rounded to whole numbers.
    assert.ok(Math.abs(white + draw + black - 100) <= 1, text);
    assert.ok(draw > 0 && Math.abs(white + draw / 2 - score) < 1, text);

    await visit.load("1. f3 e5 2. g4");
    await visit.sees("#moves", "g4");
    await visit.press("#last");
    await visit.sees("#chances-words", "White wins 0%, draw 0%, Black wins 100%.");
  },
  ENGINE,
);

pageTest(
  "a position is set up by touch, and its move number sets the phase",
  "#analyse",
  async (visit) => {
    await visit.press("#edit");
    await visit.press("#edit-clear");
    await visit.sees("#edit-error", "Not yet a position: White has 0 kings");
    assert.ok(await visit.at("#edit-done").isDisabled());
    for (const [piece, ...squares] of [
      ["white king", "e1"],
      ["white rook", "h1", "a1", "a1"],
      ["black king", "a8"],
    ]) {
      await visit.button(piece);
      await visit.squares(...squares);
    }
    await visit.button("Move pieces");
    await visit.squares("a8", "b8");
    await visit.page.getByLabel("White O-O", { exact: true }).check();
    await visit.at("#edit-turn").selectOption("b");
    await visit.at("#edit-move").fill("17");
    await visit.sees("#phase strong", /^super-andernach$/);

    const fen = "1k6/8/8/8/8/8/8/4K2R b K - 0 17";
    await visit.page.reload();
    await visit.sees("#edit-fen", fen);
    await visit.press("#edit-done");
    await visit.sees("#status", "Black to move.");
    assert.equal(await visit.fen(), fen);
    await visit.press("#play-here");
    await visit.sees("#players", "andernach – Human");
    assert.equal(await visit.fen(), fen);
  },
  { device: PHONE },
);

pageTest(
  "the editor sets the phase and the hands, drops stale rights, and outlasts a change of variant",
  "#edit?variant=neo-andernach&moves=e2e4,a7a6,e4e5,d7d5",
  async (visit) => {
    await visit.at("#edit-phase").selectOption("anti-andernach, from move 9");
    await visit.sees("#phase strong", /^anti-andernach$/);
    await visit.button("Remove pieces");
    await visit.squares("h1", "d5");
    const position = "rnbqkbnr/1pp1pppp/p7/4P3/8/8/PPPP1PPP/RNBQKBN1";
    await visit.sees("#edit-fen", `${position} w Qkq - 0 9`);
    const box = visit.page.getByLabel("White O-O", { exact: true });
    assert.deepEqual([await box.isChecked(), await box.isDisabled()], [false, true]);
    assert.ok(await visit.at("#edit-done").isEnabled());

    await visit.at("#variant").selectOption({ label: "gardner" });
    await visit.sees("#status", "This variant has no place for 20 pieces");
    await visit.at("#variant").selectOption({ label: "crazyhouse" });
    await visit.page.getByLabel("Black's knight in hand").last().fill("2");
    await visit.sees("#edit-fen", `${position}[nn] w Qkq - 0 9`);
    await visit.press("#edit-done");
    await visit.sees('#far-hand [data-letter="N"]', "2");
  },
);

pageTest(
  "two open analyses do not hold up a move in Play",
  "#play",
  async (visit, open) => {
    for (const variant of ["chess", "andernach"]) {
      const analysis = await open(`#analyse?variant=${variant}`);
      await analysis.sees("#lines b", "%");
    }
    await visit.moves("e2e4");
    await visit.reaches(2);
    // The analyses would go on for 30 seconds, and they still do.
    assert.ok((await runningSearches()) >= 2);
  },
  ENGINE,
);

pageTest(
  "a move does not wait for the engine, and closing the tab ends it",
  "#analyse",
  async (visit) => {
    const { page } = visit;
    await visit.sees("#lines b", "%");
    assert.ok((await runningSearches()) > 0);
    const releases = [await visit.hold("analyse"), await visit.hold("graph")];
    await visit.moves("a2a3", "a7a6");
    for (const release of releases) release();
    await visit.moves("b2b3");
    await visit.sees("#lines b", "%");
    await page.close();
    // A search that nobody ended would last 30 seconds.
    await until(async () => (await runningSearches()) === 0);
  },
  ENGINE,
);
