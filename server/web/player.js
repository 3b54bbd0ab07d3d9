// The player's own moves. Each is drawn at once, sent, and completed by the server's answer.

/** @import { Cell, Direction, Move, Start, Update } from "./types.js" */
/** @import { LiveMatch } from "./live.js" */

import { slide } from "./moves.js";
import { TileBoard, withStoneCounts } from "./tiles.js";

/** With this many unanswered, the board is too much of a guess to go on. */
const MOST_UNANSWERED = 8;

export class Player {
  /** @param {LiveMatch} match @param {Start} start @param {number} you */
  constructor(match, start, you) {
    this.match = match;
    this.game = start.game;
    this.side = match.stage.sides[you];
    this.board = this.side.board;
    this.seq = start.sides[you].seq;
    /** @type {{seq: number, move: Move}[]} */
    this.unanswered = [];
    /** The match time of the last move that counted. */
    this.movedAt = start.clock_ms;
  }

  get isDone() {
    return this.side.position.status.done || this.match.outcome !== null;
  }

  get canMove() {
    const { at, locked_ms } = this.side.position;
    const isLocked = locked_ms > 0 && this.match.time < at + locked_ms;
    return this.match.isRunning && !this.isDone && !isLocked && this.unanswered.length < MOST_UNANSWERED;
  }

  /** @param {Direction} direction */
  slide(direction) {
    if (!(this.board instanceof TileBoard) || !this.canMove) return;
    // A new tile that has not been heard of may move, even if none of the others does.
    if (this.board.slide(direction) || this.unanswered.length > 0) this.send({ slide: direction });
  }

  /** Says whether the board was free. @param {Cell} a @param {Cell} b */
  swap(a, b) {
    if (this.board instanceof TileBoard || !this.canMove || this.unanswered.length > 0 || this.board.coming)
      return false;
    if (this.board.swap(a, b)) this.send({ swap: [a, b] });
    return true;
  }

  /** @param {Move} move */
  send(move) {
    const seq = ++this.seq;
    this.unanswered.push({ seq, move });
    this.match.link.send({ play: { seq, move, at: Math.round(this.match.time) } });
  }

  /** @param {Update} update */
  hear(update) {
    const wasWaiting = this.unanswered.length > 0;
    this.unanswered = this.unanswered.filter(({ seq }) => seq > update.seq);
    if (update.played && !update.events.includes("wrong_swap")) this.movedAt = update.at;
    this.match.stage.tell(update, 1);
    if (this.board instanceof TileBoard) {
      let rows = withStoneCounts(update);
      for (const { move } of this.unanswered) if (move.slide) rows = slide(rows, move.slide, this.game).rows;
      this.board.settle(rows);
    } else if (this.unanswered.length === 0) {
      // The lock has been running since the swap, so on a slow link the cascade makes up for it.
      this.board.show(update, Math.min(2, 1 + this.match.link.latency / 150), wasWaiting);
    }
  }
}
