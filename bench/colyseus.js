// A Colyseus server whose two-player rooms send each byte message to both players.

import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

/** The type of the one message. A small number takes a single byte. */
const MOVE = 0;

class Duel extends Room {
  /** @override */
  onCreate() {
    this.maxClients = 2;
    // The room has no state to patch, so it is spared the default 20 ticks a second.
    this.patchRate = 60_000;
    this.onMessageBytes(MOVE, (/** @type {unknown} */ _client, /** @type {Uint8Array} */ bytes) => {
      this.broadcastBytes(MOVE, bytes, {});
    });
  }
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("duel", Duel).filterBy(["room"]);
await server.listen(0, "127.0.0.1");

const { address, port } = /** @type {import("node:net").AddressInfo} */ (http.address());
console.log(`Colyseus is listening on ${address}:${port}`);
