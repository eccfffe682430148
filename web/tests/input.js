// Touch and the keyboard.

import assert from "node:assert/strict";
import { pageTest, PHONE, SIDEWAYS } from "./support.js";

const PROMOTING = "#analyse?variant=chess&fen=8/4P3/8/8/8/8/k7/7K+w+-+-+0+1";

const focused = (visit) =>
  visit.page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

async function keys(visit, ...names) {
  for (const name of names) await visit.page.keyboard.press(name);
}

pageTest(
  "the tap that opens the promotion chooser does not close it",
  PROMOTING,
  async (visit) => {
    await visit.page.evaluate(() =>
      document.addEventListener("click", () => (window.clicks = (window.clicks ?? 0) + 1)),
    );
    await visit.squares("e7", "e8");
    await visit.page.waitForFunction(() => window.clicks === 2);
    assert.ok(await visit.at("#promotion").isVisible());
    assert.match(await visit.at("#promotion").innerText(), /queen\s+rook\s+bishop\s+knight/);
    await visit.button("rook");
    await visit.shows("4R3");
  },
  { device: PHONE },
);

pageTest(
  "scrolling over the engine's lines and a right click play nothing, and a tap plays",
  "#analyse",
  async (visit) => {
    const line = visit.at("#lines button").first();
    await visit.sees("#lines b", "%");
    await line.click({ button: "right" });
    const { x, y } = await line.boundingBox();
    const before = await visit.page.evaluate(() => scrollY);
    const session = await visit.page.context().newCDPSession(visit.page);
    const touch = (type, ...touchPoints) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x: x + 100, y: y + 10 });
    for (const moved of [20, 40, 60]) await touch("touchMove", { x: x + 100, y: y + 10 - moved });
    await touch("touchEnd");
    await visit.page.waitForFunction((top) => scrollY > top, before);
    assert.ok(
      await visit.page.evaluate(
        () => !Object.keys(localStorage).some((key) => key.includes(".tree.")),
      ),
    );
    await visit.lists("");
    await visit.press(line);
    await visit.reaches(1);
  },
  { device: PHONE, hasEngine: true },
);

pageTest(
  "every tab fits a phone, and a Load error is on screen",
  "#play",
  async (visit) => {
    const parts = {
      Explore: "#tree td",
      Watch: "#charts figure",
      Play: "#level",
      Analyse: "#pasted",
    };
    for (const [name, part] of Object.entries(parts)) {
      await visit.tab(name);
      await visit.sees(part);
      assert.ok(await visit.page.evaluate(() => document.documentElement.scrollWidth <= 390), name);
      const board = await visit.at("#board").boundingBox();
      const phase = await visit.at("#phase").boundingBox();
      assert.ok(board.width > 340 && phase.y >= 0 && board.y + board.height < 667, name);
    }
    await visit.load("8/8/8/8/8/8/8/K7 w - - 0 1");
    await visit.sees("#load-error", "Black has 0 kings");
    const error = await visit.at("#load-error").boundingBox();
    assert.ok(error.y >= 0 && error.y + error.height <= 667);
  },
  { device: PHONE },
);

pageTest("the board is played by keys, and Escape closes the chooser", PROMOTING, async (visit) => {
  await visit.at("#net").focus();
  await keys(visit, "Tab");
  assert.equal(await focused(visit), "board");
  await keys(visit, ...Array(4).fill("ArrowRight"), ...Array(6).fill("ArrowUp"));
  assert.equal(await visit.at("#spoken").textContent(), "e7, white pawn");
  await keys(visit, "Enter", "ArrowUp", "Enter");
  await visit.sees("#promotion");
  await keys(visit, "Escape");
  assert.ok(await visit.at("#promotion").isHidden());
  assert.equal(await focused(visit), "board");
  await keys(visit, "ArrowDown", "Enter", "ArrowUp", "Enter", "Enter");
  await visit.shows("4Q3");
});

pageTest(
  "the lines and the list of moves keep the focus",
  "#analyse?variant=chess&moves=e2e4,e7e5",
  async (visit) => {
    await visit.sees("#lines b", "%");
    await visit.at("#engine").focus();
    await keys(visit, "Tab", "Enter");
    await visit.reaches(3);
    assert.ok(
      await visit
        .at("#lines button")
        .first()
        .evaluate((line) => line === document.activeElement),
    );

    await visit.at("#moves button", "1. e4").press("Enter");
    await visit.reaches(1);
    assert.equal(await focused(visit), "1. e4");
    await keys(visit, "ArrowRight");
    await visit.reaches(2);
    assert.equal(await focused(visit), "e5");
  },
  { hasEngine: true },
);

pageTest(
  "a move that is typed while the bot thinks waits for its turn",
  "#play?variant=chess",
  async (visit) => {
    const release = await visit.hold("move");
    await visit.type("e4");
    await visit.sees("#status", "The bot is thinking");
    await visit.type("a3");
    await visit.sees("#notice", "a3 will be played after the bot's move.");
    release();
    await visit.reaches(4);
    await visit.lists(/^1\. e4 \S+ 2\. a3 /);
    await visit.type("Kh5");
    await visit.sees("#notice", "illegal");
    assert.equal(await visit.at("#typed").inputValue(), "Kh5");
  },
);

pageTest(
  "a phone on its side shows the whole board, and a king put on its rook castles",
  "#analyse?variant=chess&fen=r3k2r/8/8/8/8/8/8/R3K2R+w+KQkq+-+0+1",
  async (visit) => {
    await visit.at("#copy-pgn").scrollIntoViewIfNeeded();
    const { x, y, width, height } = await visit.at("#board").boundingBox();
    assert.ok(y >= 0 && y + height <= 375 && height > 340);
    assert.ok((await visit.at("#copy-pgn").boundingBox()).x > x + width);
    assert.ok(await visit.page.evaluate(() => document.documentElement.scrollWidth <= 667));
    await visit.moves("e1h1", "e8a8");
    await visit.lists("1. O-O O-O-O");
  },
  { device: SIDEWAYS },
);

pageTest(
  "the rule in force can be read on a phone, and its length does not move the board",
  "#analyse?variant=neo-andernach&rule=phase_length=1&moves=e2e4,e7e5,a2a3,a7a6&ply=0",
  async (visit) => {
    const tops = new Set();
    for (let ply = 0; ply <= 4; ply++) {
      await visit.reaches(ply);
      tops.add(await visit.at("#board").evaluate((at) => at.getBoundingClientRect().y + scrollY));
      await visit.press("#forward");
    }
    assert.equal(tops.size, 1);
    const rule = visit.at("#phase p").first();
    assert.ok(await rule.evaluate((text) => parseFloat(getComputedStyle(text).fontSize) >= 13));
  },
  { device: PHONE },
);
