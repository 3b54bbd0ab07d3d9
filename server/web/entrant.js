// The player's own part in a tournament, between its matches.

/** @import { Link } from "./link.js" */
/** @import { LiveMatch } from "./live.js" */

import { byId, showLink, write } from "./dom.js";
import { Standings, isOver } from "./standings.js";
import { count, ordinal } from "./words.js";

export class Entrant {
  /** @param {Link} link */
  constructor(link) {
    this.link = link;
    this.standings = new Standings(link);
    /** The player's latest match in it. */
    this.matchId = "";
    /** When the next begins, by `performance.now`. */
    this.pairedFor = 0;
    link.on("tournament", ({ you }) => (this.matchId = you?.playing ?? this.matchId));
    link.on("paired", ({ starts_in_ms }) => (this.pairedFor = performance.now() + starts_in_ms));
  }

  get tournament() {
    return this.standings.tournament;
  }

  /** Paused or not. */
  get takesPart() {
    const state = this.tournament?.you?.state ?? "left";
    return this.tournament !== null && !isOver(this.tournament) && state !== "left";
  }

  /** @param {"enter" | "pause" | "leave"} what */
  ask(what) {
    return this.link.send({ [`${what}_tournament`]: { id: this.tournament?.id } });
  }

  /** An abort has a loser in a tournament, and only the standings say who. @param {LiveMatch} match */
  judgeNoShow(match) {
    const { start, outcome } = match;
    const you = this.tournament?.you;
    if (start?.id !== this.matchId || start.you === null || outcome?.reason !== "aborted" || !you || you.playing)
      return;
    const winner = you.results.endsWith("W") ? start.you : 1 - start.you;
    match.finish(start.id, { places: winner === 0 ? [1, 2] : [2, 1], reason: "no_show" });
  }

  outlook() {
    if (!this.tournament?.you) return "You have not entered.";
    const { you, phase, entrants } = this.tournament;
    const standing = `You are ${ordinal(you.place)} of ${entrants}, with ${count(you.points, "point")}.`;
    const startsIn = Math.ceil((this.pairedFor - performance.now()) / 1000);
    if (!this.takesPart) return standing;
    if (you.state === "paused") return `${standing} You are paused, and are not paired until you play on.`;
    if (phase === "upcoming") return "You have entered. Have this page open when it starts.";
    if (startsIn > 0) return `${standing} Your match begins in ${startsIn} s.`;
    return `${standing} ${phase === "closing" ? "Pairing has closed." : "Your next match comes by itself."}`;
  }

  draw() {
    if (!this.tournament) return;
    const isActive = this.tournament.you?.state === "active";
    write(byId("tournament-title"), this.tournament.name);
    write(byId("own-standing"), this.outlook());
    showLink(byId("tournament-link"), `t/${this.tournament.id}`);
    const pause = byId("tournament-pause");
    pause.hidden = isOver(this.tournament);
    pause.classList.toggle("primary", !isActive);
    write(pause, isActive ? "Pause" : this.tournament.you ? "Play on" : "Enter");
    pause.onclick = () => this.ask(isActive ? "pause" : "enter");
    byId("leave-tournament").hidden = !this.takesPart;
  }
}
