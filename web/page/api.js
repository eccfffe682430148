// What the server says, and the calls that ask it.

/**
 * @typedef {"white" | "black"} Color
 * @typedef {{variant: number, rules: string[], fen: string | null, moves: string[]}} Place
 * @typedef {{uci: string, from: string, to: string, letter: string, flips: boolean}} Step
 * @typedef {Step & {san: string}} Move
 * @typedef {{rule: string, words: string, next: string | null, movesLeft: number, length: number}} Phase
 * @typedef {{square: string, letter: string, color: Color}} Piece
 * @typedef {{fen: string, ply: number, turn: Color, pieces: Piece[], check: string | null,
 *   last: Step | null, phase: Phase, legal: Move[], barred: (Step & {why: string})[],
 *   outcome: string | null}} State
 * @typedef {{letter: string, name: string, art: string, moves: string[]}} Kind
 * @typedef {{name: string, description: string, words: string[], files: number, ranks: number,
 *   squares: {name: string, file: number, rank: number}[], pieces: Kind[]}} Rules
 * @typedef {{id: number, name: string}} Choice
 * @typedef {{variants: {name: string, nets: Choice[], sources: Choice[]}[], runs: string[],
 *   levels: string[]}} Library
 * @typedef {{variant: number, rules: string[], fen: string | null, ply?: number,
 *   moves: {uci: string, san: string, comment: string}[], tags?: [string, string][],
 *   notes?: string[]}} Loaded
 */

/**
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
async function send(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  if (body && new Blob([post.body]).size > 2 ** 20) throw new Error("That is over 1 MiB long. Paste one game.");
  const response = await fetch(`api/${path}`, { ...(body && post), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is andernach serve still running?");
  });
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
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function ask(path, body, signal) {
  return checked(await (await send(path, body, signal)).json());
}

/**
 * Gives each line of a search to `hear`. Aborting ends the search on the server.
 * @template T
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} signal
 * @param {(line: T) => void} hear
 * @returns {Promise<void>}
 */
export async function listen(path, body, signal, hear) {
  const reader = (await send(path, body, signal)).body?.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let part; reader && !(part = await reader.read()).done; ) {
    const lines = (rest + decoder.decode(part.value, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (!signal.aborted) hear(checked(JSON.parse(line)));
  }
}
