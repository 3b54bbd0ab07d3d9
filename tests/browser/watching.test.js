// Watching: a Royale and a duel live and as replays, and every page that only shows.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, boardOf, press } from "./acts.js";
import { DESKTOP, PHONE, Rig, eventually } from "./rig.js";

const MOST_PAGE_BYTES = 60_000;

/** Clicks the timeline, and checks that the large board is then the server's at that time. */
async function scrub(page, share, updates, side) {
  const slider = page.getByRole("slider");
  const { width, height } = await slider.boundingBox();
  await slider.click({ position: { x: share * width, y: height / 2 } });
  const time = Math.round(1000 * Number(await slider.inputValue()));
  assert.ok(Math.abs(time / updates.at(-1).at - share) < 0.05, `${time} ms is not at ${share}`);
  assert.deepEqual(
    await boardOf(page, ".large"),
    updates.findLast((update) => update.side === side && update.at <= time).board,
  );
}

async function untilItMoves(page, side) {
  const before = String(await boardOf(page, side));
  await eventually(`${side} has moved`, async () => String(await boardOf(page, side)) !== before);
}

test("a Royale is watched live behind nginx, and the same page turns into its replay", async (context) => {
  const rig = new Rig(context);
  await rig.serve();
  await rig.nginx();
  const page = await rig.visitor();
  const terminal = rig.terminal("play", rig.address, "--bot", "5", "--players", "8");
  await eventually("the Royale is on", async () => (await rig.api("live")).royales[0]);
  const playing = setInterval(() => terminal.press("Left", "Down", "Right", "Up"), 1000);
  context.after(() => clearInterval(playing));
  await page.goto(rig.site);
  await page.getByRole("link", { name: /ana and 7 others/ }).click();
  await page.getByRole("button", { name: "Agate" }).click();
  assert.match(await page.title(), /^ana, Diamond \(bot 5\), Agate \(bot 5\) and 5 more/);
  assert.equal(await page.locator(".board").count(), 8);
  await untilItMoves(page, ".large");
  await page.locator(".others .target").waitFor();
  await page
    .locator(".callout", { hasText: /Sent|Cancelled/ })
    .first()
    .waitFor({ state: "attached" });
  await assertAccessible(page);

  clearInterval(playing);

  rig.run(["admin", "--data", "data", "kick", "ana"]);
  await page.getByRole("button", { name: "Play again" }).waitFor();
  await page.locator(".cover", { hasText: "8th" }).waitFor();
  await page.getByRole("button", { name: "Agate" }).click();
  await scrub(page, 0.5, await rig.api(`matches/${page.url().split("/").at(-1)}/updates`), 2);
});

test("a duel's link is live, and then a replay with a chart that is scrubbed", async (context) => {
  const rig = new Rig(context);
  await rig.serve("--motd", "<b>Be kind</b>");
  const relay = await rig.relay();
  const page = await rig.visitor(DESKTOP);
  for (const name of ["<Ada>", "Bea"]) rig.bot(name, "--level", "5", "--game", "blast", "--matches", "1");
  const { id } = await eventually("they are paired", async () => (await rig.api("live")).matches[0]);
  await page.goto(`${relay.site}m/${id}`);
  await page.locator(".board").first().waitFor();
  assert.ok(relay.bytes < MOST_PAGE_BYTES, `the page took ${relay.bytes} bytes`);
  await page.locator(".missile").first().waitFor({ state: "attached" });
  await page
    .locator(".life", { hasText: /^\d{1,3} health/ })
    .first()
    .waitFor();
  rig.run(["admin", "--data", "data", "kick", "Bea"]);
  await page.getByRole("heading", { name: /<Ada>. wins/ }).waitFor();
  await page.getByRole("button", { name: "Play again" }).waitFor();

  await page.reload();
  await press(page, "Pause");
  const updates = await rig.api(`matches/${id}/updates`);
  for (const share of [0.8, 0.2]) await scrub(page, share, updates, 0);
  await page.getByRole("img", { name: "The chance of winning" }).waitFor();
  await page.keyboard.press("End");
  await page.locator(".result h2").waitFor();
  await page.getByLabel("Speed").selectOption("4");
  await press(page, "Play again");
  await page.locator(".result h2").waitFor({ state: "hidden" });
  await page.locator(".result h2").waitFor();
  const last = updates.findLast(({ side }) => side === 0);
  await eventually("the board is the last", async () => String(await boardOf(page, ".large")) === String(last.board));

  await context.test("every page is accessible, on a phone in the dark and on a desk in the light", async () => {
    const paths = [
      "",
      "live",
      "tv",
      `m/${id}`,
      "p/Bea",
      "leaderboard/blast?bots=true",
      "daily/2048",
      "play",
      "nowhere",
    ];
    for (const options of [
      { ...PHONE, colorScheme: "dark" },
      { ...DESKTOP, colorScheme: "light" },
    ]) {
      const visitor = await rig.visitor({ ...options, reducedMotion: "reduce" });
      for (const path of paths) {
        await visitor.goto(rig.site + path);
        if (["", "tv", `m/${id}`].includes(path)) await visitor.locator(".board").first().waitFor();
        await assertAccessible(visitor);
      }
      await visitor.close();
    }
  });

  await context.test("with reduced motion the boards change, and nothing is animated", async () => {
    const visitor = await rig.visitor({ ...DESKTOP, reducedMotion: "reduce" });
    await visitor.addInitScript(
      () => (Element.prototype.animate = () => reportError(new Error("something is animated"))),
    );
    await visitor.goto(`${rig.site}m/${id}`);
    await press(visitor, "Play");
    await untilItMoves(visitor, ".large");
    await visitor.goto(`${rig.site}tv`);
    await untilItMoves(visitor, ".large");
  });
});
