// The WebSocket to the server. It says hello, notices when it is lost, shows that, and connects again.

/** @import { Messages } from "./types.js" */

import { byId, urlOf, write } from "./dom.js";

const PROTOCOL = 2;
const LOOK_EVERY_MS = 500;
const PING_EVERY_MS = 2000;
const SLOW_AFTER_MS = 2000;
const LOST_AFTER_MS = 8000;
const RETRY_MS = [250, 500, 1000, 2000, 4000];
/** After these the server would only refuse us again. */
const FINAL = ["version", "replaced", "kicked", "banned", "password"];

function password() {
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${document.body.dataset.cookie}=`));
  return cookie && decodeURIComponent(cookie.slice(cookie.indexOf("=") + 1));
}

export class Link {
  /** @param {() => object} hello gives the fields that say who this is */
  constructor(hello) {
    this.hello = hello;
    /** @type {WebSocket | null} */
    this.socket = null;
    /** @type {Map<string, ((body: never) => void)[]>} */
    this.listeners = new Map();
    this.isWanted = false;
    this.isUp = false;
    this.failures = 0;
    this.retryTimer = 0;
    /** Since when an answer is owed, to the handshake or to a ping. @type {number | null} */
    this.waitsSince = null;
    this.pingedAt = 0;
    /** The latest round trips. @type {number[]} */
    this.trips = [];
    this.trouble = "";

    this.on("welcome", () => {
      this.isUp = true;
      this.failures = 0;
      this.trouble = "";
      this.ping();
    });
    this.on("pong", ({ sent }) => (this.trips = [...this.trips.slice(-4), performance.now() - sent]));
    this.on("restarting", () => (this.trouble = "The server is restarting. Reconnecting…"));
    this.on("error", ({ code }) => FINAL.includes(code) && this.close());
    setInterval(() => this.look(), LOOK_EVERY_MS);
    const hurry = () => this.isWanted && !this.socket && !document.hidden && this.open();
    addEventListener("online", hurry);
    document.addEventListener("visibilitychange", hurry);
  }

  /** How long a message takes one way. */
  get latency() {
    return this.trips.length > 0 ? Math.min(...this.trips) / 2 : 0;
  }

  /** @template {keyof Messages} Name @param {Name} name @param {(body: Messages[Name]) => void} listener */
  on(name, listener) {
    this.listeners.set(name, [...(this.listeners.get(name) ?? []), listener]);
  }

  open() {
    this.drop();
    this.isWanted = true;
    this.waitsSince = performance.now();
    const socket = new WebSocket(urlOf("./").href.replace("http", "ws"));
    socket.onopen = () => {
      socket.send(JSON.stringify({ hello: { protocol: PROTOCOL, password: password(), ...this.hello() } }));
    };
    socket.onmessage = (event) => this.hear(JSON.parse(event.data));
    socket.onclose = () => this.retry();
    this.socket = socket;
  }

  close() {
    this.isWanted = false;
    this.trouble = "";
    this.drop();
    this.look();
  }

  /** Says whether the link is up. Nothing is kept for later. @param {string | object} message */
  send(message) {
    if (this.isUp) this.socket?.send(JSON.stringify(message));
    return this.isUp;
  }

  /** @param {string | object} message */
  hear(message) {
    this.waitsSince = null;
    const [name, body] = typeof message === "string" ? [message] : Object.entries(message)[0];
    for (const listener of this.listeners.get(name) ?? []) listener(/** @type {never} */ (body));
  }

  ping() {
    this.pingedAt = performance.now();
    this.waitsSince ??= this.pingedAt;
    this.send({ ping: { sent: Math.round(this.pingedAt) } });
  }

  look() {
    const waited = performance.now() - (this.waitsSince ?? performance.now());
    if (waited > LOST_AFTER_MS) this.retry();
    else if (this.isUp && performance.now() > this.pingedAt + PING_EVERY_MS) this.ping();
    write(byId("link-state"), this.trouble || (waited > SLOW_AFTER_MS ? "The server is slow to answer…" : ""));
  }

  retry() {
    this.drop();
    this.trouble ||= "The connection is lost. Reconnecting…";
    write(byId("link-state"), this.trouble);
    // A crowd that lost its links together does not come back together.
    const wait = RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)] * (0.75 + Math.random() / 2);
    this.retryTimer = setTimeout(() => this.open(), wait);
  }

  drop() {
    clearTimeout(this.retryTimer);
    this.isUp = false;
    this.waitsSince = null;
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }
}

/** A link that claims no name. It rests while its page is out of sight. */
export class SpectatorLink extends Link {
  constructor() {
    super(() => ({ name: "spectator", guest: true }));
    this.on("error", ({ code, message }) => {
      if (FINAL.includes(code)) this.trouble = `This page has stopped: ${message}. Reload it to try again.`;
    });
    document.addEventListener("visibilitychange", () => document.hidden && this.drop());
  }
}
