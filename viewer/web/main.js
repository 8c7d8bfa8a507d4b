// Joins the parts of the page to the stream of frames.
/** @import {Command, Frame, Setup} from './protocol.js' */
import { Camera } from './camera.js';
import { Controls } from './controls.js';
import { canvas, menu } from './dom.js';
import { drawInk, PING_MS } from './ink.js';
import { Input } from './input.js';
import { Panels, showBanner } from './panels.js';
import { decode } from './protocol.js';
import { Scene } from './scene.js';

const RECONNECT_MS = 1500;

addEventListener('error', (event) => showBanner(event.error?.message ?? event.message));

const camera = new Camera(), scene = new Scene(canvas('map')), panels = new Panels();
const input = new Input(camera, send, changed), controls = new Controls(input, send, changed);
/** @type {WebSocket} */
let socket;
/** @type {Setup | undefined} */
let setup;
/** @type {Frame | undefined} */
let frame;
/** The frame has not been drawn yet, so the viewer is holding back the next. */
let fresh = false;
let dirty = false;
let lastLook = '';
let lastDrawn = 0;
/** Agents glide up to the frame's tick over the wall time that a tick takes. */
let glide = { start: 0, ms: 0 };
let ping = { at: { X: 0, Y: 0 }, time: -Infinity };

function changed() {
  dirty = true;
}

/** @param {Command} command */
function send(command) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  if (command.do === 'move' && input.commanding) ping = { at: command.at, time: performance.now() };
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/stream`);
  socket.binaryType = 'arraybuffer';
  socket.onmessage = (event) => receive(decode(event.data));
  socket.onclose = (event) => {
    showBanner(event.reason || 'The simulation has stopped. Waiting for it to come back…');
    setTimeout(connect, RECONNECT_MS);
  };
}

/** @param {Frame} next */
function receive(next) {
  if (next.setup) {
    const moved = JSON.stringify(next.setup.extent) !== JSON.stringify(camera.extent);
    setup = next.setup;
    camera.extent = setup.extent;
    if (moved) camera.fit();
    controls.setUp(setup);
    lastLook = ''; // After a new connection, the viewer knows nothing of it.
  }
  if (!setup) return;
  if (next.tick !== frame?.tick) {
    const smooth = frame && !next.setup && !next.paused && next.speed > 0;
    glide = { start: performance.now(), ms: smooth ? 1000 * setup.dt / next.speed : 0 };
  }
  frame = next;
  input.commanding = frame.obedient > 0;
  controls.following &&= Boolean(frame.subject);
  controls.heed(frame);
  scene.load(frame);
  panels.show(frame, setup);
  fresh = dirty = true;
}

/** Tells the viewer what to put in later frames, if that has changed. */
function look() {
  /** @type {Command} */
  const command = {
    do: 'look',
    look: {
      area: camera.area(), pixel: camera.pixel, overlays: [...controls.overlays], layer: Number(menu('layer').value), team: Number(menu('team').value),
      tool: input.tool, pointer: input.tool !== null && input.pointer ? camera.toWorld(input.pointer) : null, stroke: input.stroke(),
    },
  };
  const text = JSON.stringify(command);
  if (text !== lastLook) send(command);
  lastLook = text;
}

function animate() {
  requestAnimationFrame(animate);
  const now = performance.now();
  input.glide(Math.min(now - lastDrawn, 100));
  lastDrawn = now;
  if (!dirty || !frame || !setup) return;

  // The marks round an inspected agent are of the tick itself, so the agents must be too.
  const left = glide.ms > 0 && !frame.subject ? Math.max(1 - (now - glide.start) / glide.ms, 0) : 0;
  if (controls.following && frame.subject) Object.assign(camera, { center: frame.subject.pos, fitted: false });
  controls.show(frame, setup, scene.scales);
  scene.draw(camera, { overlays: controls.overlays, paint: menu('paint').selectedIndex, behind: left * setup.dt });
  drawInk(camera, frame, input, { at: ping.at, age: now - ping.time });
  look();
  if (fresh) send({ do: 'drawn' });
  fresh = false;
  dirty = left > 0 || now - ping.time < PING_MS;
}

new ResizeObserver(([{ contentRect }]) => {
  camera.resize(contentRect.width, contentRect.height);
  changed();
}).observe(canvas('map'));
canvas('map').addEventListener('webglcontextlost', (event) => event.preventDefault());
canvas('map').addEventListener('webglcontextrestored', () => location.reload());
connect();
animate();
