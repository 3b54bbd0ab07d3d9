// The play page: where the player is, and which view that calls for.

/** @import { Game, Mode, Party } from "./types.js" */
/** @import { Step } from "./seat.js" */

import { clearNotices, startChat } from "./chat.js";
import { byId, field, make, notify, write } from "./dom.js";
import { Entrant } from "./entrant.js";
import { Naming } from "./naming.js";
import { showParty, whatIsNext } from "./party.js";
import { Seat } from "./seat.js";
import { PLAY_PATH, Wish } from "./wish.js";
import { clock, controls, isolated, rules, sentence, title } from "./words.js";

/** @typedef {{game: Game, mode: Mode}} Setup */
/** @typedef {"name" | "menu" | "waiting" | "party" | "tournament" | "match"} View */

/** @type {View[]} */
const VIEWS = ["name", "menu", "waiting", "party", "tournament", "match"];

const naming = new Naming(draw);
const { link } = naming;
const seat = new Seat(link, draw);
const entrant = new Entrant(link);
const wish = new Wish(link);
const { match } = seat;

/** @type {Party | null} */
let party = null;
/** @type {(Setup & {since: number}) | null} */
let seek = null;
/** Why the server has closed the link for good. */
let dismissal = "";
let showsMatch = false;
let showsTournament = false;
let tookPart = false;
/** @type {View | null} */
let shown = null;

/** @returns {Setup} */
function chosen() {
  return { game: /** @type {Game} */ (field("game").value), mode: /** @type {Mode} */ (field("mode").value) };
}

/** @returns {View} */
function currentView() {
  if (naming.isAsking) return "name";
  if (dismissal || !naming.name) return "waiting";
  if (showsMatch) return "match";
  if (seek || wish.isOpen) return "waiting";
  if (entrant.tournament && showsTournament) return "tournament";
  return party ? "party" : "menu";
}

function draw() {
  const view = currentView();
  for (const other of VIEWS) byId(`${other}-view`).hidden = other !== view;
  byId("chat").hidden = !naming.name || view === "menu" || dismissal !== "";
  if (view === "waiting") drawWaiting();
  if (view === "match") seat.showSteps(nextSteps());
  if (view === "tournament") entrant.draw();
  byId("entered").hidden = !entrant.takesPart || (view !== "menu" && view !== "party");
  write(byId("party-outlook"), party && match.outcome ? whatIsNext(party, naming.name) : "");
  byId("party-match").hidden = !match.start;
  write(byId("party-match"), match.outcome ? "The last match" : "Watch the match");
  write(byId("game-about"), rules(chosen()).join(" "));

  const next = party?.settings;
  const played = (match.outcome && next) || match.start;
  const setup = { match: played, party: next, tournament: entrant.tournament, waiting: seek }[String(view)];
  byId("rules").hidden = !setup;
  if (setup)
    byId("rules-text").replaceChildren(...[...rules(setup), controls(setup.game)].map((line) => make("p", "", line)));
  if (view !== shown) enter(view);
}

/** @param {View} view */
function enter(view) {
  shown = view;
  scrollTo(0, 0);
  byId("rules").toggleAttribute("open", view !== "match");
  const firsts = {
    name: "name",
    menu: "seek",
    waiting: "waiting-title",
    party: "party-title",
    tournament: "tournament-title",
  };
  if (view !== "match") byId(firsts[view]).focus({ preventScroll: true });
}

function drawWaiting() {
  const waited = seek && `${title(seek)} · ${clock(performance.now() - seek.since)}`;
  write(byId("waiting-title"), dismissal ? "You are not connected" : seek ? "Looking for an opponent" : "Connecting…");
  write(byId("waiting-detail"), dismissal || (waited ?? ""));
  write(byId("waiting-action"), dismissal ? "Play here again" : "Play a bot instead");
  byId("waiting-action").hidden = !dismissal && !seek;
  byId("waiting-cancel").hidden = !seek || dismissal !== "";
}

/** @returns {Step[]} */
function nextSteps() {
  const { start } = match;
  if (party) {
    const plays = party.members.some(({ name, plays }) => name === naming.name && plays);
    /** @type {Step} */
    const ready = ["Ready for the next", () => link.send("ready") && closeMatch()];
    return [...(plays && (seat.player || match.outcome) ? [ready] : []), ["Back to the party", closeMatch]];
  }
  if (start?.id === entrant.matchId) return [["Back to the standings", leave]];
  /** @type {Step[]} */
  const again =
    start && seat.player
      ? [["Another opponent", () => link.send({ seek: { game: start.game, mode: start.mode } })]]
      : [];
  return [...seat.rematchStep(), ...again, ["Back", leave]];
}

function closeMatch() {
  showsMatch = false;
  draw();
}

