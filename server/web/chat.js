// The chat of wherever the player is: a party, a tournament, a match or the lobby.

/** @import { Link } from "./link.js" */

import { byId, field, make, notify } from "./dom.js";
import { isolated } from "./words.js";

const MOST_LINES = 100;
/** @type {Record<string, string | undefined>} */
const FROM_ELSEWHERE = { lobby: " (lobby)", spectators: " (watching)" };

/** @param {(Node | string)[]} parts */
function add(...parts) {
  const lines = byId("chat-lines");
  const isAtEnd = lines.scrollTop + lines.clientHeight >= lines.scrollHeight - 8;
  lines.append(make("li", "", ...parts));
  if (lines.childElementCount > MOST_LINES) lines.firstElementChild?.remove();
  if (isAtEnd) lines.scrollTop = lines.scrollHeight;
}

/** What the server said of the last match would be read as said of the next. */
export function clearNotices() {
  for (const line of byId("chat-lines").querySelectorAll("li:has(.notice)")) line.remove();
}

/** @param {Link} link @param {() => boolean} isAtStandings @param {() => boolean} isPlaying */
export function startChat(link, isAtStandings, isPlaying) {
  link.on("chat", ({ from, text, audience }) => {
    add(
      make("b", "", make("bdi", "", from)),
      make("span", "dim", FROM_ELSEWHERE[audience] ?? ""),
      " ",
      make("bdi", "", text),
    );
    const isOutOfSight = byId("chat-form").getBoundingClientRect().top > innerHeight;
    if (isOutOfSight && audience !== "lobby" && !isPlaying()) notify(`${isolated(from)}: ${text}`);
  });
  link.on("notice", ({ text }) => {
    add(make("bdi", "dim notice", text));
    notify(text);
  });
  byId("chat-form").onsubmit = (event) => {
    event.preventDefault();
    const text = field("chat-text").value.trim();
    const isForTournament = isAtStandings() && !text.startsWith("/");
    // A line that cannot be sent yet stays where it was typed.
    if (text && link.send(isForTournament ? { tournament_chat: { text } } : { chat: { text } }))
      field("chat-text").value = "";
  };
}
