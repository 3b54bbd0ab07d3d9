// The ways into a match from a browser, and what it does on a bad day.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { arrive, assertAccessible, press, untilCountdownIsOver } from "./acts.js";
import { DESKTOP, Rig, eventually } from "./rig.js";

async function score(page, keys = ["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"]) {
  const shown = () => page.locator(".own .score").textContent();
  const before = await shown();
  let turn = 0;
  await eventually(
    "it has scored",
    async () => (await shown()) !== before || void (await page.keyboard.press(keys[turn++ % 4])),
  );
}

async function resign(page) {
  await press(page, "Resign");
  await press(page, "Yes, resign");
}

test("two strangers are paired by Enter, Enter, and have a rated result and a rematch", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const pages = [await rig.visitor(), await rig.visitor(DESKTOP)];
  for (const [number, page] of pages.entries()) {
    await arrive(page, `${rig.site}play/here`, ["ana", "bo"][number]);
    await page.getByRole("button", { name: "Find an opponent" }).waitFor();
    await assertAccessible(page);
    await page.keyboard.press("Enter");
  }
  const [ana, bo] = pages;
  await untilCountdownIsOver(ana);
  for (const page of pages) await score(page);
  await resign(bo);
  await ana.getByText(/resigned\. Rating 1\d+ \(/).waitFor();
  await press(ana, "Rematch");
  await press(bo, "Accept the rematch");
  await untilCountdownIsOver(ana);
  assert.equal(await ana.locator(".own .score").textContent(), "0");

  const [question] = await Promise.all([
    bo.waitForEvent("dialog"),
    bo.evaluate(() => setTimeout(() => history.back())),
  ]);
  await question.dismiss();
  await score(ana);
  await resign(bo);
  await bo.getByText("You made no first move.").waitFor();
  await ana.getByText(/bo. made no first move/).waitFor();
  await assertAccessible(ana);
});

test("a lost link is shown and mended, and so is a restart of the server", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const relay = await rig.relay();
  const page = await rig.visitor();
  await arrive(page, `${relay.site}play/here`, "ana");
  await page.locator("#mode").selectOption("race");
  await press(page, "Play a bot");
  await untilCountdownIsOver(page);
  await score(page);

  const release = relay.hold();
  await page.getByText("slow to answer").waitFor();
  relay.cut();
  await page.getByText("The connection is lost").waitFor();
  release();
  await page.locator("#link-state").waitFor({ state: "hidden" });
  await score(page);

  await rig.stopServer();
  await page.getByText("The server is restarting").waitFor();
  await rig.serve();
  await page.locator("#link-state").waitFor({ state: "hidden" });
  await score(page);
  assert.equal((await rig.api("live")).live_count, 1);
});

test("a name goes from a browser to a terminal and on to another browser, and is nobody else's", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const [first, second] = [await rig.visitor(), await rig.visitor()];
  await arrive(first, `${rig.site}play/here`, " Bo  Li ");
  await first.getByText("Change or move your name").click();
  const command = await first.locator("code", { hasText: "identity import" }).textContent();
  rig.run(command.split(" ").slice(1), await first.getByLabel("Your identity").inputValue());
  await rig.terminal("play", rig.site, "--name", "Bo Li").see(/Lobby · Bo Li on/);
  await first.getByText("has connected from somewhere else").waitFor();

  await arrive(second, `${rig.site}play/here`, "bo li");
  await second.getByText("is taken on this server").waitFor();
  await assertAccessible(second);
  await second.getByText("I have a name from").click();
  await second.getByLabel("Paste the line").fill(`${"0".repeat(64)} Bo Li`);
  await press(second, "Use that name");
  await second.getByText("That line does not prove the name").waitFor();
  await second.getByLabel("Paste the line").fill(rig.run(["identity", "export", rig.site, "--name", "Bo Li"]));
  await press(second, "Use that name");
  await second.getByRole("heading", { name: "Hello, Bo Li" }).waitFor();
  await second.reload();
  await second.getByRole("heading", { name: "Hello, Bo Li" }).waitFor();
});

test("a name that the second release has left in a browser is still its own", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const stored = JSON.parse(readFileSync(new URL("../fixtures/v2/browser-storage.json", import.meta.url), "utf8"));
  const localStorage = Object.entries(stored).map(([name, value]) => ({ name, value }));
  const origins = [{ origin: new URL(rig.site).origin, localStorage }];
  const page = await rig.visitor({ ...DESKTOP, storageState: { cookies: [], origins } });
  await page.goto(`${rig.site}play/here`);
  await page.getByRole("heading", { name: "Hello, Bo Li" }).waitFor();
  await page.getByText("Change or move your name").click();
  assert.match(await page.getByLabel("Your identity").inputValue(), /^5fbd693a\w{48}58fabe25 Bo Li$/);
});

