// The ways into a match from a browser, and what it does on a bad day.

import assert from "node:assert/strict";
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
    await arrive(page, `${rig.site}play`, ["ana", "bo"][number]);
    await page.getByRole("button", { name: "Find an opponent" }).waitFor();
    await assertAccessible(page);
    await page.keyboard.press("Enter");
  }
  const [ana, bo] = pages;
  await untilCountdownIsOver(ana);
  for (const page of pages) await score(page);
  await resign(bo);
  await ana.getByText(/resigned\. Rating 1\d+ \(\+/).waitFor();
  await press(ana, "Rematch");
  await press(bo, "Accept the rematch");
  await untilCountdownIsOver(ana);
  assert.equal(await ana.locator(".own .score").textContent(), "0");
  await assertAccessible(ana);
});

test("a lost link is shown and mended, and so is a restart of the server", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const relay = await rig.relay();
  const page = await rig.visitor();
  await arrive(page, `${relay.site}play`, "ana");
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
  await arrive(first, `${rig.site}play`, " Bo  Li ");
  await first.getByText("Change or move your name").click();
  rig.run(["identity", "import", rig.site], await first.getByLabel("Your identity").inputValue());
  await rig.terminal("play", rig.site, "--name", "Bo Li").see(/Lobby · Bo Li on/);
  await first.getByText("has connected from somewhere else").waitFor();

  await arrive(second, `${rig.site}play`, "bo li");
  await second.getByText("is taken on this server").waitFor();
  await assertAccessible(second);
  await second.getByText("I have a name from").click();
  await second.getByLabel("Paste the line").fill(rig.run(["identity", "export", rig.site, "--name", "Bo Li"]));
  await press(second, "Use that name");
  await second.getByRole("heading", { name: "Hello, Bo Li" }).waitFor();
  await second.reload();
  await second.getByRole("heading", { name: "Hello, Bo Li" }).waitFor();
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

test("a wrong code says so, and leaves the visitor at the menu", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  const page = await rig.visitor();
  await arrive(page, `${rig.site}j/Apple-Apple-1`, "ana");
  await page.getByText('No invite has the code "apple-apple-1"').waitFor();
  await page.getByRole("button", { name: "Find an opponent" }).waitFor();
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
  await projector.getByRole("row", { name: /1 Amber 2 2/ }).waitFor();
  await press(phone, "Back to the standings");
  await press(phone, "Pause");
  await projector.getByRole("row", { name: /ana paused/ }).waitFor();
  await assertAccessible(projector);
  await press(phone, "Leave the tournament");
  await phone.getByRole("button", { name: "Find an opponent" }).waitFor();
});
