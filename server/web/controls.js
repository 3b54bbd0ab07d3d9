// Keys, swipes, taps and drags on the player's own board.

/** @import { Cell, Direction } from "./types.js" */
/** @import { Player } from "./player.js" */

import { controls, hasTiles } from "./words.js";

/** By a key's place, so that WASD is under the same fingers on every layout. @type {Record<string, Direction | undefined>} */
const KEYS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  KeyA: "left",
  KeyD: "right",
  KeyW: "up",
  KeyS: "down",
};
const STEPS = { left: [0, -1], right: [0, 1], up: [-1, 0], down: [1, 0] };
const SWIPE_PIXELS = 20;
/** A held key stays within the 12 moves a second that the server takes. */
const REPEAT_MS = 90;

/** `null` past the edge. @param {Cell} cell @param {Direction} direction @returns {Cell | null} */
function neighbour([row, column], direction) {
  const [down, right] = STEPS[direction];
  return [row + down, column + right].every((place) => place >= 0 && place < 8) ? [row + down, column + right] : null;
}

export class Controls {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.hasTiles = hasTiles(player.game);
    this.grid = player.board.grid;
    /** @type {Cell} */
    this.cursor = [3, 3];
    this.isPickedUp = false;
    /** Where a finger or the mouse went down, until that has made a move. @type {[number, number] | null} */
    this.pressedAt = null;
    this.keyAt = 0;

    const board = this.grid.element;
    board.role = "application";
    board.ariaLabel = `Your board. ${controls(player.game)}`;
    board.tabIndex = 0;
    board.onpointerdown = (event) => this.press(event);
    board.onpointermove = (event) => this.drag(event);
    board.onpointerup = board.onpointercancel = () => (this.pressedAt = null);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
    const direction = KEYS[event.key] ?? KEYS[event.code];
    const picksUp = !this.hasTiles && ["Enter", " "].includes(event.key) && !target.matches("a, button, summary");
    if (!direction && !picksUp) return;
    event.preventDefault();
    if (event.repeat && event.timeStamp < this.keyAt + REPEAT_MS) return;
    this.keyAt = event.timeStamp;
    this.grid.element.classList.add("by-keys");
    if (!direction) this.point(this.cursor, !this.isPickedUp);
    else if (this.hasTiles || this.isPickedUp) this.push(direction);
    else this.point(neighbour(this.cursor, direction) ?? this.cursor, false);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (!event.isPrimary || event.button !== 0) return;
    this.grid.element.setPointerCapture(event.pointerId);
    this.grid.element.classList.remove("by-keys");
    this.pressedAt = [event.clientX, event.clientY];
    const well = /** @type {Element} */ (event.target).closest(".board > span");
    if (this.hasTiles || !well) return;
    const at = [...this.grid.element.children].indexOf(well);
    /** @type {Cell} */
    const cell = [at >> 3, at & 7];
    const distance = Math.abs(cell[0] - this.cursor[0]) + Math.abs(cell[1] - this.cursor[1]);
    if (this.isPickedUp && distance === 1) {
      this.pressedAt = null;
      this.swapWith(cell);
    } else {
      this.point(cell, !(this.isPickedUp && distance === 0));
    }
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.pressedAt || !event.isPrimary) return;
    const [right, down] = [event.clientX - this.pressedAt[0], event.clientY - this.pressedAt[1]];
    if (Math.max(Math.abs(right), Math.abs(down)) < SWIPE_PIXELS) return;
    this.pressedAt = null;
    if (Math.abs(right) > Math.abs(down)) this.push(right > 0 ? "right" : "left");
    else this.push(down > 0 ? "down" : "up");
  }

  /** @param {Direction} direction */
  push(direction) {
    const other = neighbour(this.cursor, direction);
    if (this.hasTiles) this.player.slide(direction);
    else if (other) this.swapWith(other);
  }

  /** While the board is locked, the gem stays picked up. @param {Cell} other */
  swapWith(other) {
    const wasFree = this.player.swap(this.cursor, other);
    this.point(this.cursor, !wasFree);
    if (!wasFree && this.player.match.isRunning) this.player.side.say("Not yet: the board is locked", "dim");
  }

  /** @param {Cell} cell @param {boolean} isPickedUp */
  point(cell, isPickedUp) {
    this.grid.well(this.cursor).className = "";
    this.cursor = cell;
    this.isPickedUp = isPickedUp;
    this.grid.well(cell).className = isPickedUp ? "cursor picked" : "cursor";
  }
}
