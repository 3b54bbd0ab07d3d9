// One player's part of a match: name, score, lives or health, what is about to land, and the board.

/** @import { Game, Mode, Person, Position, Update } from "./types.js" */

import { animate, make, write } from "./dom.js";
import { GemBoard } from "./gems.js";
import { TileBoard } from "./tiles.js";
import { NUMBERS, callout, count, eventsOf, hasTiles, label } from "./words.js";

const CALLOUT_MS = 1800;
const QUEUE_STONES = 4;
const CHARGES = 3;
const SHAKE = [0, -2, 2, -1, 0].map((percent) => ({ translate: `${percent}% 0` }));

/** A row of marks, of which the first `lit` are lit. It is rebuilt only when that changes.
 * @param {HTMLElement} row @param {string} kind @param {number} lit @param {number} all @param {string} meaning */
function drawMarks(row, kind, lit, all, meaning) {
  if (row.ariaLabel === meaning) return;
  row.role = "img";
  row.ariaLabel = row.title = meaning;
  row.replaceChildren(...Array.from({ length: all }, (_, at) => make("i", at < lit ? `${kind} lit` : kind)));
}

export class Side {
  /** @param {Person & Position} seat @param {Game} game @param {Mode} mode */
  constructor(seat, game, mode) {
    this.game = game;
    this.mode = mode;
    this.name = label(seat);
    /** @type {Position} */
    this.position = seat;
    this.board = hasTiles(game) ? new TileBoard(game) : new GemBoard();
    this.board.grid.element.role = "img";
    this.board.grid.element.ariaLabel = `The board of ${this.name}`;
    /** Why it plays no more, or its place. */
    this.ending = "";
    this.calloutTimer = 0;

    this.heading = make("span", "name", make("bdi", "", this.name));
    this.score = make("b", "score");
    this.life = make("span", "life");
    this.queue = make("span", "queue");
    this.charges = make("span", "charges");
    this.cover = make("p", "cover");
    this.callout = make("p", "callout");
    this.frame = make("div", "frame", this.board.grid.element, this.cover);
    const who = make("div", "who", this.heading, make("span", "rating", String(seat.rating ?? "")), this.score);
    const vitals = make("div", "vitals", this.life, this.charges, this.queue);
    this.element = make("div", `side ${mode}`, who, vitals, this.frame, this.callout);
    this.set(seat);
    if (game === "blast" && seat.seq === 0) this.drawCharges(CHARGES);
  }

  /** Shows a position at once. @param {Position} position */
  set(position) {
    write(this.callout, "");
    this.board.set(position);
    this.drawNumbers(position);
  }

  /** Shows all of an update but its board. @param {Update} update */
  tell(update) {
    this.drawNumbers(update);
    for (const { ready } of eventsOf(update, "charges")) this.drawCharges(ready);
    const news = callout(update, this.game, this.mode);
    if (news) this.say(...news);
    if (news?.[1] === "bad") animate(this.frame, SHAKE, 260);
  }

  /** @param {string} words @param {string} tone */
  say(words, tone, duration = CALLOUT_MS) {
    this.callout.className = `callout ${tone}`;
    write(this.callout, words);
    clearTimeout(this.calloutTimer);
    this.calloutTimer = setTimeout(() => write(this.callout, ""), duration);
  }

  /** @param {number} ready */
  drawCharges(ready) {
    drawMarks(this.charges, "charge", ready, CHARGES, `${ready} of ${CHARGES} charges`);
  }

  /** @param {Position} position */
  drawNumbers(position) {
    this.position = position;
    const { score, status, board } = position;
    const { health, goal } = NUMBERS[this.game];
    const waiting = status.queue.reduce((sum, { amount }) => sum + amount, 0);
    write(this.score, String(score));
    if (this.mode === "race") {
      const reached = hasTiles(this.game) ? Math.max(...board.flat()) : score;
      this.drawBar(reached / goal, 0, `${reached} of ${goal}`);
    } else if (hasTiles(this.game)) {
      drawMarks(this.life, "heart", status.health, health, `${status.health} of ${health} lives`);
      drawMarks(this.queue, "pebble", waiting, QUEUE_STONES, `${count(waiting, "stone")} about to drop`);
    } else {
      this.drawBar(status.health / health, waiting / health, `${status.health} health`);
      write(this.queue, waiting > 0 ? `−${waiting}` : "");
      this.queue.title = "Hits about to land";
    }
  }

  /** @param {number} share @param {number} threatened the part of it that the queue would take @param {string} words */
  drawBar(share, threatened, words) {
    this.life.className = "life bar";
    this.life.style.setProperty("--share", `${100 * Math.min(1, share)}%`);
    this.life.style.setProperty("--safe", `${100 * Math.max(0, Math.min(1, share) - threatened)}%`);
    write(this.life, words);
  }

  /** @param {number} time of the match */
  tick(time) {
    const { away_until } = this.position.status;
    const away = away_until === null ? "" : `Link down: ${Math.max(0, Math.ceil((away_until - time) / 1000))} s`;
    write(this.cover, this.ending || away);
  }
}
