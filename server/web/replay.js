// A finished match on a stage, with its timeline.

/** @import { Chance, MatchFacts, Update } from "./types.js" */
/** @import { Stage } from "./stage.js" */

import { duelChart, royaleChart } from "./chart.js";
import { byId, field, write } from "./dom.js";
import { clock, isolated } from "./words.js";

const SKIP_MS = 10_000;
/** A page that was out of sight goes on from where it was. */
const LONGEST_FRAME_MS = 250;

export class Replay {
  /** @param {Stage} stage @param {MatchFacts} facts @param {Update[]} updates @param {Chance[]} chances */
  constructor(stage, facts, updates, chances) {
    this.stage = stage;
    this.facts = facts;
    this.updates = updates;
    this.chances = chances;
    this.length = Math.max(1, updates[updates.length - 1].at);
    /** How many of the updates are showing. */
    this.shown = 0;
    this.time = 0;
    this.isPlaying = false;
    this.showsResult = false;
    this.frame = 0;

    const { game, mode, names } = facts;
    const bySide = names.map((_, side) => updates.filter((update) => update.side === side));
    this.bySide = bySide;
    stage.begin({ game, mode, you: null, sides: names.map((name, side) => ({ ...bySide[side][0], name })) });
    const exits = bySide.flatMap((own) => own.find((update) => update.status.done)?.at ?? []).sort((a, b) => a - b);
    const chart = stage.isRoyale
      ? royaleChart(exits, names.length, this.length)
      : duelChart(names, chances, updates, this.length);
    byId("chart").replaceChildren(...chart);

    field("position").max = String(this.length / 1000);
    field("position").oninput = () => this.seek(1000 * field("position").valueAsNumber);
    byId("toggle").onclick = () => (this.isPlaying ? this.pause() : this.play());
    byId("back").onclick = () => this.seek(this.time - SKIP_MS);
    byId("forward").onclick = () => this.seek(this.time + SKIP_MS);
    byId("replay").hidden = false;
  }

  get isAtEnd() {
    return this.time >= this.length;
  }

  play() {
    if (this.isAtEnd) this.seek(0);
    this.isPlaying = true;
    let last = performance.now();
    const step = () => {
      const [now, speed] = [performance.now(), Number(field("speed").value)];
      this.advance(speed * Math.min(now - last, LONGEST_FRAME_MS), speed);
      last = now;
      if (this.isPlaying) this.frame = requestAnimationFrame(step);
    };
    step();
  }

  pause() {
    this.isPlaying = false;
    cancelAnimationFrame(this.frame);
    this.draw();
  }

  /** @param {number} ms @param {number} speed */
  advance(ms, speed) {
    this.time = Math.min(this.length, this.time + ms);
    while (this.updates[this.shown]?.at <= this.time) this.stage.show(this.updates[this.shown++], speed);
    if (this.isAtEnd) this.pause();
    else this.draw();
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.max(0, Math.min(this.length, Math.round(time)));
    const isPast = (/** @type {Update} */ update) => update.at <= this.time;
    this.shown = this.updates.findLastIndex(isPast) + 1;
    for (const own of this.bySide) this.stage.set(own.findLast(isPast) ?? own[0]);
    this.draw();
  }

  draw() {
    const { stage, time } = this;
    if (stage.isRoyale && !this.isAtEnd) {
      for (const side of stage.sides)
        side.ending = !side.position.status.done ? "" : this.facts.mode === "race" ? "Done" : "Out";
    }
    if (this.showsResult !== this.isAtEnd) stage.finish(this.isAtEnd ? this.facts : null);
    this.showsResult = this.isAtEnd;
    stage.tick(time);
    write(stage.note, this.isAtEnd ? "Replay" : this.whoLeads());
    write(byId("toggle"), this.isPlaying ? "Pause" : this.isAtEnd ? "Play again" : "Play");
    field("position").value = String(time / 1000);
    field("position").ariaValueText = `${clock(time)} of ${clock(this.length)}`;
  }

  whoLeads() {
    const percent = this.chances.findLast(({ at }) => at <= this.time)?.percent;
    if (percent === undefined) return "Replay";
    if (percent === 50) return "Even chances";
    return `${isolated(this.facts.names[percent > 50 ? 0 : 1])} ${Math.max(percent, 100 - percent)}% to win`;
  }
}
