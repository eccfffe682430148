// The server's long jobs for the game on view: the bot learning it, and the study of whether it is
// fair. The server keeps the job, so this only asks where it stands.

import { ask } from "./api.js";
import { counted, element, find } from "./dom.js";
import { attempt, attemptBeside, on } from "./notice.js";
import { remember } from "./storage.js";
import { rulesetKey } from "./tree.js";

/** @import { Ruleset, Workshop, WorkshopJob } from "./answers.js" */
/** @import { App, Part } from "./app.js" */
/** @typedef {"look" | "firstLesson" | "stop" | {learn: Time} | {study: Time}} Action */
/** @typedef {{seconds: number}} Time */

const POLL_MS = 1000;
const DAY_SECONDS = 86_400;

/**
 * @param {number} seconds
 * @returns {string} As in "40 seconds" and "12 minutes".
 */
function inWords(seconds) {
  if (seconds < 100) return counted(Math.round(seconds), "second");
  if (seconds < 6000) return counted(Math.round(seconds / 60), "minute");
  return counted(Math.round(seconds / 360) / 10, "hour");
}

/**
 * @param {WorkshopJob} job One that is running.
 * @returns {string}
 */
function describeJob({ kind, game, isOnView, spent, seconds }) {
  const name = isOnView ? "this game" : game;
  let left = seconds - spent > 1 ? `Up to ${inWords(seconds - spent)} to go.` : "Finishing.";
  if (seconds > DAY_SECONDS) left = "It goes on until you stop it.";
  if (kind === "study") return `New bots are learning ${name}, and will then play it out. ${left}`;
  const meanwhile = isOnView ? " You can play it meanwhile." : "";
  return `The bot is learning ${name}. ${left}${meanwhile}`;
}

/**
 * @param {Workshop} workshop
 * @returns {string}
 */
function describeBot({ canLearn, learned }) {
  if (learned && learned.games > 0) {
    const games = counted(learned.games, "game");
    return `The bot has learned this game for ${inWords(learned.seconds)}, in ${games} against itself.`;
  }
  return canLearn
    ? "The bot has not learned this game yet."
    : "This build cannot learn a game, so the bot makes do with what it knows of others.";
}

class Panel {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {Ruleset | null} That of the game on view. */
    this.ruleset = null;
    /** Whether the bot plays it with the learned net. */
    this.isLearned = false;
    /** @type {Workshop | null} */
    this.known = null;
    /** Counts the requests, of which only the last is shown. */
    this.requests = 0;
    this.timer = 0;
    const time = (/** @type {string} */ id) => ({
      seconds: Number(find(id, HTMLSelectElement).value),
    });
    on("learn", "click", () => this.order({ learn: time("learn-time") }));
    on("study", "click", () => this.order({ study: time("study-time") }));
    on("job-stop", "click", () => this.order("stop"));
    on("watch-learning", "click", () => this.watch());
  }

  /**
   * @param {Ruleset} ruleset
   * @param {boolean} isLearned
   * @returns {Promise<void>}
   */
  async follow(ruleset, isLearned) {
    const isSameGame = this.ruleset && rulesetKey(this.ruleset) === rulesetKey(ruleset);
    if (isSameGame && isLearned === this.isLearned) return;
    this.ruleset = ruleset;
    this.isLearned = isLearned;
    this.known = null;
    element("job-error").textContent = "";
    await this.send(isLearned ? "firstLesson" : "look").catch((error) => {
      // The next view asks again.
      this.ruleset = null;
      throw error;
    });
  }

  /**
   * @param {Action} action
   * @returns {Promise<void>}
   */
  order(action) {
    return attemptBeside(element("job-error"), () => this.send(action));
  }

  /**
   * @param {Action} action
   * @returns {Promise<void>}
   */
  async send(action) {
    const number = ++this.requests;
    // Set first, so that a refusal or a lost connection does not end the polling.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), POLL_MS);
    /** @type {Workshop} */
    const workshop = await ask("workshop", { ruleset: this.ruleset, action });
    if (number !== this.requests) return;
    const before = this.known;
    this.known = workshop;
    this.draw(workshop);
    if (before?.job?.state !== "running" || workshop.job?.state === "running") return;
    const wasOwnLesson = workshop.job?.isOnView && workshop.job.kind !== "study";
    if (wasOwnLesson) {
      // The lines and the graph on view are those of an earlier net.
      this.app.netVersion++;
      await this.app.show();
    } else if (this.isLearned) {
      await this.send("firstLesson");
    }
  }

  /** @returns {void} */
  poll() {
    if (this.ruleset && (!this.known || this.known.job?.state === "running")) {
      attempt(() => this.send("look"));
    }
  }

  /**
   * @param {Workshop} workshop
   * @returns {void}
   */
  draw(workshop) {
    const { canLearn, job, learned, report } = workshop;
    const running = job?.state === "running" ? job : null;
    element("job").hidden = !running;
    if (running) {
      element("job-words").textContent = describeJob(running);
      element("job-detail").textContent = running.kind === "study" ? running.message : "";
      find("job-bar", HTMLProgressElement).value = running.spent / running.seconds;
      element("job-stop").hidden = running.kind === "firstLesson";
    }
    if (job?.state === "failed" && job.isOnView) {
      element("job-error").textContent = `That failed: ${job.message}`;
    }

    element("learning").hidden = !this.isLearned;
    element("learned").textContent = describeBot(workshop);
    element("watch-learning").hidden = !learned;
    element("report").hidden = !report;
    element("report").setAttribute("href", report ?? "");
    const isBusy = running !== null && running.kind !== "firstLesson";
    for (const id of ["learn", "study"]) find(id, HTMLButtonElement).disabled = isBusy || !canLearn;
  }

  /** @returns {Promise<void>} */
  async watch() {
    this.app.library = await ask("library");
    remember({ run: this.known?.learned?.run });
    await this.app.switchTo("watch");
  }
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function workshopPanel(app) {
  if (!app.library.hasServer) {
    element("workshop").remove();
    return () => {};
  }
  const panel = new Panel(app);
  return ({ tree, rules }) => {
    if (!["play", "analyse"].includes(app.tabName)) return;
    attempt(() => panel.follow(tree.ruleset, app.net(rules) === "learned"));
  };
}
