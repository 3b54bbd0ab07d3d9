// A phone joins a party by the link that the real terminal client shows, and they play a match to its end.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { arrive, assertAccessible, boardOf, fingerOn, press, untilCountdownIsOver } from "./acts.js";
import { Rig, eventually } from "./rig.js";

const LONGEST_MATCH_MS = 330_000;
const SWIPES = [
  [0.1, 0.5],
  [0.5, 0.9],
  [0.9, 0.5],
  [0.5, 0.1],
];

/** The phone swipes. After its opening the terminal moves only so as not to forfeit, and its board soon jams. */
function playTiles({ touch, terminal }) {
  let terminalMovedAt = 0;
  return async (turn) => {
    if (turn < 10 || Date.now() > terminalMovedAt + 18_000) {
      terminal.press("Left", "Up", "Right", "Down");
      terminalMovedAt = Date.now();
    }
    await touch([0.5, 0.5], SWIPES[turn % 4]);
    await sleep(60);
  };
}

/** The phone drags and taps the best swap by turns. The terminal makes one now and then, so that it does not forfeit. */
function playGems({ rig, game, page, touch, terminal }) {
  const bestOn = async (side) => {
    const question = JSON.stringify({ game, board: await boardOf(page, side), hint: true });
    return JSON.parse(rig.run(["step"], question)).best?.swap;
  };
  let terminalMovedAt = 0;
  return async (turn) => {
    const theirs = Date.now() > terminalMovedAt + 8_000 && (await bestOn(".others"));
    if (theirs) {
      const [[row, column], [otherRow]] = theirs.toSorted();
      const keys = [
        ["Up", 7],
        ["Left", 7],
        ["Down", row],
        ["Right", column],
      ].flatMap(([key, times]) => Array(times).fill(key));
      terminal.press(...keys, "Space", otherRow > row ? "Down" : "Right");
      terminalMovedAt = Date.now();
    }
    const places = (await bestOn(".own"))?.map(([row, column]) => [(column + 0.5) / 8, (row + 0.5) / 8]) ?? [];
    if (turn % 2 === 0 && places.length > 0) await touch(...places);
    else for (const place of places) await touch(place);
    await sleep(400);
  };
}

async function playMatch(context, game, isBehindNginx) {
  const rig = new Rig(context);
  await rig.serve(...(isBehindNginx ? ["--trusted-proxies", "127.0.0.1"] : []));
  if (isBehindNginx) await rig.nginx();
  const trust = isBehindNginx ? ["--ca", "fullchain.pem"] : [];
  const terminal = rig.terminal("play", rig.site, "--invite", "--game", game, ...trust);
  const [, link] = await terminal.see(/Friends open: (\S+)/);
  assert.ok(link.startsWith(`${rig.site}j/`), link);

  const page = await rig.visitor();
  await arrive(page, link, "Zoë <b>");
  await terminal.see(/Zoë <b>/);
  await page.getByLabel("Say something").fill("<i>good luck</i>");
  await press(page, "Send");
  await terminal.see(/<i>good luck<\/i>/);
  await page.getByText("<i>good luck</i>").first().waitFor();
  await press(page, "Ready");
  terminal.press("Enter");
  await untilCountdownIsOver(page);

  const players = { rig, game, page, terminal, touch: await fingerOn(page) };
  const play = game === "2048" || game === "chain" ? playTiles(players) : playGems(players);
  const score = async () => Number(await page.locator(".own .score").textContent());
  let turn = 0;
  const playUntil = (what, isDone) =>
    eventually(what, async () => (await isDone()) || void (await play(turn++)), LONGEST_MATCH_MS);

  await playUntil("the phone has scored", async () => (await score()) >= 30);
  const before = await score();
  await page.reload();
  await untilCountdownIsOver(page);
  assert.ok((await score()) >= before);
  await playUntil("the match has ended", () => page.locator(".result h2").isVisible());
  assert.ok((await score()) > before, "the phone has played on after the reload");

  const [, matchLink, id] = await terminal.see(/(http\S+\/m\/(\w+))/);
  const facts = await rig.api(`matches/${id}`);
  const own = facts.names.indexOf("Zoë <b>");
  assert.equal(facts.reason, "knocked_out");
  assert.equal(await score(), facts.scores[own]);
  assert.ok(facts.scores[1 - own] > 0, "the terminal has played");
  assert.equal(await page.locator(".result h2").textContent(), facts.winner === own ? "You win" : "You lose");
  assert.equal(await page.getByRole("link", { name: "Replay and link" }).getAttribute("href"), matchLink);
  const last = (await rig.api(`matches/${id}/updates`)).findLast(({ side }) => side === own);
  await eventually("the board is the server's", async () => String(await boardOf(page)) === String(last.board));
  await assertAccessible(page);

  await page.locator("#party-outlook", { hasText: /Next is .* The series/ }).waitFor();
  await press(page, "Ready for the next");
  await terminal.see(/is ready for the next/);
  await page.goto(matchLink);
  await page.getByRole("slider").waitFor();
}

describe("a phone plays the terminal, and reloads in the middle", { concurrency: 2 }, () => {
  for (const game of ["blast", "2048", "match3"]) test(game, (context) => playMatch(context, game, false));
  test("chain, behind nginx", (context) => playMatch(context, "chain", true));
});
