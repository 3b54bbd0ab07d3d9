// A board of 2048 or Chain. Here a stone is minus the moves that it has left, so that the number slides with it.

/** @import { Direction, Game, Position, Rows, Update } from "./types.js" */

import { animate, flash, make } from "./dom.js";
import { Grid, journey } from "./grid.js";
import { slide } from "./moves.js";

const SLIDE_MS = 100;

/** @param {HTMLElement} piece @param {number} value */
function paint(piece, value) {
  piece.className = value < 0 ? "stone" : value === 0 ? "" : `tile t${Math.min(value, 4096)}`;
  piece.dataset.shows = String(Math.abs(value));
}

/** @param {Position} position */
export function withStoneCounts({ board, status }) {
  let stones = 0;
  return board.map((row) => row.map((value) => (value < 0 ? -(status.stones[stones++] ?? 1) : value)));
}

export class TileBoard {
  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    this.grid = new Grid(4, "tiles", paint);
    this.slidesUntil = 0;
  }

  /** @param {Position} position */
  set(position) {
    this.grid.stop();
    this.grid.draw(withStoneCounts(position));
  }

  /** @param {Update} update @param {number} speed */
  show(update, speed) {
    const rows = withStoneCounts(update);
    const direction = update.played?.slide;
    // Updates may have been skipped, and then the slide would not lead to this board.
    const fits = (/** @type {number} */ value, /** @type {number} */ at) =>
      value <= 0 || value === rows[at >> 2][at & 3];
    if (direction && slide(this.grid.rows, direction, this.game).rows.flat().every(fits)) this.slide(direction, speed);
    this.settle(rows, speed);
  }

  /** Says whether anything moves. @param {Direction} direction */
  slide(direction, speed = 1) {
    const { rows, paths, moved } = slide(this.grid.rows, direction, this.game);
    if (!moved) return false;
    const duration = SLIDE_MS / speed;
    this.grid.stop();
    this.grid.draw(rows);
    this.slidesUntil = performance.now() + duration;
    for (const { from, to, value } of paths) {
      if (value === rows[to[0]][to[1]]) {
        if (String(from) !== String(to)) this.grid.bring(from, to, duration);
        continue;
      }
      const merging = make("i");
      paint(merging, value);
      flash(this.grid.well(to), merging, journey(from, to), duration);
      const pop = [{ opacity: 0, scale: 1 }, { opacity: 1, scale: 1.18, offset: 0.1 }, { scale: 1 }];
      if (String(from) !== String(to)) animate(this.grid.piece(to), pop, 1.4 * duration, 0.8 * duration);
    }
    return true;
  }

  /** Brings the board to these rows, and leaves a slide to finish. @param {Rows} rows */
  settle(rows, speed = 1) {
    const delay = Math.max(0, this.slidesUntil - performance.now());
    for (const [cell, before] of this.grid.draw(rows)) {
      const value = rows[cell[0]][cell[1]];
      const isWearing = before < 0 && value < 0;
      if (value !== 0 && !isWearing) this.grid.introduce(cell, SLIDE_MS / speed, delay);
    }
  }
}
