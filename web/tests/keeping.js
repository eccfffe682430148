// Nothing that a user has played or analysed is lost.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { addressOf, inBrowser, pageTest, PHONE, serve } from "./support.js";

const LINE = "e2e4,e7e5,g1f3,b8c6,f1c4,g8f6";
const GAME = `#play?variant=neo-andernach&side=white&moves=${LINE}`;
const LIST = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6";

pageTest(
  "a game and the settings survive a reload, Back and Forward, and a new visit",
  "",
  async (visit, open) => {
    const { page } = visit;
    await visit.at("#level").selectOption("1");
    await visit.at("#net").selectOption("builtin net");
    await visit.moves("e2e4");
    await visit.reaches(2);
    await visit.press("#flip");
    const list = await visit.list();
    const isAsLeft = async (again) => {
      await again.reaches(2);
      await again.sees("#take-back:enabled");
      await again.lists(list);
      assert.equal(await again.at("#level").inputValue(), "1");
      assert.equal(await again.at("#net").inputValue(), "builtin net");
    };
    await page.reload();
    await isAsLeft(visit);
    assert.equal(await visit.square("h1").getAttribute("x"), "0");

    await visit.press("#new-game");
    await visit.reaches(0);
    await page.goBack();
    await isAsLeft(visit);
    await page.goForward();
    await visit.reaches(0);
    await page.goBack();
    await visit.reaches(2);
    await isAsLeft(await open(""));
  },
);

pageTest(
  "the address carries the rules and the line to another browser",
  "#analyse?variant=neo-andernach&rule=phase_length=1",
  async (visit) => {
    await visit.moves("e2e4", "e7e5", "a2a3");
    await visit.press("#back");
    await visit.reaches(2);
    const address = visit.page.url();
    assert.match(
      address,
      /#analyse\?variant=neo-andernach&rule=phase_length%3D1&moves=e2e4,e7e5,a2a3&ply=2$/,
    );
    await inBrowser(async (open) => {
      const other = await open(address);
      assert.equal(await other.fen(), await visit.fen());
      await other.lists("1. e4 e5 2. a3(=bP)");
      assert.equal(await other.variant(), "neo-andernach (phase_length=1)");

      await other.page.goto(address.replace("a2a3", "a2a5"));
      await other.sees("#notice", /This address cannot be opened: .*a2a5.* is illegal/);
      await other.lists("1. e4 e5 2. a3(=bP)");
    });
  },
);

pageTest(
  "Take back takes one move wherever the user looks, and Redo returns it",
  GAME,
  async (visit) => {
    await visit.button("1. e4");
    await visit.sees("#status.earlier", "after 1. e4, 5 plies ago");
    await visit.squares("a7", "a6");
    await visit.sees("#notice", "This is an earlier position");
    await visit.press("#take-back");
    await visit.reaches(4);
    await visit.lists("1. e4 e5 2. Nf3 Nc6");
    await visit.page.reload();
    await visit.press("#redo");
    await visit.reaches(6);
    await visit.lists(LIST);
  },
);

pageTest(
  "New game, the variant menu and a replay leave the game to come back to",
  GAME,
  async (visit) => {
    const isBack = async () => {
      await visit.reaches(6);
      await visit.lists(LIST);
    };
    await visit.press("#new-game");
    await visit.button("Undo");
    await isBack();

    await visit.at("#variant").press("ArrowDown");
    await visit.reaches(0);
    assert.notEqual(await visit.variant(), "neo-andernach");
    await visit.at("#variant").press("ArrowUp");
    await isBack();

    await visit.tab("Watch");
    await visit.press("#replay");
    await visit.sees("#players", /step \d+/);
    await visit.tab("Play");
    await isBack();

    await visit.at("#variant").selectOption({ label: "chess" });
    await visit.reaches(0);
    await visit.press("#saved-panel summary");
    await visit.button("Delete");
    await visit.at("#saved li").waitFor({ state: "detached" });
    await visit.button("Undo");
    await visit.press(visit.at("#saved button", /Game: Human – andernach.*neo-andernach, 3 moves/));
    await isBack();
  },
  { device: PHONE },
);

pageTest("the game and the analysis leave each other alone", GAME, async (visit) => {
  await visit.tab("Analyse");
  await visit.moves("a2a3", "a7a6");
  await visit.tab("Play");
  await visit.lists(LIST);
  await visit.tab("Analyse");
  await visit.lists(`${LIST} 4. a3 a6`);

  await visit.load('[Rules "phase_length=6"]\n1. d4 d5 *');
  await visit.sees("#moves", "d5");
  await visit.sees("#changes", "Changed rules: phase_length=6");
  await visit.tab("Play");
  await visit.moves("h2h3");
  await visit.press("#new-game");
  await visit.reaches(0);
  assert.equal(await visit.variant(), "neo-andernach");
  await visit.tab("Analyse");
  await visit.lists("1. d4 d5");
  await visit.load("1. c4 *");
  await visit.sees("#moves", "c4");
  assert.equal(await visit.variant(), "neo-andernach");
});

pageTest("a change of side waits for the next game", GAME, async (visit) => {
  await visit.at("#side").selectOption("black");
  await visit.sees("#next-side");
  await visit.sees("#status", "White to move.");
  await visit.sees("#hint:enabled");
  await visit.lists(LIST);
  await visit.press("#new-game");
  await visit.reaches(1);
  await visit.sees("#players", "andernach, level 3 – Human");
});

