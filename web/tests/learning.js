// A game that has no net: the bot learns it, and a study says whether it is fair.

import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, inBrowser, post, serve } from "./support.js";

const DEFINITION = "name = 'Tiny duel'\nextends = 'chess'\nstart = 'k2/1p1/3/1P1/2K w - - 0 1'";
const ADDRESS = `#play?definition=${encodeURIComponent(DEFINITION)}`;
const LONG = { timeout: 120_000 };

test("the bot learns a new game unasked, and learns on while its tab is closed", async () => {
  const server = await addressOf(serve());
  await inBrowser(async (open) => {
    const first = await open(server + ADDRESS);
    await first.at("#learned", /The bot has learned this game for/).waitFor(LONG);
    await first.at("#job").waitFor({ state: "hidden", ...LONG });
    await first.button("Learn on");
    await first.sees("#job-words", /The bot is learning this game/);
    await first.page.close();

    const second = await open(server + ADDRESS);
    await second.sees("#job-words", /The bot is learning this game/);
    assert.ok(await second.at("#study").isDisabled());
    await second.moves("b2b3");
    await second.reaches(2);
    const other = { ruleset: { variant: "horde" }, action: { study: { seconds: 60 } } };
    assert.match((await post("workshop", other, server)).error, /still busy with Tiny duel/);

    await second.button("Stop");
    await second.at("#job").waitFor({ state: "hidden", ...LONG });
    await second.button("Watch it learn");
    await second.sees("#run");
    assert.match(await second.at("#run").inputValue(), /tiny_duel/);
  });
});

test("a study is asked for on the page, and its report opens from there", async () => {
  const server = await addressOf(serve());
  await inBrowser(async (open) => {
    const visit = await open(server + ADDRESS);
    await visit.at("#study-time option:checked").evaluate((option) => (option.value = "3"));
    await visit.button("Is it fair?");
    await visit.at("#report").waitFor(LONG);
    const report = await visit.at("#report").evaluate((link) => link.href);
    await visit.page.goto(report);
    await visit.sees(".verdict");
    assert.equal((await fetch(report.replace("report.html", "%2E%2E%2Fx.html"))).status, 404);
  });
});

test("a review waits until the game has been learned", async () => {
  const order = { variant: "clobber", net: "learned", milliseconds: 1 };
  assert.match((await post("graph", order)).error, /has not learned this game yet/);
});
