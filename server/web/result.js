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

/** @param {string} reason @param {string} winner @param {string} loser */
function howWon(reason, winner, loser) {
  switch (reason) {
    case "knocked_out":
      return `${loser} was knocked out.`;
    case "goal":
      return `${winner} reached the goal first.`;
    case "jammed":
      return `${loser} jammed on the lower score.`;
    case "time":
      return `${winner} was ahead when time ran out.`;
    case "forfeited":
      return `${loser} made no move for 30 seconds.`;
    case "disconnected":
      return `${loser} was disconnected for too long.`;
    default:
      return `${loser} resigned.`;
  }
}

/** @param {Outcome} outcome @param {string[]} sides their names @param {number | null} you
 * @returns {{headline: string, detail: string, tone: string}} */
export function describe({ places, reason, ratings }, sides, you) {
  if (places.length === 0) return { headline: "No result", detail: NO_CONTEST[reason] ?? "", tone: "dim" };
  const names = sides.map(isolated);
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
