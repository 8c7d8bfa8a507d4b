// Text reaches the page only through textContent, so a name from a file can never be markup.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const menu = (id) => /** @type {HTMLSelectElement} */ (element(id));
/** @param {string} id */
export const canvas = (id) => /** @type {HTMLCanvasElement} */ (element(id));

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {(string | Node)[]} children */
export function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Leaves text that is the same alone, so that it can be selected and copied. @param {Element} node @param {string} text */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element} button @param {boolean} pressed */
export const press = (button, pressed) => button.setAttribute('aria-pressed', String(pressed));

/** Clears a canvas, and returns a context that draws on it in CSS pixels. @param {string} id */
export function pen(id) {
  const sheet = canvas(id), width = sheet.clientWidth, height = sheet.clientHeight;
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (sheet.width !== size.width || sheet.height !== size.height) Object.assign(sheet, size);
  const ink = /** @type {CanvasRenderingContext2D} */ (sheet.getContext('2d'));
  ink.reset();
  ink.scale(devicePixelRatio, devicePixelRatio);
  return { ink, width, height };
}
