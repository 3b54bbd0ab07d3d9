// A tournament's standings and its clock, for its own page and for its entrants.

/** @import { Entrant, Tournament } from "./types.js" */
/** @import { Link } from "./link.js" */

import { byId, field, make, refill, write } from "./dom.js";
import { clock, label } from "./words.js";

const A_PAGE = 25;
const LATEST_RESULTS = 12;

/** @param {Tournament} tournament */
export function isOver({ phase }) {
  return phase === "finished" || phase === "cancelled";
}

/** A win is 2 points and a draw 1, and twice that straight after two wins. @param {string} results */
function sheet(results) {
  return [...results].map((letter, number) => {
    const factor = results.slice(0, number).endsWith("WW") ? 2 : 1;
    const points = factor * "LDW".indexOf(letter);
    return make("span", points > 2 ? "accent" : points > 0 ? "good" : "dim", String(points));
  });
}

/** @param {Entrant} entrant @param {Tournament} tournament */
function row(entrant, tournament) {
  const { place, name, results, points, state } = entrant;
  const streak = results.endsWith("WW") ? "×2" : "";
  const mark = isOver(tournament) ? "" : state === "active" ? streak : state;
  return make(
    "tr",
    name === tournament.you?.name ? "you" : "",
    make("td", "number", String(place)),
    make("td", "", make("bdi", "", label(entrant)), " ", make("small", "dim", mark)),
    make("td", "sheet", ...sheet(results).slice(-LATEST_RESULTS)),
    make("td", "number", make("b", "", String(points))),
  );
}

export class Standings {
  /** @param {Link} link */
  constructor(link) {
    /** @type {Tournament | null} */
    this.tournament = null;
    this.heardAt = 0;
    link.on("tournament", (tournament) => this.show(tournament));
    const turn = (/** @type {number} */ step) =>
      this.tournament && link.send({ show_tournament: { id: this.tournament.id, page: this.tournament.page + step } });
    byId("higher").onclick = () => turn(-1);
    byId("lower").onclick = () => turn(1);
    setInterval(() => link.isUp && this.tick(), 250);
  }

  /** @param {Tournament} tournament */
  show(tournament) {
    this.tournament = tournament;
    this.heardAt = performance.now();
    const rows = tournament.standings.map((entrant) => row(entrant, tournament));
    const nobody = make("td", "dim", "Nobody has entered yet.");
    nobody.colSpan = 4;
    refill(byId("standings"), rows.length > 0 ? rows : [make("tr", "", nobody)]);
    byId("standings").style.setProperty("--rows", String(rows.length + 1));
    byId("standings-pages").hidden = tournament.entrants <= A_PAGE;
    field("higher").disabled = tournament.page === 0;
    field("lower").disabled = (tournament.page + 1) * A_PAGE >= tournament.entrants;
    this.tick();
  }

  tick() {
    if (!this.tournament) return;
    const { phase, starts_in_ms, ends_in_ms } = this.tournament;
    const left = (phase === "upcoming" ? starts_in_ms : ends_in_ms) - (performance.now() - this.heardAt);
    let words = left > 0 ? `${clock(left + 999)} left` : "Last matches";
    if (phase === "upcoming") words = `Starts in ${clock(left + 999)}`;
    if (isOver(this.tournament)) words = phase === "finished" ? "Finished" : "Called off";
    write(byId("tournament-clock"), words);
  }
}
