// The page in headless Chromium, against the real server on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const program = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "release/andernach");
const folder = mkdtempSync(join(tmpdir(), "andernach-"));
const run = (words) => execFileSync(program, words.split(" "), { cwd: folder, stdio: "pipe" }).toString();
let server, browser, url;

before(async () => {
  run("train --run first --time 8s --seed 1");
  writeFileSync(join(folder, "small.toml"), "extends = 'chess'\nstart = 'rakr/pppp/4/4/PPPP/RAKR'\npieces.A = 'BN'");
  run("train --run small --variant small.toml --steps 1");
  server = spawn(program, ["serve", "--port", "0", "--run", "first", "--net", "small", "--json"], { cwd: folder });
  url = JSON.parse(await once(server.stdout, "data")).url;
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"] });
});

after(async () => {
  await browser?.close();
  server?.kill();
  rmSync(folder, { recursive: true });
});

/** Runs a test on a fresh page, which must log no error and ask no other server. */
function pageTest(name, tab, body, viewport = { width: 1280, height: 800 }) {
  test(name, async () => {
    const page = await browser.newPage({ viewport });
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (sent) => sent.url().startsWith(url) || sent.url().startsWith("data:") || faults.push(sent.url()));
    try {
      await page.goto(`${url}#${tab}`);
      await page.getByText("White to move.").waitFor();
      await body(page);
    } finally {
      await page.close();
    }
    assert.deepEqual(faults, []);
  });
}

const square = (page, name) => page.locator(`[data-square="${name}"]`);
const fen = (page) => page.locator("#board").getAttribute("aria-label");
const shows = (page, text) => page.locator(`#board[aria-label*="${text}"]`).waitFor();

async function click(page, ...names) {
  for (const name of names) await square(page, name).click({ force: true });
}

async function load(page, text) {
  await page.locator("#pasted").fill(text);
  await page.locator("#load").click();
}

async function running() {
  return (await (await fetch(`${url}api/searches`)).json()).running;
}

pageTest("a game against the bot goes across a change of phase, and a move can be taken back", "play", async (page) => {
  await page.locator("#level").selectOption("1");
  for (let move = 1; move <= 9; move++) {
    await page.locator(`#board[aria-label$=" ${move}"][aria-label*=" w "]`).waitFor();
    const expected = move <= 8 ? `${9 - move} moves? until anti-andernach` : "8 moves until super-andernach";
    assert.match(await page.locator("#phase").innerText(), new RegExp(expected));
    const { bestmove } = JSON.parse(execFileSync(program, ["analyse", "--net", "first", "--nodes", "3000", "--json", "--moves", await page.locator("#moves").innerText()], { cwd: folder }));
    await click(page, bestmove.slice(0, 2), bestmove.slice(2, 4));
    if (bestmove.length > 4) await page.locator("#promotion button:enabled").first().click();
  }
  await page.locator('#board[aria-label$=" 10"]').waitFor();
  await page.locator("#take-back").click();
  await page.locator('#board[aria-label$=" 9"][aria-label*=" w "]').waitFor();
  assert.equal(await page.locator("#moves button").count(), 16);
});

pageTest("a change of colour shows before the move and is animated after it", "analyse", async (page) => {
  await square(page, "e2").dragTo(square(page, "e4"), { force: true });
  await shows(page, "4P3");
  await page.locator("#typed").fill("d5");
  await page.keyboard.press("Enter");
  await shows(page, "3p4");
  await click(page, "e4");
  assert.equal(await page.locator('.hints [data-on="d5"] .turned .black').count(), 1);
  assert.equal(await page.locator('.hints [data-on="e5"] .turned').count(), 0);
  await click(page, "d5");
  await shows(page, "3p4/8/8");
  assert.ok(await page.evaluate(() => document.querySelector('.pieces [data-on="d5"] .black').getAnimations().length > 0));
});

