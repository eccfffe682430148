// A plain file host on loopback, and ways to ask a published site what one would ask a server.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { folder } from "./support.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const BASE = "/some/one/";

/** Serves the tests' folder under a sub-path, with no header but each file's type. */
export async function withHost(body) {
  const host = { sent: new Map(), isHeld: () => false };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const path = pathname.slice(BASE.length).replace(/\/$/, "/index.html");
    if (host.isHeld(path)) return;
    // A browser asks for this by itself, for a page that names no icon.
    if (pathname === "/favicon.ico") return response.writeHead(204).end();
    const file = await readFile(join(folder, path)).catch(() => null);
    if (!file || !pathname.startsWith(BASE)) return response.writeHead(404).end();
    host.sent.set(path, file);
    response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  host.url = `http://127.0.0.1:${server.address().port}${BASE}`;
  host.stop = () => server.close().closeAllConnections();
  try {
    await body(host);
  } finally {
    host.stop();
  }
}

/** The last line of a search by the page's own door, whatever is behind that. */
export function search(page, route, request) {
  return page.evaluate(
    async ([route, request]) => {
      const { listen } = await import(new URL("api.js", location).href);
      let last;
      await listen(route, request, new AbortController().signal, (line) => (last = line));
      return last;
    },
    [route, request],
  );
}
