// FEN and PGN, in and out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pageTest, post } from "./support.js";

const ANNOTATED =
  "{Intro} 1. e4 $1 {best} ({Or} 1. d4 $5 d5 (1... Nf6 $14 {Indian} 2. c4) 2. c4) 1... d5 2. exd5(=bP) $2 $19 {oops} 0-1";

/** The movetext, on one line. */
const movetext = (pgn) => pgn.split("\n\n")[1].replaceAll("\n", " ");

async function roundTrip(text) {
  const loaded = await post("import", { variant: "andernach", text, game: 0 });
  assert.equal(loaded.error, undefined);
  const tags = [["Result", loaded.result]];
  const { pgn } = await post("export", {
    ...loaded.ruleset,
    fen: loaded.fen,
    nodes: loaded.nodes,
    tags,
  });
  return { text: movetext(pgn), notes: loaded.notes };
}

pageTest(
  "variations, marks and comments load, can be rearranged, and copy out",
  "#analyse",
  async (visit) => {
    await visit.load(ANNOTATED);
    await visit.sees("#moves", "oops");
    const list =
      "Intro 1. e4! best Or 1. d4!? d5 1... Nf6 += Indian 2. c4 2. c4 1... d5 2. exd5(=bP)? −+ oops";
    await visit.lists(list);
    await visit.page.reload();
    assert.equal(movetext(await visit.copyPgn()), ANNOTATED);

    await visit.button("1... Nf6 +=");
    await visit.shows("5n2");
    await visit.press("#delete");
    await visit.sees("#notice", "Deleted 1... Nf6");
    await visit.at("#moves", "Indian").waitFor({ state: "detached" });
    await visit.button("Undo");
    await visit.sees("#moves", "Indian");
    await visit.lists(list);

    await visit.press("#promote");
    await visit.sees("#promote:disabled");
    assert.match(
      movetext(await visit.copyPgn()),
      /^\{Intro\} \{Or\} 1\. d4 \$5 \(1\. e4 .*\{oops 0-1\}\) 1\.\.\. Nf6 .* \(1\.\.\. d5 2\. c4\) 2\. c4 /,
    );
  },
);

pageTest("a PGN's text stays text, and its variant is followed", "#analyse", async (visit) => {
  const markup = "<img src=x onerror=alert(1)>";
  await visit.load(
    `[White "${markup}"]\n[Variant "Andernach"]\n\n1. e4 {${markup}} d5 2. exd5 Nf6 0-1`,
  );
  await visit.sees("#players", markup);
  await visit.press("#saved-panel summary");
  await visit.sees("#saved", markup);
  assert.equal(await visit.at(".comment").innerText(), markup);
  assert.equal(await visit.at("img").count(), 0);
  assert.equal(await visit.variant(), "andernach");
  for (const key of ["End", "ArrowLeft", "ArrowLeft"]) await visit.page.keyboard.press(key);
  await visit.shows("3p4/4P3");
  await visit.moves("e4e5");
  await visit.sees(".variation", "2. e5");
  assert.match(movetext(await visit.copyPgn()), /2\. exd5\(=bP\) \(2\. e5\) 2\.\.\. Nf6 0-1$/);
});

pageTest("any game of a file can be picked, even after a faulty one", "#analyse", async (visit) => {
  const text =
    '\ufeff[White "Bad"]\r\n\r\n1. e5 *\r\n\r\n[White "Zoë"]\r\n[Black "Ann"]\r\n\r\n1. d4 *\r\n';
  await visit.at("#file").setInputFiles({
    name: "two.pgn",
    mimeType: "text/plain",
    buffer: Buffer.from(text, "utf16le"),
  });
  await visit.sees("#load-error", /Line 3: game 1: move 1\. .e5. is illegal/);
  await visit.at("#pasted-game").selectOption({ label: "2 of 2: Zoë – Ann" });
  await visit.sees("#players", "Zoë – Ann");
  await visit.lists("1. d4");
  assert.ok(await visit.at("#load-error").isHidden());
});

