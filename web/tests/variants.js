// Every variant can be seen and played, and a user's own too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inBrowser, pageTest, PHONE, post, url } from "./support.js";

const marked = (visit, selector) =>
  visit
    .at(`#board [data-on]:has(> ${selector})`)
    .evaluateAll((all) => all.map((at) => at.dataset.on).sort());

pageTest(
  "the bot plays every variant that has a net, and one that has none",
  "#play",
  async (visit) => {
    const names = await visit
      .at('#variant optgroup[label="With nets or games"] option')
      .allInnerTexts();
    assert.equal(names.length, 16);
    await visit.at("#level").selectOption("1");
    await visit.at("#side").selectOption("black");
    await visit.reaches(1);
    for (const label of [...names.slice(1), "dobutsu"]) {
      await visit.at("#variant").selectOption({ label });
      await visit.at("#rules p", new RegExp(`^${label}\\. `)).waitFor({ state: "attached" });
      await visit.reaches(1);
      const squares =
        { amiral: 68, "bachelor-nearlydouble": 81, small: 24, dobutsu: 12 }[label] ?? 64;
      assert.equal(await visit.at("[data-square]").count(), squares, label);
    }
    assert.equal(await visit.at("#net").inputValue(), "learned net");
  },
);

test("every variant of the catalogue opens, and its definition is the same game", async () => {
  const { catalogue } = await (await fetch(`${url}api/library`)).json();
  assert.ok(catalogue.length > 70);
  for (const variant of catalogue) {
    const { definition, startFen } = await post("rules", { variant });
    const state = await post("position", { variant });
    assert.equal(state.fen, startFen, variant);
    assert.deepEqual(await post("position", { variant: "", definition }), state, variant);
  }
});

pageTest(
  "pieces in hand are shown, and dropped by touch",
  "#analyse?variant=crazyhouse&moves=e2e4,d7d5,e4d5,d8d5",
  async (visit) => {
    await visit.button("White's pawn in hand: 1");
    assert.equal((await marked(visit, ".hint")).length, 33);
    await visit.squares("e4");
    await visit.sees("#moves", "3. P@e4");
    await visit.sees("#near-hand", "White's hand is empty.");
    await visit.sees('#far-hand [data-letter="P"]');
  },
  { device: PHONE },
);

pageTest(
  "drops are dragged, and goals, checks and explosions are shown",
  "#analyse?variant=pocketknight",
  async (visit) => {
    await visit.at("#near-hand button").dragTo(visit.square("e4"));
    await visit.sees("#moves", "1. N@e4");

    await visit.page.goto(`${url}#analyse?variant=kingofthehill`);
    await visit.sees("#legend", "A goal square for either side.");
    assert.deepEqual(await marked(visit, ".goal"), ["d4", "d5", "e4", "e5"]);

    await visit.page.goto(`${url}#analyse?variant=3check&moves=e2e4,d7d5,f1b5`);
    await visit.sees("#near-hand", "White needs 2 more checks.");
    await visit.sees("#far-hand", "Black needs 3 more checks.");

    await visit.page.goto(`${url}#analyse?variant=atomic&moves=g1f3,a7a6,f3e5,a6a5,e5d7`);
    await visit.sees("#status", "White wins by blowing up the king.");
    assert.deepEqual(await marked(visit, ".blast"), ["c8", "d7", "d8", "e8"]);
  },
);

