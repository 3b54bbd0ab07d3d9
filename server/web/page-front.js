// The front page: a live match, and lists that keep themselves fresh.

import { byId } from "./dom.js";
import { showTv } from "./tv.js";

const REFRESH_MS = 10_000;

async function refresh() {
  const answer = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("lists");
  // Nothing moves from under a pointer or the keyboard.
  if (fresh && !byId("lists").matches(":focus-within, :has(a:hover)")) byId("lists").replaceWith(fresh);
}

showTv();
// The live match's link shows when the server is out of reach.
setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MS);