pageTest(
  "a file from another program is chess, in its own code page",
  "#analyse",
  async (visit) => {
    const text = '[White "\x8aa\x9akov\xe1, \x8eofie"]\n[Black "O\x92Brien"]\n\n1. e4 d5 2. exd5 *';
    await visit.at("#file").setInputFiles({
      name: "club.pgn",
      mimeType: "text/plain",
      buffer: Buffer.from(text, "latin1"),
    });
    await visit.sees("#players", "Šašková, Žofie – O’Brien");
    await visit.sees("#notice", "read as chess");
    assert.equal(await visit.variant(), "chess");
  },
);

pageTest(
  "a game with no Variant tag names the rules that refuse it, and can be read by others",
  "#analyse?variant=neo-andernach",
  async (visit) => {
    await visit.load("1. e4 d5 2. exd5 Qxd5");
    await visit.sees("#load-error", /illegal.*no Variant tag, so it was read as neo-andernach/);
    await visit.button("Read it as chess");
    await visit.sees("#moves", "Qxd5");
    assert.equal(await visit.variant(), "chess");

    await visit.at("#variant").selectOption({ label: "andernach" });
    await visit.sees("#phase");
    await visit.load('[White "Ann"]\n\n1. e4 d5 2. exd5 d4');
    await visit.sees("#load-error", "so it was read as chess");
    await visit.button("Read it as andernach");
    await visit.sees("#moves", "exd5(=bP) d4");
  },
);

pageTest("comments and marks are edited", "#analyse?variant=chess", async (visit) => {
  await visit.load("1. e4 $1 $14 {old} ({Or} 1. d4) *");
  await visit.button("1. e4! +=");
  await visit.reaches(1);
  assert.equal(await visit.at("#comment").inputValue(), "old");
  await visit.at("#comment").fill("a {fine} move");
  await visit.at("#mark").selectOption("!?");
  await visit.button("1. d4");
  await visit.at("#preface").fill("Better");
  await visit.sees("#moves", "Better");
  await visit.page.reload();
  await visit.reaches(1);
  const pgn = await visit.copyPgn();
  assert.equal(movetext(pgn), "1. e4 $5 $14 {a (fine) move} ({Better} 1. d4) *");
});

test("whatever a movetext says is kept, if only as a comment", async () => {
  const kept = [
    [
      "1. e4!? += ; to the line's end\n1... e5?? N 1-0 {after}",
      "1. e4 $5 $14 {to the line's end} 1... e5 $4 $146 {after} 1-0",
    ],
    ["1. e4 ({only words}) e5 <=> $999 *", "1. e4 {only words} 1... e5 {<=> $999} *"],
    ["1. e4 (1. d4) (1. c4 1-0) *", "1. e4 (1. d4) (1. c4 {1-0}) *"],
  ];
  for (const [text, expected] of kept) {
    assert.deepEqual(await roundTrip(text), { text: expected, notes: [] });
  }

  const { text, notes } = await roundTrip("1. e4 (1. d4 Qh4 2. c4 (2. a3)) e5 *");
  assert.equal(text, "1. e4 (1. d4 {Qh4 c4 ( a3 )}) 1... e5 *");
  assert.match(notes[0], /kept as a comment, since at move 1 .Qh4. is illegal/);
});

test("a tree that is too large, too deep or out of order is refused", async () => {
  const refusal = async (path, body) => (await post(path, { variant: "chess", ...body })).error;
  assert.match(
    await refusal("import", { text: `1. e4 ${"(1. d4) ".repeat(10_001)} *` }),
    /over 10000 moves/,
  );
  assert.match(
    await refusal("import", { text: `1. e4 ${"(1. d4 ".repeat(257)}${")".repeat(257)} *` }),
    /256 deep/,
  );
  assert.match(
    await refusal("export", { nodes: [{}, { parent: 1, uci: "e2e4" }] }),
    /before its parent/,
  );
  assert.match(await refusal("export", { nodes: [{}, { parent: 0, uci: "e2e5" }] }), /illegal/);
});
