// What the play page's link, or a code that is typed, asks of the server.

/** @import { Link } from "./link.js" */

import { byId, field, urlOf, write } from "./dom.js";

export const PLAY_PATH = "play/here";

export class Wish {
  /** @param {Link} link */
  constructor(link) {
    /** Until the server has answered it. @type {{join?: {code: string}, enter_tournament?: {id: string}} | null} */
    this.message = JSON.parse(byId("play").dataset.wish ?? "null");
    byId("code-form").onsubmit = (event) => {
      event.preventDefault();
      // The server reads a code however it is typed, and the page that it sends has it in its one spelling.
      location.href = urlOf(`j/${encodeURIComponent(field("code").value.split("/").pop() ?? "")}`).href;
    };
    link.on("welcome", () => this.message && link.send(this.message));
  }

  get isOpen() {
    return this.message !== null;
  }

  /** @param {{id?: string, code: string}} place a party or a tournament */
  isFor({ id, code }) {
    const named = this.message?.join?.code ?? this.message?.enter_tournament?.id;
    return named !== undefined && [id, code].includes(named);
  }

  /** A reload then goes to `path`, and asks for nothing twice. @param {string} path @param {string} title */
  settle(path = PLAY_PATH, title = "Play") {
    this.message = null;
    document.title = `${title} · tileduel`;
    if (location.href !== urlOf(path).href) history.replaceState(null, "", urlOf(path));
  }

  /** Leaves the code in its form on the menu, where a slip can be mended. @param {string} cause */
  refuse(cause) {
    const code = this.message?.join?.code;
    this.settle();
    if (code === undefined) return;
    field("code").value = code;
    write(byId("code-problem"), cause);
    byId("by-code").toggleAttribute("open", true);
  }
}
