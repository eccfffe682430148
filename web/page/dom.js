// Building the page. Text always goes in as text, never as markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${id}.`);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Keeps the choice if it is still on offer.
 * @param {HTMLSelectElement} select
 * @param {{id: number | string, name: string}[]} choices
 * @returns {void}
 */
export function offer(select, choices) {
  const before = select.value;
  select.replaceChildren(...choices.map(({ id, name }) => html("option", { value: id }, name)));
  if (before && choices.some(({ id }) => String(id) === before)) select.value = before;
}

/**
 * @param {string} text
 * @param {boolean} [isAlarm]
 * @returns {void}
 */
export function say(text, isAlarm = false) {
  const message = find("message", HTMLElement);
  message.textContent = text;
  message.classList.toggle("alarm", isAlarm);
}

/**
 * Shows the user why some work failed, unless it was only called off.
 * @param {Promise<unknown>} work
 * @returns {void}
 */
export function attempt(work) {
  work.catch((error) => error.name === "AbortError" || say(error.message, true));
}

/**
 * @param {string} id
 * @param {() => Promise<unknown> | void} work
 * @returns {void}
 */
export function onClick(id, work) {
  find(id, HTMLElement).addEventListener("click", () => attempt(Promise.resolve(work())));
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
 * The parts of a bar for White, for neither and for Black.
 * @param {[number, number, number]} shares
 * @returns {HTMLElement[]}
 */
export function barParts(shares) {
  return ["white", "neither", "black"].map((side, index) => {
    const part = html("span", { class: `for-${side}` }, shares[index] > 0.2 ? percent(shares[index]) : "");
    part.style.width = percent(shares[index], 2);
    return part;
  });
}
