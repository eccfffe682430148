// Choosing the variant and the net, and the dialog in which a user defines a variant of their own.

import { newGame, startOf } from "./app.js";
import { element, find, html, offer } from "./dom.js";
import { attemptBeside, on } from "./notice.js";
import { remember, settings } from "./storage.js";
import { rulesetKey, Tree } from "./tree.js";

/** @import { Rules, Ruleset } from "./answers.js" */
/** @import { App, Part } from "./app.js" */

/** Typing is checked once it has paused for this long. */
const PAUSE_MS = 300;

/** @type {Tree | null} The last work that a change of variant left, which changing back resumes. */
let left = null;

/**
 * Opens a variant in a tab. What that had open stays among the earlier games.
 * @param {App} app
 * @param {Ruleset} ruleset
 * @param {string} [tabName]
 * @returns {Promise<void>}
 */
export async function chooseVariant(app, ruleset, tabName = app.tabName) {
  const isCurrent = app.claimNavigation();
  const start = await startOf(ruleset);
  if (!isCurrent()) return;
  const isPlay = tabName === "play";
  const before = app.tabs[tabName].tree();
  const fits =
    left &&
    left.constructor === before.constructor &&
    rulesetKey(left.ruleset) === rulesetKey(start.ruleset);
  const resumed = fits && !before.isKept() ? app.findTree(left?.id) : undefined;
  if (before.isKept()) left = before;
  remember({ ruleset: start.ruleset });
  // Where there is nothing to lose, the other tabs come along.
  if (!isPlay && !app.game.isKept()) app.game = newGame(start);
  await app.replace(tabName, resumed ?? (isPlay ? newGame(start) : new Tree(start)));
}

/**
 * @param {string} label
 * @param {{name: string, ruleset: Ruleset}[]} variants
 * @returns {HTMLElement[]}
 */
function group(label, variants) {
  const options = variants.map(({ name, ruleset }) =>
    html("option", { value: rulesetKey(ruleset) }, name),
  );
  return options.length > 0 ? [html("optgroup", { label }, ...options)] : [];
}

/** The dialog. It checks what is typed as it is typed, and says what is wrong beneath it. */
class Definer {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.dialog = find("definer", HTMLDialogElement);
    this.text = find("definition", HTMLTextAreaElement);
    this.changes = find("changed-rules", HTMLInputElement);
    /** The variant that was on view when it opened, and the text that stands for that. */
    this.opened = { ruleset: app.game.ruleset, text: "" };
    this.checks = 0;
    let pause = 0;
    on("definer", "input", () => {
      if (this.text.value !== this.opened.text) remember({ definition: this.text.value });
      clearTimeout(pause);
      pause = setTimeout(() => this.check(), PAUSE_MS);
    });
    on("define", "click", () =>
      app.view ? this.open(app.view.tree.ruleset, app.view.rules) : undefined,
    );
    on("definer-draft", "click", () => this.fill(settings.definition ?? ""));
    on("definer-close", "click", () => this.dialog.close());
    on("definer-play", "click", () => this.accept("play"));
    on("definer-analyse", "click", () => this.accept("analyse"));
  }

  /**
   * @param {Ruleset} ruleset
   * @param {Rules} rules
   * @returns {Promise<void>}
   */
  open(ruleset, rules) {
    // A built-in name may not be given to other rules.
    const text = ruleset.definition ?? rules.definition.replace(/^name = "/m, 'name = "my-');
    this.opened = { ruleset, text: text.replace(/\r\n?/g, "\n") };
    this.changes.value = ruleset.rules.join(" ");
    this.dialog.showModal();
    return this.fill(text);
  }

  /**
   * @param {string} text
   * @returns {Promise<void>}
   */
  fill(text) {
    this.text.value = text;
    element("definer-draft").hidden = !settings.definition || settings.definition === text;
    return this.check();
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

  /** @returns {Promise<void>} */
  async check() {
    const number = ++this.checks;
    const verdict = await startOf(this.ruleset()).catch((/** @type {Error} */ error) => error);
    if (number !== this.checks) return;
    const fault = verdict instanceof Error ? verdict.message : "";
    const line = this.text.value.split("\n")[Number(/^line (\d+)/.exec(fault)?.[1]) - 1];
    element("definer-error").replaceChildren(fault, line ? html("code", {}, line) : "");
    element("definer-verdict").textContent =
      verdict instanceof Error ? "" : `${verdict.ruleset.variant} is ready to play.`;
  }

  /**
   * @param {string} tabName
   * @returns {Promise<void>}
   */
  async accept(tabName) {
    await attemptBeside(element("definer-error"), async () => {
      await chooseVariant(this.app, this.ruleset(), tabName);
      this.dialog.close();
    });
    // The faulty line is selected, so that the user can find it.
    const number = Number(/^line (\d+)/i.exec(element("definer-error").textContent)?.[1]);
    if (!number) return;
    const lines = this.text.value.split("\n");
    const end = lines.slice(0, number).join("\n").length;
    this.text.setSelectionRange(end - (lines[number - 1]?.length ?? 0), end);
    this.text.focus();
  }
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function variantMenu(app) {
  const menu = find("variant", HTMLSelectElement);
  const nets = find("net", HTMLSelectElement);
  /** @type {Map<string, {name: string, ruleset: Ruleset}>} Those that were on view, and are not listed. */
  const others = new Map();
  let drawn = "";
  new Definer(app);
  on("variant", "change", () => chooseVariant(app, JSON.parse(menu.value)));
  on("net", "change", () => {
    remember({ net: nets.value });
    return app.show();
  });

  return ({ tree: { ruleset }, rules }) => {
    const { variants, catalogue } = app.library;
    const key = rulesetKey(ruleset);
    const plain = catalogue.map((name) => ({
      name,
      ruleset: { variant: name, rules: [], definition: null },
    }));
    const isAmong = (/** @type {{ruleset: Ruleset}[]} */ list, /** @type {string} */ wanted) =>
      list.some((each) => rulesetKey(each.ruleset) === wanted);
    if (!isAmong(variants, key) && !isAmong(plain, key)) {
      others.set(key, { name: rules.name, ruleset });
    }
    const listed = JSON.stringify([variants, others.size]);
    if (listed !== drawn) {
      const rest = plain.filter((each) => !isAmong(variants, rulesetKey(each.ruleset)));
      menu.replaceChildren(
        ...group("Yours", [...others.values()]),
        ...group("With nets or games", variants),
        ...group("Catalogue", rest),
      );
    }
    drawn = listed;
    menu.value = key;
    const names = rules.nets.map(({ name }) => ({ value: name, label: name }));
    offer(nets, [...names, { value: "", label: "no net" }], settings.net);
  };
}