pageTest(
  "two windows on one game both keep their moves",
  "#play?variant=chess&side=both&moves=e2e4",
  async (visit, open) => {
    const second = await open(visit.page.url());
    await visit.moves("e7e5");
    await second.moves("c7c5");
    await Promise.all([visit.page.reload(), second.page.reload()]);
    await visit.sees("#moves", "e5");
    await second.sees("#moves", "c5");
  },
);

pageTest(
  "a browser that stores nothing says so, and play goes on",
  "#play?variant=chess&side=both",
  async (visit) => {
    await visit.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    await visit.moves("e2e4", "e7e5");
    await visit.sees("#unstored");
  },
);

test("the page goes on once the server is back, with the move that was made meanwhile", () =>
  inBrowser(
    async (open) => {
      const server = serve();
      const address = await addressOf(server);
      const visit = await open(address);
      await visit.page.route("**/api/position", (route) => route.abort(), { times: 1 });
      await visit.moves("e2e4");
      await visit.reaches(2);

      server.kill();
      await once(server, "exit");
      await visit.squares("a2", "a3");
      await visit.sees("#offline");
      serve("--port", new URL(address).port);
      await visit.reaches(4);
      assert.ok(await visit.at("#offline").isHidden());
      await visit.lists(/^1\. e4 \S+ 2\. a3 \S+$/);
    },
    { losesRequests: true },
  ));

pageTest(
  "a double click deletes one thing, and Undo takes back a run of deletions",
  "#analyse?variant=chess",
  async (visit) => {
    for (const move of ["a3", "b3", "c3", "d3 d6 2. e3"]) {
      await visit.load(`1. ${move}`);
      await visit.sees("#moves", move);
    }
    await visit.press("#saved-panel summary");
    const rows = visit.at("#saved li");
    const deletable = visit.at("#saved button:enabled", "Delete").first();
    await deletable.dblclick();
    assert.equal(await rows.count(), 3);
    await visit.press(deletable);
    await visit.sees("#notice", "the last 2 deletions");
    await visit.button("Undo");
    await rows.nth(3).waitFor();

    await visit.button("2. e3");
    await visit.reaches(3);
    await visit.at("#delete").dblclick();
    await visit.reaches(2);
    await visit.lists("1. d3 d6");
  },
);

pageTest(
  "a changed main line outlasts a visit to Play, and has no result of the game's",
  "#play?variant=chess&side=both&moves=e2e4,e7e5",
  async (visit) => {
    const visitPlay = async () => {
      await visit.tab("Play");
      await visit.tab("Analyse");
    };
    await visit.press("#resign");
    await visit.tab("Analyse");
    await visit.sees("#players", "0-1");
    await visit.press("#back");
    await visit.reaches(1);
    await visit.moves("c7c5");
    await visit.press("#promote");
    await visit.sees("#promote:disabled");
    await visit.page.reload();
    await visit.reaches(2);
    await visitPlay();
    assert.equal(await visit.at("#players").innerText(), "Player 1 – Player 2");
    assert.match(await visit.copyPgn(), /\[Result "\*"\][^]*1\. e4 c5 \(1\.\.\. e5 \{0-1\}\) \*/);
    await visit.button("1... e5");
    await visit.press("#promote");
    await visit.sees("#players", "0-1");

    await visit.press("#delete");
    await visit.reaches(1);
    await visitPlay();
    await visit.lists("1. e4 c5");
    await visit.tab("Play");
    await visit.press("#analyse-game");
    await visit.sees("#notice", "The last analysis is kept");
    await visit.lists("1. e4 e5");
    await visit.button("Undo");
    await visit.sees("#moves", "c5");
  },
);

pageTest(
  "a reload finds its place in a variation that repeats the main move",
  "#analyse?variant=chess",
  async (visit) => {
    await visit.load("1. e4 (1. e4 c5 2. c3) (1. e4 e5 {again}) e5 *");
    for (const move of [visit.at("#moves button", "c5"), visit.at(".variation button", "e5")]) {
      await visit.press(move);
      const chosen = move.and(visit.at('[aria-current="true"]'));
      await chosen.waitFor();
      await visit.page.reload();
      await chosen.waitFor();
    }
  },
);

pageTest(
  "the bot's first move neither stores a game nor fixes the sides, and each move keeps its level",
  "#play?variant=chess&side=black",
  async (visit) => {
    const stored = () =>
      visit.page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes(".tree.")));
    await visit.sees("#moves", "1.");
    await visit.page.reload();
    await visit.reaches(1);
    assert.deepEqual(await stored(), []);
    await visit.at("#level").selectOption("1");
    await visit.at("#side").selectOption("white");
    await visit.reaches(0);

    await visit.moves("a2a3");
    await visit.reaches(2);
    await visit.at("#level").selectOption("2");
    await visit.moves("h2h3");
    await visit.reaches(4);
    await visit.page.reload();
    await visit.sees("#players", "Human – andernach, level 1, then 2 from move 2");
    await visit.press("#take-back");
    await visit.sees("#players", /level 1$/);
  },
);

pageTest("a link or Back that swaps the game says so", GAME, async (visit) => {
  await visit.page.goto(visit.page.url().replace(LINE, "d2d4,d7d5"));
  await visit.sees("#notice", "The link has opened another game. The last game is kept");
  await visit.page.goBack();
  await visit.sees("#notice", "Back or Forward has opened another game.");
  await visit.lists(LIST);
  await visit.button("Undo");
  await visit.sees("#moves", "d5");
  await visit.page.reload();
  await visit.sees("#moves", "d5");
  assert.ok(await visit.at("#notice").isHidden());
});