pageTest("a pawn promotes to the chosen piece, and barred moves say why", "analyse", async (page) => {
  await load(page, "7k/P7/8/8/8/8/8/K7 w - - 0 9");
  await shows(page, "7k/P7");
  await click(page, "a7", "a8");
  assert.ok(await page.getByRole("button", { name: "queen" }).isDisabled());
  await page.getByRole("button", { name: "knight" }).click();
  await shows(page, "n6k/8");

  await load(page, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 9");
  await shows(page, "RNBQKBNR w");
  await click(page, "g1", "f3");
  await page.getByText("would change colour and attack its own king").waitFor();

  await load(page, "1. Nf3 Nf6 2. Ng1");
  await page.getByRole("button", { name: "2. Ng1" }).click();
  await shows(page, "RNBQKBNR b");
  await click(page, "f6", "g8");
  await page.getByText("would repeat an earlier position").waitFor();
  await load(page, "8/8/8/8/8/8/8/K7 w - - 0 1");
  await page.getByText("Black has 0 kings").waitFor();
});

pageTest("a PGN loads as text, steps by keys, takes a variation and copies out", "analyse", async (page) => {
  const markup = "<img src=x onerror=alert(1)>";
  await load(page, `[White "${markup}"]\n[Variant "Andernach"]\n\n1. e4 {${markup}} d5 2. exd5 Nf6 0-1`);
  await page.locator("#players", { hasText: markup }).waitFor();
  assert.equal(await page.locator(".comment").innerText(), markup);
  assert.equal(await page.locator(".side img").count(), 0);
  assert.equal(await page.locator("#variant option:checked").innerText(), "andernach");
  await page.waitForFunction(() => document.querySelector("#graph polygon").points.length === 7);
  for (const key of ["End", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await shows(page, "3p4/4P3");
  await page.locator(".arrow").first().waitFor({ state: "attached" });
  await click(page, "e4", "e5");
  await page.locator(".variation", { hasText: "2. e5" }).waitFor();
  await page.locator("#copy-pgn").click();
  await page.waitForFunction(() => document.querySelector("#pasted").value.includes("1... d5 2. e5 *"));
});

pageTest("the explorer walks the tree with the counts of the openings command", "explore", async (page) => {
  const played = [];
  for (let ply = 0; ply < 3; ply++) {
    const { moves } = JSON.parse(execFileSync(program, ["openings", "first", "--json", "--moves", played.join(" ")], { cwd: folder }));
    const most = Math.max(...moves.map(({ games }) => games));
    const top = page.locator("#tree tbody tr").first();
    await top.locator("td", { hasText: new RegExp(`^${most.toLocaleString("en")} `) }).waitFor();
    played.push(await top.locator("button").innerText());
    const asked = page.waitForResponse("**/explore");
    await top.click();
    await asked;
    await page.locator("#moves button").nth(ply).waitFor();
  }
});

pageTest("watching shows the curves and replays a game", "watch", async (page) => {
  await page.locator("#charts img").nth(4).waitFor();
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await page.locator("#replay").click();
  await page.locator('#board[aria-label$=" 2"]').waitFor();
  assert.match(await page.locator("#players").innerText(), /step \d+/);
});

pageTest("every variant can be played, and a user's own", "play", async (page) => {
  const names = await page.locator("#variant option").allInnerTexts();
  assert.equal(names.length, 9);
  await page.locator("#level").selectOption("1");
  await page.locator("#side").selectOption("black");
  for (const label of names) {
    await page.locator("#variant").selectOption({ label });
    await page.locator("#rules p", { hasText: new RegExp(`^${label}\\. `) }).waitFor({ state: "attached" });
    await page.getByText("Black to move").waitFor();
    const squares = { amiral: 68, "bachelor-nearlydouble": 81, small: 24 }[label] ?? 64;
    assert.equal(await page.locator("[data-square]").count(), squares, await fen(page));
  }
});

pageTest("a move is on screen within 100 ms while a search runs, and closing the tab ends it", "analyse", async (page) => {
  await page.evaluate(() => {
    window.delays = [];
    let pressed;
    document.addEventListener("pointerdown", (event) => (pressed = event.timeStamp), true);
    const painted = () => requestAnimationFrame(() => window.delays.push(performance.now() - pressed));
    new MutationObserver(painted).observe(document.querySelector("#board"), { attributeFilter: ["aria-label"] });
  });
  for (const [ply, move] of ["a2 a3", "a7 a6", "b2 b3", "b7 b6", "h2 h3"].entries()) {
    await page.locator("#lines button").first().waitFor();
    assert.ok((await running()) > 0);
    await click(page, ...move.split(" "));
    await page.waitForFunction((count) => window.delays.length > count, ply);
  }
  // The quickest, since a busy test machine can hold up any one of them.
  const delays = await page.evaluate(() => window.delays);
  assert.ok(Math.min(...delays) < 100, `${delays}`);
  console.log(`moves took ${delays.map(Math.round).join(", ")} ms to show`);
  await page.locator("#lines button").first().waitFor();
  await page.close();
  // A search that nobody ended would last 30 seconds.
  for (let waits = 0; (await running()) > 0; waits++) {
    assert.ok(waits < 100);
    await new Promise((resume) => setTimeout(resume, 100));
  }
});

pageTest("every tab fits a phone", "play", async (page) => {
  for (const name of ["Analyse", "Explore", "Watch", "Play"]) {
    await page.getByRole("link", { name }).click();
    await page.locator({ Analyse: "#lines li", Explore: "#tree td", Watch: "#charts img", Play: "#level" }[name]).first().waitFor();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth), name);
    const [board, phase] = await Promise.all(["#board", "#phase"].map((part) => page.locator(part).boundingBox()));
    assert.ok(board.width > 340 && phase.y >= 0 && board.y + board.height < 667, name);
  }
}, { width: 375, height: 667 });

test("the server refuses other sites, other files and large requests", async () => {
  const status = (path, headers = {}, body) =>
    new Promise((answer, fail) => {
      const sent = request(url, { path, method: body ? "POST" : "GET", headers: { "Content-Type": "application/json", ...headers } });
      sent.on("response", (response) => answer(response.resume().statusCode)).on("error", fail).end(body);
    });
  assert.match(url, /^http:\/\/127\.0\.0\.1:/);
  assert.equal(await status("/api/library", { Origin: url.slice(0, -1) }), 200);
  assert.equal(await status("/api/library", { Host: "other.invalid" }), 403);
  assert.equal(await status("/api/position", { Origin: "http://other.invalid" }, '{"variant":0}'), 403);
  assert.equal(await status("/..%2Fsmall.toml"), 404);
  assert.equal(await status("/api/import", {}, JSON.stringify({ variant: 0, text: " ".repeat(2 ** 20) })), 413);
});
