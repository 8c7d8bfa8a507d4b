// The buttons and menus, and the legends of what they switch on.
/** @import {Command, Frame, Setup} from './protocol.js' */
/** @import {Input} from './input.js' */
import { element, make, menu, press, write } from './dom.js';
import { HEAT, PACE, SIGNS, STATE_COLORS } from './shaders.js';

/** Zero is as fast as the game can go. */
const SPEEDS = new Map([[0.25, '¼×'], [1, '1×'], [2, '2×'], [4, '4×'], [0, 'Max']]);

/** @type {Record<string, [what: string, whyNot: string]>} */
const OVERLAY_TIPS = {
  flow: ['The way on for the nearest agents, or for the selected ones', 'This World has no routes'],
  sectors: ['The router\'s sectors and portals', 'This World has no routes'],
  density: ['The share of the ground that bodies cover', ''],
  influence: ['A layer of an influence map', 'This World has no influence map'],
  fog: ['What a team sees', 'This game has no fog of war'],
};

/** @param {string} id @param {[label: string, value: number][]} options */
function offer(id, options) {
  const list = menu(id);
  if (list.length === options.length && options.every(([label], i) => list.options[i].textContent === label)) return;
  list.replaceChildren(...options.map(([label, value]) => new Option(label, String(value))));
}

/** @param {string} background @param {string} [className] */
function swatch(background, className = '') {
  const made = make('i');
  made.style.background = background;
  made.className = className;
  return made;
}

/** @param {string} low @param {string[]} colors @param {string} high */
const scale = (low, colors, high) => make('div', low, swatch(`linear-gradient(to right, ${colors})`, 'ramp'), high);

/** @param {number} n */
const brief = (n) => String(Number(n.toPrecision(2)));

export class Controls {
  #input;
  #overlayButtons = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll('[data-overlay]')]);
  /** The overlays that were asked for. @type {Set<string> | undefined} */
  #wanted;
  #legend = '';
  #paused = false;
  /** Those of them that this World can show. @type {Set<string>} */
  overlays = new Set();
  following = false;

  /** @param {Input} input @param {(command: Command) => void} send @param {() => void} changed */
  constructor(input, send, changed) {
    this.#input = input;
    element('pause').onclick = () => send({ do: 'pause', paused: (this.#paused = !this.#paused) });
    for (const name of /** @type {const} */ (['step', 'restart', 'stop', 'hold'])) element(name).onclick = () => send({ do: name });
    element('follow').onclick = () => (this.following = !this.following);
    for (const [speed, label] of SPEEDS) {
      element('speeds').appendChild(make('button', label)).onclick = () => send({ do: 'speed', speed });
    }
    for (const button of this.#overlayButtons) {
      const name = button.dataset.overlay ?? '';
      button.onclick = () => this.#wanted?.delete(name) || this.#wanted?.add(name);
    }
    // A control that the mouse has used gives the keys back to the map.
    addEventListener('click', (event) => {
      if (event.detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
      changed();
    });
    addEventListener('change', (event) => {
      if (event.target instanceof HTMLElement && event.target.matches(':hover')) event.target.blur();
      changed();
    });
  }

  /** @param {Setup} setup */
  setUp(setup) {
    const input = this.#input;
    document.title = `${setup.title} · Throng`;
    write(element('title'), setup.title);
    element('restart').hidden = !setup.restart;
    element('speeds').hidden = !setup.paced;
    offer('team', (setup.fogTeams ?? []).map((team) => [`Team ${team}`, team]));
    this.#wanted ??= new Set(setup.overlays);
    Object.assign(input, { tools: setup.tools ?? [], tool: null, cellSize: setup.cellSize });
    const select = make('button', 'Select', make('kbd', 'Esc'));
    select.onclick = () => input.take(null);
    element('tools').replaceChildren(select, ...input.tools.map((tool, i) => {
      const button = make('button', tool.name, i < 9 ? make('kbd', String(i + 1)) : '');
      button.title = tool.hint;
      button.onclick = () => input.take(i);
      return button;
    }));
  }

  /** @param {Frame} frame */
  heed(frame) {
    this.#paused = frame.paused;
  }

  /** @param {Frame} frame @param {Setup} setup @param {{low: number, high: number, speed: number}} scales */
  show(frame, setup, scales) {
    const { tool, tools } = this.#input;
    /** @type {Record<string, boolean>} */
    const possible = { flow: setup.routes, sectors: setup.routes, density: true, influence: Boolean(frame.layers), fog: Boolean(setup.fogTeams) };
    this.overlays = new Set([...(this.#wanted ?? [])].filter((name) => possible[name]));
    for (const button of this.#overlayButtons) {
      const name = button.dataset.overlay ?? '';
      button.disabled = !possible[name];
      button.title = OVERLAY_TIPS[name][Number(button.disabled)];
      press(button, this.overlays.has(name));
    }
    offer('layer', (frame.layers ?? []).map((name, i) => [name, i]));
    menu('layer').hidden = !this.overlays.has('influence');
    menu('team').hidden = !this.overlays.has('fog');
    [...SPEEDS.keys()].forEach((speed, i) => press(element('speeds').children[i], speed === frame.speed));
    [...element('tools').children].forEach((button, i) => press(button, i - 1 === (tool ?? -1)));
    press(element('follow'), this.following);
    element('map').style.cursor = tool === null ? '' : 'crosshair';

    let hint = setup.orders ? 'Drag to select · click an agent to inspect it' : 'Click an agent to inspect it';
    hint += ' · right-drag to pan · wheel to zoom';
    if (frame.obedient > 0) hint = 'Right-click to move · right-drag to lay a formation · middle-drag or WASD to pan';
    write(element('hint'), tool === null ? hint : tools[tool].hint);
    this.#showLegends(scales);
  }

  /** @param {{low: number, high: number, speed: number}} scales */
  #showLegends({ low, high, speed }) {
    const on = this.overlays, paint = menu('paint').selectedIndex, key = [...on, paint, ...[low, high, speed].map(brief)].join();
    if (key === this.#legend) return;
    this.#legend = key;
    const signs = [low < 0 && SIGNS[0], '#151b24', (high > 0 || low === 0) && SIGNS[1]].filter((color) => color !== false);
    element('legends').replaceChildren(...[
      on.has('flow') && make('div', swatch('#f0f4fa'), 'field', swatch('#8b97ae'), 'coarse route', swatch('#ff9a3c'), 'cut off'),
      on.has('sectors') && make('div', swatch('#ffcd4a'), 'portal', swatch('#24595e'), 'has a field'),
      on.has('density') && scale('0', HEAT, '100% covered'),
      on.has('influence') && scale(brief(low), signs, brief(high)),
      paint === 1 && make('div', ...Object.entries(STATE_COLORS).flatMap(([state, color]) => [swatch(color), state])),
      paint === 2 && scale('0', PACE, `${brief(speed)} a second`),
    ].filter((legend) => legend !== false));
  }
}
