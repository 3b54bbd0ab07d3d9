// The names that this browser holds on this server, each with the token that proves it.

import { urlOf } from "./dom.js";

/** @typedef {{name: string, token: string}} Identity */

/** Two servers may share a host, under different paths. Under it is a list of identities, the one in use first. */
const KEY = `tileduel identities 1 ${urlOf("./").pathname}`;

/** A browser that keeps nothing can still play, until the page is left. @returns {Identity[]} */
function load() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "[]");
  } catch {
    return [];
  }
}

/** @param {Identity[]} identities */
function save(identities) {
  try {
    localStorage.setItem(KEY, JSON.stringify(identities));
  } catch {
    // As for `load`.
  }
}

/** @param {Identity} a @param {Identity} b */
function haveOneName(a, b) {
  return a.name.toLowerCase() === b.name.toLowerCase();
}

/** @returns {Identity | undefined} */
export function lastUsed() {
  return load()[0];
}

/** A new token is stored before it is sent, so that a lost answer does not lose the name. @param {string} typed */
export function forName(typed) {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const token = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const fresh = { name: typed.trim().replace(/\s+/g, " "), token };
  const known = load().find((identity) => haveOneName(identity, fresh));
  if (!known) save([...load(), fresh]);
  return known ?? fresh;
}

/** The server has accepted it. @param {Identity} identity */
export function use(identity) {
  save([identity, ...load().filter((other) => other.token !== identity.token && !haveOneName(other, identity))]);
}

/** The server has refused it for good. @param {Identity} identity */
export function discard({ token }) {
  save(load().filter((other) => other.token !== token));
}

/** As `tileduel identity export` prints it. @param {Identity} identity */
export function toLine({ name, token }) {
  return `${token} ${name}`;
}

/** @param {string} line @returns {Identity | null} */
export function fromLine(line) {
  const [, token, name] = /^([!-~]{32,})\s+(.+)$/.exec(line.trim()) ?? [];
  return token ? { name, token } : null;
}
