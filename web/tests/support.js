// What the tests share: two small runs, a server on loopback, a browser, and ways to use the page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 667 }, hasTouch: true, isMobile: true };
export const SIDEWAYS = { ...PHONE, viewport: { width: 667, height: 375 } };
export const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";

const program = resolve(
  import.meta.dirname,
  "../..",
  process.env.CARGO_TARGET_DIR ?? "target",
  "release/andernach",
);
export const folder = mkdtempSync(join(tmpdir(), "andernach-"));
// The program's processes inherit these, and so keep out of the user's own data folder.
process.env.ANDERNACH_DATA = join(folder, "data");
process.env.ANDERNACH_FIRST_LESSON = "0.2s";
const children = [];
let browser;
/** The address of the server that most tests use. */
export let url;

export function run(...words) {
  return execFileSync(program, words, { cwd: folder, stdio: "pipe" }).toString();
}

/** Starts the program, which ends with the tests at the latest. */
export function start(...words) {
  const child = spawn(program, words, { cwd: folder });
  children.push(child);
  return child;
}

export async function addressOf(server) {
  const ended = once(server, "exit").then(([code]) => assert.fail(`serve ended with ${code}`));
  ended.catch(() => {});
  return JSON.parse(await Promise.race([once(server.stdout, "data"), ended])).url;
}

export function serve(...words) {
  return start(
    "serve",
    "--json",
    "--threads",
    "2",
    ...(words.includes("--port") ? [] : ["--port", "0"]),
    ...words,
  );
}

export function write(name, content) {
  writeFileSync(join(folder, name), content);
}

export async function post(path, body, address = url) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await fetch(`${address}api/${path}`, request)).json();
}

/** Waits until a condition outside the browser holds. */
export async function until(holds) {
  for (let waits = 0; !(await holds()); waits++) {
    assert.ok(waits < 150, `${holds} never came true`);
    await new Promise((resume) => setTimeout(resume, 100));
  }
}

export async function runningSearches() {
  return (await (await fetch(`${url}api/searches`)).json()).running;
}

before(async () => {
  run("train", "--run", "first", "--steps", "40", "--threads", "1", "--seed", "1");
  write("small.toml", "extends = 'chess'\nstart = 'rakr/pppp/4/4/PPPP/RAKR'\npieces.A = 'BN'");
  run("train", "--run", "small", "--variant", "small.toml", "--steps", "1");
  url = await addressOf(serve("--run", "first", "--net", "small", "--allow-host", "board.example"));
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  browser = await chromium.launch({ executablePath, args });
});

after(async () => {
  await browser?.close();
  const live = children.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(live.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  // A server's learner may still be saving its run.
  await rm(folder, { recursive: true, maxRetries: 10 });
});

/** A page, and what a user does with it. */
class Visit {
  constructor(page, isTouch) {
    this.page = page;
    this.isTouch = isTouch;
  }

  at(selector, hasText) {
    return this.page.locator(selector, { hasText });
  }

  /** Waits until the text is on screen there. */
  sees(selector, hasText) {
    return this.at(selector, hasText).first().waitFor();
  }

  /** Waits until the board's FEN has this in it. */
  shows(text) {
    return this.sees(`#board[data-fen*="${text}"]`);
  }

  /** Waits until the board has a position at this ply of the game. */
  reaches(ply) {
    return this.sees(
      `#board[data-fen*=" ${"wb"[ply % 2]} "][data-fen$=" ${Math.floor(ply / 2) + 1}"]`,
    );
  }

  fen() {
    return this.at("#board").getAttribute("data-fen");
  }

  /** Clicks, or on a phone taps. */
  press(target, options) {
    const locator = typeof target === "string" ? this.at(target) : target;
    return this.isTouch ? locator.tap(options) : locator.click(options);
  }

  button(name) {
    return this.press(this.page.getByRole("button", { name, exact: true }));
  }

  square(name) {
    return this.at(`[data-square="${name}"]`);
  }

  async squares(...names) {
    for (const name of names) await this.press(this.square(name));
  }

  /** Makes moves such as "e2e4", and waits for each to show. */
  async moves(...moves) {
    for (const move of moves) {
      const before = await this.fen();
      await this.squares(move.slice(0, 2), move.slice(2));
      await this.sees(`#board:not([data-fen="${before}"])`);
    }
  }

  async type(move) {
    await this.at("#typed").fill(move);
    await this.page.keyboard.press("Enter");
  }

  async tab(name) {
    await this.press(this.page.getByRole("link", { name }));
    await this.sees(`body[data-tab="${name.toLowerCase()}"]`);
  }

  async load(text) {
    await this.at("#pasted").fill(text);
    await this.press("#load");
  }

  /** The list of moves as one line, with its comments and variations. */
  async list() {
    return (await this.at("#moves").innerText()).replace(/\s+/g, " ").trim();
  }

  /** Waits until that list is this text, or matches this pattern. It is drawn a moment after a change. */
  async lists(expected) {
    const check = typeof expected === "string" ? assert.equal : assert.match;
    const holds = (list) =>
      typeof expected === "string" ? list === expected : expected.test(list);
    // If it never does, the check says how it differs.
    await until(async () => holds(await this.list())).catch(async () =>
      check(await this.list(), expected),
    );
  }

  async copyPgn() {
    await this.at("#copied").evaluate((box) => (box.value = ""));
    await this.press("#copy-pgn");
    await this.page.waitForFunction(() => document.querySelector("#copied").value !== "");
    return this.at("#copied").inputValue();
  }

  variant() {
    return this.at("#variant option:checked").innerText();
  }

  /** Holds back the answers to a route, until the function that it returns is called. */
  async hold(path) {
    let release;
    const released = new Promise((resume) => (release = resume));
    await this.page.route(`**/api/${path}`, (route) => released.then(() => route.continue()));
    return release;
  }
}

/**
 * Runs a test in a browser with nothing stored. Its pages must log no error, and ask only loopback.
 * The test gets `open(address)`, which opens a window of that browser, and the browser itself.
 */
export async function inBrowser(
  body,
  { device = DESKTOP, hasEngine = false, losesRequests = false } = {},
) {
  const context = await browser.newContext(device);
  const faults = [];
  const isExpected = (text) => losesRequests && text.startsWith("Failed to load resource");
  context.on(
    "console",
    (message) =>
      message.type() === "error" && !isExpected(message.text()) && faults.push(message.text()),
  );
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on(
    "request",
    (sent) => /^((blob:)?http:\/\/127\.0\.0\.1:|data:)/.test(sent.url()) || faults.push(sent.url()),
  );
  // Most tests have no use for the engine's lines, which would take a core from them.
  await context.addInitScript(
    (settings) => {
      if (location.protocol === "http:") {
        localStorage["andernach.settings"] ??= JSON.stringify(settings);
      }
    },
    { hasEngine },
  );
  const open = async (address) => {
    const visit = new Visit(await context.newPage(), device.hasTouch);
    await visit.page.goto(new URL(address, url).href);
    await visit.sees("#board[data-fen]");
    return visit;
  };
  try {
    await body(open, context);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

/** A test of one page, which it gets open at this address. */
export function pageTest(name, address, body, options) {
  test(name, () => inBrowser(async (open) => body(await open(address), open), options));
}
