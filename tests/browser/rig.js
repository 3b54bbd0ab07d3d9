// What the tests are built from: the real binary as a server and in a terminal, nginx, a slow link, and Chromium.
//
// They need Node 20, chromium, tmux, nginx, OpenSSL and zbarimg. "npm run check" runs tsc, Prettier and ESLint.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const BINARY = process.env.TILEDUEL_BINARY ?? inRepository("target/debug/tileduel");
/** Far longer than anything takes. It only turns a hang into a failure. */
export const PATIENCE_MS = 90_000;
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 720 } };

/** Gives what `check` gives, once that is something. */
export async function eventually(what, check, patience = PATIENCE_MS) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(50)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`it never came about that ${typeof what === "function" ? what() : what}`);
}

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** One below those that the system hands out, so that it is still free after a restart. */
async function freePort() {
  for (;;) {
    const port = 30_000 + Math.floor(Math.random() * 2_000);
    const server = createServer().listen(port, "127.0.0.1");
    if (await once(server, "listening").catch(() => null)) {
      await once(server.close(), "close");
      return port;
    }
  }
}

function answers(port) {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(null));
  });
}

/** Everything that one test starts. It is all stopped when the test ends. */
export class Rig {
  constructor(test) {
    this.home = mkdtempSync(join(tmpdir(), "tileduel-"));
    this.env = { HOME: this.home, PATH: process.env.PATH, LANG: "C.UTF-8", USER: "ana" };
    this.cleanUps = [() => rmSync(this.home, { recursive: true, force: true })];
    /** Whatever a page throws, has refused by its policy, or asks of another host. */
    this.faults = [];
    this.terminals = 0;
    test.after(async () => {
      for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
      if (this.faults.length > 0) throw new Error(this.faults.join("\n"));
    });
  }

  spawn(program, args) {
    const child = spawn(program, args, { cwd: this.home, env: this.env, stdio: "ignore" });
    const ended = once(child, "exit");
    const stop = (signal = "SIGTERM") => {
      child.kill(signal);
      return ended;
    };
    this.cleanUps.push(stop);
    return stop;
  }

  /** Runs a command of tileduel to its end, and gives its output. */
  run(args, input = "") {
    return execFileSync(BINARY, args, { cwd: this.home, env: this.env, input, encoding: "utf8", maxBuffer: 1 << 26 });
  }

  async serve(...args) {
    this.port ??= await freePort();
    this.address = `127.0.0.1:${this.port}`;
    this.site = `http://${this.address}/`;
    this.stopServer = this.spawn(BINARY, ["serve", "--listen", this.address, "--data", "data", ...args]);
    await eventually("the server answers", () => fetch(`${this.site}healthz`).catch(() => null));
  }

  async api(path) {
    return (await fetch(`http://${this.address}/api/${path}`)).json();
  }

  bot(name, ...args) {
    return this.spawn(BINARY, ["bot", this.address, "--name", name, ...args]);
  }

  /** The link in a picture's QR code, as a phone's camera would read it. */
  scan(picture) {
    writeFileSync(join(this.home, "picture.png"), picture);
    return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", join(this.home, "picture.png")], {
      encoding: "utf8",
    }).trim();
  }

  /** Puts the shipped nginx config in front, with only its ports and the place of its certificate changed. */
  async nginx() {
    const openssl = (words) => execFileSync("openssl", words.split(" "), { cwd: this.home, stdio: "ignore" });
    openssl(
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost " +
        "-keyout privkey.pem -out fullchain.pem -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    const port = await freePort();
    const site = readFileSync(inRepository("deploy/nginx.conf"), "utf8")
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("listen [::]:443 ssl;", "")
      .replace(":2048", `:${this.port}`)
      .replaceAll("/etc/ssl/example.org", this.home);
    const config = join(this.home, "nginx.conf");
    writeFileSync(config, `daemon off; pid ${this.home}/nginx.pid; events {} http { access_log off; ${site} }`);
    this.spawn("nginx", ["-e", join(this.home, "nginx.log"), "-c", config]);
    await eventually("nginx listens", () => answers(port));
    this.site = `https://127.0.0.1:${port}/tileduel/`;
  }

  /** A way to the server that can be slowed, held and cut, and that counts what it carries to the browser. */
  async relay() {
    const relay = { delayMs: 0, held: null, bytes: 0, sockets: new Set() };
    const carry = (from, to) => {
      let last = Promise.resolve();
      const later = (action) => {
        const due = Promise.all([relay.delayMs && sleep(relay.delayMs), relay.held]);
        last = last.then(() => due).then(action);
      };
      relay.sockets.add(from.setNoDelay());
      from.on("data", (bytes) => later(() => to.write(bytes)));
      from.on("close", () => relay.sockets.delete(from) && later(() => to.end())).on("error", () => {});
    };
    const server = createServer((near) => {
      const far = connect(this.port, "127.0.0.1").on("data", (bytes) => (relay.bytes += bytes.length));
      carry(near, far);
      carry(far, near);
    });
    relay.site = `http://127.0.0.1:${await listening(server)}/`;
    relay.cut = () => relay.sockets.forEach((socket) => socket.destroy());
    /** Gives the function that lets all through again. */
    relay.hold = () => {
      let release;
      relay.held = new Promise((resolve) => (release = resolve));
      return release;
    };
    this.cleanUps.push(() => server.close() && relay.cut());
    return relay;
  }

  /** The real client, at 80×24. */
  terminal(...args) {
    const socket = join(this.home, `tmux-${this.terminals++}`);
    const tmux = (...words) =>
      execFileSync("tmux", ["-u", "-S", socket, ...words], { cwd: this.home, env: this.env, encoding: "utf8" });
    tmux("new-session", "-d", "-x", "80", "-y", "24", BINARY, ...args, ";", "set", "remain-on-exit", "on");
    this.cleanUps.push(() => tmux("kill-server"));
    const text = () => tmux("capture-pane", "-p");
    return {
      text,
      press: (...keys) => tmux("send-keys", ...keys),
      see: (pattern) =>
        eventually(
          () => `the terminal showed ${pattern}:\n${text()}`,
          () => text().match(pattern),
        ),
    };
  }

  /** A page in a browser of its own, which has kept nothing yet. */
  async visitor(options = PHONE) {
    if (!this.browser) {
      const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
      this.browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
      this.cleanUps.push(() => this.browser.close());
    }
    const context = await this.browser.newContext({ ignoreHTTPSErrors: true, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (thrown) => this.faults.push(thrown.error().stack));
    context.on("console", (line) => line.text().includes("Content Security Policy") && this.faults.push(line.text()));
    context.on(
      "request",
      (request) => new URL(request.url()).hostname === "127.0.0.1" || this.faults.push(request.url()),
    );
    return context.newPage();
  }
}
