// Published sites, from a plain file host under a sub-path. They need the module of scripts/wasm.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { search, withHost } from "./hosting.js";
import { addressOf, folder, inBrowser, PHONE, post, run, serve, until, write } from "./support.js";

const STUDY = join(import.meta.dirname, "../../tests/fixtures/v1/study");
const MARKUP = `</title><img src=x onerror="document.title='run'"> & "more"`;
const published = new Set();

/** Publishes the default game in `neo`, or the small run in `small-site`, unless that is done. */
function publish(site) {
  const words = site === "neo" ? [] : ["--net", "small"];
  if (!published.has(site)) run("publish", "--out", site, ...words);
  published.add(site);
}

function siteTest(name, site, body, options) {
  test(name, () => {
    publish(site);
    return withHost((host) =>
      inBrowser((open, context) => body(`${host.url}${site}/`, open, { host, context }), options),
    );
  });
}

function refusal(pattern) {
  return (error) => error.status === 2 && pattern.test(error.stderr);
}

siteTest("the bot's first move needs under 2 MB", "neo", async (site, open, { host }) => {
  host.isHeld = (path) => path.endsWith("openings.bin");
  const visit = await open(site);
  await visit.moves("e2e4");
  await visit.reaches(2);
  const sizes = [...host.sent].map(([path, file]) => (/\.bin$/.test(path) ? file : gzipSync(file)));
  const bytes = sizes.reduce((sum, { length }) => sum + length, 0);
  console.log(`${bytes} bytes before the first move`);
  assert.ok(bytes < 2e6);
});

siteTest("a site's searches give what the program's give", "neo", async (site, open) => {
  const address = await addressOf(serve());
  const { nets } = await post("rules", { variant: "neo-andernach" }, address);
  const [native, browser] = [await open(address), await open(site)];
  const compared = async (route, request) => {
    const expected = await search(native.page, route, { ...request, net: nets[0].id });
    assert.deepEqual(await search(browser.page, route, { ...request, net: 0 }), expected);
    return expected;
  };
  // A game through all three phases, with the net's own value of each position.
  const place = { variant: "neo-andernach", moves: [] };
  const values = new Set();
  for (let ply = 0; ply < 60; ply++) {
    const { lines } = await compared("analyse", { ...place, nodes: 1, search: "mcts" });
    const { uci } = await compared("move", { ...place, level: 3 + (ply % 4), seed: ply });
    if (!uci) break;
    values.add(lines[0].whiteScore);
    for (const algorithm of ply % 20 === 5 ? ["pvs", "mcts"] : []) {
      await compared("analyse", { ...place, nodes: 20_000, search: algorithm });
    }
    place.moves.push(uci);
  }
  assert.ok(values.size > 20);
});

siteTest(
  "a whole game is played, reviewed and explored with the host gone",
  "small-site",
  async (site, open, { host }) => {
    const visit = await open(site);
    assert.equal(await visit.at("h1").innerText(), "small");
    for (const hidden of [
      "#tabs [href='#watch']",
      "#variant",
      "#define",
      "#net",
      "#download-site",
    ]) {
      assert.ok(await visit.at(hidden).isHidden(), hidden);
    }
    await visit.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    host.stop();

    await visit.press(visit.page.getByRole("link", { name: "The rules" }));
    await visit.sees("#rules .piece-rule svg");
    await visit.at("#level").selectOption("7");
    // The user follows hints until one of the two has won, or for ten moves.
    const isOver = () => visit.at("#status.ending").isVisible();
    for (let ply = 0; ply < 20 && !(await isOver()); ply += 2) {
      const place = { variant: 0, fen: await visit.fen(), net: 0, level: 2, seed: ply };
      await visit.type((await search(visit.page, "move", place)).uci);
      await visit.sees(`#status.ending, #board[data-fen*=" w "][data-fen$=" ${ply / 2 + 2}"]`);
    }
    if (!(await isOver())) await visit.button("Resign");
    await visit.button("Review the game");
    await visit.sees("#review-result", /White.*Black/s);

    // The service worker has the whole site.
    const again = await open(`${site}#explore`);
    await again.sees("#tree-count", "1,000 games in all");
    await again.page.keyboard.press("Home");
    await again.sees("#tree tbody tr");
  },
  { losesRequests: true },
);

siteTest("an analysis ends with its view, and holds up no move", "neo", async (site, open) => {
  const visit = await open(`${site}#analyse`);
  await visit.sees("#lines li");
  await visit.moves("e2e4", "e7e5", "g1f3", "b8c6");
  await visit.sees("#lines li", "3.");
  const file = gzipSync(
    Buffer.from('[White "Réti"]\r\n[Variant "neo-andernach"]\r\n1. d4 *', "latin1"),
  );
  await visit.at("#file").setInputFiles({ name: "a.pgn.gz", mimeType: "", buffer: file });
  await visit.sees("#players", "Réti");
  await visit.tab("Play");
  // Each search that was called off has left its worker, and only a few of those are kept.
  await until(() => visit.page.workers().length <= 3);
  await visit.moves("d2d4");
  await visit.reaches(2);
});

