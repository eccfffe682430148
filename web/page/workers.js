// What answers a published site's requests: workers that run the program's own code as WebAssembly.
//
// One worker takes all quick requests in turn. Each search has a worker to itself, so that it holds
// up nothing. All that a new worker needs stays in memory, so the network is needed only once.

/** Whether a running search can be asked to stop. worker.js has the other side. */
const CAN_CANCEL = "Suspending" in WebAssembly;
/** Workers that have searched are kept for the next search, up to this many. */
const MAX_IDLE = 2;

/** @typedef {(line: any) => void} Hear */
/** @typedef {{script: string, module: WebAssembly.Module, game: Uint8Array}} Parts */

/**
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function fetched(name) {
  const response = await fetch(name).catch(() => null);
  if (response?.ok) return response;
  throw new Error(`The file ${name} of this site did not load. Check the connection, and reload.`);
}

/**
 * @param {string} name
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function unpacked(name) {
  const stream = (await fetched(name)).body?.pipeThrough(new DecompressionStream("deflate"));
  try {
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch {
    throw new Error(`The file ${name} of this site did not arrive whole. Reload the page.`);
  }
}

/** @returns {Promise<Parts>} */
async function loadParts() {
  const compile = (/** @type {BufferSource} */ bytes) =>
    WebAssembly.compile(bytes).catch((error) => {
      throw new Error(`This browser cannot run the game. Try a newer one. (${error.message})`);
    });
  const [text, module, game] = await Promise.all([
    fetched("worker.js").then((response) => response.text()),
    unpacked("engine.bin").then(compile),
    unpacked("game.bin"),
  ]);
  return {
    script: URL.createObjectURL(new Blob([text], { type: "text/javascript" })),
    module,
    game,
  };
}

/** @type {Promise<Parts> | undefined} */
let parts;
/** @type {Promise<Uint8Array> | undefined} */
let openings;

/**
 * The openings' file, which is not needed for the first move. A failure is tried again next time.
 * @returns {Promise<Uint8Array>}
 */
export function loadOpenings() {
  openings ??= unpacked("openings.bin").catch((error) => {
    openings = undefined;
    throw error;
  });
  return openings;
}

/** A worker with the site's game in it. It takes one request at a time. */
class Engine {
  /** @param {Parts} parts */
  constructor({ script, module }) {
    this.worker = new Worker(script);
    this.worker.postMessage({ module });
    this.hasOpenings = false;
    this.hasEnded = false;
    /** @type {(error: unknown) => void} Fails the request that is running. */
    this.fail = () => {};
    this.worker.onerror = (event) => this.crash(event.message ?? "its worker did not start");
  }

  /** @returns {Promise<Engine>} */
  static async start() {
    parts ??= loadParts();
    const ready = await parts;
    const engine = new Engine(ready);
    await engine.load("open", ready.game);
    return engine;
  }

  /**
   * @param {unknown} [reason] For the request that is running.
   * @returns {void}
   */
  end(reason) {
    this.hasEnded = true;
    this.worker.terminate();
    this.fail(reason);
  }

  /**
   * @param {string} fault
   * @returns {void}
   */
  crash(fault) {
    this.end(new Error(`The engine has failed: ${fault}`));
  }

  /**
   * @param {string} route
   * @param {Uint8Array} body
   * @param {Hear} hear
   * @returns {Promise<void>}
   */
  request(route, body, hear) {
    return new Promise((finish, fail) => {
      this.fail = fail;
      this.worker.onmessage = ({ data }) => {
        if (data.line) hear(JSON.parse(data.line));
        else if (data.fault) this.crash(data.fault);
        else finish();
      };
      this.worker.postMessage({ route, body });
    });
  }

  /**
   * Hands it a file, to which it answers only if something is wrong.
   * @param {string} route
   * @param {Uint8Array} file
   * @returns {Promise<void>}
   */
  load(route, file) {
    return this.request(route, file, ({ error }) => this.end(new Error(error)));
  }

  /**
   * Chromium lets a worker that has been ended run on for seconds, so asking is better.
   * @returns {void}
   */
  cancel() {
    if (CAN_CANCEL) this.worker.postMessage({ cancels: true });
    else this.end();
  }
}

/** @type {Engine | undefined} */
let quick;
/** @type {Promise<unknown>} Settles once the quick worker has answered all that it was asked. */
let queue = Promise.resolve();
/** @type {Engine[]} */
const idle = [];

/**
 * @param {string} route
 * @param {Uint8Array} body
 * @returns {Promise<any>}
 */
export async function ask(route, body) {
  const needed = route === "explore" ? await loadOpenings() : undefined;
  const answered = queue.then(async () => {
    if (!quick || quick.hasEnded) quick = await Engine.start();
    if (needed && !quick.hasOpenings) {
      await quick.load("add-openings", needed);
      quick.hasOpenings = true;
    }
    let answer;
    await quick.request(route, body, (line) => (answer = line));
    return answer;
  });
  queue = answered.catch(() => {});
  return answered;
}

/**
 * Runs a search. It is called off by the signal, and if `hear` throws.
 * @param {string} route
 * @param {Uint8Array} body
 * @param {AbortSignal} signal
 * @param {Hear} hear
 * @returns {Promise<void>}
 */
export async function listen(route, body, signal, hear) {
  const engine = idle.pop() ?? (await Engine.start());
  const search = new AbortController();
  const stop = () => search.abort(signal.reason);
  signal.addEventListener("abort", stop);
  search.signal.addEventListener("abort", () => engine.cancel());
  try {
    signal.throwIfAborted();
    await engine.request(route, body, (line) => {
      try {
        if (!search.signal.aborted) hear(line);
      } catch (error) {
        search.abort(error);
      }
    });
  } catch (error) {
    if (!search.signal.aborted) throw error;
  } finally {
    signal.removeEventListener("abort", stop);
    if (!engine.hasEnded && idle.length < MAX_IDLE) idle.push(engine);
    else engine.end();
  }
  search.signal.throwIfAborted();
}
