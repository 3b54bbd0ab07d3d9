// A match's own page: live while it is on, and afterwards its replay.

/** @import { Chance, MatchFacts, Update } from "./types.js" */

import { byId, urlOf, wantsStillness, write } from "./dom.js";
import { SpectatorLink } from "./link.js";
import { LiveMatch } from "./live.js";
import { Replay } from "./replay.js";

const RETRY_MS = 3000;
/** A result is stored a moment before or after it is announced, or when the database is back. */
const TRIES_WHILE_UNSTORED = 10;

const element = byId("stage");
const { id } = element.dataset;
const link = new SpectatorLink();
const match = new LiveMatch(element, link);
let wantsReplay = false;

class Refusal extends Error {}

/** @param {string} part */
async function fetchPart(part) {
  const answer = await fetch(urlOf(`api/matches/${id}${part}`));
  if (answer.ok) return answer.json();
  if (answer.status >= 500 || answer.status === 429) throw new Error(answer.statusText);
  throw new Refusal((await answer.json()).error.message);
}

/** @param {number} tries how many more are made if the server has no such replay */
async function openReplay(tries) {
  try {
    /** @type {[MatchFacts, Update[], Chance[]]} */
    const [facts, updates, chances] = await Promise.all([fetchPart(""), fetchPart("/updates"), fetchPart("/chances")]);
    if (facts.live) throw new Refusal("the match is not stored yet");
    const wasWatched = match.start !== null;
    match.forget();
    const replay = new Replay(match.stage, facts, updates, chances);
    replay.seek(wasWatched ? replay.length : 0);
    if (!wasWatched && !wantsStillness()) replay.play();
    write(byId("notice"), "");
  } catch (cause) {
    const isRefused = cause instanceof Refusal;
    if (isRefused && tries === 0) return write(byId("notice"), `There is no replay: ${cause.message}.`);
    if (!isRefused) write(byId("notice"), "The replay has not come yet. Trying again…");
    setTimeout(() => openReplay(isRefused ? tries - 1 : tries), RETRY_MS);
  }
}

/** @param {number} tries */
function turnToReplay(tries) {
  if (!wantsReplay) openReplay(tries);
  wantsReplay = true;
}

match.accepts = (start) => {
  if (start.id === id) return !wantsReplay;
  // A spectator is taken along to a rematch, which has a link of its own.
  byId("sequel").hidden = false;
  byId("sequel").firstElementChild?.setAttribute("href", urlOf(`m/${start.id}`).href);
  link.close();
  return false;
};
match.onEnd = () => turnToReplay(TRIES_WHILE_UNSTORED);
link.on("welcome", () => (wantsReplay ? link.close() : link.send({ watch: { id } })));
link.on("error", ({ about }) => {
  if (about !== "watch") return;
  link.close();
  turnToReplay(1);
});

if ("live" in element.dataset) link.open();
else turnToReplay(0);
