// The best live match, and the next when it ends.

import { byId, urlOf } from "./dom.js";
import { SpectatorLink } from "./link.js";
import { LiveMatch } from "./live.js";

export function showTv() {
  const link = new SpectatorLink();
  const match = new LiveMatch(byId("stage"), link);
  match.onStart = ({ id }) => byId("caption").setAttribute("href", urlOf(`m/${id}`).href);
  link.on("welcome", () => link.send({ tv: {} }));
  link.open();
  return link;
}
