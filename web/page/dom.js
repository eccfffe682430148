// Building the page. Text always goes in as text, never as markup.

/** @import { Chances } from "./answers.js" */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${id}.`);
  return found;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  return find(id, HTMLElement);
}

/**
 * @template {Element} T
 * @param {T} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {T}
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Fills a menu, and chooses `wanted` if it is on offer, or else the first. A menu that stays the
 * same is left alone, since the user may have it open.
 * @param {HTMLSelectElement} select
 * @param {{value: string, label: string}[]} choices
 * @param {string} [wanted]
 * @returns {void}
 */
export function offer(select, choices, wanted) {
  const offered = [...select.options].map((option) => ({
    value: option.value,
    label: option.textContent,
  }));
  if (JSON.stringify(offered) !== JSON.stringify(choices)) {
    select.replaceChildren(...choices.map(({ value, label }) => html("option", { value }, label)));
  }
  const index = choices.findIndex(({ value }) => value === wanted);
  select.selectedIndex = Math.max(0, index);
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * A number with its noun, as in "1 move" and "1,200 games".
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 * @returns {string}
 */
export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/**
 * @param {number} fraction
 * @param {number} [digits]
 * @returns {string}
 */
export function percent(fraction, digits = 0) {
  return `${(100 * fraction).toFixed(digits)}%`;
}

/**
 * @param {number} time In milliseconds since 1970.
 * @returns {string}
 */
export function dateAndTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * The parts of a bar for White, for neither and for Black.
 * @param {Chances} shares
 * @returns {HTMLElement[]}
 */
export function barParts(shares) {
  return ["white", "neither", "black"].map((side, index) => {
    const share = shares[index];
    const part = html("span", { class: `for-${side}` }, share > 0.2 ? percent(share) : "");
    part.style.width = percent(share, 2);
    return part;
  });
}
