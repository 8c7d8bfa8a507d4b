// Plays `crowdbench view` in Chromium, with the mouse and the keys alone.
// CROWDBENCH and CHROMIUM are the paths of the two programs.
/** @import {Frame, Vec} from '../../viewer/web/protocol.js' */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { Camera } from '../../viewer/web/camera.js';
import { bytes, decode, floats, MARK_WORDS } from '../../viewer/web/protocol.js';

const PATIENCE_MS = 30_000, ARRIVED = 2, MARK_BYTES = 4 * MARK_WORDS;

/** @param {string} what @param {() => unknown} holds */
async function until(what, holds) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds());) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resume) => setTimeout(resume, 30));
  }
}

test('the viewer can be played', async (t) => {
  const server = spawn(String(process.env.CROWDBENCH), ['view', 'drill.toml', '--addr', '127.0.0.1:0', '--workers', '1'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => server.kill());
  const url = String((await once(server.stdout, 'data'))[0]).trim();
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--enable-unsafe-swiftshader'] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 900, height: 560 } });

  /** @type {string[]} */
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => (message.type() === 'error' || /INVALID_/.test(message.text())) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(`fetched ${request.url()}`));
  const camera = new Camera();
  /** @type {Frame} */
  let frame;
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => {
    frame = decode(new Uint8Array(/** @type {Buffer} */ (payload)).buffer);
    camera.extent = frame.setup?.extent ?? camera.extent;
  }));
  await page.goto(url);
  await until('the agents are counted', async () => (await page.textContent('#agents')) === '100');
  const map = await page.locator('#map').boundingBox();
  assert.ok(map);
  camera.resize(map.width, map.height);

  /** @param {number} X @param {number} Y @returns {[number, number]} */
  const onPage = (X, Y) => [map.x + camera.toPage({ X, Y }).X, map.y + camera.toPage({ X, Y }).Y];
  /** @param {[number, number]} from @param {[number, number]} to @param {'left' | 'right' | 'middle'} button */
  const drag = async (from, to, button) => {
    await page.mouse.move(...from);
    await page.mouse.down({ button });
    await page.mouse.move(...to);
    await page.mouse.up({ button });
  };
  /** The agents that have come to rest in an area. @param {number} x0 @param {number} y0 @param {number} x1 @param {number} y1 */
  const arrivedIn = (x0, y0, x1, y1) => [...floats(frame, 'x')].map((X, i) => ({ X, Y: floats(frame, 'y')[i] }))
    .filter(({ X, Y }, i) => X > x0 && X < x1 && Y > y0 && Y < y1 && (bytes(frame, 'state')[i] & 7) === ARRIVED);
  /** The colour on the screen at a point of the world. @param {Vec} at */
  const colorAt = async ({ X, Y }) => {
    const [x, y] = onPage(X, Y).map(Math.floor), png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
    return page.evaluate(async (data) => {
      const ink = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
      ink.drawImage(await createImageBitmap(new Blob([new Uint8Array(data)])), 0, 0);
      const [red, , blue] = ink.getImageData(0, 0, 1, 1).data;
      return { red, blue };
    }, [...png]);
  };

  await t.test('names are text', async () => {
    assert.deepEqual(await page.locator('#figures dt').allTextContents(), ['<img src=x onerror=alert(1)>', '</dt><script>alert(2)</script>']);
    assert.equal(await page.locator('aside img, aside script').count(), 0);
  });

  await t.test('selected agents go where they are sent, and are drawn there', async () => {
    await page.click('#speeds >> text=Max');
    await drag(onPage(5, 5), onPage(30, 30), 'left');
    await until('60 are selected', async () => (await page.textContent('#selected')) === '60');
    await page.mouse.click(...onPage(70, 20), { button: 'right' });
    await until('they have arrived', () => arrivedIn(60, 10, 80, 30).length === 60);
    assert.equal(floats(frame, 'x').filter((x) => x < 26).length, 40);
    await page.keyboard.press('Space');
    await until('it is paused', () => frame.paused);
    await until('an agent is drawn', async () => (await colorAt(arrivedIn(60, 10, 80, 30)[0])).blue > 150);
    const empty = await colorAt({ X: 17, Y: 17 }), polygon = await colorAt({ X: 86, Y: 50 });
    assert.ok(empty.blue < 60 && polygon.blue > 70, JSON.stringify({ empty, polygon }));
  });

  await t.test('a step is one tick', async () => {
    const tick = frame.tick;
    await page.click('#step');
    await until('the tick has passed', () => frame.tick > tick);
    assert.deepEqual([frame.tick, frame.paused], [tick + 1, true]);
    await page.click('#pause');
  });

  await t.test('a right-drag lays a line', async () => {
    await drag(onPage(45, 8), onPage(45, 52), 'right');
    await until('they stand in it', () => arrivedIn(44, 7, 48, 53).length === 60);
    await page.keyboard.press('Space');
    await until('it is paused', () => frame.paused);
  });

  await t.test('a click inspects an agent', async () => {
    const [agent] = arrivedIn(44, 7, 48, 53);
    await page.mouse.click(...onPage(agent.X, agent.Y));
    await until('its state is shown', async () => (await page.textContent('#facts'))?.includes('arrived'));
  });

  await t.test('after a pan and a zoom, a click builds and demolishes under the pointer', async () => {
    await drag([400, 300], [340, 320], 'middle');
    camera.pan(60, -20);
    await page.mouse.wheel(0, -200);
    camera.zoom(Math.exp(0.4), { X: 340 - map.x, Y: 320 - map.y });
    await page.keyboard.press('1');
    await page.mouse.click(...onPage(70, 30));
    await until('it stands', () => frame.parts.under[1] === MARK_BYTES);
    assert.deepEqual([...floats(frame, 'under').slice(0, 4)], [67, 27, 73, 33]);
    await page.mouse.click(...onPage(70, 30));
    await until('a second is refused', async () => (await page.textContent('#notices'))?.includes('no open ground'));
    await page.keyboard.press('3');
    await page.mouse.click(...onPage(70, 30));
    await until('it is gone', () => frame.parts.under[1] === 0);
  });

  await t.test('overlays draw, and a restart starts again', async () => {
    await page.click('#restart');
    await until('all are back', () => floats(frame, 'x').every((x) => x < 26));
    await page.keyboard.press('Space');
    await page.keyboard.press('f');
    camera.fit();
    for (const name of ['flow', 'sectors', 'density']) await page.click(`[data-overlay=${name}]`);
    await until('sectors are sent', () => frame.parts.over[1] > 10 * MARK_BYTES);
    await until('the density is drawn', async () => (await colorAt({ X: 17, Y: 17 })).blue > 70);
  });

  assert.deepEqual(faults, []);
});
