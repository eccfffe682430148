// The server on its own: whom it answers, and what its first clients rely on.

import assert from "node:assert/strict";
import { request } from "node:http";
import { test } from "node:test";
import { post, run, url } from "./support.js";

/** The status of a request to the tests' server, whatever its headers claim. */
function status(path, headers = {}, body) {
  return new Promise((answer, fail) => {
    const sent = request(url, {
      path,
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...headers },
    });
    sent
      .on("response", (response) => answer(response.resume().statusCode))
      .on("error", fail)
      .end(body);
  });
}

test("the server refuses other sites, other files and large requests", async () => {
  assert.match(url, /^http:\/\/127\.0\.0\.1:/);
  assert.equal(await status("/api/library", { Origin: url.slice(0, -1) }), 200);
  assert.equal(await status("/api/library", { Host: "other.invalid" }), 403);
  assert.equal(
    await status("/api/position", { Origin: "http://other.invalid" }, '{"variant":0}'),
    403,
  );
  assert.equal(await status("/..%2Fsmall.toml"), 404);
  assert.equal(
    await status("/api/import", {}, JSON.stringify({ variant: 0, text: " ".repeat(2 ** 20) })),
    413,
  );
  assert.match((await post("rules", { variant: "small.toml" })).error, /unknown variant/);
  assert.match(
    (await post("rules", { variant: "", definition: "#".repeat(70_000) })).error,
    /over 64 KiB/,
  );
});

test("--allow-host lets one name through, with or without HTTPS", async () => {
  const cases = [
    [{ Host: "board.example" }, 200],
    [{ Host: "Board.Example:8443", Origin: "https://board.example:8443" }, 200],
    // A proxy that gives the server its own address.
    [{ Origin: "https://board.example" }, 200],
    [{ Host: "board.example", Origin: "https://other.invalid" }, 403],
    [{ Host: "board.example.invalid" }, 403],
    [{ Origin: "https://board.example@other.invalid" }, 403],
  ];
  for (const [headers, expected] of cases) {
    assert.equal(await status("/api/library", headers), expected, JSON.stringify(headers));
  }
  for (const name of ["https://board.example", "board.example:80", "*"]) {
    assert.throws(
      () => run("serve", "--allow-host", name),
      /name alone, with no scheme, port or path/,
    );
  }
});

test("a folder that holds other files is refused as a run at once", () => {
  assert.throws(
    () => run("serve", "--run", "."),
    (error) => error.status === 2 && /^error: \. is not a run/.test(error.stderr),
  );
});

test("a variant can still be named by its place, and a game be a plain list of moves", async () => {
  const text = '[Rules "phase_length=6"]\n1. e4 {one} (1. d4) d5 * 1. c4 *';
  const { variant, rules, moves, notes } = await post("import", { variant: 0, text });
  assert.deepEqual(
    { variant, rules, notes },
    { variant: 0, rules: ["phase_length=6"], notes: ["only the first game is shown"] },
  );
  assert.deepEqual(moves, [
    { uci: "e2e4", san: "e4", comment: "one" },
    { uci: "d7d5", san: "d5", comment: "" },
  ]);
  const { pgn } = await post("export", {
    variant,
    rules,
    moves: ["e2e4", "d7d5"],
    comments: ["one"],
    tags: [["Result", "1-0"]],
  });
  assert.match(pgn, /\[Rules "phase_length=6"\]\n\n1\. e4 \{one\} 1\.\.\. d5 1-0\n/);
  assert.equal(
    (await post("position", { variant: 0, moves: ["f3", "e5", "g4", "Qh4"] })).outcome,
    "0-1, Black wins by checkmate",
  );
});
