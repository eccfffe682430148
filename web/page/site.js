// Published sites: the button with which a server's page downloads one, and what a site's own page
// adds. site.css hides what needs a server, and api.js sends a site's requests to its workers.

import { askForFile, siteName } from "./api.js";
import { element, find, html } from "./dom.js";
import { save } from "./files.js";
import { attempt, notify, on } from "./notice.js";
import { loadOpenings } from "./workers.js";

/** @import { Rules } from "./answers.js" */
/** @import { App, Part } from "./app.js" */

// The scripts run, so the page has come from a server after all.
document.getElementById("from-disk")?.remove();

/**
 * @param {App} app
 * @returns {Promise<void>}
 */
async function downloadSite(app) {
  if (!app.view) return;
  const { tree, rules } = app.view;
  const button = find("download-site", HTMLButtonElement);
  button.disabled = true;
  notify("Making the site…");
  try {
    const zip = await askForFile("site", { ...tree.ruleset, net: app.net(rules) });
    save(zip, rules.name, "zip");
    notify("Upload the zip file to itch.io, or its contents to any file host.");
  } finally {
    button.disabled = false;
  }
}

/**
 * What a newcomer sees first: what the game is, and where to read more.
 * @param {Rules} rules
 * @returns {HTMLElement}
 */
function about({ description }) {
  const toRules = html("a", { href: "#rules-panel" }, "The rules");
  toRules.addEventListener("click", (event) => {
    event.preventDefault();
    const panel = find("rules-panel", HTMLDetailsElement);
    panel.open = true;
    panel.scrollIntoView();
  });
  const href = document.querySelector("meta[name=andernach-study]")?.getAttribute("content");
  const toStudy = href ? html("a", { href }, "Is it fair? The study") : "";
  return html("p", { id: "about", class: "panel" }, description, " ", toRules, toStudy);
}

/**
 * Fetches the rest of the site, so that all of it works with no network.
 * @returns {Promise<void>}
 */
async function prepareForOffline() {
  // Explore tries again, and says why if it fails.
  await loadOpenings().catch(() => {});
  // Plain HTTP and some frames allow no service worker. The open page then still works offline.
  await navigator.serviceWorker?.register("offline.js").catch(() => {});
}

/**
 * @param {App} app
 * @returns {Part}
 */
export function sitePart(app) {
  const title = "This variant and its bot as a site, which anyone can play in a browser";
  element("copy-link").after(html("button", { id: "download-site", title }, "Download as a site"));
  on("download-site", "click", () => downloadSite(app));
  let hasStarted = !siteName;

  return () => {
    if (hasStarted) return;
    hasStarted = true;
    element("loading").remove();
    attempt(async () => {
      const rules = await app.rulesOf(app.library.variants[0].ruleset);
      document.querySelector(".side")?.prepend(about(rules));
      await prepareForOffline();
    });
  };
}
