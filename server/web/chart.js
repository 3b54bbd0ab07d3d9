// The chart behind a replay's timeline: who was winning a duel, or how many were still in a Royale.

/** @import { Chance, Update } from "./types.js" */

import { make } from "./dom.js";
import { eventsOf } from "./words.js";

/** @param {string} tag @param {Record<string, string>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {number} length @param {string} meaning @param {Record<string, string>} paths by their class */
function picture(length, meaning, paths) {
  const svg = shape("svg", {
    viewBox: `0 0 ${length} 100`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": meaning,
  });
  svg.append(...Object.entries(paths).map(([name, d]) => shape("path", { class: name, d })));
  return svg;
}

/** The first side is above the middle. Each side's attacks and lost lives are on its own edge.
 * @param {string[]} names @param {Chance[]} chances @param {Update[]} updates @param {number} length */
export function duelChart(names, chances, updates, length) {
  const area = (/** @type {(a: number, b: number) => number} */ clip) =>
    `M0 50${chances.map(({ at, percent }) => `L${at} ${clip(50, 100 - percent)}`).join("")}V50z`;
  const attacks = updates.filter((update) => eventsOf(update, "attack").length > 0);
  const ticks = attacks.map(({ at, side }) => `M${at} ${side === 0 ? 0 : 91}v9`).join("");
  const paths = { first: area(Math.min), second: area(Math.max), middle: `M0 50H${length}`, attacks: ticks };
  const jams = updates.filter((update) => update.events.includes("jammed"));
  const hearts = jams.map(({ at, side }) => {
    const heart = make("i", `heart lit side${side}`);
    heart.style.left = `${(100 * at) / length}%`;
    return heart;
  });
  const labels = names.map((name, side) => make("bdi", `side${side}`, name));
  return [picture(length, "The chance of winning over the match", paths), ...hearts, ...labels];
}

/** @param {number[]} exits when each side stopped, in order @param {number} sides @param {number} length */
export function royaleChart(exits, sides, length) {
  const stairs = exits.map((at, before) => `H${at}V${(100 * (before + 1)) / sides}`).join("");
  const svg = picture(length, "How many were still in", { first: `M0 100V0${stairs}H${length}V100z` });
  return [svg, make("bdi", "side1", "Players still in")];
}
