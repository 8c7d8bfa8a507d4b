/** @import {Command, Stroke, Tool, Vec} from './protocol.js' */
/** @import {Camera} from './camera.js' */
import { element, menu } from './dom.js';

/** A press that moves fewer pixels than this is a click. */
const SLOP = 5;
const PAN_PIXELS_PER_MS = 0.8;
/** @type {Record<string, [number, number]>} */
const PAN_KEYS = {
  KeyA: [-1, 0], ArrowLeft: [-1, 0], KeyD: [1, 0], ArrowRight: [1, 0], KeyW: [0, -1], ArrowUp: [0, -1], KeyS: [0, 1], ArrowDown: [0, 1],
};
const EVERYWHERE = { Min: { X: -1e9, Y: -1e9 }, Max: { X: 1e9, Y: 1e9 } };

/** Turns the pointer and the keys into moves of the camera, and commands. */
export class Input {
  #camera;
  #send;
  #changed;
  /** @type {Set<string>} */
  #held = new Set();
  /**
   * The press that is under way. from is in the world, so that the view may move meanwhile.
   * @type {{kind: 'pan' | 'select' | 'order' | 'use', from: Vec, pressed: Vec, moved: boolean} | null}
   */
  #drag = null;
  /** Where the pointer is on the map's canvas. @type {Vec | null} */
  pointer = null;
  /** The tool in hand. @type {number | null} */
  tool = null;
  /** @type {Tool[]} */
  tools = [];
  cellSize = 0;
  /** Some of the selected agents take orders. */
  commanding = false;