test("a password is asked for once, and then the link leads on", async (context) => {
  const rig = new Rig(context);
  await rig.serve("--password", "sé;same");
  await rig.nginx();
  const [, link] = await rig
    .terminal("play", rig.site, "--invite", "--password", "sé;same", "--ca", "fullchain.pem")
    .see(/open: (\S+)/);
  const page = await rig.visitor();
  await page.goto(link);
  await page.getByLabel("Password").fill("sesame");
  await press(page, "Go in");
  await page.getByText("That is not this server's password").waitFor();
  await assertAccessible(page);
  await page.getByLabel("Password").fill("sé;same");
  await press(page, "Go in");
  await page.getByLabel("Your name").fill("bo");
  await press(page, "Go");
  await page.getByRole("cell", { name: "ana" }).waitFor();
  await assertAccessible(page);
  await page.goto(rig.site.slice(0, -1));
  await page.locator(".board").first().waitFor();
});

test("a wrong code says so, and stays where it can be mended", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const [, code] = await rig.terminal("play", rig.site, "--invite").see(/open: \S+\/j\/(\S+)/);
  const page = await rig.visitor();
  await arrive(page, `${rig.site}j/Apple-Apple-1`, "bo");
  await page.locator("#code-problem", { hasText: 'No invite has the code "apple-apple-1"' }).waitFor();
  assert.equal(await page.getByLabel("The code").inputValue(), "apple-apple-1");
  await assertAccessible(page);
  await page.getByLabel("The code").fill(` ${code.toUpperCase().replaceAll("-", " ")} `);
  await press(page, "Join");
  await page.getByRole("heading", { name: `Party ${code}` }).waitFor();
});

test("a player who is out of a party's Royale hears why, and a tournament's link then shows that", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const [ana, bo] = [await rig.visitor(), await rig.visitor(DESKTOP)];
  await arrive(bo, `${rig.site}play`, "bo");
  await press(bo, "Invite friends");
  await bo.getByLabel("Bots").selectOption("2");
  assert.equal(await bo.getByRole("link", { name: "TV" }).evaluate((link) => link.href), `${rig.site}tv`);
  await arrive(ana, bo.url(), "ana");
  for (const page of [ana, bo]) await press(page, "Ready");
  await untilCountdownIsOver(ana);
  for (const page of [ana, bo]) await score(page);
  await resign(ana);
  await ana.getByText("You resigned. Your place comes at the end.").waitFor();
  await ana.getByText("3 left").waitFor();
  await ana.locator(".others .own").waitFor();
  await assertAccessible(ana);

  const [link] = /http\S+/.exec(rig.run(["admin", "--data", "data", "tournament", "open", "Cup", "--starts-in", "60"]));
  for (let visits = 0; visits < 2; visits++) {
    await ana.goto(`${link}/enter`);
    await ana.getByText("You have entered. Have this page open").waitFor();
  }
  await press(ana, "Back");
  await ana.getByRole("button", { name: "Your tournament" }).waitFor();
});

test("giving up before a move is a loss in a tournament, and both hear so", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const [link] = /http\S+/.exec(rig.run(["admin", "--data", "data", "tournament", "open", "Cup", "--starts-in", "0"]));
  const [ana, bo] = [await rig.visitor(), await rig.visitor()];
  await arrive(ana, `${link}/enter`, "ana");
  await arrive(bo, `${link}/enter`, "bo");
  await resign(bo);
  await bo.getByText("You made no first move, which in a tournament is a loss.").waitFor();
  await ana.getByRole("heading", { name: "You win" }).waitFor();
});

test("a phone enters a tournament by the projector's QR code, and is paired", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const [, id] = /--tournament (\w+)/.exec(
    rig.run(["admin", "--data", "data", "tournament", "open", "<Cup>", "--starts-in", "0", "--bots"]),
  );
  const projector = await rig.visitor({ viewport: { width: 1920, height: 1080 }, colorScheme: "dark" });
  await projector.goto(`${rig.site}t/${id}`);
  await projector.getByText("Nobody has entered yet").waitFor();
  const phone = await rig.visitor();
  await arrive(phone, rig.scan(await projector.screenshot()), "ana");
  await phone.getByText("You are 1st of 1").waitFor();
  await assertAccessible(phone);

  rig.bot("Amber", "--tournament", id);
  await untilCountdownIsOver(phone);
  await score(phone);
  await projector.locator(".board").first().waitFor();
  await resign(phone);
  await projector.getByRole("row", { name: /1 Amber \(bot\) 2 2/ }).waitFor();
  await press(phone, "Back to the standings");
  await press(phone, "Pause");
  await projector.getByRole("row", { name: /ana paused/ }).waitFor();
  await assertAccessible(projector);
  await press(phone, "Leave the tournament");
  await phone.getByRole("button", { name: "Find an opponent" }).waitFor();
});

test("a held match says why it stands still, and no longer than it does", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const page = await rig.visitor(DESKTOP);
  let [toPage, toServer] = [];
  await page.routeWebSocket(/./, (socket) => ([toPage, toServer] = [socket, socket.connectToServer()]));
  await arrive(page, `${rig.site}play/here`, "ana");
  await press(page, "Play a bot");
  await untilCountdownIsOver(page);

  toPage.send(JSON.stringify({ held: { is_held: true } }));
  const paused = page.getByText("Paused", { exact: true });
  await paused.waitFor();
  assert.match(await page.locator("#notice").textContent(), /until a server answers/);
  toServer.send(JSON.stringify("resync"));
  await paused.waitFor({ state: "hidden" });
  assert.equal(await page.locator("#notice").textContent(), "");
});