siteTest("two friends play by link, up to a resignation", "neo", async (site, open) => {
  const linkOf = async (visit) => {
    await visit.sees("#friend-sending");
    return visit.at("#friend-link").inputValue();
  };
  const ann = await open(site);
  await ann.button("Play a friend by link");
  await ann.sees("#friend-advice", "Make your move");
  await ann.moves("e2e4");
  const first = await linkOf(ann);
  await ann.page.reload();
  await ann.sees("#status", "your friend's move");

  let last;
  await inBrowser(
    async (openAsBob) => {
      const bob = await openAsBob(first);
      assert.ok(await bob.at("#take-back").isDisabled());
      await bob.moves("e7e5");
      // Ann opens each link in a new window, and Bob in the same one.
      const second = await open(await linkOf(bob));
      await second.moves("g1f3");
      await bob.page.goto(await linkOf(second));
      await bob.reaches(3);
      await bob.page.goto(first);
      await bob.sees("#friend-remark", "out of date");
      await bob.reaches(3);
      await bob.button("Resign");
      await bob.sees("#status", "You lost");
      last = await linkOf(bob);
    },
    { device: PHONE },
  );
  const end = await open(last);
  await end.sees("#status", "You won. White wins by resignation.");
  assert.ok(await end.at("#take-back").isDisabled());
  assert.match(await end.copyPgn(), /1\. e4 e5 2\. Nf3 1-0/);
  // A browser that knows nothing of the game needs only the link.
  await inBrowser(async (openAnew) => (await openAnew(last)).sees("#status", "You won"));

  const changed = await open(first.replace("e2e4", "d2d4"));
  await changed.sees("#friend-remark", "other moves");
  await changed.press("#saved-panel summary");
  await changed.sees("#saved li", "1-0");
});

test("a site is published over an earlier one, and never over other files", async () => {
  cpSync(STUDY, join(folder, "study"), { recursive: true });
  run("publish", "--out", "again", "--study", "study");
  write("again/CNAME", "mine");
  await withHost((host) =>
    inBrowser(async (open) => {
      const visit = await open(`${host.url}again/`);
      await visit.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
      await visit.press(visit.page.getByRole("link", { name: "The study" }));
      await visit.sees("h1", "tiny");
      await visit.sees(".verdict");

      const small = readFileSync(join(folder, "small.toml"), "utf8");
      write("marked.toml", `name = "small"\ndescription = '''${MARKUP} '''\n${small}`);
      run("publish", "--out", "again", "--variant", "marked.toml", "--net", "small");
      const changed = await open(`${host.url}again/`);
      assert.equal(await changed.page.title(), "small");
      await changed.sees("#about", MARKUP);
      assert.equal(await changed.at("img").count(), 0);
    }),
  );
  assert.ok(existsSync(join(folder, "again/CNAME")));
  assert.ok(!existsSync(join(folder, "again/study/report.html")));

  write("again/style.css", "mine");
  const again =
    (...words) =>
    () =>
      run("publish", "--net", "small", ...words);
  assert.throws(again("--out", "again"), refusal(/style\.css has changed since publish wrote it/));
  assert.equal(readFileSync(join(folder, "again/style.css"), "utf8"), "mine");
  write("study/index.html", "mine");
  assert.throws(again("--out", "study"), refusal(/index\.html was not written here by publish/));
  assert.throws(again("--out", "new", "--study", "study"), refusal(/is of tiny, not small/));
  assert.throws(again("--out", "new", "--study", "small"), refusal(/holds no finished study/));
  assert.ok(!existsSync(join(folder, "new")));
});

test("a module that is missing, or of another build, is refused with the way to get one", () => {
  write("other.wasm", "\0asm\x01\0\0\0");
  for (const [module, fault] of [
    ["none.wasm", /is missing/],
    ["other.wasm", /not the WebAssembly module of this build/],
  ]) {
    process.env.ANDERNACH_WASM = module;
    try {
      const pattern = new RegExp(`${fault.source}; run scripts/wasm`);
      assert.throws(() => run("publish", "--out", "new"), refusal(pattern));
    } finally {
      delete process.env.ANDERNACH_WASM;
    }
  }
});

test("the page downloads the site that the command writes", async () => {
  publish("small-site");
  const address = await addressOf(serve("--net", "small"));
  await inBrowser(async (open) => {
    const visit = await open(address);
    const [download] = await Promise.all([
      visit.page.waitForEvent("download"),
      visit.button("Download as a site"),
    ]);
    assert.equal(download.suggestedFilename(), "small.zip");
    execFileSync("python3", ["-m", "zipfile", "-e", await download.path(), "zip"], { cwd: folder });
  });
  const files = (site) =>
    readdirSync(join(folder, site))
      .filter((name) => !name.startsWith("."))
      .map((name) => [name, readFileSync(join(folder, site, name)).toString("base64")]);
  assert.deepEqual(files("zip"), files("small-site"));
});
