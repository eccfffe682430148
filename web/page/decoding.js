// How a published site reads a file that the user opens. A server has the program's own decoders
// for this, but those would make the site's download a tenth larger, and a browser has its own.

const LARGEST_TEXT = 2 ** 20;

/**
 * @param {Blob} file
 * @returns {Promise<Uint8Array>}
 */
async function gunzipped(file) {
  let length = 0;
  const limit = new TransformStream({
    transform(part, output) {
      length += part.length;
      if (length > LARGEST_TEXT) output.terminate();
      else output.enqueue(part);
    },
  });
  const stream = file.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
  const bytes = await new Response(stream).arrayBuffer().catch(() => null);
  if (length > LARGEST_TEXT) throw new Error("That file is over 1 MiB long. Open a part of it.");
  if (!bytes) throw new Error("That file cannot be unpacked. Is it whole?");
  return new Uint8Array(bytes);
}

/**
 * UTF-16 if a byte-order mark says so, or else UTF-8, or else the Latin-1 of PGN's standard.
 * @param {Uint8Array} bytes
 * @returns {string}
 */
function decoded(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export async function decodeFile(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const text = decoded(isGzip ? await gunzipped(file) : bytes);
  if (text.includes("\0") || text.startsWith("(µ/ý")) {
    throw new Error("That file is not text that this page can read. Save it as UTF-8, unpacked.");
  }
  return text.replace(/\r\n?/g, "\n").replace(/[\u00a0\u202f]/g, " ");
}
