// A live match on a stage: the server's messages about it, and its clock.

/** @import { Exit, Outcome, Start, Update } from "./types.js" */
/** @import { Link } from "./link.js" */

import { notify, write } from "./dom.js";
import { EXITS, NO_CONTEST } from "./result.js";
import { Stage } from "./stage.js";

const TICK_MS = 100;
/** At the large board of a Royale, once it is out. */
const LAST_LOOK_MS = 2000;
const HELD = "The match is paused until a server answers. Nobody loses by that.";

export class LiveMatch {
  /** @param {HTMLElement} element @param {Link} link */
  constructor(element, link) {
    this.stage = new Stage(element);
    this.link = link;
    /** @type {Start | null} */
    this.start = null;
    this.heardAt = 0;
    /** @type {Outcome | null} */
    this.outcome = null;
    /** The match time at which the clock stands while the link is down, and at the end. */
    this.lastTime = 0;
    /** It stands still until the servers of a cluster reach each other again. */
    this.isHeld = false;
    /** Says whether a match is to be shown. @type {(start: Start) => boolean} */
    this.accepts = () => true;
    /** @type {(start: Start) => void} */
    this.onStart = () => {};
    /** @type {(update: Update) => void} */
    this.onOwnUpdate = () => {};
    /** Of the match, or of the player's own part in it. */
    this.onEnd = () => {};

    for (const name of /** @type {const} */ (["start", "royale"])) link.on(name, (start) => this.begin(start));
    for (const name of /** @type {const} */ (["update", "royale_update"])) link.on(name, (update) => this.hear(update));
    link.on("royale_attack", ({ from, to, amount }) => this.start && this.stage.throw(from, to, amount, 1));
    link.on("royale_exit", ({ side, exit }) => {
      if (this.start) this.noteExit(side, exit);
      if (side === this.start?.you) this.onEnd();
    });
    link.on("end", ({ id, winner, reason, ratings }) => {
      const places = [0, 1].map((side) => (winner === 1 - side ? 2 : 1));
      this.finish(id, { places, reason, ratings, absent: reason === "aborted" ? this.absentSide() : undefined });
    });
    link.on("royale_end", ({ id, places, reason }) => this.finish(id, { places, reason }));
    link.on("saved", ({ id, ratings }) => this.outcome && this.finish(id, { ...this.outcome, ratings }));
    link.on("held", ({ is_held }) => this.setHeld(is_held));
    link.on("spectators", ({ count }) => {
      if (!this.start) return;
      this.start.spectators = count;
      this.showCounts();
    });
    setInterval(() => this.tick(), TICK_MS);
  }

  /** Milliseconds until moves count. */
  get startsIn() {
    return this.heardAt - this.link.latency + (this.start?.starts_in_ms ?? 0) - performance.now();
  }

  get isPaused() {
    return this.isHeld || this.start?.paused_ms !== null;
  }

  get isRunning() {
    return !this.isPaused && this.link.isUp && !this.outcome && this.startsIn <= 0;
  }

  /** Match time, as the server has it now. */
  get time() {
    if (this.start && this.isRunning) this.lastTime = this.start.clock_ms - this.startsIn;
    return this.lastTime;
  }

  /** @param {Start} start */
  begin(start) {
    if (!this.accepts(start)) return this.forget();
    const featured = start.id === this.start?.id ? this.stage.featured : null;
    this.start = start;
    this.heardAt = performance.now();
    this.lastTime = start.clock_ms;
    this.setHeld(false);
    this.outcome = null;
    this.stage.begin(start);
    if (featured !== null) this.stage.feature(featured);
    for (const [side, exit] of (start.exits ?? []).entries()) if (exit) this.noteExit(side, exit);
    this.showCounts();
    this.onStart(start);
    this.tick();
  }

  /** @param {boolean} isHeld */
  setHeld(isHeld) {
    if (isHeld !== this.isHeld && typeof this.start?.you === "number") notify(isHeld ? HELD : "");
    this.isHeld = isHeld;
  }

  /** Leaves the stage as it is. */
  forget() {
    this.start = null;
  }

  /** @param {Update} update */
  hear(update) {
    if (!this.start) return;
    if (update.side === this.start.you) this.onOwnUpdate(update);
    else if (document.hidden) this.stage.set(update);
    else this.stage.show(update, 1);
  }

  /** @param {number} side @param {Exit} exit */
  noteExit(side, { reason }) {
    this.stage.sides[side].ending = EXITS[reason] ?? "Out";
    this.stage.sides[side].position.status.done = true;
    this.stage.markTargets();
    if (side === this.stage.you) this.stage.showOwnExit(reason);
    if (side === this.stage.featured) setTimeout(() => this.outcome || this.stage.moveOn(), LAST_LOOK_MS);
    this.showCounts();
  }

  /** The side that has not moved, if the other has. */
  absentSide() {
    const haveMoved = this.stage.sides.map(({ position }) => position.seq > 0);
    return haveMoved[0] === haveMoved[1] ? undefined : haveMoved.indexOf(false);
  }

  showCounts() {
    const stillIn = this.stage.sides.filter((side) => !side.position.status.done).length;
    const counts = [
      ...(this.stage.isRoyale && !this.outcome ? [`${stillIn} left`] : []),
      ...(this.start?.spectators ? [`${this.start.spectators} watching`] : []),
    ];
    write(this.stage.note, counts.join(" · "));
  }

  /** @param {string} id @param {Outcome} outcome */
  finish(id, outcome) {
    if (id !== this.start?.id) return;
    const isNews = !this.outcome;
    this.outcome = outcome.reason in NO_CONTEST ? { ...outcome, places: [] } : outcome;
    this.stage.finish(this.outcome);
    this.showCounts();
    this.tick();
    if (isNews) this.onEnd();
  }

  tick() {
    if (!this.start) return;
    const seconds = this.startsIn > 0 ? String(Math.ceil(this.startsIn / 1000)) : "";
    this.stage.tick(this.time, this.outcome ? "" : this.isPaused ? "Paused" : seconds);
  }
}
