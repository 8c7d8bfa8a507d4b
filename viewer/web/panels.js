// The figures beside the map, and the notices over it.
/** @import {Frame, HalfPlane, Row, Setup, Subject, Vec} from './protocol.js' */
import { element, make, pen, press, write } from './dom.js';

const HISTORY = 126, NOTICE_MS = 3500, RATE_MS = 1000;

/** @param {number | bigint} n */
const whole = (n) => n.toLocaleString('en');

/** Gives a list as many children as it needs. @param {HTMLElement} list @param {number} count @param {(i: number) => Node} child */
function resize(list, count, child) {
  while (list.childElementCount > count) list.lastElementChild?.remove();
  while (list.childElementCount < count) list.append(child(list.childElementCount));
  return /** @type {HTMLElement[]} */ ([...list.children]);
}

/** @param {string} id @param {Row[]} rows */
function showRows(id, rows) {
  const cells = resize(element(id), 2 * rows.length, (i) => make(i % 2 ? 'dd' : 'dt'));
  rows.forEach((row, i) => {
    const name = cells[2 * i], value = cells[2 * i + 1];
    write(name, row.name);
    write(value, row.count ? whole(BigInt(row.value)) : row.value);
    name.classList.toggle('keyed', Boolean(row.color));
    name.style.setProperty('--key', row.color ?? '');
    value.classList.toggle('lines', row.value.includes('\n'));
  });
}

/** @param {string} text */
export function showBanner(text) {
  write(element('banner'), text);
  element('banner').hidden = !text;
}

/** @param {string} text */
function showNotice(text) {
  const list = element('notices'), notice = make('p', text);
  [...list.children].filter((old, i) => old.textContent === text || i < list.childElementCount - 2).forEach((old) => old.remove());
  list.append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

export class Panels {
  /** The times of recent ticks. @type {number[]} */
  #history = [];
  /** The stages that have ever taken a noticeable share of the tick. @type {Set<string>} */
  #busy = new Set();
  #tick = 0;
  #counted = { tick: 0, time: 0 };

  /** @param {Frame} frame @param {Setup} setup */
  show(frame, setup) {
    const now = performance.now();
    if (frame.setup) this.#history = [];
    if (frame.setup || frame.paused) {
      this.#counted = { tick: frame.tick, time: now };
      write(element('rate'), '0');
    } else if (now - this.#counted.time > RATE_MS) {
      write(element('rate'), whole(Math.round(1000 * (frame.tick - this.#counted.tick) / (now - this.#counted.time))));
      this.#counted = { tick: frame.tick, time: now };
    }
    write(element('agents'), whole(frame.agents));
    write(element('tick'), whole(frame.tick));
    write(element('selected'), whole(frame.obedient));
    element('orders').hidden = frame.obedient === 0;
    press(element('pause'), frame.paused);
    element('status').hidden = !frame.status;
    showRows('figures', frame.status ?? []);
    showBanner(frame.banner ?? '');
    frame.notices?.forEach(showNotice);
    element('inspector').hidden = !frame.subject;
    if (frame.subject) showSubject(frame.subject);
    this.#showTimes(frame, setup);
  }

  /** @param {Frame} frame @param {Setup} setup */
  #showTimes({ times, tick, cost }, setup) {
    const all = times.stages ?? [], total = all.reduce((sum, stage) => sum + stage.ms, 0);
    for (const stage of all) if (stage.ms > total / 200) this.#busy.add(stage.name);
    const stages = all.filter((stage) => this.#busy.has(stage.name)), longest = Math.max(...stages.map((stage) => stage.ms));
    write(element('total'), `${total.toFixed(2)} ms`);
    write(element('detail'), `${setup.detail}\nThe viewer takes ${cost.toFixed(2)} ms a frame`);
    resize(element('stages'), stages.length, () => make('div', make('span'), make('i'), make('output'))).forEach((row, i) => {
      const [name, bar, value] = /** @type {HTMLElement[]} */ ([...row.children]);
      write(name, stages[i].name);
      write(value, stages[i].ms.toFixed(2));
      bar.style.width = `${100 * stages[i].ms / longest}%`;
    });

    if (tick !== this.#tick && stages.length > 0) this.#history = [...this.#history.slice(1 - HISTORY), times.last];
    this.#tick = tick;
    const { ink, width, height } = pen('history'), top = 1.15 * Math.max(...this.#history), step = width / HISTORY;
    this.#history.forEach((ms, i) => {
      ink.fillStyle = ms > 1000 * setup.dt ? '#ff6b5e' : '#4db5ff99'; // too slow for real time
      ink.fillRect(width - (this.#history.length - i) * step, height, step * 0.7, -height * ms / top);
    });
  }
}

/** @param {Subject} subject */
function showSubject(subject) {
  write(element('subject'), subject.name);
  write(element('hindrance'), `Held up: ${subject.hindrance}`);
  element('hindrance').hidden = !subject.hindrance;
  showRows('facts', subject.rows);
  drawVelocities(subject);
}

/** Draws the plane of velocities: the disc within top speed, less what each half-plane forbids. @param {Subject} subject */
function drawVelocities({ maxSpeed, planes = [], walls = [], wanted, chosen }) {
  const { ink, width, height } = pen('velocities'), radius = 0.42 * width, scale = radius / (maxSpeed || 1);
  /** @param {HalfPlane} plane @param {number} side 1 for what it permits, -1 for what it forbids, 0 for its edge */
  const region = ({ Normal, Offset }, side) => {
    const path = new Path2D(), edge = Offset * scale, far = Math.abs(edge) + width;
    for (const [out, along] of [[edge, -width], [edge, width], [edge + side * far, width], [edge + side * far, -width]]) {
      path.lineTo(Normal.X * out - Normal.Y * along, Normal.Y * out + Normal.X * along);
    }
    return path;
  };
  /** @param {Vec} v @param {string} color @param {number} size */
  const needle = (v, color, size) => {
    ink.strokeStyle = ink.fillStyle = color;
    ink.lineWidth = 1.5;
    ink.stroke(new Path2D(`M0 0L${v.X * scale} ${v.Y * scale}`));
    ink.beginPath();
    ink.arc(v.X * scale, v.Y * scale, size, 0, 2 * Math.PI);
    ink.fill();
  };
  const disc = new Path2D();
  disc.arc(0, 0, radius, 0, 2 * Math.PI);
  ink.translate(width / 2, height / 2);
  ink.save();
  for (const plane of [...planes, ...walls]) ink.clip(region(plane, 1));
  ink.fillStyle = '#24523d';
  ink.fill(disc);
  ink.restore();
  ink.strokeStyle = '#566075';
  ink.stroke(disc);
  for (const [set, color] of /** @type {const} */ ([[planes, '#ffcd4a'], [walls, '#c78bff']])) {
    ink.fillStyle = `${color}08`;
    ink.strokeStyle = `${color}b0`;
    for (const plane of set) {
      ink.fill(region(plane, -1));
      ink.stroke(region(plane, 0));
    }
  }
  needle(wanted, '#f0f4fa', 4.5);
  needle(chosen, '#62e092', 3);
}