pageTest(
  "a piece has a name and a diagram, and an enemy piece shows where it goes",
  "#play?variant=nachtmahr",
  async (visit) => {
    await visit.press("#rules-panel summary");
    assert.equal(await visit.at(".piece-rule .diagram").count(), 9);
    assert.doesNotMatch(await visit.at(".piece-rules").innerText(), /\(-?\d/);
    // A nightrider leaps again and again in eight directions.
    assert.equal(
      await visit
        .at(".piece-rule", /^N?Nightrider \(N\)/)
        .locator(".route")
        .count(),
      8,
    );

    await visit.at("#variant").selectOption({ label: "chess" });
    await visit.shows("rnbqkbnr");
    await visit.squares("g8");
    assert.deepEqual(await marked(visit, ".threat"), ["f6", "h6"]);
    await visit.squares("f6");
    await visit.lists("");
  },
);

pageTest(
  "a definition shows its errors in place, is played at once, and travels in the address",
  "#play",
  async (visit) => {
    const text = visit.at("#definition");
    await visit.press("#define");
    await text.fill("extends = 'chess'\nstart = 'rkr/ppp/3/PPP/RKR'\npeices.A = 'BN'");
    await visit.sees("#definer-error", /line 3: .*did you mean .pieces/);
    await visit.press("#definer-play");
    await visit.page.waitForFunction(() => document.activeElement.id === "definition");
    assert.equal(
      await text.evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd)),
      "peices.A = 'BN'",
    );

    // The server was started beside this file.
    await text.fill("extends = 'small.toml'");
    await visit.sees("#definer-error", /line 1: .*the page reads no files/);

    await text.fill("# Mine\nname = 'tiny'\nextends = 'chess'\nstart = 'rkr/ppp/3/3/PPP/RKR'");
    await visit.sees("#definer-verdict", "tiny is ready to play.");
    await visit.press("#definer-play");
    await visit.shows("rkr/ppp");
    await visit.moves("a2a3");
    await visit.reaches(2);
    await inBrowser(async (open) => {
      const other = await open(visit.page.url());
      assert.equal(await other.fen(), await visit.fen());
      await other.press("#define");
      assert.match(await other.at("#definition").inputValue(), /^# Mine\n/);
    });
  },
);

pageTest(
  "changed rules keep the net, and a section of a variants.ini can be pasted",
  "#play?variant=chess",
  async (visit) => {
    await visit.press("#define");
    await visit.at("#changed-rules").fill("stalemate = loss");
    await visit.press("#definer-play");
    await visit.page.waitForURL(/rule=stalemate/);
    assert.equal(await visit.variant(), "chess (stalemate=loss)");
    assert.equal(await visit.at("#net").inputValue(), "builtin net");

    await visit.press("#define");
    await visit.at("#changed-rules").fill("");
    await visit
      .at("#definition")
      .fill("\ufeff; Captures are forced.\r\n[glutton:chess]\r\nmustCapture = true\r\n");
    await visit.press("#definer-analyse");
    await visit.page.waitForURL(/#analyse\?variant=glutton/);
    await visit.moves("e2e4", "d7d5");
    await visit.squares("a2", "a3");
    await visit.sees("#notice", "captures are forced");
  },
);

pageTest(
  "forced captures and promoted pieces are marked, and the amiral has both its captures",
  "#analyse?variant=antichess&moves=e2e4,d7d5",
  async (visit) => {
    await visit.sees("#status", "White to move, and must capture.");
    assert.deepEqual(await marked(visit, ".forced"), ["e4"]);

    await visit.page.goto(
      `${url}#analyse?variant=crazyhouse&fen=8/P6k/8/8/8/8/8/K1Q5[]+b+-+-+0+1&moves=h7g7,a7a8q`,
    );
    await visit.sees("#legend", "This piece has been promoted.");
    assert.deepEqual(await marked(visit, ".promoted"), ["a8"]);

    await visit.at("#variant").selectOption({ label: "amiral" });
    await visit.shows("nrabqkbarn");
    assert.equal(await visit.at(".piece-rule", "Amiral").locator(".screen").count(), 2);
  },
);

pageTest(
  "a wedge is dropped with either side up",
  "#analyse?variant=kyotoshogi&moves=e1e2%2B,a5a4%2B,e2e5-,a4a1-",
  async (visit) => {
    await visit.button("White's lance in hand: 1");
    await visit.squares("c3");
    await visit.at("#promotion button", "gold").click();
    await visit.sees("#moves", "3. G@c3");
    await visit.sees('#board [data-on="c3"] .white > .wedge.is-promoted', "+L");
  },
);

pageTest("a pass is confirmed, on a board of lines", "#analyse?variant=janggi", async (visit) => {
  await visit.at("#board .grid-lines").waitFor();
  await visit.squares("e2", "e2");
  await visit.at("#promotion button", "pass").click();
  await visit.sees("#moves", "1. Ke2");
});

pageTest("a piece is chosen to enter at a gate", "#analyse?variant=seirawan", async (visit) => {
  await visit.at("#board .gate").first().waitFor();
  await visit.squares("g1", "f3");
  await visit.at("#promotion button", "hawk enters on g1").click();
  await visit.sees("#moves", "1. Nf3/H");
  assert.equal((await marked(visit, ".gate")).length, 15);
});
