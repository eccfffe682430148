// Writing a variant, and the library that keeps it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EXAMPLES } from "../page/examples.js";
import { folder, pageTest, PHONE, post, run } from "./support.js";

const tiny = (moves) =>
  `# Mine\nname = "tiny"\nextends = "chess"\nstart = "akr/ppp/3/3/PPP/AKR"\n[pieces]\nA = "${moves}"\n`;

const titles = (visit) => visit.at("#shelf b").allInnerTexts();

async function openDialog(visit) {
  await visit.press("#define");
  await visit.sees("#definer-verdict", "ready to play");
}

/** Presses a button, and gives the name of the file that it downloads into the tests' folder. */
async function download(visit, name) {
  const [file] = await Promise.all([visit.page.waitForEvent("download"), visit.button(name)]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return file.suggestedFilename();
}

test("every example is a game that can be played", async () => {
  for (const { label, text } of EXAMPLES) {
    const { error, legal } = await post("position", { variant: "", definition: text });
    assert.equal(error, undefined, label);
    assert.ok(legal.length > 0, label);
  }
});

pageTest(
  "the start and the moves are drawn as they are typed, and the help is true",
  "#play",
  async (visit) => {
    await openDialog(visit);
    await visit.at("#examples").selectOption({ label: "A smaller board" });
    await visit.sees('#preview-board[data-fen^="rnqknr"]');
    assert.equal(await visit.at("#preview [data-square]").count(), 36);

    const text = visit.at("#definition");
    await text.fill(tiny("W"));
    await visit.sees('#preview-board [data-piece="white A a1"]');
    const stops = visit.at("#preview .piece-rule").first().locator(".stop.capture");
    assert.equal(await stops.count(), 4);
    await text.fill(tiny("WN"));
    await stops.nth(11).waitFor();

    await text.fill(tiny("W").replace('A = "W"', 'A = { moves = "W }\nC = "N"'));
    await visit.sees("#definer-error", /^line 6: a quote on this line is not closed/);
    await visit.sees("#preview.stale");

    const chart = await visit
      .at("#leaps text")
      .evaluateAll((all) =>
        all.map((at) => [at.textContent, ["x", "y"].map((axis) => at.getAttribute(axis) / 100)]),
      );
    for (const letter of new Set(chart.map(([letter]) => letter))) {
      const { pieces } = await post("rules", { variant: "", definition: tiny(letter) });
      const { routes } = pieces.find((kind) => kind.letter === "A").patterns[0];
      const charted = chart.filter(([shown]) => shown === letter).map(([, at]) => String(at));
      assert.deepEqual(routes.map(({ stops }) => String(stops[0])).sort(), charted.sort(), letter);
    }
    const codes = (list) => visit.at(`${list} dt`).allTextContents();
    const definitions = [
      ...(await codes("#letters")).flatMap((code) => code.split(" ")).map(tiny),
      ...(await codes("#keys")).map((code) =>
        code.startsWith("extends") ? code : `extends = "chess"\n${code}`,
      ),
    ];
    assert.ok(definitions.length > 30);
    for (const definition of definitions) {
      assert.equal((await post("rules", { variant: "", definition })).error, undefined, definition);
    }
  },
);

pageTest(
  "versions and drafts survive a reload, differ visibly, and come back after a deletion",
  "#play",
  async (visit) => {
    const text = visit.at("#definition");
    await openDialog(visit);
    await text.fill(tiny("W"));
    await visit.press("#definer-save");
    await visit.sees("#definer-verdict", "Saved as “tiny”.");
    await text.fill("name = 'half done");
    await text.fill(tiny("WN"));
    await visit.press("#definer-play");
    await visit.shows("akr/ppp");
    assert.equal(await visit.variant(), "tiny, version 2");

    await visit.at("#variant").selectOption({ label: "chess" });
    await visit.shows("rnbqkbnr");
    await visit.page.reload();
    await visit.shows("rnbqkbnr");
    const yours = () => visit.at('#variant optgroup[label="Yours"] option').allTextContents();
    assert.deepEqual(await yours(), ["tiny, version 2", "tiny, version 1"]);
    await openDialog(visit);
    const all = ["tiny, version 2", "my-variant, draft", "tiny, version 1"];
    assert.deepEqual(await titles(visit), all);
    assert.match(
      await visit.at("#shelf li").first().innerText(),
      /\+ \[pieces\] A = "WN"\s+− \[pieces\] A = "W"$/,
    );
    await visit.button("Open my-variant, draft");
    await visit.sees("#definer-error", "line 1");
    assert.equal(await text.inputValue(), "name = 'half done");

    await visit.page.getByLabel("Delete tiny, version 2").dblclick();
    await visit.button("Delete tiny, version 1");
    assert.deepEqual(await titles(visit), ["my-variant, draft"]);
    assert.deepEqual(await yours(), []);
    await visit.button("Undo tiny, version 2");
    await visit.button("Undo tiny, version 1");
    assert.deepEqual(await titles(visit), all);
  },
);

pageTest(
  "a file is uploaded as it was saved, and downloaded as the command line reads it",
  "#play?variant=chess",
  async (visit) => {
    await openDialog(visit);
    assert.ok(await visit.at("#definer").evaluate((box) => box.scrollWidth <= box.clientWidth));
    await visit.at("#changed-rules").fill("stalemate=loss");
    assert.match(run("variants", await download(visit, "Download")), /stalemated player loses/);

    const nameless = tiny("W").replace('name = "tiny"\n', "");
    await visit.at("#definer-file").setInputFiles({
      name: "Zoë's game.toml",
      mimeType: "text/plain",
      buffer: Buffer.from(`\ufeff${nameless.replaceAll("\n", "\r\n")}`, "utf16le"),
    });
    await visit.sees("#definer-verdict", "Saved as “Zoë's-game”.");
    const name = await download(visit, "Download Zoë's-game");
    assert.equal(readFileSync(join(folder, name), "utf8"), `name = "Zoë's-game"\n${nameless}`);
    assert.match(run("variants", name), /Zoë's-game/);
  },
  { device: PHONE },
);

pageTest("a text that the settings hold moves to the library, once", "#play", async (visit) => {
  await visit.page.evaluate((definition) => {
    localStorage["andernach.settings"] = JSON.stringify({ hasEngine: false, definition });
  }, tiny("F"));
  await visit.page.reload();
  await visit.page.reload();
  await visit.reaches(0);
  await openDialog(visit);
  await visit.button("Open my-variant, draft");
  await visit.sees("#shelf b", "tiny, draft");
  assert.deepEqual(await titles(visit), ["tiny, draft"]);
  assert.equal(await visit.at("#definition").inputValue(), tiny("F"));
});
