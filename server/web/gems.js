// A board of match-3 or Blast. A cascade is drawn from the boards that its steps hold.

/** @import { Cell, Position, Rows, Update } from "./types.js" */

import { flash, make, wantsStillness } from "./dom.js";
import { Grid } from "./grid.js";
import { swap } from "./moves.js";
import { eventsOf } from "./words.js";

const SWAP_MS = 90;
const CLEAR_MS = 90;
const BLAST_MS = 380;
const FALL_MS = 140;
const SPECIALS = ["", "row", "column", "bomb", "prism"];

/** @param {HTMLElement} piece @param {number} value */
function paint(piece, value) {
  piece.className = value < 0 ? "stone" : value === 0 ? "" : `gem g${value % 10} ${SPECIALS[Math.floor(value / 10)]}`;
}

export class GemBoard {
  constructor() {
    this.grid = new Grid(8, "gems", paint);
    /** What the board comes to once the animation that is running has ended. @type {Rows | null} */
    this.coming = null;
    this.timer = 0;
  }

  /** @param {Position} position */
  set(position) {
    clearTimeout(this.timer);
    this.coming = null;
    this.grid.stop();
    this.grid.draw(position.board);
  }

  /** Says whether those two can be swapped. @param {Cell} a @param {Cell} b */
  swap(a, b, speed = 1) {
    const rows = swap(this.grid.rows, a, b);
    if (!rows) return false;
    this.grid.draw(rows);
    this.grid.bring(a, b, SWAP_MS / speed);
    this.grid.bring(b, a, SWAP_MS / speed);
    return true;
  }

  /** @param {Update} update @param {number} speed @param {boolean} isSwapped whether its swap is showing already */
  show(update, speed, isSwapped = false) {
    const pair = update.played?.swap;
    if (!pair || wantsStillness()) {
      if (this.coming) this.coming = update.board;
      else this.settle(update.board, speed);
      return;
    }
    clearTimeout(this.timer);
    if (this.coming) this.grid.draw(this.coming);
    this.coming = update.board;
    if (!isSwapped) this.swap(...pair, speed);
    const stages = this.stagesOf(update, pair, speed);
    const next = () => {
      const { done, value } = stages.next();
      if (!done) this.timer = setTimeout(next, value / speed);
    };
    next();
  }

  /** Draws one stage after another, and yields how long each takes.
   * @param {Update} update @param {[Cell, Cell]} pair @param {number} speed */
  *stagesOf(update, pair, speed) {
    yield SWAP_MS;
    if (update.events.includes("wrong_swap") && this.swap(...pair, speed)) yield SWAP_MS;
    for (const [number, step] of (eventsOf(update, "cascade")[0]?.steps ?? []).entries()) {
      const hit = eventsOf(update, "blast").flatMap((blast) => (blast.step === number ? blast.hit : []));
      const made = eventsOf(update, "made").flatMap((event) => (event.step === number ? [String(event.cell)] : []));
      const cleared = [...step.groups.flat(), ...step.broken, ...hit].filter((cell) => !made.includes(String(cell)));
      const duration = hit.length > 0 ? BLAST_MS : CLEAR_MS;
      this.clear(cleared, hit, duration / speed);
      yield duration;
      this.fall(cleared, step.board, FALL_MS / speed);
      yield FALL_MS;
    }
    const last = this.coming;
    this.coming = null;
    if (last) this.settle(last, speed);
  }

  /** @param {Cell[]} cleared @param {Cell[]} hit by a blast @param {number} duration */
  clear(cleared, hit, duration) {
    const rows = this.grid.rows.map((row) => [...row]);
    for (const cell of cleared) {
      const going = make("i", this.grid.piece(cell).className);
      flash(this.grid.well(cell), going, [{ scale: 1.25, filter: "brightness(1.6)" }, { scale: 0 }], duration);
      rows[cell[0]][cell[1]] = 0;
    }
    for (const cell of hit)
      flash(this.grid.well(cell), make("i", "glare"), [{ opacity: 0.9 }, { opacity: 0 }], duration);
    this.grid.draw(rows);
  }

  /** @param {Cell[]} cleared @param {Rows} rows after the fall @param {number} duration */
  fall(cleared, rows, duration) {
    const gone = new Set(cleared.map(String));
    this.grid.draw(rows);
    for (let column = 0; column < 8; column++) {
      let source = 7;
      for (let row = 7; row >= 0; row--, source--) {
        while (gone.has(`${source},${column}`)) source--;
        if (source !== row) this.grid.bring([source, column], [row, column], duration);
      }
    }
  }

  /** @param {Rows} rows @param {number} speed */
  settle(rows, speed) {
    for (const [cell] of this.grid.draw(rows)) this.grid.introduce(cell, FALL_MS / speed);
  }
}
