// The dialog in which a user writes a variant of their own. It checks and draws what is typed as it
// is typed, and keeps it in their library.

import { ask } from "./api.js";
import { startOf } from "./app.js";
import { showHelp } from "./definer-help.js";
import { element, find, html, offer } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { downloadVariant, isIni, onFile, renamedAsOwn, textOf } from "./files.js";
import { attemptBeside, on } from "./notice.js";
import { Preview } from "./preview.js";
import { showShelf } from "./shelf-list.js";
import { shelf } from "./shelf.js";
import { newId, rulesetKey } from "./tree.js";

/** @import { Rules, Ruleset, State } from "./answers.js" */
/** @import { App } from "./app.js" */
/** @import { Entry } from "./shelf.js" */

/** Typing is checked once it has paused for this long. */
const PAUSE_MS = 300;
/** What the server calls a variant that gives itself no name. */
const UNNAMED = "my-variant";
const LONGEST_NAME = 40;

/**
 * A text that is named as the command line would name it, after its file if it has no name.
 * @param {string} text
 * @param {string} fileName
 * @returns {string}
 */
function namedAfter(text, fileName) {
  const [beforeTables] = text.split(/^\s*\[/m);
  if (isIni(text) || /^\s*["']?name["']?\s*=/im.test(beforeTables)) return text;
  const stem = fileName.split(".").find(Boolean) ?? UNNAMED;
  const name = [...stem.replace(/[^\p{L}\p{M}\p{N}'’]/gu, "-")].slice(0, LONGEST_NAME).join("");
  return `name = "${name}"\n${text}`;
}

export class Definer {
  /**
   * @param {App} app
   * @param {(ruleset: Ruleset, tabName: string) => Promise<void>} choose Opens a variant in a tab.
   */
  constructor(app, choose) {
    this.app = app;
    this.choose = choose;
    this.dialog = find("definer", HTMLDialogElement);
    this.text = find("definition", HTMLTextAreaElement);
    this.changes = find("changed-rules", HTMLInputElement);
    this.fault = element("definer-error");
    this.preview = new Preview();
    /** What was last put in the boxes, and the text that stands for it. */
    this.opened = { ruleset: app.game.ruleset, text: "" };
    /** The id under which what is typed is kept, and whether that is a draft which was opened. */
    this.draft = { id: newId(), isOpened: false };
    /** Of the last text that had no fault. */
    this.name = UNNAMED;
    this.checking = new AbortController();
    this.pause = 0;
    showHelp();
    this.listen();
  }

  /** @returns {void} */
  listen() {
    const reporting = (/** @type {() => Promise<unknown>} */ work) => () => this.attempt(work);
    this.text.addEventListener("beforeinput", () => this.spareReplacedText());
    for (const id of ["definition", "changed-rules"]) on(id, "input", () => this.typed());
    on("define", "click", () => this.open());
    on("definer-close", "click", () => this.dialog.close());
    on(
      "definer-play",
      "click",
      reporting(() => this.accept("play")),
    );
    on(
      "definer-analyse",
      "click",
      reporting(() => this.accept("analyse")),
    );
    on(
      "definer-save",
      "click",
      reporting(() => this.save()),
    );
    on(
      "definer-download",
      "click",
      reporting(() => downloadVariant(this.name, this.ruleset())),
    );
    onFile("definer-upload", "definer-file", (file) => this.attempt(() => this.upload(file)));

    const examples = find("examples", HTMLSelectElement);
    const choices = EXAMPLES.map(({ label, text }) => ({ value: text, label }));
    offer(examples, [{ value: "", label: "Start from an example…" }, ...choices]);
    on("examples", "change", () => {
      const definition = examples.value;
      return definition ? this.fill({ variant: "", rules: [], definition }) : undefined;
    });

    shelf.addEventListener("change", () => this.dialog.open && this.showShelf());
    this.dialog.addEventListener("close", () => {
      // The event comes a moment after the closing, when the dialog may be open again.
      if (this.dialog.open) return;
      this.stopChecking();
      this.preview.clear();
      shelf.deleted.clear();
    });
  }

  /** @returns {void} */
  showShelf() {
    showShelf(async (entry) => {
      await this.attempt(() => this.fill(entry.ruleset, entry));
      this.text.scrollIntoView({ block: "nearest" });
    });
  }

  /**
   * Opens on the variant that is on view.
   * @returns {Promise<void>}
   */
  async open() {
    if (!this.app.view) return;
    await this.fill(this.app.view.tree.ruleset);
    this.dialog.showModal();
    this.showShelf();
  }

  /**
   * Puts a variant in the boxes. What they held is in the library already.
   * @param {Ruleset} ruleset
   * @param {Entry} [entry] Where it comes from. Typing goes on in a draft.
   * @returns {Promise<void>}
   */
  async fill(ruleset, entry) {
    const builtin = async () => (await this.app.rulesOf({ ...ruleset, rules: [] })).definition;
    this.text.value = ruleset.definition ?? renamedAsOwn(await builtin());
    this.changes.value = ruleset.rules.join(" ");
    this.opened = { ruleset, text: this.text.value };
    const isDraft = entry?.version === null;
    this.draft = { id: isDraft ? entry.id : newId(), isOpened: isDraft };
    this.name = entry?.name ?? UNNAMED;
    this.showExample();
    this.preview.clear();
    await this.check();
  }

  /**
   * The menu names an example only while its text is untouched.
   * @returns {void}
   */
  showExample() {
    const index = EXAMPLES.findIndex(({ text }) => text === this.text.value);
    find("examples", HTMLSelectElement).selectedIndex = index + 1;
  }

  /**
   * A built-in variant whose text is untouched stays that variant, and so keeps its net.
   * @returns {Ruleset}
   */
  ruleset() {
    const rules = this.changes.value
      .replace(/\s*=\s*/g, "=")
      .split(/\s+/)
      .filter(Boolean);
    const text = this.text.value;
    return text === this.opened.text
      ? { ...this.opened.ruleset, rules }
      : { variant: "", rules, definition: text };
  }

  /**
   * Typing or pasting over most of a text begins another draft, and leaves the first one whole.
   * @returns {void}
   */
  spareReplacedText() {
    const { selectionStart, selectionEnd, value } = this.text;
    if (2 * (selectionEnd - selectionStart) <= value.length) return;
    this.draft = { id: newId(), isOpened: false };
    this.name = UNNAMED;
  }

  /** @returns {void} */
  keepDraft() {
    // A deleted draft may come back, and must not then take the place of what was typed since.
    if ([...shelf.deleted].some(({ id }) => id === this.draft.id)) this.draft.id = newId();
    const ruleset = this.ruleset();
    const isUntouched = rulesetKey(ruleset) === rulesetKey(this.opened.ruleset);
    if ((isUntouched && !this.draft.isOpened) || this.text.value.trim() === "") {
      shelf.discard(this.draft.id);
    } else {
      element("shelf-full").hidden = shelf.keepDraft(this.draft.id, this.name, ruleset);
    }
  }

  /** @returns {void} */
  typed() {
    this.keepDraft();
    this.showExample();
    this.stopChecking();
    this.pause = setTimeout(() => this.check(), PAUSE_MS);
  }

  /** @returns {void} */
  stopChecking() {
    clearTimeout(this.pause);
    this.checking.abort();
  }

  /**
   * The line that a fault names, from 0.
   * @returns {number} NaN if it names none.
   */
  faultyLine() {
    return Number(/^line (\d+)/i.exec(this.fault.textContent)?.[1]) - 1;
  }

  /**
   * Draws the variant, or says what is wrong with it.
   * @returns {Promise<void>}
   */
  async check() {
    this.stopChecking();
    this.checking = new AbortController();
    const { signal } = this.checking;
    const ruleset = this.ruleset();
    try {
      /** @type {[Rules, State]} */
      const [rules, state] = await Promise.all([
        ask("rules", ruleset, signal),
        ask("position", ruleset, signal),
      ]);
      this.preview.show(rules, state);
      this.fault.replaceChildren();
      element("definer-verdict").textContent = state.ending
        ? `${rules.name} is over before it begins. ${state.ending.words}`
        : `${rules.name} is ready to play.`;
      this.name = rules.name;
      const draft = shelf.entries.find(({ id }) => id === this.draft.id);
      if (draft && draft.name !== rules.name) shelf.put({ ...draft, name: rules.name });
    } catch (error) {
      if (signal.aborted) return;
      this.preview.fade();
      element("definer-verdict").textContent = "";
      this.fault.textContent = error instanceof Error ? error.message : String(error);
      const line = this.text.value.split("\n")[this.faultyLine()];
      if (line) this.fault.append(html("code", {}, line));
    }
  }

  /**
   * Does some work with the text. If that fails on a line, the line is selected.
   * @param {() => Promise<unknown>} work
   * @returns {Promise<void>}
   */
  async attempt(work) {
    await attemptBeside(this.fault, work);
    const lines = this.text.value.split("\n");
    const index = this.faultyLine();
    if (lines[index] === undefined) return;
    const end = lines.slice(0, index + 1).join("\n").length;
    this.text.setSelectionRange(end - lines[index].length, end);
    this.text.focus();
  }

  /**
   * Keeps the variant as a version, which takes its draft's place.
   * @returns {Promise<Ruleset>} As the server names it.
   */
  async save() {
    const { value: text } = this.text;
    const { draft } = this;
    const typed = this.ruleset();
    await this.check();
    const { ruleset } = await startOf(typed);
    const verdict = element("definer-verdict");
    if (ruleset.definition === null && ruleset.rules.length === 0) {
      verdict.textContent = `${ruleset.variant} is built in. Change something to make it yours.`;
      return ruleset;
    }
    const entry = shelf.save((await this.app.rulesOf(ruleset)).name, ruleset);
    element("shelf-full").hidden = entry !== null;
    // The user may have typed on meanwhile, and that is not in this version.
    if (entry && rulesetKey(this.ruleset()) === rulesetKey(typed)) {
      shelf.discard(draft.id);
      this.opened = { ruleset, text };
      this.draft = { id: newId(), isOpened: false };
      verdict.textContent = `Saved as “${shelf.title(entry)}”.`;
    }
    return ruleset;
  }

  /**
   * @param {string} tabName
   * @returns {Promise<void>}
   */
  async accept(tabName) {
    await this.choose(await this.save(), tabName);
    this.dialog.close();
  }

  /**
   * A file with a fault stays as a draft.
   * @param {File} file
   * @returns {Promise<void>}
   */
  async upload(file) {
    const text = await textOf(file, "Is it a variant file?");
    if (text.trim() === "") throw new Error(`${file.name} is empty.`);
    await this.fill({ variant: "", rules: [], definition: namedAfter(text, file.name) });
    this.draft.isOpened = true;
    this.keepDraft();
    await this.save();
  }
}