  /** @param {Camera} camera @param {(command: Command) => void} send @param {() => void} changed */
  constructor(camera, send, changed) {
    this.#camera = camera;
    this.#send = send;
    this.#changed = changed;
    const map = element('map');
    map.onpointerdown = (event) => {
      map.setPointerCapture(event.pointerId);
      this.#press(event);
    };
    map.onpointermove = (event) => this.#move(event);
    map.onpointerup = (event) => this.#release(event);
    map.onpointerleave = map.onpointercancel = () => {
      this.pointer = this.#drag = null;
      changed();
    };
    map.oncontextmenu = (event) => event.preventDefault();
    map.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pinching = event.ctrlKey, pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
      camera.zoom(Math.exp(-pixels * (pinching ? 0.01 : 0.002)), { X: event.offsetX, Y: event.offsetY });
      changed();
    }, { passive: false });
    addEventListener('keydown', (event) => this.#key(event));
    addEventListener('keyup', (event) => this.#held.delete(event.code));
    addEventListener('blur', () => this.#held.clear());
  }

  /** Takes a tool in hand, or with null goes back to selecting. @param {number | null} tool */
  take(tool) {
    if (tool !== null && this.tools[tool].button) this.#send({ do: 'use', tool, at: this.#camera.center });
    else this.tool = tool;
    this.#drag = null;
    this.#changed();
  }

  /** Pans while keys are held. @param {number} ms since the last call */
  glide(ms) {
    for (const code of this.#held) {
      const [x, y] = PAN_KEYS[code];
      this.#camera.pan(x * ms * PAN_PIXELS_PER_MS, y * ms * PAN_PIXELS_PER_MS);
      this.#changed();
    }
  }

  /** The ends of a drag of some kind that is under way, in the world. @param {'select' | 'order'} kind */
  dragged(kind) {
    const drag = this.#drag;
    return drag?.kind === kind && drag.moved && this.pointer ? { from: drag.from, to: this.#camera.toWorld(this.pointer) } : null;
  }

  /** @returns {Stroke | null} */
  stroke() {
    const ends = this.dragged('order');
    return ends && { ...ends, shape: menu('shape').value };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const pressed = (this.pointer = { X: event.offsetX, Y: event.offsetY }), from = this.#camera.toWorld(pressed);
    const right = event.button === 2 || (event.button === 0 && event.ctrlKey);
    if (right && this.tool !== null) return this.take(null);
    /** @type {'pan' | 'select' | 'order' | 'use'} */
    let kind = this.tool === null ? 'select' : 'use';
    if (right) kind = this.commanding ? 'order' : 'pan';
    else if (event.button !== 0 || event.altKey || (event.pointerType === 'touch' && kind === 'select')) kind = 'pan';
    this.#drag = { kind, from, pressed, moved: false };
    if (kind === 'use' && this.tool !== null) this.#send({ do: 'use', tool: this.tool, at: from });
    this.#changed();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const before = this.pointer, now = (this.pointer = { X: event.offsetX, Y: event.offsetY }), drag = this.#drag;
    if (drag && before) {
      drag.moved ||= Math.hypot(now.X - drag.pressed.X, now.Y - drag.pressed.Y) > SLOP;
      if (drag.kind === 'pan') this.#camera.pan(before.X - now.X, before.Y - now.Y);
      if (drag.kind === 'use' && drag.moved) this.#repeat(drag.from, this.#camera.toWorld(now));
    }
    if (drag || this.tool !== null) this.#changed();
  }

  /** Uses the tool from last up to the pointer, side against side, so that a wall has no gaps. @param {Vec} last @param {Vec} to */
  #repeat(last, to) {
    if (this.tool === null || !this.tools[this.tool].drag) return;
    const [width, height] = this.tools[this.tool].cells.map((cells) => cells * (this.cellSize || 16 * this.#camera.pixel));
    const across = Math.round((to.X - last.X) / width), down = Math.round((to.Y - last.Y) / height);
    for (let x = 0, y = 0; x < Math.abs(across) || y < Math.abs(down);) {
      if ((x + 0.5) * Math.abs(down) < (y + 0.5) * Math.abs(across)) {
        last.X += Math.sign(across) * width;
        x++;
      } else {
        last.Y += Math.sign(down) * height;
        y++;
      }
      this.#send({ do: 'use', tool: this.tool, at: last, quiet: true });
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const drag = this.#drag, box = this.dragged('select'), stroke = this.stroke(), add = event.shiftKey;
    this.#drag = null;
    if (!drag) return;
    if (box) {
      const { from, to } = box;
      const area = { Min: { X: Math.min(from.X, to.X), Y: Math.min(from.Y, to.Y) }, Max: { X: Math.max(from.X, to.X), Y: Math.max(from.Y, to.Y) } };
      this.#send({ do: 'select', area, add });
    } else if (stroke) {
      this.#send({ do: 'form', stroke });
    } else if (!drag.moved && (drag.kind === 'order' || event.button === 2)) {
      this.#send({ do: 'move', at: drag.from });
    } else if (!drag.moved && drag.kind !== 'use' && event.button === 0) {
      this.#send({ do: 'pick', at: drag.from, reach: 8 * this.#camera.pixel, add });
    }
    this.#changed();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const key = event.key.toLowerCase(), modified = event.ctrlKey || event.metaKey || event.altKey;
    // A control that was reached with Tab keeps its own keys.
    if (event.target instanceof HTMLSelectElement || (event.target instanceof HTMLButtonElement && key === ' ')) return;
    /** @type {Record<string, () => void>} */
    const actions = modified ? { a: () => this.#send({ do: 'select', area: EVERYWHERE, add: false }) } : {
      ' ': () => element('pause').click(),
      '.': () => element('step').click(),
      '?': () => element('help').click(),
      x: () => element('stop').click(),
      h: () => element('hold').click(),
      f: () => this.#camera.fit(),
      '+': () => this.#camera.zoom(1.4),
      '=': () => this.#camera.zoom(1.4),
      '-': () => this.#camera.zoom(1 / 1.4),
      escape: () => (this.tool === null && !this.#drag ? this.#send({ do: 'deselect' }) : this.take(null)),
    };
    if (key === 'escape' && element('keys').matches(':popover-open')) return;
    if (key in actions) actions[key]();
    else if (!modified && event.code in PAN_KEYS) this.#held.add(event.code);
    else if (!modified && /^[1-9]$/.test(key) && Number(key) <= this.tools.length && !event.repeat) this.take(Number(key) - 1);
    else return;
    event.preventDefault();
    this.#changed();
  }
}
