// The pages' figures in docs/performance.md: node measure.js size | keys | growth [MINUTES]
//
// Each runs headless Chromium against a real server, with bots as the players. First build the release, and set
// TILEDUEL_BINARY=../../target/release/tileduel. "keys" plays through a proxy with a round trip of 300 ms. A page has
// no engine, so a replay's updates carry whole boards, and a long tile match is the largest page.

import { setTimeout as sleep } from "node:timers/promises";

import { arrive, boardOf, press, untilCountdownIsOver } from "./acts.js";
import { DESKTOP, Rig, eventually } from "./rig.js";

const GAMES = ["2048", "chain", "match3", "blast"];

function pairOfBots(rig, game, ...more) {
  for (const name of ["a", "b"]) rig.bot(`${name}-${game}`, "--level", "3", "--game", game, ...more);
}

/** Every byte that a browser with an empty cache gets, with headers, until the boards show. */
async function size(rig) {
  const relay = await rig.relay();
  const weigh = async (id, shown) => {
    const page = await rig.visitor();
    relay.bytes = 0;
    await page.goto(`${relay.site}m/${id}`);
    await page.locator(shown).first().waitFor();
    await page.close();
    return relay.bytes;
  };
  for (const game of GAMES) pairOfBots(rig, game, "--matches", "1");
  const { matches } = await eventually("they are paired", () =>
    rig.api("live").then((live) => live.live_count === 4 && live),
  );
  for (const { id, game } of matches) console.log(`${game}, live: ${await weigh(id, ".board")} bytes`);
  for (const { id, game } of matches) {
    const isOver = () =>
      sleep(1000)
        .then(() => rig.api(`matches/${id}`))
        .then((facts) => !facts.live && facts);
    const seconds = Math.round((await eventually("it has ended", isOver, 330_000)).length_ms / 1000);
    const updates = (await rig.api(`matches/${id}/updates`)).length;
    console.log(`${game}, the replay of ${seconds} s and ${updates} updates: ${await weigh(id, "#position")} bytes`);
  }
}

/** Runs in the page. Notes for each key how many frames begin until a piece is drawn between two cells. */
function countFrames() {
  window.counts = [];
  const isUnderWay = (piece) => !["none", "0px"].includes(getComputedStyle(piece).translate);
  addEventListener("keydown", ({ key, timeStamp }) => {
    if (key !== window.timedKey) return;
    const look = (frames) => {
      const moves = [...document.querySelectorAll(".own .board i")].some(isUnderWay);
      if (moves || frames === 30) window.counts.push([frames, performance.now() - timeStamp]);
      else requestAnimationFrame(() => look(frames + 1));
    };
    requestAnimationFrame(() => look(1));
  });
}

async function keys(rig) {
  const relay = Object.assign(await rig.relay(), { delayMs: 150 });
  for (const game of ["2048", "match3"]) {
    const page = await rig.visitor(DESKTOP);
    await page.addInitScript(countFrames);
    await arrive(page, `${relay.site}play/here`, game);
    await page.locator("#game").selectOption(game);
    await page.locator("#mode").selectOption("race");
    await press(page, "Play a bot");
    await untilCountdownIsOver(page);
    for (let turn = 0; turn < (game === "2048" ? 100 : 15); turn++) {
      const { best } = JSON.parse(rig.run(["step"], JSON.stringify({ game, board: await boardOf(page), hint: true })));
      let key = { left: "ArrowLeft", right: "ArrowRight", up: "ArrowUp", down: "ArrowDown" }[best.slide];
      await page.evaluate(() => (window.timedKey = null));
      if (best.swap) {
        const [[row, column], [otherRow]] = best.swap.toSorted();
        const path = [
          ["w", 7],
          ["a", 7],
          ["s", row],
          ["d", column],
          [" ", 1],
        ];
        await page.keyboard.type(path.map(([letter, times]) => letter.repeat(times)).join(""));
        key = otherRow > row ? "ArrowDown" : "ArrowRight";
      }
      await page.evaluate((timed) => (window.timedKey = timed), key);
      await page.keyboard.press(key);
      await sleep(best.swap ? 2500 : 450);
      if (await page.locator(".result h2").isVisible()) break;
    }
    const counts = await page.evaluate(() => window.counts);
    const times = counts.map(([, ms]) => ms).sort((a, b) => a - b);
    const [median, slowest] = [times[times.length >> 1], times.at(-1)].map((ms) => ms.toFixed(1));
    console.log(
      `${game}: ${counts.length} keys, by frame ${Math.max(...counts.map(([frames]) => frames))} at the latest`,
    );
    console.log(`  from the key to that frame: median ${median} ms, slowest ${slowest} ms`);
    await page.close();
  }
}

/** TV, with bots in all four games, after a garbage collection every five minutes. */
async function growth(rig, minutes = 60) {
  for (const game of GAMES) pairOfBots(rig, game);
  const page = await rig.visitor(DESKTOP);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  let messages = 0;
  page.on("websocket", (socket) => socket.on("framereceived", () => messages++));
  await page.goto(`${rig.site}tv`);
  for (let minute = 1; minute <= Number(minutes); minute++) {
    await sleep(60_000);
    // Each of the four matches has its turn.
    await page.evaluate(() => document.getElementById("next").click());
    if (minute % 5 > 0) continue;
    await devtools.send("HeapProfiler.collectGarbage");
    const { metrics } = await devtools.send("Performance.getMetrics");
    const { JSHeapUsedSize, Nodes, JSEventListeners } = Object.fromEntries(
      metrics.map(({ name, value }) => [name, value]),
    );
    const heap = Math.round(JSHeapUsedSize / 1024);
    console.log(
      `minute ${minute}: heap ${heap} KiB, ${Nodes} nodes, ${JSEventListeners} listeners, ${messages} messages`,
    );
  }
}

const measure = { size, keys, growth }[process.argv[2]];
if (!measure) throw new Error("say what to measure: size, keys or growth");
let stop;
const rig = new Rig({ after: (cleanUp) => (stop = cleanUp) });
try {
  await rig.serve();
  await measure(rig, process.argv[3]);
} finally {
  await stop();
}
