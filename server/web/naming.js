// Who the player is: the form that asks, and what the server makes of the answer.

/** @import { Identity } from "./identity.js" */

import { byId, field, write } from "./dom.js";
import { discard, forName, fromLine, lastUsed, toLine, use } from "./identity.js";
import { Link } from "./link.js";
import { isolated, sentence } from "./words.js";

export class Naming {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @type {Identity | undefined} */
    this.identity = lastUsed();
    /** As the server has it. It is empty until the first welcome. */
    this.name = "";
    this.isAsking = !this.identity;
    this.link = new Link(() => this.identity ?? {});

    byId("name-form").onsubmit = (event) => {
      event.preventDefault();
      this.tryAs(forName(field("name").value));
    };
    byId("import-form").onsubmit = (event) => {
      event.preventDefault();
      const identity = fromLine(field("import-line").value);
      if (identity) this.tryAs(identity);
      else this.ask("That is not the whole line. It has a long token, a space and the name.");
    };
    byId("change-name").onclick = () => this.ask("");
    this.link.on("welcome", ({ name }) => this.accept(name));
    this.link.on("renamed", ({ name }) => this.accept(name));
    this.link.on("error", ({ code, message, about }) => {
      if (about !== "hello" || !this.link.isWanted || !this.identity) return;
      if (["name_taken", "bad_name", "bad_token"].includes(code)) discard(this.identity);
      const isPasted = field("import-line").value.includes(this.identity.token);
      const wrongLine = `That line does not prove the name ${isolated(this.identity.name)} on this server.`;
      this.ask(isPasted && code === "name_taken" ? wrongLine : sentence(message));
    });
  }

  /** @param {Identity} identity */
  tryAs(identity) {
    this.identity = identity;
    write(byId("name-problem"), "");
    this.link.open();
  }

  /** @param {string} problem */
  ask(problem) {
    this.link.close();
    this.name = "";
    this.isAsking = true;
    field("name").value ||= this.identity?.name ?? "";
    write(byId("name-problem"), problem);
    this.onChange();
  }

  /** @param {string} name which is a guest's while the server's database is down */
  accept(name) {
    if (!this.identity) return;
    this.name = name;
    this.isAsking = false;
    use(this.identity);
    write(byId("own-name"), name);
    field("import-line").value = "";
    field("export-line").value = toLine(this.identity);
  }
}
