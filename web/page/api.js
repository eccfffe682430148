// The calls to the server, and whether it answers. `answers.d.ts` has what it says.
//
// A published site has no server. There the same calls go to workers, which run the same code.

import { decodeFile } from "./decoding.js";
import * as workers from "./workers.js";

/** The name of the game, if this page is a published site. */
export const siteName = document
  .querySelector("meta[name=andernach-site]")
  ?.getAttribute("content");

const LARGEST_REQUEST = 2 ** 20;
const RETRY_MS = 500;

/** The server cannot be reached. The page says so in one place, until it is back. */
export class Offline extends Error {
  constructor() {
    super("The server does not answer.");
  }
}

/** Fires `lost` when a request fails, and `restored` once the server answers again. */
export const connection = new EventTarget();
let isLost = false;

/** @returns {Promise<void>} */
async function awaitServer() {
  isLost = true;
  connection.dispatchEvent(new Event("lost"));
  while (isLost) {
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    const response = await fetch("api/searches").catch(() => null);
    isLost = !response?.ok;
  }
  connection.dispatchEvent(new Event("restored"));
}

/** @returns {Offline} */
function goOffline() {
  if (!isLost) awaitServer();
  return new Offline();
}

/**
 * Waits for a part of a request, any of which fails when the connection does.
 * @template T
 * @param {Promise<T>} transfer
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
async function overNetwork(transfer, signal) {
  try {
    return await transfer;
  } catch {
    signal?.throwIfAborted();
    throw goOffline();
  }
}

/**
 * @param {object} body
 * @returns {Uint8Array<ArrayBuffer>}
 */
function encoded(body) {
  const bytes = new TextEncoder().encode(JSON.stringify(body));
  if (bytes.length > LARGEST_REQUEST) {
    throw new Error("That is over 1 MiB long. Take a part of it.");
  }
  return bytes;
}

/**
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
async function send(path, body, signal) {
  /** @type {RequestInit} */
  const request = { signal };
  if (body instanceof Blob) {
    request.method = "POST";
    request.body = body;
  } else if (body) {
    request.method = "POST";
    request.headers = { "Content-Type": "application/json" };
    request.body = encoded(body);
  }
  const response = await overNetwork(fetch(`api/${path}`, request), signal);
  // A proxy answers so for a server that is down.
  if (response.status >= 500) throw goOffline();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @template T
 * @param {T & {error?: string}} answer
 * @returns {T}
 */
function checked(answer) {
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function askSite(path, body = {}) {
  if (body instanceof Blob) return { text: await decodeFile(body) };
  return workers.ask(path, encoded(body));
}

/**
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function ask(path, body, signal) {
  const answer = siteName
    ? await askSite(path, body)
    : await overNetwork((await send(path, body, signal)).json(), signal);
  signal?.throwIfAborted();
  return checked(answer);
}

/**
 * Gives each line of a search to `hear`. Aborting ends the search.
 * @template T
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} signal
 * @param {(line: T) => void} hear
 * @returns {Promise<void>}
 */
export async function listen(path, body, signal, hear) {
  if (siteName) return workers.listen(path, encoded(body), signal, (line) => hear(checked(line)));
  const response = await send(path, body, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const part = await overNetwork(reader.read(), signal);
    signal.throwIfAborted();
    if (part.done) return;
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) hear(checked(JSON.parse(line)));
  }
}

/**
 * Asks the server for a file.
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Blob>}
 */
export async function askForFile(path, body) {
  const file = await overNetwork((await send(path, body)).blob());
  if (file.type === "application/json") checked(JSON.parse(await file.text()));
  return file;
}
