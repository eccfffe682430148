// Following a run.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addressOf, folder, inBrowser, pageTest, serve, start, write } from "./support.js";

pageTest("a game of the run replays, and can be analysed", "#watch", async (visit) => {
  await visit.sees("#run-standing", /^The run finished .* ago/);
  await visit.press("#replay");
  await visit.reaches(2);
  assert.match(await visit.at("#players").innerText(), /step \d+/);
  const list = await visit.list();
  await visit.press("#analyse-replay");
  await visit.sees('body[data-tab="analyse"]');
  await visit.lists(list);
});

test("serve waits for a run that is just starting, and the page follows it to its end", () =>
  inBrowser(async (open) => {
    const server = serve("--run", "live");
    assert.match(
      String(await once(server.stderr, "data")),
      /Waiting up to 30 seconds for a trainer to start live/,
    );
    const trainer = start("train", "--run", "live", "--time", "5m", "--threads", "1");
    trainer.stdout.resume();
    trainer.stderr.resume();
    const visit = await open(`${await addressOf(server)}#watch`);
    await visit.sees("#run-standing.live", /^The run is live, with about \d minutes left/);

    await visit.tab("Explore");
    await visit.sees("#tree-count", "in all");
    const [first] = (await visit.at("#tree-count").innerText()).split(" in all");
    await visit.sees("#tree-count", new RegExp(`^(?!${first} ).* in all`));

    trainer.kill("SIGINT");
    await once(trainer, "exit");
    await visit.tab("Watch");
    await visit.sees("#run-standing.finished", /^The run was stopped .* to go/);
  }));

test("the sentence gives the time left, a stall and the gain, and an empty plot is not drawn", () =>
  inBrowser(async (open) => {
    cpSync(join(folder, "first"), join(folder, "copy"), { recursive: true });
    const saves = () =>
      readdirSync(join(folder, "copy/progress"))
        .sort()
        .map((name) => `copy/progress/${name}`);
    const save = (changes) => {
      const last = JSON.parse(readFileSync(join(folder, saves().at(-1))));
      const number = String(Number(saves().at(-1).match(/\d+/)[0]) + 1).padStart(10, "0");
      write(`copy/progress/${number}.json`, JSON.stringify({ ...last, ...changes }));
    };
    const rating = (step, elo) => ({
      player: `step ${step}`,
      step,
      elo,
      interval: [elo - 90, elo + 90],
      games: 8,
    });
    write("copy/.lock", "");
    save({ seconds_left: 620, ratings: [rating(0, 100)] });
    const visit = await open(`${await addressOf(serve("--run", "copy", "--run", "first"))}#watch`);
    await visit.sees(
      "#run-standing",
      "The run is live, with about 10 minutes left. Its games do not yet show whether the bot has improved.",
    );
    assert.match(await visit.at("#charts figure").first().innerText(), /too few points/);

    save({ ratings: [rating(0, 100), rating(32, 400)] });
    const hourAgo = new Date(Date.now() - 3_600_000);
    for (const name of [...saves(), "copy/.lock"]) utimesSync(join(folder, name), hourAgo, hourAgo);
    await visit.page.reload();
    await visit.sees(
      "#run-standing.stalled",
      /no save for 60 minutes.*would now win about 85 games in 100/,
    );
    assert.doesNotMatch(await visit.at("#run-standing").innerText(), /Elo/);
    await visit.press("#run-figures summary");
    await visit.sees("#run-summary", "step 32 is about 300 Elo stronger than that of step 0");
    await visit.page.waitForFunction(
      () => document.querySelector("#charts figure:first-child img")?.naturalWidth > 0,
    );

    rmSync(join(folder, "copy/.lock"));
    await visit.page.reload();
    await visit.sees("#run-standing", "The run was stopped 60 minutes ago, with 10 minutes to go");

    await visit.press("#replay");
    await visit.sees("#players", /step \d+/);
    await visit.at("#run").selectOption("first");
    await visit.sees("#run-standing", "The run finished");
    await visit.lists("");

    rmSync(join(folder, "copy"), { recursive: true });
    await visit.at("#run").selectOption("copy");
    await visit.sees("#run-standing", "The run copy is gone");
  }));