/** @param {boolean} shows */
function showTournament(shows) {
  showsTournament = shows;
  draw();
}

function leave() {
  link.send("leave");
  seek = null;
  match.forget();
  closeMatch();
}

link.on("welcome", ({ in_match }) => {
  // If the match has ended meanwhile, its result follows.
  if (!in_match && !match.outcome) showsMatch = false;
  if (!in_match) seat.ruleOutRematch();
  if (party && !wish.isOpen) link.send({ join: { code: party.code } });
  else if (seek && !in_match) link.send({ seek: { game: seek.game, mode: seek.mode } });
  draw();
});
link.on("error", ({ code, message, about }) => {
  const isOnMenu = about === "join" && wish.isOpen && !party && !showsMatch && !showsTournament;
  if (!link.isWanted && !naming.isAsking) dismissal = sentence(message);
  else if (about !== "hello" && code !== "seq_gap" && !isOnMenu) notify(sentence(message));
  if (about === "join" || about === "enter_tournament") {
    // With no wish, it is the party that was to be rejoined.
    if (!wish.isOpen) party = null;
    wish.refuse(sentence(message));
  }
  if (about === "seek") seek = null;
  draw();
});
link.on("seeking", (setup) => {
  seek = { ...setup, since: seek?.since ?? performance.now() };
  match.forget();
  closeMatch();
});
link.on("party", (latest) => {
  // The party that the player was in is sent ahead of the answer to a link to another.
  if (wish.isFor(latest)) showsTournament = false;
  if (wish.isFor(latest) || !wish.isOpen) wish.settle(`j/${latest.code}`, `Party ${latest.code}`);
  party = latest;
  seek = null;
  showParty(party, naming.name, link);
  draw();
});
link.on("party_left", ({ cause }) => {
  party = null;
  if (!wish.isOpen) wish.settle();
  if (cause) notify(cause);
  if (!seat.isAtStake) match.forget();
  showsMatch &&= seat.isAtStake;
  draw();
});
link.on("tournament", (tournament) => {
  if (tournament.you && wish.isFor(tournament)) {
    wish.settle(PLAY_PATH, tournament.name);
    showsTournament = true;
    showsMatch &&= seat.isAtStake;
    if (showsMatch && match.start?.id !== entrant.matchId) notify(`You have entered ${isolated(tournament.name)}.`);
  }
  showsTournament ||= entrant.takesPart && !tookPart && !party;
  tookPart = entrant.takesPart;
  entrant.judgeNoShow(match);
  draw();
});
link.on("paired", () => shown === "tournament" || notify("Your tournament match is about to begin."));
link.on("offered", ({ from, ...setup }) => {
  write(
    /** @type {Element} */ (byId("offer").firstElementChild),
    `${isolated(from)} challenges you to ${title(setup)}.`,
  );
  byId("accept").onclick = () => link.send({ accept: { from } });
  byId("decline").onclick = () => link.send({ decline: { from } });
  byId("offer").hidden = false;
});
link.on("offer_ended", () => (byId("offer").hidden = true));
link.on("end", ({ id }) => {
  showsMatch ||= id === match.start?.id && seat.player !== null;
  entrant.judgeNoShow(match);
  draw();
});
match.onStart = (start) => {
  seat.take(start);
  showsTournament ||= start.id === entrant.matchId;
  seek = null;
  // A code may also be that of a plain invite, which is answered by the match itself.
  if (wish.message?.join && seat.player && !party && start.clock_ms === 0) wish.settle();
  showsMatch = seat.isAtStake || !showsTournament;
  clearNotices();
  draw();
  seat.focusBoard();
};

const challengeBot = (/** @type {Setup} */ { game, mode }) =>
  link.send({ challenge: { game, mode, level: Number(field("level").value) } });
byId("menu-view").onchange = draw;
byId("seek").onclick = () => link.send({ seek: chosen() });
byId("challenge").onclick = () => challengeBot(chosen());
byId("open-party").onclick = () => link.send({ open_party: chosen() });
byId("waiting-action").onclick = () => (dismissal ? location.reload() : seek && challengeBot(seek));
byId("waiting-cancel").onclick = byId("leave-party").onclick = leave;
byId("party-match").onclick = () => {
  showsMatch = true;
  draw();
};
byId("to-tournament").onclick = () => showTournament(true);
byId("to-menu").onclick = () => showTournament(false);
byId("leave-tournament").onclick = () => entrant.ask("leave") && showTournament(false);
setInterval(() => (shown === "waiting" ? drawWaiting() : shown === "tournament" && entrant.draw()), 500);
startChat(
  link,
  () => shown === "tournament",
  () => seat.isAtStake,
);
draw();
if (!naming.isAsking) link.open();
