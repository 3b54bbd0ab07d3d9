// Finding, making and moving elements. Text only ever goes in as text.

const NOTICE_MS = 7000;
const root = new URL(document.body.dataset.root ?? "./", location.href);
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
let noticeTimer = 0;

/** @param {string} path from the site's root */
export function urlOf(path) {
  return new URL(path, root);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id of an input or a select */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} path @param {(Node | string)[]} children */
export function linkTo(path, ...children) {
  const link = make("a", "", ...children);
  link.href = urlOf(path).href;
  return link;
}

/** Leaves it alone if it says that already, so that a screen reader does not say it again.
 * @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Replaces a list, and keeps the keyboard's place in it. @param {HTMLElement} list @param {Node[]} children */
export function refill(list, children) {
  // A press is lost if its button is replaced under the finger.
  const old = list.childNodes;
  if (old.length === children.length && children.every((child, place) => child.isEqualNode(old[place]))) return;
  const controls = () => [...list.querySelectorAll("a, button")];
  const place = controls().findIndex((control) => control === document.activeElement);
  list.replaceChildren(...children);
  const same = controls()[place];
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

export function wantsStillness() {
  return stillness.matches;
}

/** @param {Element} element @param {Keyframe[]} frames @param {number} duration */
export function animate(element, frames, duration, delay = 0) {
  if (!wantsStillness()) element.animate(frames, { duration, delay, easing: "ease-out", fill: "backwards" });
}

/** Animates an element that exists only for that. @param {Element} parent @param {Element} element
 * @param {Keyframe[]} frames @param {number} duration */
export function flash(parent, element, frames, duration) {
  if (wantsStillness() || document.hidden) return;
  parent.append(element);
  const animation = element.animate(frames, { duration, easing: "ease-out", fill: "forwards" });
  animation.onfinish = animation.oncancel = () => element.remove();
}

/** @param {string} text */
export function notify(text) {
  write(byId("notice"), text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => write(byId("notice"), ""), NOTICE_MS);
}

/** @param {HTMLElement} holder of a link to share @param {string} path */
export function showLink(holder, path) {
  const input = /** @type {HTMLInputElement} */ (holder.querySelector("input"));
  input.value = document.body.dataset.site + path;
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    /** @type {HTMLInputElement} */ (button.previousElementSibling).select();
    // The newer clipboard interface is missing on a page without TLS, as a friend's server has.
    notify(document.execCommand("copy") ? "Copied." : "It is selected, for you to copy.");
  });
}
