/** @import {Raster} from './protocol.js' */

/** @typedef {Record<string, number | number[] | Uint32Array | Texture | Words>} Uniforms */

/** The quads in one instance. An instance of a single quad leaves most of a GPU idle, and takes a software renderer a whole draw call. */
export const BATCH = 1024;
/** The width of the texture of some Words. */
export const WORDS_ACROSS = 4096;

/** Binds the corners of a batch of quads, for every Program. @param {WebGL2RenderingContext} gl */
export function bindQuads(gl) {
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  const corners = Uint16Array.from({ length: 6 * BATCH }, (_, i) => 4 * Math.floor(i / 6) + [0, 1, 2, 2, 1, 3][i % 6]);
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
}

/** A shader program that draws quads. */
export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
  constructor(gl, vertex, fragment) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    let log = '';
    for (const [type, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) throw new Error(log + gl.getProgramInfoLog(this.#program));
  }

  /** @param {Uniforms} uniforms with at most one Texture, and one Words @param {number} quads */
  draw(uniforms, quads = 1) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    uniforms = { ...uniforms, quads: Uint32Array.of(quads) };
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.#program, name));
      const location = this.#locations.get(name) ?? null;
      if (value instanceof Texture || value instanceof Words) gl.uniform1i(location, value.bind());
      else if (value instanceof Uint32Array) gl.uniform1uiv(location, value);
      else if (typeof value === 'number') gl.uniform1f(location, value);
      else if (value.length === 2) gl.uniform2fv(location, value);
      else gl.uniform4fv(location, value);
    }
    gl.drawElementsInstanced(gl.TRIANGLES, 6 * Math.min(quads, BATCH), gl.UNSIGNED_SHORT, 0, Math.ceil(quads / BATCH));
  }
}

/** Bytes that shaders read as an array of 32-bit words. */
export class Words {
  #gl;
  #texture;
  #rows = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.bind();
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  }

  /** Returns its texture unit. */
  bind() {
    this.#gl.activeTexture(this.#gl.TEXTURE1);
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, this.#texture);
    return 1;
  }

  /** @param {ArrayBuffer} data @param {number} offset @param {number} length in bytes */
  load(data, offset, length) {
    const gl = this.#gl, words = new Uint32Array(data, offset, Math.floor(length / 4)), rows = Math.floor(words.length / WORDS_ACROSS);
    this.bind();
    if (rows >= this.#rows) {
      this.#rows = Math.ceil(1.1 * (rows + 1));
      if (this.#rows > gl.getParameter(gl.MAX_TEXTURE_SIZE)) throw new Error('There are more agents than this graphics card can draw');
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32UI, WORDS_ACROSS, this.#rows, 0, gl.RED_INTEGER, gl.UNSIGNED_INT, null);
    }
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, WORDS_ACROSS, rows, gl.RED_INTEGER, gl.UNSIGNED_INT, words);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, rows, words.length % WORDS_ACROSS, 1, gl.RED_INTEGER, gl.UNSIGNED_INT, words, rows * WORDS_ACROSS);
  }
}

/** Texels that cover an area of the world. */
export class Texture {
  #gl;
  #texture;
  #formats;
  area = [0, 0, 1, 1];

  /** @param {WebGL2RenderingContext} gl @param {'bytes' | 'floats' | 'colors'} kind Colours have mipmaps. */
  constructor(gl, kind) {
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.#formats = { bytes: [gl.R8, gl.RED, gl.UNSIGNED_BYTE], floats: [gl.R16F, gl.RED, gl.FLOAT], colors: [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE] }[kind];
    this.load({ area: { Min: { X: 0, Y: 0 }, Max: { X: 1, Y: 1 } }, width: 1, height: 1 }, null);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, kind === 'colors' ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
  }

  /** Returns its texture unit. */
  bind() {
    this.#gl.activeTexture(this.#gl.TEXTURE0);
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, this.#texture);
    return 0;
  }

  /** @param {Raster} raster @param {ArrayBufferView | null} texels */
  load({ area, width, height }, texels) {
    const gl = this.#gl, [stored, format, type] = this.#formats;
    this.area = [area.Min.X, area.Min.Y, area.Max.X, area.Max.Y];
    this.bind();
    gl.texImage2D(gl.TEXTURE_2D, 0, stored, width, height, 0, format, type, texels);
  }

  /** @param {{x: number, y: number, width: number, height: number}} part @param {ArrayBufferView} texels */
  patch({ x, y, width, height }, texels) {
    const gl = this.#gl, [, format, type] = this.#formats;
    this.bind();
    gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, format, type, texels);
    gl.generateMipmap(gl.TEXTURE_2D);
  }
}
