// Runs the WebAssembly module of a published site, away from the page's own thread. workers.js
// starts it, and wasm/src/lib.rs describes the module's side. The searches' clock and the rules'
// Unicode are imports too.
//
// It is sent the module, and then one request at a time. To each it replies with any number of
// `{line}`, and then `{isDone}`, or `{fault}` if the module has crashed.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} room
 * @property {(routeLength: number) => void} call
 */

/**
 * JavaScript Promise Integration, with which a search can wait while messages arrive. Where it is
 * missing, workers.js ends a search by ending its worker.
 * @type {{Suspending?: new (work: Function) => Function, promising?: <T>(call: T) => T}}
 */
const { Suspending, promising } = Object(WebAssembly);

/** @type {Promise<Exports>} */
let instance;
/** @type {WebAssembly.Memory} */
let memory;
let isCancelled = false;
let panic = "";

/**
 * @param {number} start The module's addresses arrive as signed numbers.
 * @param {number} length
 * @returns {Uint8Array<ArrayBuffer>}
 */
function bytesAt(start, length) {
  return new Uint8Array(memory.buffer, start >>> 0, length);
}

/**
 * @param {number} start
 * @param {number} length
 * @returns {string}
 */
function textAt(start, length) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytesAt(start, length));
}

const pause = new MessageChannel();

/**
 * Lets the messages in that have come meanwhile. A timer would waste four milliseconds each time.
 * @returns {Promise<boolean>}
 */
function hearCancellation() {
  return new Promise((resume) => {
    pause.port1.onmessage = () => resume(isCancelled);
    pause.port2.postMessage(null);
  });
}

/** @type {Record<string, Function | ((...numbers: number[]) => unknown)>} */
const host = {
  send: (start, length) => postMessage({ line: textAt(start, length) }),
  fail: (start, length) => (panic = textAt(start, length)),
  randomise: (start, length) => crypto.getRandomValues(bytesAt(start, length)),
  compose(start, length, room, capacity) {
    const composed = textAt(start, length).normalize("NFC");
    return new TextEncoder().encodeInto(composed, bytesAt(room, capacity)).written;
  },
  is_mark: (codePoint) => /\p{M}/u.test(String.fromCodePoint(codePoint)),
  milliseconds: performance.now.bind(performance),
  is_cancelled: Suspending ? new Suspending(hearCancellation) : () => false,
};

/**
 * @param {WebAssembly.Module} module
 * @returns {Promise<Exports>}
 */
async function instantiate(module) {
  const exports = /** @type {Exports} */ (
    (await WebAssembly.instantiate(module, { host })).exports
  );
  memory = exports.memory;
  return exports;
}

/**
 * @param {string} route
 * @param {Uint8Array} body
 * @returns {Promise<void>}
 */
async function answer(route, body) {
  isCancelled = false;
  try {
    const { room, call } = await instance;
    const name = new TextEncoder().encode(route);
    const length = name.length + body.length;
    const request = bytesAt(room(length), length);
    request.set(name);
    request.set(body, name.length);
    await (promising?.(call) ?? call)(name.length);
    postMessage({ isDone: true });
  } catch (error) {
    postMessage({ fault: panic || String(error) });
  }
}

addEventListener("message", ({ data }) => {
  if (data.module) instance = instantiate(data.module);
  else if (data.route) answer(data.route, data.body);
  else if (data.cancels) isCancelled = true;
});
