/** @import {Raster} from './protocol.js' */

/** @typedef {{offset: number, size?: number, stride?: number, type?: number, normalized?: boolean}} Attribute */
/** @typedef {Record<string, number | number[] | Texture>} Uniforms */

/** A shader program that draws one quad for each instance. */
export class Program {
  #gl;
  #program;
  #inputs;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
  constructor(gl, vertex, fragment) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    this.#inputs = gl.createVertexArray();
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

  /**
   * @param {Uniforms} uniforms At most one is a texture.
   * @param {{count: number, buffer: WebGLBuffer, attributes: Record<string, Attribute>}} [instances] One, by default.
   */
  draw(uniforms, instances) {
    if (instances?.count === 0) return;
    const gl = this.#gl;
    gl.useProgram(this.#program);
    gl.bindVertexArray(this.#inputs);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.#program, name));
      const location = this.#locations.get(name) ?? null;
      if (value instanceof Texture) value.bind();
      else if (typeof value === 'number') gl.uniform1f(location, value);
      else if (value.length === 2) gl.uniform2fv(location, value);
      else gl.uniform4fv(location, value);
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, instances?.buffer ?? null);
    for (const [name, a] of Object.entries(instances?.attributes ?? {})) {
      const location = gl.getAttribLocation(this.#program, name);
      if (location < 0) continue;
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, a.size ?? 1, a.type ?? gl.FLOAT, a.normalized ?? false, a.stride ?? 0, a.offset);
      gl.vertexAttribDivisor(location, 1);
    }
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, instances?.count ?? 1);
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

  bind() {
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, this.#texture);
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
