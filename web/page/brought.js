// A PGN file that the user opens in Explore. It stays until another is opened, or the page is left.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { onFile, textOf } from "./files.js";
import { attemptBeside, on } from "./notice.js";
import { remember } from "./storage.js";
import { rulesetKey } from "./tree.js";
import { chooseVariant } from "./variants.js";

/** @import { Ruleset } from "./answers.js" */
/** @import { App, View } from "./app.js" */
/** @import { Source } from "./explore.js" */

/**
 * @typedef {object} Brought
 * @property {{name: string, text: string, assumesVariant: boolean}} file As a request has it.
 * @property {string} key Of the ruleset of its games.
 * @property {Ruleset | null} alternative What its games may be instead, if they name no variant.
 */

/**
 * @param {App} app
 * @returns {{sourcesFor: (view: View) => Source[]}}
 */
export function broughtFile(app) {
  const fault = element("pgn-error");
  const otherwise = element("explore-otherwise");
  /** @type {Brought | null} */
  let brought = null;
  // A file of the server's may have the same name.
  const label = (/** @type {Brought["file"]} */ file) => `${file.name} (opened here)`;

  /** @type {(file: Brought["file"], given: Ruleset) => Promise<void>} */
  const open = async (file, given) => {
    /** @type {{ruleset: Ruleset | null, isUntagged: boolean}} */
    const { ruleset: other, isUntagged } = await ask("file-variant", { ...given, file });
    const ruleset = other ?? given;
    brought = { file, key: rulesetKey(ruleset), alternative: other && isUntagged ? given : null };
    remember({ source: label(file) });
    const isOnView = brought.key === rulesetKey(app.analysis.ruleset);
    await (isOnView ? app.show() : chooseVariant(app, ruleset));
  };

  onFile("open-pgn", "pgn-file", (chosen) =>
    attemptBeside(fault, async () => {
      const text = await textOf(chosen, "Give it to andernach serve with --games FILE.");
      await open({ name: chosen.name, text, assumesVariant: false }, app.analysis.ruleset);
    }),
  );
  on("explore-otherwise", "click", () =>
    attemptBeside(fault, async () => {
      if (brought?.alternative) {
        await open({ ...brought.file, assumesVariant: true }, brought.alternative);
      }
    }),
  );

  return {
    sourcesFor({ tree }) {
      const fitting = brought?.key === rulesetKey(tree.ruleset) ? brought : null;
      element("open-pgn").hidden = !app.library.hasServer;
      otherwise.hidden = !fitting?.alternative;
      otherwise.textContent = `Its games have no Variant tag: read them as ${fitting?.alternative?.variant}`;
      if (!fitting) return [];
      const { file } = fitting;
      /** @type {Source["explore"]} */
      const explore = (place, signal) => ask("explore-file", { ...place, file }, signal);
      return [{ name: label(file), isBrought: true, explore }];
    },
  };
}
