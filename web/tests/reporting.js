// The reports that the measurements write, as a reader opens them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, folder, inBrowser, run } from "./support.js";

/** Runs a command with an `--out` folder, and gives its JSON and its report on a phone. */
function withReport(words, body) {
  const result = JSON.parse(run(...words, "--json", "--out", words[0]));
  const html = readFileSync(join(folder, words[0], "report.html"), "utf8");
  const read = async (_, context) => {
    const page = await context.newPage();
    await page.setContent(html);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, PHONE.viewport.width);
    await body(result, page);
  };
  return inBrowser(read, { device: PHONE });
}

test("a report's game can be stepped through to its end", () =>
  withReport(
    ["balance", "--variant", "chess", "--moves", "f3 e5 g4", "--games", "2"],
    async (_, page) => {
      const viewer = page.locator(".viewer").first();
      const queenOnH4 = viewer.locator("[transform='translate(700,400)'] [href='#queen']");
      await viewer.getByText("Black to move").waitFor();
      assert.equal(await queenOnH4.count(), 0);
      await viewer.getByRole("button", { name: "Next" }).tap();
      assert.equal(await viewer.locator(".note").innerText(), "Black wins by checkmate");
      assert.equal(await queenOnH4.count(), 1);
      await page.keyboard.press("ArrowLeft");
      assert.equal(await queenOnH4.count(), 0);
    },
  ));

test("a report's tree has the command's figures, and its scores fit a phone", () =>
  withReport(["openings", "--depth", "3"], async (result, page) => {
    const interval = await page.locator(".wide th", { hasText: "95% interval" }).boundingBox();
    assert.ok(interval.x + interval.width <= PHONE.viewport.width);
    const { san } = result.moves[0];
    await page.getByRole("button", { name: `1. ${san}`, exact: true }).tap();
    const [reply] = JSON.parse(run("openings", "--depth", "3", "--moves", san, "--json")).moves;
    const cells = await page.locator(".choices tr").nth(1).locator("td").allInnerTexts();
    assert.deepEqual([cells[0], cells[3]], [`1... ${reply.san}`, reply.games.toLocaleString("en")]);
  }));
