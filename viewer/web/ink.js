// What is drawn over the map in the page's own pixels: labels, and the marks of the pointer.
/** @import {Frame, Vec} from './protocol.js' */
/** @import {Camera} from './camera.js' */
/** @import {Input} from './input.js' */
import { pen } from './dom.js';

export const PING_MS = 450;

/**
 * @param {Camera} camera @param {Frame} frame @param {Input} input
 * @param {{at: Vec, age: number}} ping Where agents were last sent, and how many milliseconds ago.
 */
export function drawInk(camera, frame, input, ping) {
  const { ink } = pen('ink');
  /** @param {string} text @param {Vec} at @param {string} color */
  const label = (text, at, color) => {
    Object.assign(ink, { fillStyle: color, strokeStyle: '#0a0d12d0', lineWidth: 4, lineJoin: 'round' });
    ink.strokeText(text, at.X, at.Y);
    ink.fillText(text, at.X, at.Y);
  };
  Object.assign(ink, { font: '500 12px Inter, system-ui, sans-serif', textAlign: 'center', textBaseline: 'middle' });
  for (const { text, at, color } of frame.labels ?? []) label(text, camera.toPage(at), color);
  if (frame.objection && input.pointer && input.tool !== null) label(frame.objection, { X: input.pointer.X, Y: input.pointer.Y - 28 }, '#ff9c93');

  Object.assign(ink, { fillStyle: '#ffffff14', strokeStyle: '#ffffffd0', lineWidth: 1 });
  const box = input.dragged('select'), line = input.dragged('order');
  if (box) {
    const from = camera.toPage(box.from), to = camera.toPage(box.to);
    ink.rect(Math.round(from.X) + 0.5, Math.round(from.Y) + 0.5, Math.round(to.X - from.X), Math.round(to.Y - from.Y));
    ink.fill();
    ink.stroke();
  }
  Object.assign(ink, { strokeStyle: '#62e092', lineWidth: 2, lineCap: 'round' });
  if (line) {
    const from = camera.toPage(line.from), to = camera.toPage(line.to);
    ink.stroke(new Path2D(`M${from.X} ${from.Y}L${to.X} ${to.Y}`));
  }
  if (ping.age < PING_MS) {
    const at = camera.toPage(ping.at), left = 1 - Math.max(ping.age, 0) / PING_MS;
    ink.globalAlpha = left;
    ink.beginPath();
    ink.arc(at.X, at.Y, 3 + 18 * left, 0, 2 * Math.PI);
    ink.stroke();
  }
}
