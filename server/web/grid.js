// A square of cells, each with one piece that is never replaced. The style sheet draws a piece from its value.

/** @import { Cell, Rows } from "./types.js" */

import { animate, make } from "./dom.js";

/** The frames that bring a piece from one cell to where it is. @param {Cell} from @param {Cell} to */
export function journey(from, to) {
  return [{ translate: `${100 * (from[1] - to[1])}% ${100 * (from[0] - to[0])}%` }, { translate: "0 0" }];
}

export class Grid {
  /** @param {number} size @param {string} className @param {(piece: HTMLElement, value: number) => void} paint */
  constructor(size, className, paint) {
    this.paint = paint;
    this.pieces = Array.from({ length: size }, () => Array.from({ length: size }, () => make("i")));
    this.element = make("div", `board ${className}`, ...this.pieces.flat().map((piece) => make("span", "", piece)));
    /** As they are showing. @type {Rows} */
    this.rows = this.pieces.map((row) => row.map(() => 0));
  }

  /** @param {Cell} cell */
  piece([row, column]) {
    return this.pieces[row][column];
  }

  /** @param {Cell} cell */
  well(cell) {
    return /** @type {HTMLElement} */ (this.piece(cell).parentElement);
  }

  /** Gives the cells that differ, with what they held. @param {Rows} rows */
  draw(rows) {
    /** @type {[Cell, number][]} */
    const changed = [];
    for (const [row, values] of rows.entries()) {
      for (const [column, value] of values.entries()) {
        if (value === this.rows[row][column]) continue;
        changed.push([[row, column], this.rows[row][column]]);
        this.paint(this.pieces[row][column], value);
      }
    }
    this.rows = rows;
    return changed;
  }

  /** @param {Cell} from @param {Cell} to @param {number} duration */
  bring(from, to, duration) {
    animate(this.piece(to), journey(from, to), duration);
  }

  /** A stone falls from above, and anything else grows. @param {Cell} cell @param {number} duration */
  introduce(cell, duration, delay = 0) {
    const isStone = this.rows[cell[0]][cell[1]] < 0;
    const first = isStone ? { scale: 1.7, opacity: 0 } : { scale: 0, opacity: 1 };
    animate(this.piece(cell), [first, { scale: 1, opacity: 1 }], isStone ? 2 * duration : duration, delay);
  }

  stop() {
    for (const animation of this.element.getAnimations({ subtree: true })) animation.cancel();
  }
}
