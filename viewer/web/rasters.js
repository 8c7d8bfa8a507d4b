// Turns the parts of a frame into the texels that the shaders read.
/** @import {Frame, Raster, Rect} from './protocol.js' */
import { bytes, floats, STATE_BITS, SUSPENDED } from './protocol.js';

const WATER = 0, BLOCKED = 255;

/** Rock, water and cost as red, green and blue, by a cell's cost. */
const GROUND = Uint32Array.from({ length: 256 }, (_, cost) => {
  if (cost === BLOCKED) return 0xff;
  if (cost === WATER) return 0xff00;
  return cost === 1 ? 0 : Math.min(50 + 34 * Math.log2(cost), 255) << 16;
});

/** @param {Uint8Array} costs */
export function groundTexels(costs) {
  const texels = new Uint32Array(costs.length);
  for (let i = 0; i < costs.length; i++) texels[i] = GROUND[costs[i]];
  return new Uint8Array(texels.buffer);
}

/** Scales a layer to lie between -1 and 1. @param {Float32Array} values */
export function influenceTexels(values) {
  let low = 0, high = 0;
  for (const value of values) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  const most = Math.max(-low, high) || 1;
  return { texels: values.map((value) => value / most), low, high };
}

/** Says whether an agent at a point is drawn. @param {Frame} frame @returns {(x: number, y: number) => boolean} */
function visibility(frame) {
  if (!frame.fog) return () => true;
  const { area, width } = frame.fog, shades = bytes(frame, 'fog'), cell = (area.Max.X - area.Min.X) / width;
  return (x, y) => shades[Math.floor((y - area.Min.Y) / cell) * width + Math.floor((x - area.Min.X) / cell)] === 2;
}

/**
 * The share of the ground that bodies cover, in squares that hold still while the view pans.
 * @param {Frame} frame @param {Rect} view @returns {{raster: Raster, texels: Float32Array}}
 */
export function density(frame, view) {
  const xs = floats(frame, 'x'), ys = floats(frame, 'y'), radii = floats(frame, 'radius'), states = bytes(frame, 'state');
  const usualRadius = radii.reduce((sum, r) => sum + r, 0) / radii.length || 1, margin = 3, isVisible = visibility(frame);
  let side = 3 * usualRadius;
  while (Math.max(view.Max.X - view.Min.X, view.Max.Y - view.Min.Y) > 320 * side) side *= 2;
  const left = (Math.floor(view.Min.X / side) - margin) * side, top = (Math.floor(view.Min.Y / side) - margin) * side;
  const width = Math.ceil((view.Max.X - left) / side) + margin, height = Math.ceil((view.Max.Y - top) / side) + margin;
  const texels = new Float32Array(width * height);
  for (let i = 0; i < xs.length; i++) {
    const x = (xs[i] - left) / side - 0.5, y = (ys[i] - top) / side - 0.5;
    if (x < 0 || y < 0 || x >= width - 1 || y >= height - 1 || (states[i] & STATE_BITS) >= SUSPENDED || !isVisible(xs[i], ys[i])) continue;
    const at = Math.floor(y) * width + Math.floor(x), right = x % 1, down = y % 1, share = Math.PI * (radii[i] / side) ** 2;
    texels[at] += share * (1 - right) * (1 - down);
    texels[at + 1] += share * right * (1 - down);
    texels[at + width] += share * (1 - right) * down;
    texels[at + width + 1] += share * right * down;
  }
  const area = { Min: { X: left, Y: top }, Max: { X: left + width * side, Y: top + height * side } };
  return { raster: { area, width, height }, texels: blur(blur(texels, 1), width) };
}

/** @param {Float32Array} values @param {number} stride */
function blur(values, stride) {
  const blurred = new Float32Array(values.length);
  for (let i = stride; i < values.length - stride; i++) blurred[i] = (values[i - stride] + 2 * values[i] + values[i + stride]) / 4;
  return blurred;
}

/** The speed of the fastest agent. @param {Frame} frame */
export function topSpeed(frame) {
  const vx = floats(frame, 'vx'), vy = floats(frame, 'vy');
  let most = 0;
  for (let i = 0; i < vx.length; i++) most = Math.max(most, vx[i] * vx[i] + vy[i] * vy[i]);
  return Math.sqrt(most);
}
