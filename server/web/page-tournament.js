// A tournament's page. It needs no key: it goes from how to enter, through the top match of the moment, to the podium.

/** @import { Tournament } from "./types.js" */

import { byId, linkTo, make, refill } from "./dom.js";
import { SpectatorLink } from "./link.js";
import { LiveMatch } from "./live.js";
import { Standings, isOver } from "./standings.js";
import { count, label, ordinal } from "./words.js";

const RESULT_MS = 4000;

const arena = byId("arena");
const link = new SpectatorLink();
const standings = new Standings(link);
const match = new LiveMatch(byId("stage"), link);
/** A match has been asked for, is on, or is showing its result. */
let isTaken = false;

function watchTopMatch() {
  const top = standings.tournament?.live.find(({ id }) => id !== match.start?.id);
  if (top && !isTaken) isTaken = link.send({ watch: { id: top.id } });
}

/** @param {Tournament} tournament */
function show(tournament) {
  const { live, podium } = tournament;
  arena.dataset.phase = isOver(tournament) ? "over" : tournament.phase === "upcoming" ? "upcoming" : "running";
  const pair = (/** @type {string[]} */ names) => [make("bdi", "", names[0]), " v ", make("bdi", "", names[1])];
  refill(
    byId("live-pairs"),
    live.map(({ id, names }) => make("li", "", linkTo(`m/${id}`, ...pair(names)))),
  );
  const steps = podium.map((entrant) => {
    const step = make("span", "", make("b", "", ordinal(entrant.place)), count(entrant.points, "point"));
    return make("li", "", make("bdi", "", label(entrant)), step);
  });
  byId("podium").replaceChildren(...steps);
  byId("podium").hidden = steps.length === 0;
  watchTopMatch();
}

link.on("welcome", () => {
  isTaken = false;
  match.forget();
  link.send({ show_tournament: { id: arena.dataset.id, page: standings.tournament?.page ?? 0 } });
});
link.on("tournament", show);
link.on("error", ({ about }) => (isTaken &&= about !== "watch"));
match.onStart = () => (byId("top-match").hidden = false);
match.onEnd = () =>
  setTimeout(() => {
    isTaken = false;
    watchTopMatch();
  }, RESULT_MS);
link.open();
