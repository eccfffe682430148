// Files that the user opens, and files that they download.

import { ask } from "./api.js";
import { find, html } from "./dom.js";
import { on } from "./notice.js";

/** @import { Rules, Ruleset } from "./answers.js" */

const LARGEST_FILE = 2 ** 20;
/** The browser has begun to save a file by then. */
const DOWNLOAD_MS = 10_000;

/**
 * A file's text. The server decodes it, so that it reads as it does on the command line.
 * @param {File} file
 * @param {string} advice What to do with a file that is too long.
 * @returns {Promise<string>}
 */
export async function textOf(file, advice) {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is over 1 MiB long. ${advice}`);
  /** @type {{text: string}} */
  const { text } = await ask("decode", file);
  return text;
}

/**
 * Lets a button open a file, through a hidden input.
 * @param {string} buttonId
 * @param {string} inputId
 * @param {(file: File) => Promise<void>} take
 * @returns {void}
 */
export function onFile(buttonId, inputId, take) {
  const input = find(inputId, HTMLInputElement);
  on(buttonId, "click", () => input.click());
  on(inputId, "change", () => {
    const file = input.files?.item(0);
    // Otherwise the same file could not be opened again.
    input.value = "";
    return file ? take(file) : undefined;
  });
}

/**
 * A `variants.ini` starts with a section, and a variant file with a key.
 * @param {string} text
 * @returns {boolean}
 */
export function isIni(text) {
  return /^\s*([^\s#;])/m.exec(text)?.[1] === "[";
}

/**
 * A variant file that defines a variant under a name of the user's, since a built-in name may not be
 * given to other rules.
 * @param {string} text
 * @returns {string}
 */
export function renamedAsOwn(text) {
  return text.replace(/^name = "/m, 'name = "my-');
}

/**
 * The user's own text, with their comments, unless changed rules have to be written into it.
 * @param {Ruleset} ruleset
 * @returns {Promise<string>}
 */
async function fileOf(ruleset) {
  if (ruleset.definition !== null && ruleset.rules.length === 0) return ruleset.definition;
  /** @type {Rules} */
  const { file } = await ask("rules", ruleset);
  return ruleset.definition === null ? renamedAsOwn(file) : file;
}

/**
 * Has the browser save a file, under a name that is made from the title.
 * @param {Blob} file
 * @param {string} title
 * @param {string} extension
 * @returns {void}
 */
export function save(file, title, extension) {
  const stem = title.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "variant";
  const href = URL.createObjectURL(file);
  html("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/**
 * @param {string} title
 * @param {Ruleset} ruleset
 * @returns {Promise<void>}
 */
export async function downloadVariant(title, ruleset) {
  const text = await fileOf(ruleset);
  save(new Blob([text], { type: "application/octet-stream" }), title, isIni(text) ? "ini" : "toml");
}
