// A party between its matches: what comes next, who is here, and its link.

/** @import { Party } from "./types.js" */
/** @import { Link } from "./link.js" */

import { byId, field, make, refill, showLink, urlOf, write } from "./dom.js";
import { isolated, title } from "./words.js";

/** @param {Party} party @param {string} you */
export function whatIsNext({ live, members, settings, series }, you) {
  if (live) return "A match is on.";
  const players = members.filter((member) => member.plays);
  const awaited = players.filter((member) => !member.ready).map(({ name }) => (name === you ? "you" : isolated(name)));
  const next = `Next is ${title(settings)}${players.length + settings.bots > 2 ? " Royale" : ""}.`;
  const wait =
    players.length + settings.bots < 2 ? "It needs a second player." : `Not ready yet: ${awaited.join(", ")}.`;
  if (!series) return `${next} ${wait}`;
  const score = series.names.map((name, side) => `${isolated(name)} ${series.wins[side]}`).join(", ");
  return `${next} ${wait} The series${series.winner ? " has ended" : ""}: ${score}.`;
}

/** @param {Party} party @param {Party["members"][number]} member @param {string} you @param {Link} link */
function row(party, { name, away, plays, ready }, you, link) {
  const { wins = 0, points = 0 } = party.table.find((entry) => entry.name === name) ?? {};
  const state = away ? "away" : !plays ? "watches" : ready ? "ready" : "";
  const who = make("td", "", make("bdi", "", name), make("small", "dim", name === party.host ? " host " : " "));
  who.append(make("small", ready ? "good" : "dim", state));
  if (party.host === you && name !== you) {
    const remove = make("button", "plain remove", "Remove");
    remove.ariaLabel = `Remove ${name}`;
    remove.onclick = () => confirm(`Remove ${name} from the party for good?`) && link.send({ remove_member: { name } });
    who.append(" ", remove);
  }
  return make(
    "tr",
    name === you ? "you" : "",
    who,
    make("td", "number", String(wins)),
    make("td", "number", String(points)),
  );
}

/** @param {Party} party @param {string} you @param {Link} link */
export function showParty(party, you, link) {
  const { code, settings, live } = party;
  const own = party.members.find((member) => member.name === you);
  const decides = party.host === you && !live;
  write(byId("party-title"), `Party ${code}`);
  write(byId("party-next"), whatIsNext(party, you));
  refill(
    byId("members"),
    party.members.map((member) => row(party, member, you, link)),
  );
  showLink(byId("party-link"), `j/${code}`);
  const picture = urlOf(`j/${code}/qr.svg`).href;
  if (byId("party-qr").getAttribute("src") !== picture) byId("party-qr").setAttribute("src", picture);

  byId("ready").hidden = !own?.plays;
  byId("ready").classList.toggle("primary", !own?.ready);
  write(byId("ready"), own?.ready ? "Not ready after all" : "Ready");
  byId("ready").onclick = () => link.send(own?.ready ? "unready" : "ready");
  write(byId("sit-out"), own?.watches ? "Play in the next" : "Only watch");
  byId("sit-out").onclick = () => link.send({ sit_out: { watch: !own?.watches } });
  byId("start-party").hidden = byId("party-settings").hidden = !decides;
  byId("start-party").onclick = () => link.send("start_party");

  const [game, mode, bots] = ["party-game", "party-mode", "party-bots"].map(field);
  game.value = settings.game;
  mode.value = settings.mode;
  bots.value = String(settings.bots);
  byId("party-settings").onchange = () =>
    link.send({ set_party: { ...settings, game: game.value, mode: mode.value, bots: Number(bots.value) } });
}
