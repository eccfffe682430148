// Not a test: prints how soon a move is on screen, and the speed of a published site's searches
// beside the program's, on Linux.
//
// Both search the same nodes in turn, and are timed by the processor time of their processes.

import { readFileSync } from "node:fs";
import { test } from "node:test";
import { search, withHost } from "./hosting.js";
import { addressOf, inBrowser, pageTest, post, run, serve } from "./support.js";

const NODES = { pvs: 400_000, mcts: 150_000 };
const LINES = ["", "e2e4 e7e5 g1f3", "d2d4 g8f6 c2c4 e7e6 b1c3 f8b4"];
const ROUNDS = 2;
const TICKS_A_SECOND = 100;

function processorSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}

async function measure(variant, host, open, context) {
  run("publish", "--variant", variant, "--out", variant);
  const server = serve("--variant", variant);
  const address = await addressOf(server);
  const { nets } = await post("rules", { variant }, address);
  const browser = await context.browser().newBrowserCDPSession();
  const sides = [
    {
      page: (await open(address)).page,
      net: nets[0].id,
      seconds: async () => processorSeconds(server.pid),
    },
    {
      page: (await open(`${host.url}${variant}/`)).page,
      net: 0,
      async seconds() {
        const { processInfo } = await browser.send("SystemInfo.getProcessInfo");
        const renderers = processInfo.filter(({ type }) => type === "renderer");
        return renderers.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
      },
    },
  ];
  for (const [algorithm, nodes] of Object.entries(NODES)) {
    const totals = sides.map(() => ({ nodes: 0, seconds: 0 }));
    // In the first round, the browser is still optimising the module.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const line of round === 0 ? LINES.slice(0, 1) : LINES) {
        for (const [index, { page, net, seconds }] of sides.entries()) {
          const moves = line.split(" ").filter(Boolean);
          const before = await seconds();
          const found = await search(page, "analyse", {
            variant,
            moves,
            net,
            nodes,
            search: algorithm,
          });
          if (round === 0) continue;
          totals[index].seconds += (await seconds()) - before;
          totals[index].nodes += found.nodes;
        }
      }
    }
    const [native, site] = totals.map(({ nodes, seconds }) => Math.round(nodes / seconds));
    const ratio = (site / native).toFixed(2);
    console.log(`${variant}, ${algorithm}: ${site} nodes/s against ${native}, or ${ratio}`);
  }
}

for (const variant of ["neo-andernach", "chess"]) {
  test(variant, () =>
    withHost((host) => inBrowser((open, context) => measure(variant, host, open, context))),
  );
}

pageTest(
  "the time from a click to its move on screen, while a search runs",
  "#analyse",
  async (visit) => {
    const { page } = visit;
    await page.evaluate(() => {
      window.delays = [];
      let pressed;
      document.addEventListener("pointerdown", (event) => (pressed = event.timeStamp), true);
      const painted = () =>
        requestAnimationFrame(() => window.delays.push(performance.now() - pressed));
      new MutationObserver(painted).observe(document.querySelector("#board"), {
        attributeFilter: ["data-fen"],
      });
    });
    for (const [ply, move] of ["a2a3", "a7a6", "b2b3", "b7b6", "h2h3"].entries()) {
      await visit.sees("#lines b", "%");
      await visit.moves(move);
      await page.waitForFunction((count) => window.delays.length > count, ply);
    }
    const delays = await page.evaluate(() => window.delays);
    console.log(`${delays.map(Math.round).join(", ")} ms`);
  },
  { hasEngine: true },
);
