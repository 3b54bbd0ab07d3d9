// A whole match as it is drawn, whether it is live or a replay: the clock, the sides, the attacks and the result.

/** @import { Game, Mode, Outcome, Person, Position, Update } from "./types.js" */

import { flash, make, write } from "./dom.js";
import { describe, exitOf } from "./result.js";
import { Side } from "./side.js";
import { clock, eventsOf, ordinal, title } from "./words.js";

const FLIGHT_MS = 500;

export class Stage {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** @type {Side[]} */
    this.sides = [];
    /** @type {string[]} */
    this.names = [];
    /** Whom each side of a Royale aims at. @type {(number | null)[]} */
    this.targets = [];
    /** @type {number | null} */
    this.you = null;
    /** The side that is first in a duel, and large in a Royale. */
    this.featured = 0;

    this.title = make("span", "title");
    this.clock = make("b", "clock");
    this.note = make("span", "note");
    this.result = make("div", "result");
    this.result.role = "status";
    this.large = make("div", "large");
    this.others = make("div", "others");
    this.countdown = make("p", "countdown");
    this.field = make("div", "field", this.large, this.others, this.countdown);
    element.append(make("div", "head", this.title, this.clock, this.note), this.result, this.field);
  }

  get isRoyale() {
    return this.sides.length > 2;
  }

  /** @param {{game: Game, mode: Mode, you: number | null, sides: (Person & Position)[]}} match */
  begin({ game, mode, you, sides }) {
    this.you = you;
    this.names = sides.map((seat) => seat.name);
    this.sides = sides.map((seat) => new Side(seat, game, mode));
    this.targets = sides.map(() => null);
    write(this.title, title({ game, mode }) + (this.isRoyale ? " Royale" : ""));
    this.element.classList.toggle("royale", this.isRoyale);
    this.element.style.setProperty("--across", String(Math.ceil(Math.sqrt(sides.length - 1))));
    this.element.style.setProperty("--others", String(sides.length - 1));
    if (you !== null) this.sides[you].element.classList.add("own");
    else if (this.isRoyale) this.letChooseFeatured();
    this.feature(you ?? 0);
    this.finish(null);
  }

  letChooseFeatured() {
    for (const [number, side] of this.sides.entries()) {
      const button = make("button", "plain", ...side.heading.childNodes);
      button.title = "Enlarge this board";
      side.heading.append(button);
      side.element.onclick = () => {
        this.feature(number);
        button.focus({ preventScroll: true });
      };
    }
  }

  /** @param {number} featured */
  feature(featured) {
    this.featured = featured;
    this.large.replaceChildren(this.sides[featured].element);
    this.others.replaceChildren(...this.sides.filter((_, side) => side !== featured).map((side) => side.element));
    this.markTargets();
  }

  /** From a large board that is out, to one that is still in. */
  moveOn() {
    const next = this.sides.findIndex((side) => !side.position.status.done);
    if (this.isRoyale && this.sides[this.featured].position.status.done && next >= 0) this.feature(next);
  }

  /** The player's part in a Royale is over, and they watch the rest. @param {string} reason */
  showOwnExit(reason) {
    this.element.classList.remove("playing");
    const [headline, tone] = reason === "goal" ? ["You have finished", "good"] : ["You are out", "bad"];
    const detail = `${exitOf(reason, "You")} Your place comes at the end.`;
    this.result.replaceChildren(make("h2", tone, headline), make("p", "", detail));
    this.letChooseFeatured();
  }

  markTargets() {
    for (const [number, side] of this.sides.entries()) {
      const isIn = !side.position.status.done && !this.sides[this.featured].position.status.done;
      side.element.classList.toggle("target", isIn && this.targets[this.featured] === number);
      side.element.classList.toggle("attacker", isIn && this.targets[number] === this.featured);
    }
  }

  /** Shows an update at once. @param {Update} update */
  set(update) {
    const side = this.sides[update.side];
    side.set(update);
    for (const { ready } of eventsOf(update, "charges")) side.drawCharges(ready);
    this.aim(update);
  }

  /** Shows an update as it happens. @param {Update} update @param {number} speed */
  show(update, speed) {
    this.sides[update.side].board.show(update, speed);
    this.tell(update, speed);
  }

  /** The same, but for its board. @param {Update} update @param {number} speed */
  tell(update, speed) {
    this.sides[update.side].tell(update);
    this.aim(update);
    const target = this.isRoyale ? this.targets[update.side] : 1 - update.side;
    // In a Royale a player hears of each attack on them by a message of its own.
    if (target === null || (this.isRoyale && target === this.you)) return;
    for (const { amount } of eventsOf(update, "attack")) this.throw(update.side, target, amount, speed);
  }

  /** @param {Update} update */
  aim(update) {
    this.targets[update.side] = update.target ?? null;
    if (this.isRoyale) this.markTargets();
  }

  /** @param {number} from @param {number} to @param {number} amount @param {number} speed */
  throw(from, to, amount, speed) {
    const origin = this.field.getBoundingClientRect();
    const frames = [this.sides[from].frame, this.sides[to].life].map((element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return { translate: `${left + width / 2 - origin.left}px ${top + height / 2 - origin.top}px` };
    });
    const missile = make("b", "missile", String(amount));
    missile.ariaHidden = "true";
    flash(this.field, missile, frames, FLIGHT_MS / speed);
  }

  /** @param {number} time of the match @param {string} [countdown] what stands over the boards */
  tick(time, countdown = "") {
    write(this.clock, clock(time));
    write(this.countdown, countdown);
    for (const side of this.sides) side.tick(time);
  }

  /** @param {Outcome | null} outcome `null` while the match is on */
  finish(outcome) {
    this.element.classList.toggle("playing", this.you !== null && !outcome);
    for (const [number, side] of this.sides.entries()) side.element.style.order = String(outcome?.places[number] ?? "");
    if (!outcome) return this.result.replaceChildren();
    const { headline, detail, tone } = describe(outcome, this.names, this.you);
    this.result.replaceChildren(make("h2", tone, headline), make("p", "", detail));
    if (!this.isRoyale) return;
    if (outcome.places.length > 0) this.feature(outcome.places.indexOf(1));
    for (const [side, place] of outcome.places.entries())
      this.sides[side].ending = side === this.featured ? "" : ordinal(place);
  }
}
