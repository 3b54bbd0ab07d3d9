// The match that the play page shows: the player's controls in it, and the buttons under it.

/** @import { Start } from "./types.js" */
/** @import { Link } from "./link.js" */

import { Controls } from "./controls.js";
import { byId, linkTo, make, refill } from "./dom.js";
import { LiveMatch } from "./live.js";
import { Player } from "./player.js";
import { hasTiles } from "./words.js";

/** Keys that were meant for the board are still coming for this long. */
const LEFTOVER_KEYS_MS = 800;
const FORFEIT_MS = 30_000;
const FIRST_MOVE_MS = 15_000;
const WARNING_MS = 10_000;
const WARN_EVERY_MS = 500;

/** @typedef {[label: string, action: () => void]} Step */

export class Seat {
  /** @param {Link} link @param {() => void} onChange */
  constructor(link, onChange) {
    this.link = link;
    this.match = new LiveMatch(byId("stage"), link);
    /** @type {Player | null} */
    this.player = null;
    /** @type {Controls | null} */
    this.controls = null;
    /** The sides that want a rematch. @type {Set<number>} */
    this.rematches = new Set();
    this.mayRematch = false;
    this.asksToResign = false;
    this.onChange = onChange;

    this.match.onOwnUpdate = (update) => {
      const wasDone = this.player?.isDone;
      this.player?.hear(update);
      if (wasDone !== this.player?.isDone) onChange();
    };
    this.match.onEnd = () => {
      onChange();
      setTimeout(() => this.focusFirstStep(), LEFTOVER_KEYS_MS);
    };
    link.on("rematch", ({ side }) => {
      this.rematches.add(side);
      onChange();
    });
    link.on("left", () => this.ruleOutRematch());
    link.on("error", ({ code }) => code === "seq_gap" && this.isAtStake && link.send("resync"));
    addEventListener("keydown", (event) => this.isAtStake && this.controls?.onKey(event));
    // The browser asks before a slip of the Back button takes the player out of the match.
    addEventListener("beforeunload", (event) => this.isAtStake && link.isUp && event.preventDefault());
    setInterval(() => this.warn(), WARN_EVERY_MS);
  }

  get isAtStake() {
    return this.match.start !== null && this.player?.isDone === false;
  }

  /** @param {Start} start */
  take(start) {
    this.player = start.you === null ? null : new Player(this.match, start, start.you);
    this.controls = this.player && new Controls(this.player);
    this.rematches.clear();
    this.mayRematch = this.player !== null && start.sides.length === 2;
    this.asksToResign = false;
    if (start.starts_in_ms === 0 || start.clock_ms > 0) return;
    this.player?.side.say(
      hasTiles(start.game) ? "Swipe, or use the arrow keys" : "Drag a gem, or tap two",
      "dim",
      6000,
    );
  }

  focusBoard() {
    this.player?.board.grid.element.focus({ preventScroll: true });
  }

  focusFirstStep() {
    const isFree = document.activeElement?.matches("body, .board, #steps *");
    if (isFree && !this.isAtStake) byId("steps").querySelector("button")?.focus({ preventScroll: true });
  }

  ruleOutRematch() {
    this.mayRematch = false;
    this.onChange();
  }

  warn() {
    if (!this.player || !this.isAtStake || !this.match.isRunning) return;
    const isFirst = this.player.seq === 0;
    const left = (isFirst ? FIRST_MOVE_MS : this.player.movedAt + FORFEIT_MS) - this.match.time;
    if (left < WARNING_MS && left > 0)
      this.player.side.say(`Move within ${Math.ceil(left / 1000)} s!`, "bad", 1.5 * WARN_EVERY_MS);
  }

  /** @returns {Step[]} */
  rematchStep() {
    const you = this.match.start?.you ?? 0;
    if (!this.mayRematch || !this.match.outcome) return [];
    const label = this.rematches.has(you)
      ? "Rematch offered…"
      : this.rematches.size > 0
        ? "Accept the rematch"
        : "Rematch";
    return [[label, () => this.link.send("rematch")]];
  }

  /** @returns {Step[]} */
  resignSteps() {
    const ask = (/** @type {boolean} */ asks) => {
      this.asksToResign = asks;
      this.onChange();
      if (!asks) this.focusBoard();
    };
    if (!this.asksToResign) return [["Resign", () => ask(true)]];
    return [
      ["Play on", () => ask(false)],
      ["Yes, resign", () => this.link.send("resign")],
    ];
  }

  /** @param {Step[]} next what the player can do once nothing is at stake, the likeliest first */
  showSteps(next) {
    const buttons = (this.isAtStake ? this.resignSteps() : next).map(([label, action], number) => {
      const button = make("button", number === 0 && !this.isAtStake ? "primary" : "", label);
      button.onclick = action;
      return button;
    });
    const replay = linkTo(`m/${this.match.start?.id}`, "Replay and link");
    replay.className = "button";
    // Leaving this page would leave the party too.
    replay.target = "_blank";
    refill(byId("steps"), this.match.outcome ? [...buttons, replay] : buttons);
  }
}
