// The service worker of a published site, which lets the site open again with no network.
//
// Every request goes to the host first, so a site that is published anew shows at once. The kept
// copy is only for when that fails. It is of one whole version, since it is only ever made at once.

/** `publish` fills this in. */
const SITE = { version: "", files: ["index.html"] };

/** @typedef {Event & {waitUntil: (work: Promise<unknown>) => void}} LongEvent */
/** @typedef {Event & {request: Request, respondWith: (reply: Promise<Response>) => void}} Fetch */

/** @type {{registration: ServiceWorkerRegistration, skipWaiting: () => Promise<void>}} */
const worker = Object(self);
const { scope } = worker.registration;
/** Several sites may share a host, and with it the names of its caches. */
const PREFIX = `andernach ${scope} `;
const CACHE = PREFIX + SITE.version;
const ADDRESSES = SITE.files.map((path) => new URL(path, scope).href);

/** @returns {Promise<void>} */
async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll(ADDRESSES.map((address) => new Request(address, { cache: "no-cache" })));
  await worker.skipWaiting();
}

/** @returns {Promise<void>} */
async function forgetEarlierVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
}

/**
 * @param {Request} request
 * @param {string} address Of its file.
 * @returns {Promise<Response>}
 */
async function reply(request, address) {
  try {
    // The browser's own cache could hold some files of an earlier version.
    return await fetch(request, { cache: "no-cache" });
  } catch (error) {
    const kept = await caches.match(address, { cacheName: CACHE, ignoreVary: true });
    if (!kept) throw error;
    // Some hosts redirect from index.html to its folder, and a redirected reply opens no page.
    return new Response(kept.body, kept);
  }
}

addEventListener("install", (event) => /** @type {LongEvent} */ (event).waitUntil(keepFiles()));
addEventListener("activate", (event) =>
  /** @type {LongEvent} */ (event).waitUntil(forgetEarlierVersions()),
);
addEventListener("fetch", (event) => {
  const fetching = /** @type {Fetch} */ (event);
  const { origin, pathname } = new URL(fetching.request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  // The host's other pages under this path are none of this worker's business.
  if (ADDRESSES.includes(address)) fetching.respondWith(reply(fetching.request, address));
});
