// The messages between the page and the viewer. frame.go and commands.go are the other side.

/** @typedef {{X: number, Y: number}} Vec */
/** @typedef {{Min: Vec, Max: Vec}} Rect */
/** @typedef {{area: Rect, width: number, height: number}} Raster */
/** @typedef {{name: string, value: string, color?: string, count?: boolean}} Row */
/** @typedef {{Normal: Vec, Offset: number}} HalfPlane It permits the velocities v with Normal·v >= Offset. */
/** @typedef {{name: string, hint: string, cells: [number, number], drag: boolean, button: boolean}} Tool */
/** @typedef {{from: Vec, to: Vec, shape: string}} Stroke */

/**
 * @typedef {object} Setup What never changes for a World.
 * @property {string} title
 * @property {string} detail
 * @property {number} dt
 * @property {Rect} extent
 * @property {Raster} [ground]
 * @property {number} cellSize
 * @property {Tool[]} [tools]
 * @property {string[]} [overlays]
 * @property {boolean} routes
 * @property {number[]} [fogTeams]
 * @property {boolean} paced
 * @property {boolean} restart
 * @property {boolean} orders
 */

/**
 * @typedef {object} Subject The one agent that is selected.
 * @property {string} name
 * @property {Vec} pos
 * @property {Vec} vel
 * @property {number} maxSpeed
 * @property {Vec} wanted
 * @property {Vec} chosen
 * @property {HalfPlane[]} [planes]
 * @property {HalfPlane[]} [walls]
 * @property {string} [hindrance]
 * @property {Row[]} rows
 */

/**
 * @typedef {object} Frame
 * @property {ArrayBuffer} data
 * @property {Record<string, [offset: number, length: number]>} parts
 * @property {Setup} [setup]
 * @property {number} tick
 * @property {number} agents
 * @property {number} selected
 * @property {number} obedient
 * @property {boolean} paused
 * @property {number} speed
 * @property {{stages: {name: string, ms: number}[] | null, last: number}} times
 * @property {number} cost
 * @property {string[]} [layers]
 * @property {{x: number, y: number, width: number, height: number}} [patch]
 * @property {Raster} [influence]
 * @property {Raster} [fog]
 * @property {{at: Vec, text: string, color: string}[]} [labels]
 * @property {Row[]} [status]
 * @property {string} [banner]
 * @property {string[]} [notices]
 * @property {string} [objection]
 * @property {Subject} [subject]
 */

/**
 * @typedef {object} Look What the page wants to see.
 * @property {Rect} area
 * @property {number} pixel
 * @property {string[]} overlays
 * @property {number} layer
 * @property {number} team
 * @property {number | null} tool
 * @property {Vec | null} pointer
 * @property {Stroke | null} stroke
 */

/**
 * @typedef {{do: 'drawn' | 'step' | 'restart' | 'deselect' | 'stop' | 'hold'}
 *   | {do: 'look', look: Look} | {do: 'pause', paused: boolean} | {do: 'speed', speed: number}
 *   | {do: 'select', area: Rect, add: boolean} | {do: 'pick', at: Vec, reach: number, add: boolean}
 *   | {do: 'move', at: Vec} | {do: 'form', stroke: Stroke} | {do: 'use', tool: number, at: Vec, quiet?: boolean}} Command
 */

/** The bits of the part "state" that hold a kernel.State. The highest marks a selected agent. */
export const STATE_BITS = 0x7f;
/** The 32-bit words in a mark. */
export const MARK_WORDS = 7;
/** The first state in which an agent is out of space. */
export const SUSPENDED = 5;

/** @param {ArrayBuffer} data @returns {Frame} */
export function decode(data) {
  const end = data.byteLength - 4, length = new DataView(data).getUint32(end, true);
  return { ...JSON.parse(new TextDecoder().decode(new Uint8Array(data, end - length, length))), data };
}

/** @param {Frame} frame @param {string} part */
export const bytes = (frame, part) => new Uint8Array(frame.data, ...frame.parts[part]);

/** @param {Frame} frame @param {string} part */
export const floats = (frame, part) => new Float32Array(frame.data, frame.parts[part][0], frame.parts[part][1] / 4);
