// A result in words.

/** @import { Outcome } from "./types.js" */

import { isolated, ordinal } from "./words.js";

/** @type {Record<string, string | undefined>} */
export const NO_CONTEST = {
  aborted: "A player left or stalled before their first move.",
  interrupted: "The server restarted, and a player did not return.",
  fault: "The server failed in this match.",
};

/** How a side of a Royale has stopped. @type {Record<string, string | undefined>} */
export const EXITS = { knocked_out: "Knocked out", goal: "Finished", jammed: "Jammed", time: "Out of time" };

/** What a side did, that ended its play. @param {string} reason @param {string} who a name, or "You" */
export function exitOf(reason, who) {
  const was = who === "You" ? "were" : "was";
  /** @type {Record<string, string | undefined>} */
  const deeds = {
    knocked_out: `${was} knocked out`,
    goal: "reached the goal",
    jammed: "jammed",
    time: "ran out of time",
    forfeited: "made no move for 30 seconds",
    disconnected: `${was} disconnected for too long`,
    aborted: "made no first move",
    no_show: "made no first move, which in a tournament is a loss",
  };
  return `${who} ${deeds[reason] ?? "resigned"}.`;
}

/** @param {string} reason @param {string} winner @param {string} loser */
function howWon(reason, winner, loser) {
  if (reason === "goal") return `${winner} reached the goal first.`;
  if (reason === "jammed") return `${loser} jammed on the lower score.`;
  if (reason === "time") return `${winner} had the lead when time ran out.`;
  return exitOf(reason, loser);
}

/** @param {Outcome} outcome @param {string[]} sides their names @param {number | null} you
 * @returns {{headline: string, detail: string, tone: string}} */
export function describe({ places, reason, ratings, absent }, sides, you) {
  const names = sides.map((name, side) => (side === you ? "You" : isolated(name)));
  if (places.length === 0) {
    const detail = absent === undefined ? (NO_CONTEST[reason] ?? "") : exitOf(reason, names[absent]);
    return { headline: "No result", detail, tone: "dim" };
  }
  const winners = names.filter((_, side) => places[side] === 1);
  const isRoyale = names.length > 2;
  let headline = winners.length > 1 ? "A draw" : `${winners[0]} wins`;
  let detail = winners.length > 1 ? `${winners.join(" and ")} ended level.` : "";
  if (isRoyale) detail ||= `${winners[0]} came first of ${names.length}.`;
  else detail ||= howWon(reason, winners[0], names[places.indexOf(2)]);
  if (you === null) return { headline, detail, tone: "accent" };

  const hasWon = places[you] === 1;
  if (!hasWon) headline = isRoyale ? `You came ${ordinal(places[you])}` : "You lose";
  else if (winners.length === 1) headline = "You win";
  if (ratings) {
    const { before, after } = ratings[you];
    detail += ` Rating ${after} (${after < before ? "−" : "+"}${Math.abs(after - before)}).`;
  }
  return { headline, detail, tone: hasWon ? "good" : "bad" };
}
